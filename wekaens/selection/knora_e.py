"""Ko, Sabourin and Britto (2008), From dynamic classifier selection to dynamic
ensemble selection."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Bools
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class KnoraE(DynamicSelector):
    """For each row, the members vote that are right on all its neighbours.

    Where there is none, the farthest neighbour is dropped until there is.
    """

    def weigh(self, region: Region) -> Bools:
        faultless = np.ones(region.proba.shape[:2], dtype=bool)
        streak = np.zeros(faultless.shape, dtype=np.int32)
        for place in range(self.k):
            judged, right = region.weights[:, :, place] > 0, region.correct[:, :, place]
            faultless &= right | ~judged
            streak += faultless & judged
        return streak == streak.max(axis=0)
