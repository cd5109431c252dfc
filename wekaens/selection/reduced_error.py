"""Margineantu and Dietterich (1997), without backfitting as in Martinez-Munoz and others (2009).

In regression it is the ordered aggregation of Hernandez-Lobato, Martinez-Munoz and Suarez (2011).
"""

from dataclasses import dataclass

from wekaens.base.arrays import Floats
from wekaens.base.voting import ballots
from wekaens.core.predictions import Predictions
from wekaens.metrics.catalogue import METRICS
from wekaens.selection.losses import RunningAccuracy, running_loss
from wekaens.selection.ordering import Ordering, best_unused


@dataclass(frozen=True, kw_only=True)
class ReducedError(Ordering):
    """It adds next the member that leaves the vote with the least error."""

    needs_classes = False

    def order(self, predictions: Predictions, length: int) -> list[int]:
        def support(proba: Floats) -> Floats:
            # All the probabilities together weigh less than one vote, so they only break ties.
            return ballots(proba) + proba / (length + 1) if self.vote == "majority" else proba

        if predictions.goal and predictions.goal.metric:
            error = running_loss(predictions, METRICS[predictions.goal.metric])
        else:
            error = RunningAccuracy(predictions, predictions.row_weights, support)
        order: list[int] = []
        while len(order) < length:
            order.append(best_unused(-error.losses(), order))
            error.add(order[-1])
        return order
