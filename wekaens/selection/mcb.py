"""Giacinto and Roli (2001), Dynamic classifier selection based on multiple classifier behaviour."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Bools
from wekaens.base.parameters import Fraction
from wekaens.base.voting import most_probable
from wekaens.selection.dynamic import Region
from wekaens.selection.ola import Ola


@dataclass(frozen=True, kw_only=True)
class Mcb(Ola):
    """It chooses as ola does, but counts only the neighbours that the pool labels like the row."""

    similarity: Annotated[Fraction, "More than this share of members must agree."] = 0.7

    def weigh(self, region: Region) -> Bools:
        labels = most_probable(region.validation.proba).take(region.neighbours, axis=1)
        agreeing = (labels == region.answers[:, :, None]) & (labels >= 0)
        is_similar = agreeing.sum(axis=0) / (labels >= 0).sum(axis=0).clip(min=1) > self.similarity
        is_similar |= ~is_similar.any(axis=1, keepdims=True)
        distances = np.where(is_similar, region.distances, np.inf)
        return super().weigh(replace(region, distances=distances))
