"""The selector of the default recipe. docs/evidence/ has the measurements behind it."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Count, NonNegative
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.greedy import Greedy


@dataclass(frozen=True, kw_only=True)
class Auto(Greedy):
    """This is the default: greedy selection from a varied pool that is validated out of fold.

    It takes fewer steps than `greedy`, keeps at most eight members, and then drops those that do
    not pay for themselves.
    """

    default_pool = "auto"

    steps: Annotated[Count, "Members added, with replacement."] = 25
    max_size: Annotated[Count | None, "The most members to keep."] = 8
    tolerance: Annotated[
        NonNegative | None, "Drop members for up to this share more error. Default: the pool's."
    ] = None

    def most_members(self, predictions: Predictions) -> int:
        return min(self.size, len(predictions)) if self.size else super().most_members(predictions)

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        chosen, metric = super().select(predictions, rng), self.metric_for(predictions)
        # Labels show too little of what a member adds.
        if self.size or not self.tolerance or metric.of_counts:
            return chosen

        def error(selection: Selection) -> float:
            return metric.loss(metric.measure(predictions.judged(selection)))

        kept, most = chosen, (1 + self.tolerance) * error(chosen)
        for member in self._dearest_first(chosen, predictions):
            if (stays := kept.members != member).any():
                smaller = predictions.choose(kept.members[stays], kept.weights[stays])
                kept = smaller if error(smaller) <= most else kept
        return replace(chosen, members=kept.members, weights=kept.weights, score=kept.score)

    def _dearest_first(self, chosen: Selection, predictions: Predictions) -> list[int]:
        """By size where that is known, and otherwise the lightest in the vote first."""
        members = chosen.members[np.argsort(chosen.weights, kind="stable")].tolist()
        sizes = predictions.model_bytes or (None,) * len(predictions)
        return sorted(members, key=lambda member: -(sizes[member] or 0))
