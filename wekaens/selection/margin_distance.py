"""Martinez-Munoz and Suarez (2004), Aggregation ordering in bagging."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Share
from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import Ordering, along_signatures, best_unused, covered_share


@dataclass(frozen=True, kw_only=True)
class MarginDistance(Ordering):
    """It adds next the member that brings every row's margin nearest to p."""

    p: Annotated[Share, "The margin that every row should reach."] = 0.075

    def order(self, predictions: Predictions, length: int) -> list[int]:
        # Signatures are equally long, so the one that ends nearest the goal is the one that
        # points most along the gap to it.
        weights = predictions.row_weights
        gap, share = np.full(len(weights), self.p), covered_share(predictions, weights)
        order: list[int] = []
        while len(order) < length:
            member = best_unused(along_signatures(predictions, gap * weights) / share / 2, order)
            signature = np.where(predictions.correct[member], 1, -1) * predictions.covered[member]
            gap -= signature / share[member] / len(predictions)
            order.append(member)
        return order
