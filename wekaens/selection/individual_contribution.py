"""Lu, Wu, Zhu and Bongard (2010), Ensemble pruning via individual contribution ordering."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.voting import most_probable
from wekaens.core.predictions import Predictions
from wekaens.selection.ordering import Ordering, covered_share, highest_first, votes_by_class


@dataclass(frozen=True, kw_only=True)
class IndividualContribution(Ordering):
    """It ranks first the members that are right where the majority is wrong or narrow.

    Let v count the members that give a member's answer, and t those that are right. Where it is
    right against the majority, it earns twice the largest count, less v. Where it is right with the
    majority, it earns the second largest count. Where it is wrong, it earns t, less v and the
    largest count.
    """

    def order(self, predictions: Predictions, length: int) -> list[int]:
        votes, rows = votes_by_class(predictions), np.arange(len(predictions.y))
        second, top = np.sort(votes, axis=1)[:, -2:].T
        for_truth = votes[rows, predictions.y]
        if_right = np.where(for_truth < top, 2 * top - for_truth, second)
        earned = []
        for member, proba in enumerate(predictions.proba):
            if_wrong = for_truth - votes[rows, most_probable(proba)] - top
            by_row = np.where(predictions.correct[member], if_right, if_wrong)
            earned.append(by_row @ predictions.weights_for([member]))
        return highest_first(earned / covered_share(predictions, predictions.row_weights), length)
