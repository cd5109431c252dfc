"""What the ordering selectors share: rank the members, then keep a prefix."""

from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.base.voting import most_probable
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import DECIMALS, scorer_for
from wekaens.selection.selector import KeptVote, MaxBytes, Selector

# Ranking all of a large pool would take time that grows with its square.
LONGEST_PREFIX = 100


@dataclass(frozen=True, kw_only=True)
class Ordering(Selector):
    """Keeps the first `size` members, or else the prefix with the best validation accuracy."""

    ranks = True

    vote: KeptVote = "majority"
    max_bytes: MaxBytes = None

    @abstractmethod
    def order(self, predictions: Predictions, length: int) -> list[int]:
        """The first `length` members."""

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        length = min(self.size or self.max_size or LONGEST_PREFIX, self.most_members(predictions))
        sizes, order = predictions.bytes_within(self.max_bytes), list[int]()
        # Under a bound, a member that does not fit is passed over.
        for member in self.order(predictions, len(predictions) if self.max_bytes else length):
            if len(order) < length and sizes[[*order, member]].sum() <= 1:
                order.append(member)
        length = len(order)
        prefixes = np.zeros((length, len(predictions)), dtype=bool)
        prefixes[:, order] = np.tri(length, dtype=bool)
        scores = scorer_for(predictions, self.vote).merits(prefixes)
        kept = order if self.size else order[: scores.argmax() + 1]
        trace = np.maximum.accumulate(scores)
        return predictions.choose(
            kept, vote=self.vote, evaluations=length, trace=trace, order=order
        )


def best_unused(merits: Floats, order: list[int]) -> int:
    merits = merits.round(DECIMALS)
    merits[order] = -np.inf
    return int(merits.argmax())


def highest_first(merits: Floats, length: int) -> list[int]:
    return np.argsort(-merits.round(DECIMALS - 3), kind="stable")[:length].tolist()


def votes_by_class(predictions: Predictions) -> Ints:
    """`votes[row, class]`: how many members answer that class."""
    answers, classes = most_probable(predictions.proba), range(predictions.proba.shape[2])
    return np.column_stack([(answers == label).sum(axis=0) for label in classes])


def weight_of(rows_of_members: Bools, row_weights: Floats) -> Floats:
    """`rows_of_members @ row_weights`, without a copy of the former as floats."""
    return np.einsum("mr,r->m", rows_of_members, row_weights)


def covered_share(predictions: Predictions, row_weights: Floats) -> Floats:
    """How much of this weight each member covers. Dividing by it judges a member on its rows."""
    if not predictions.partial or not row_weights.any():
        return np.ones(len(predictions))
    share = weight_of(predictions.covered, row_weights) / row_weights.sum()
    return np.where(share > 0, share, 1)


def along_signatures(predictions: Predictions, direction: Floats) -> Floats:
    """Each signature times a vector. It is 1 where right, -1 where wrong and 0 if not covered."""
    covered = weight_of(predictions.covered, direction) if predictions.partial else direction.sum()
    return 2 * weight_of(predictions.correct, direction) - covered
