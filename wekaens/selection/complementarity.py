"""Martinez-Munoz and Suarez (2004), Aggregation ordering in bagging."""

from dataclasses import dataclass

import numpy as np

from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import Ordering, best_unused, covered_share, weight_of


@dataclass(frozen=True, kw_only=True)
class Complementarity(Ordering):
    """It adds next the member that is right on most rows where the vote is wrong."""

    def order(self, predictions: Predictions, length: int) -> list[int]:
        order: list[int] = []
        wrong = np.ones(len(predictions.y), dtype=bool)
        while len(order) < length:
            weights = predictions.row_weights * wrong
            mended = weight_of(predictions.correct[:, wrong], weights[wrong])
            order.append(best_unused(mended / covered_share(predictions, weights), order))
            outcome = predictions.choose(order, vote=self.vote).apply(predictions.proba)
            wrong = outcome.predicted != predictions.y
        return order
