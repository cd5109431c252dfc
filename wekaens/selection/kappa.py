"""Margineantu and Dietterich (1997), Pruning adaptive boosting."""

from dataclasses import dataclass

import numpy as np

from wekaens.core.predictions import Predictions
from wekaens.metrics.diversity import pairwise_kappa
from wekaens.selection.ordering import Ordering
from wekaens.selection.scorer import DECIMALS


@dataclass(frozen=True, kw_only=True)
class Kappa(Ordering):
    """It takes members in pairs, starting with the pair that agrees least."""

    def order(self, predictions: Predictions, length: int) -> list[int]:
        pairs = np.transpose(np.triu_indices(len(predictions), k=1))
        covered = predictions.covered if predictions.partial else None
        kappas = pairwise_kappa(predictions.proba, predictions.row_weights, covered)[tuple(pairs.T)]
        ranked = pairs[np.argsort(kappas.round(DECIMALS), kind="stable")]
        return list(dict.fromkeys(ranked.ravel().tolist()))[:length] or [0]
