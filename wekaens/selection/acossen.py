"""Wang and Su (2006), Swarm intelligence-based selective ensemble with decision trees."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.parameters import Count, Fraction, NonNegative, Positive
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import BestSoFar, scorer_for, trim
from wekaens.selection.selector import KeptVote, Selector

LEAVE, TAKE = 0, 1


@dataclass(frozen=True, kw_only=True)
class Acossen(Selector):
    """Ants search the subsets, led by trails that good subsets strengthen (Wang and Su).

    Each ant walks the members in order, and takes or leaves each by a coin or by the trails. The
    best subset of any iteration is kept. Its use on numbers is our extension.
    """

    needs_classes = False

    ants: Annotated[Count, "Subsets tried in each iteration."] = 20
    alpha: Annotated[NonNegative, "The power of a trail."] = 1.0
    beta: Annotated[NonNegative, "The power of the count taken so far."] = 2.0
    rho: Annotated[Fraction, "The share of a trail that evaporates."] = 0.1
    q0: Annotated[Fraction, "The chance that an ant tosses a coin."] = 0.5
    q: Annotated[Positive, "An ant lays its score divided by this."] = 10.0
    first_trail: Annotated[Positive, "Every trail at the start."] = 10.0
    iterations: Annotated[Count, "The most iterations."] = 50
    patience: Annotated[Count, "Stop after so many with no gain."] = 10
    rule: Annotated[Literal["literal", "roulette"], "As printed, or by chance."] = "literal"
    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        scorer, best = scorer_for(predictions, self.vote), BestSoFar()
        trails: Floats = np.full((len(predictions), 2), self.first_trail, dtype=float)
        trace: list[float] = []
        while len(trace) < self.iterations and not self._stalled(trace):
            subsets = trim(self.walk(trails, rng), self.most_members(predictions), rng)
            scores = scorer.merits(subsets)
            best.offer(subsets, scores)
            for subset, score in zip(subsets, scores, strict=True):
                trails = self.local_update(trails, subset, score)
            if best.subset is not None:
                trails = self.global_update(trails, best.subset, best.score)
            trace.append(max(best.score, 0))
        evaluations = self.ants * len(trace)
        members = best.members(predictions)
        return predictions.choose(members, vote=self.vote, evaluations=evaluations, trace=trace)

    def _stalled(self, trace: list[float]) -> bool:
        return len(trace) > self.patience and trace[-1] == trace[-1 - self.patience]

    def walk(self, trails: Floats, rng: np.random.Generator) -> Bools:
        """Every ant walks the members in order, all on the same trails."""
        explores, coin = rng.random((2, len(trails), self.ants))
        subsets = np.zeros((self.ants, len(trails)), dtype=bool)
        taken = np.zeros(self.ants)
        for member, trail in enumerate(trails**self.alpha):
            take, leave = trail[TAKE] * taken**self.beta, trail[LEAVE] * (taken + 1) ** self.beta
            by_rule = take > (leave if self.rule == "literal" else coin[member] * (take + leave))
            subsets[:, member] = np.where(explores[member] < self.q0, coin[member] < 0.5, by_rule)
            taken += subsets[:, member]
        return subsets

    def local_update(self, trails: Floats, subset: Bools, score: float) -> Floats:
        used = subset[:, None] == (LEAVE, TAKE)
        return (1 - self.rho) * trails + self.rho * used * score / self.q

    def global_update(self, trails: Floats, best: Bools, score: float) -> Floats:
        return np.where(best[:, None], self.local_update(trails, best, score), trails)
