"""Woods, Kegelmeyer and Bowyer (1997), Combination of multiple classifiers using local accuracy."""

from dataclasses import dataclass
from typing import Annotated

from wekaens.base.arrays import Bools
from wekaens.base.parameters import Vote
from wekaens.selection.dynamic import DynamicSelector, Region, only_best


@dataclass(frozen=True, kw_only=True)
class Ola(DynamicSelector):
    """For each row, it takes the one member that is most accurate on its neighbours."""

    vote: Annotated[Vote, "Average gives the member's own probabilities."] = "average"

    def weigh(self, region: Region) -> Bools:
        return only_best(region.accuracies)
