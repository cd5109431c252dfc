"""Purucker and Beel (2023), CMA-ES for post hoc ensembling in AutoML.

This is the variant that they call ExplicitGES, whose weights are rounded as greedy selection's are.
"""

import warnings
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.parameters import Count, Positive
from wekaens.base.voting import normalised
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.scorer import BestWeights, heaviest
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class CmaEs(Selector):
    """An evolution strategy searches the members' weights, starting from the best member.

    The weights are rounded to fiftieths, as in the authors' variant ExplicitGES.
    """

    needs_classes = False

    steps: Annotated[Count, "Trials for each member, and the parts of the weight."] = 50
    sigma: Annotated[Positive, "The first step size."] = 0.2

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        with warnings.catch_warnings(action="ignore"):  # of what it cannot plot
            import cma

        members, best = len(predictions), BestWeights(predictions)
        start = np.eye(members)[best.offer(np.eye(members, dtype=np.int32)).argmax()]
        if members == 1:
            return best.selection()
        # With no seed of its own, it leaves numpy's global generator alone.
        options = {"seed": np.nan, "randn": lambda *shape: rng.standard_normal(shape)}
        search = cma.CMAEvolutionStrategy(start, self.sigma, options | {"verbose": -9})
        while best.evaluations + search.popsize <= self.steps * members:
            points = search.ask()
            counts = self._counts(np.array(points), self.most_members(predictions))
            search.tell(points, (-best.offer(counts)).tolist())
        return best.selection()

    def _counts(self, points: Floats, most: int) -> Ints:
        """A softmax, in whole parts of 1 / steps. A member with less than half a part gets none."""
        weights = heaviest(np.exp(points - points.max(axis=1, keepdims=True)), most)
        counts = np.rint(self.steps * normalised(weights)).astype(np.int32)
        counts[np.arange(len(counts)), weights.argmax(axis=1)] += ~counts.any(axis=1)
        return counts
