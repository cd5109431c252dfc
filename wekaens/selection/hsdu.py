"""Wu, Guo, Ju, Lin and Zou (2017), doi:10.11896/j.issn.1002-137X.2017.01.009: the layers."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.parameters import Count, Fraction, Positive, Share
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.diversity import interrater_kappa
from wekaens.selection.scorer import DECIMALS, BestSoFar, scorer_for, trim
from wekaens.selection.selector import KeptVote, Selector

# A member that is never right still needs a weight, in case it is the only one.
_LEAST_WEIGHT = 1e-6


@dataclass(frozen=True, kw_only=True)
class Hsdu(Selector):
    """It draws subsets, and accepts them by accuracy and diversity (Wu and others).

    Each member has a chance to be drawn, which rises when a subset that holds it is accepted. A
    worse subset is sometimes accepted too, by Metropolis's rule, and the best one seen is kept.
    """

    default_pool = "hsdu"

    alpha: Annotated[Fraction, "The weight of accuracy against diversity."] = 0.9
    temperature: Annotated[Positive, "How readily a worse subset is accepted."] = 0.01
    layers: Annotated[Count, "Subsets to draw."] = 200
    rate: Annotated[Fraction, "How far chances move to an accepted subset."] = 0.1
    lowest: Annotated[Share, "The least chance of a member."] = 0.05
    highest: Annotated[Share, "The greatest chance of a member."] = 0.95
    objective: Annotated[Literal["diversity", "printed"], "The sign of kappa."] = "diversity"
    vote: KeptVote = "average"

    def __post_init__(self) -> None:
        if self.lowest > self.highest:
            raise ValueError("lowest is above highest. Swap them.")

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        scorer, best = scorer_for(predictions, self.vote), BestSoFar()
        weights = np.maximum(predictions.accuracies, _LEAST_WEIGHT)
        chances = np.maximum(predictions.accuracies, self.lowest)

        def draw() -> tuple[Bools, float]:
            subset = np.zeros((1, len(predictions)), dtype=bool)
            while not subset.any():
                subset[0] = rng.random(len(predictions)) < chances
            trim(subset, self.most_members(predictions), rng)
            covered = predictions.covered[subset[0]] if predictions.partial else None
            kappa = interrater_kappa(
                predictions.correct[subset[0]], predictions.row_weights, covered
            )
            merit = self.merit(scorer.merits(subset * weights)[0], kappa)
            best.offer(subset, np.round([merit], DECIMALS))
            return subset[0], merit

        current, trace = draw()[1], []
        for _ in range(self.layers):
            subset, merit = draw()
            if self.acceptance(merit - current) > rng.random():
                current, chances = merit, self.moved(chances, subset)
            trace.append(best.score)
        members = best.members(predictions)
        return predictions.choose(
            members, weights[members], self.vote, evaluations=self.layers + 1, trace=trace
        )

    def merit(self, accuracy: float, kappa: float) -> float:
        """The paper's J."""
        second = kappa if self.objective == "printed" else 1 - kappa
        return self.alpha * accuracy + (1 - self.alpha) * second

    def acceptance(self, gain: float) -> float:
        return math.exp(min(gain / self.temperature, 0))

    def moved(self, chances: Floats, accepted: Bools) -> Floats:
        return np.clip(chances + self.rate * (accepted - chances), self.lowest, self.highest)
