"""Woloszynski, Kurzynski, Podsiadlo and Stachowiak (2012), A measure of competence based on
random classification for dynamic ensemble selection."""

from dataclasses import dataclass

from wekaens.base.arrays import Bools
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class DesP(DynamicSelector):
    """For each row, the members vote that beat a random guess on its neighbours."""

    def weigh(self, region: Region) -> Bools:
        return region.accuracies > round(1 / region.proba.shape[2], 12)
