"""What the ordering selectors share: rank the members, then keep a prefix."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from wekaens.core.arrays import Bools, Floats
from wekaens.core.parameters import Count
from wekaens.core.predictions import Predictions, Selection
from wekaens.core.voting import Vote
from wekaens.selection.scorer import DECIMALS, SubsetScorer
from wekaens.selection.selector import Selector

# Ranking all of a large pool would take time that grows with its square.
_LONGEST_PREFIX = 100


@dataclass(frozen=True, kw_only=True)
class Ordering(Selector):
    """Keeps the first `size` members, or else the prefix with the best validation accuracy."""

    size: Count | None = None
    vote: Vote = "majority"

    @abstractmethod
    def order(self, predictions: Predictions, length: int) -> list[int]:
        """The first `length` members."""

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        length = min(self.size or self.max_size or _LONGEST_PREFIX, self.most_members(predictions))
        order = self.order(predictions, length)
        prefixes = np.zeros((length, len(predictions)), dtype=bool)
        prefixes[:, order] = np.tri(length, dtype=bool)
        scores = SubsetScorer(predictions, self.vote).accuracy(prefixes)
        kept = order if self.size else order[: scores.argmax() + 1]
        trace = np.maximum.accumulate(scores)
        return predictions.choose(kept, vote=self.vote, evaluations=length, trace=trace)


def best_unused(merits: Floats, order: list[int]) -> int:
    merits = merits.round(DECIMALS)
    merits[order] = -np.inf
    return int(merits.argmax())


def weight_of_right_rows(correct: Bools, row_weights: Floats) -> Floats:
    """`correct @ row_weights`, without a copy of `correct` as floats."""
    return np.einsum("mr,r->m", correct, row_weights)
