"""Martinez-Munoz and Suarez (2004), Aggregation ordering in bagging."""

from dataclasses import dataclass

import numpy as np

from wekaens.core.parameters import Share
from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import Ordering, best_unused, weight_of_right_rows


@dataclass(frozen=True, kw_only=True)
class MarginDistance(Ordering):
    """Next comes the member that brings every row's margin nearest to p."""

    p: Share = 0.075

    def order(self, predictions: Predictions, length: int) -> list[int]:
        # A signature is +1 where the member is right and -1 elsewhere. All are equally long, so
        # the one that ends nearest the goal is the one that points most along the gap to it.
        correct, weights = predictions.correct, predictions.row_weights
        gap = np.full(len(weights), self.p)
        order: list[int] = []
        while len(order) < length:
            order.append(best_unused(weight_of_right_rows(correct, gap * weights), order))
            gap -= np.where(correct[order[-1]], 1, -1) / len(predictions)
        return order
