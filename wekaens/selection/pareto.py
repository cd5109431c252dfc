"""Qian, Yu and Zhou (2015), Pareto ensemble pruning."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Bools
from wekaens.base.parameters import Count, Whole
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import DECIMALS, Scorer, scorer_for, trim
from wekaens.selection.selector import KeptVote, Selector

# The front so far: for each size on it, the accuracy and the subset.
Front = dict[int, tuple[float, Bools]]

_MOST_NEIGHBOURS = 25


@dataclass(frozen=True, kw_only=True)
class Pareto(Selector):
    """It evolves the front of size against error, and keeps its best (Qian, Yu and Zhou)."""

    iterations: Annotated[Count | None, "The most mutations; else n^2 log n."] = None
    depth: Annotated[Whole, "Flips in each local search."] = 20
    max_evaluations: Annotated[Count, "Stop near so many subsets."] = 5000
    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        members, most = len(predictions), self.most_members(predictions)
        scorer, evaluations, trace = scorer_for(predictions, self.vote), 1, []
        start = rng.permutation(members) < rng.integers(1, min(most, self.depth + 1) + 1)
        front: Front = {int(start.sum()): (scorer.merits(start[None])[0], start)}
        searched: set[bytes] = set()
        for _ in range(self.iterations or math.ceil(members**2 * math.log(members))):
            if evaluations >= self.max_evaluations:
                break
            parent = front[rng.choice(list(front))][1]
            child = trim((parent ^ (rng.random(members) < 1 / members))[None], most, rng)[0]
            evaluations += 1
            admitted = _admit(front, child, scorer.merits(child[None])[0])
            if admitted and child.tobytes() not in searched:
                searched.add(child.tobytes())
                evaluations += self._search_around(child, front, scorer, most, rng)
            trace.append(front[max(front)][0])
        return predictions.choose(
            np.flatnonzero(front[max(front)][1]),
            vote=self.vote,
            evaluations=evaluations,
            trace=trace,
            front=[(size, round(float(1 - front[size][0]), DECIMALS)) for size in sorted(front)],
        )

    def _search_around(
        self, subset: Bools, front: Front, scorer: Scorer, most: int, rng: np.random.Generator
    ) -> int:
        """Variable-depth search: the best flip, never of one member twice. Returns its cost."""
        free, evaluations = np.ones(len(subset), dtype=bool), 0
        for _ in range(self.depth):
            sizes = subset.sum() + np.where(subset, -1, 1)
            flips = np.flatnonzero(free & (sizes >= 1) & (sizes <= most))
            flips = rng.permutation(flips)[:_MOST_NEIGHBOURS]
            if not len(flips):
                break
            neighbours = subset ^ (flips[:, None] == np.arange(len(subset)))
            scores = scorer.merits(neighbours)
            best = np.lexsort((sizes[flips], -scores))[0]
            subset, free[flips[best]] = neighbours[best], False
            _admit(front, subset, scores[best])
            evaluations += len(flips)
        return evaluations


def _admit(front: Front, subset: Bools, accuracy: float) -> bool:
    """Add a subset unless another dominates it, and drop those that it matches or beats."""
    size = int(subset.sum())
    if not size or any(
        other <= size and score >= accuracy and (other, score) != (size, accuracy)
        for other, (score, _) in front.items()
    ):
        return False
    for other in [k for k, (score, _) in front.items() if k >= size and score <= accuracy]:
        del front[other]
    front[size] = (accuracy, subset)
    return True
