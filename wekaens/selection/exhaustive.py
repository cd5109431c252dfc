"""The true optimum, against which any search on a small pool can be judged."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Bools, Ints
from wekaens.base.errors import InputError
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import BestSoFar, scorer_for
from wekaens.selection.selector import KeptVote, Selector

_LARGEST_POOL = 20


@dataclass(frozen=True, kw_only=True)
class Exhaustive(Selector):
    """It tries every equally weighted subset of a pool of up to 20, and keeps the best."""

    needs_classes = False

    vote: KeptVote = "majority"

    def check_pool_size(self, members: int) -> None:
        if members > _LARGEST_POOL:
            raise InputError(
                f"exhaustive takes pools of up to {_LARGEST_POOL} members, and this one has "
                f"{members}. Use a smaller pool, or pareto."
            )

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        self.check_pool_size(len(predictions))
        scorer, best = scorer_for(predictions, self.vote), BestSoFar()
        codes = np.arange(1, 2 ** len(predictions), dtype=np.int32)
        codes = codes[np.bitwise_count(codes) <= self.most_members(predictions)]
        # Smallest first, so that a later subset must be strictly better.
        codes = codes[np.argsort(np.bitwise_count(codes), kind="stable")]
        for start in range(0, len(codes), scorer.batch):
            subsets = _subsets(codes[start : start + scorer.batch], len(predictions))
            bounds = scorer.upper_bound(subsets)
            for index in np.flatnonzero(bounds > best.score):
                if bounds[index] > best.score:
                    best.offer(subsets[[index]], scorer.merits(subsets[[index]]))
        members = best.members(predictions)
        return predictions.choose(members, vote=self.vote, evaluations=len(codes))


def _subsets(codes: Ints, members: int) -> Bools:
    return (codes[:, None] & (1 << np.arange(members, dtype=np.int32))) > 0
