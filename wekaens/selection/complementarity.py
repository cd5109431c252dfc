"""Martinez-Munoz and Suarez (2004), Aggregation ordering in bagging."""

from dataclasses import dataclass

import numpy as np

from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import Ordering, best_unused, weight_of_right_rows


@dataclass(frozen=True, kw_only=True)
class Complementarity(Ordering):
    """Next comes the member that is right on most rows where the vote is wrong."""

    def order(self, predictions: Predictions, length: int) -> list[int]:
        order: list[int] = []
        wrong = np.ones(len(predictions.y), dtype=bool)
        while len(order) < length:
            correct, weights = predictions.correct[:, wrong], predictions.row_weights[wrong]
            order.append(best_unused(weight_of_right_rows(correct, weights), order))
            outcome = predictions.choose(order, vote=self.vote).apply(predictions.proba)
            wrong = outcome.predicted != predictions.y
        return order
