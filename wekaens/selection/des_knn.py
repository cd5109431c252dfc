"""Soares, Santana, Canuto and de Souto (2006), Using accuracy and diversity to select classifiers
to build ensembles."""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.base.parameters import Share
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class DesKnn(DynamicSelector):
    """For each row, it takes the members that are most accurate nearby and fail least together."""

    accurate: Annotated[Share, "The share of the pool that is kept for accuracy."] = 0.5
    diverse: Annotated[Share, "The share of the pool that is then kept of those."] = 0.3

    def weigh(self, region: Region) -> Bools:
        members = len(region.proba)
        wrong = ~region.correct & (region.weights > 0)
        double_faults = np.einsum("mrk,mrk,rk->mr", wrong, region.weights, wrong.sum(axis=0) - 1)
        accurate = _highest(region.accuracies, max(int(self.accurate * members), 1))
        diversity = -np.take_along_axis(double_faults, accurate, axis=0).round(12)
        diverse = _highest(diversity, math.ceil(self.diverse * members))
        chosen = np.zeros(region.accuracies.shape, dtype=bool)
        np.put_along_axis(chosen, np.take_along_axis(accurate, diverse, axis=0), True, axis=0)
        return chosen


def _highest(values: Floats, count: int) -> Ints:
    """For each row, the places of so many members. Of equals the later is first, as in DESlib."""
    return np.argsort(values, axis=0, kind="stable")[::-1][:count]
