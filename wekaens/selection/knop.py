"""Cavalin, Sabourin and Suen (2013), Dynamic selection approaches for multiple classifier
systems."""

from dataclasses import dataclass, replace

from wekaens.base.arrays import Floats
from wekaens.selection.dynamic import DynamicSelector, Region, with_similar_answers


@dataclass(frozen=True, kw_only=True)
class Knop(DynamicSelector):
    """It votes as knora-u does, but finds neighbours by the pool's answers and not by features."""

    def weigh(self, region: Region) -> Floats:
        similar = with_similar_answers(region, self.k)
        return replace(region, neighbours=similar.rows, distances=similar.distances).accuracies
