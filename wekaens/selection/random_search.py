"""The control for ACOSSEN: as many subsets as the ants try, drawn without any trails."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Count, Share
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.acossen import Acossen
from wekaens.selection.scorer import BestSoFar, scorer_for, trim
from wekaens.selection.selector import KeptVote, Selector


@dataclass(frozen=True, kw_only=True)
class RandomSearch(Selector):
    """It keeps the best of as many random subsets as ACOSSEN tries."""

    needs_classes = False

    p: Annotated[Share, "The chance that a member is drawn."] = 0.25
    evaluations: Annotated[Count | None, "Subsets to try; else as the ants."] = None
    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        ants = Acossen(vote=self.vote, max_size=self.max_size)
        budget = self.evaluations or ants.select(predictions, deepcopy(rng)).evaluations
        rng = rng.spawn(1)[0]
        scorer, best, trace = scorer_for(predictions, self.vote), BestSoFar(), []
        for done in range(0, budget, ants.ants):
            drawn = rng.random((min(ants.ants, budget - done), len(predictions))) < self.p
            subsets = trim(drawn, self.most_members(predictions), rng)
            best.offer(subsets, scorer.merits(subsets))
            trace.append(max(best.score, 0))
        members = best.members(predictions)
        return predictions.choose(members, vote=self.vote, evaluations=budget, trace=trace)
