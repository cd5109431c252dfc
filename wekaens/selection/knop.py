"""Cavalin, Sabourin and Suen (2013), Dynamic selection approaches for multiple classifier
systems."""

from dataclasses import dataclass, replace

from wekaens.core.arrays import Floats
from wekaens.selection.dynamic import DynamicSelector, Region
from wekaens.selection.output_profiles import with_similar_answers


@dataclass(frozen=True, kw_only=True)
class Knop(DynamicSelector):
    """As knora-u, but a row's neighbours are the rows on which the pool answers most alike."""

    def weigh(self, region: Region) -> Floats:
        similar = with_similar_answers(region, self.k)
        return replace(region, neighbours=similar.rows, distances=similar.distances).accuracies
