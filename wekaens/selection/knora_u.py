"""Ko, Sabourin and Britto (2008), From dynamic classifier selection to dynamic
ensemble selection."""

from dataclasses import dataclass

from wekaens.core.arrays import Floats
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class KnoraU(DynamicSelector):
    """For each row, a member has a vote for every neighbour that it is right on."""

    def weigh(self, region: Region) -> Floats:
        return region.accuracies
