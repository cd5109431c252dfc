"""Martinez-Munoz and Suarez (2006), Pruning in ordered bagging ensembles."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.ordering import along_signatures, covered_share
from wekaens.selection.scorer import DECIMALS
from wekaens.selection.selector import KeptVote, Selector


@dataclass(frozen=True, kw_only=True)
class Orientation(Selector):
    """It keeps the members that point most toward what the whole pool gets wrong."""

    ranks = True

    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        angles = _angles(predictions).round(DECIMALS)
        acute = angles[angles < np.pi / 2 - 1e-9]
        # The paper's cut: the members whose angle is at most the mean of the acute ones.
        size = self.size or (int((acute <= acute.mean() + 1e-9).sum()) if len(acute) else 1)
        order = np.argsort(angles, kind="stable")
        kept = order[: min(size, self.most_members(predictions))]
        return predictions.choose(kept, vote=self.vote, evaluations=len(predictions), order=order)


def _angles(predictions: Predictions) -> Floats:
    """Between each signature and the part of the diagonal that is square to the pool's."""
    weights = predictions.row_weights / predictions.row_weights.sum()
    judged = predictions.covered.sum(axis=0)
    pool = np.where(judged, 2 * predictions.correct.sum(axis=0) / np.maximum(judged, 1) - 1, 0)
    weights = weights * (judged > 0)
    reference = 1 - pool * (weights @ pool) / max(weights @ pool**2, 1e-300)
    if weights @ reference**2 < 1e-12:  # the pool already lies on the diagonal
        reference = np.ones(len(weights))
    along = weights * reference / np.sqrt(weights @ reference**2)
    cosines = along_signatures(predictions, along) / covered_share(predictions, weights)
    return np.arccos(cosines.clip(-1, 1))
