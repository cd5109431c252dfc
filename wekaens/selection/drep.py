"""Li, Yu and Zhou (2012), Diversity regularized ensemble pruning."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Share
from wekaens.base.voting import most_probable
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.counts import share
from wekaens.selection.ordering import weight_of
from wekaens.selection.scorer import DECIMALS, scorer_for
from wekaens.selection.selector import KeptVote, Selector


@dataclass(frozen=True, kw_only=True)
class Drep(Selector):
    """It adds the best of the members that agree least with the vote, for as long as that helps."""

    default_pool = "bagged-holdout"

    rho: Annotated[Share, "The share of the members left that are candidates."] = 0.25
    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        scorer, places = scorer_for(predictions, self.vote), np.arange(len(predictions))
        labels = np.array([most_probable(member).astype(np.int16) for member in predictions.proba])
        order = [int(predictions.merits.round(DECIMALS).argmax())]
        trace, evaluations = [scorer.merits(places[None] == order[0])[0]], len(predictions)
        while len(order) < self.most_members(predictions):
            voted = predictions.choose(order, vote=self.vote).apply(predictions.proba).predicted
            weights = predictions.weights_for(order)
            alike = weight_of((labels == voted) & predictions.covered, weights)
            agreement = share(alike, weight_of(predictions.covered, weights)).round(DECIMALS)
            left = [one for one in np.argsort(agreement, kind="stable") if one not in order]
            candidates = np.array(left[: math.ceil(self.rho * len(left))])
            merits = scorer.merits(np.isin(places, order) | (places == candidates[:, None]))
            evaluations += len(candidates)
            if merits.max() <= trace[-1]:
                break
            order.append(int(candidates[merits.argmax()]))
            trace.append(merits.max())
        return predictions.choose(
            order, vote=self.vote, evaluations=evaluations, trace=trace, order=order
        )
