"""Guo, Liu, Li, Wu, Guo and Xu (2018), Margin and diversity based ordering ensemble pruning."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Fraction
from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import (
    Ordering,
    covered_share,
    highest_first,
    votes_by_class,
    weight_of,
)


@dataclass(frozen=True, kw_only=True)
class Mdep(Ordering):
    """It ranks first the members that are right on rows with a narrow margin.

    On each row where it is right, a member earns minus the logarithms of the row's margin and of
    its share of right votes, weighted by `alpha` and 1 - `alpha`. The highest sum comes first.
    """

    alpha: Annotated[Fraction, "The weight of the margin, against diversity."] = 0.2
    reverse: Annotated[bool, "Take the other end first, as PyPruning does."] = False

    def order(self, predictions: Predictions, length: int) -> list[int]:
        votes, rows = votes_by_class(predictions), np.arange(len(predictions.y))
        voters, for_truth = votes.sum(axis=1).clip(min=1), votes[rows, predictions.y]
        votes[rows, predictions.y] = 0
        margin = np.abs(for_truth - votes.max(axis=1)).clip(min=1) / voters  # a tie is one vote
        support = for_truth.clip(min=1) / voters
        hardness = -self.alpha * np.log(margin) - (1 - self.alpha) * np.log(support)
        earned = weight_of(predictions.correct, hardness * predictions.row_weights)
        earned /= covered_share(predictions, predictions.row_weights)
        return highest_first(-earned if self.reverse else earned, length)
