"""Ko, Sabourin and Britto (2008), From dynamic classifier selection to dynamic
ensemble selection."""

from dataclasses import dataclass

from wekaens.base.arrays import Floats
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class KnoraU(DynamicSelector):
    """For each row, a member gets one vote for every neighbour that it is right on.

    The neighbours are the k nearest validation rows. No member is shut out for one mistake, as in
    knora-e, so the vote is steadier where the classes overlap.
    """

    def weigh(self, region: Region) -> Floats:
        return region.accuracies
