"""Training labels made wrong on purpose, to see what that does to each method."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wekaens.core.dataset import Dataset
from wekaens.core.matrices import replace_columns
from wekaens.core.seeds import derive_seed


class LabelNoise(NamedTuple):
    percent: float
    seed: int

    @classmethod
    def of(cls, percent: float, pool_seed: int) -> "LabelNoise | None":
        return cls(percent, derive_seed(pool_seed, "noise")) if percent else None

    def applied(self, data: Dataset) -> Dataset:
        """Each such row gets another of the classes. More noise adds to the same wrong rows."""
        rng, y = np.random.default_rng(self.seed), data.y.astype(float)
        rows = rng.permutation(len(data))[: round(len(data) * self.percent / 100)]
        classes, place = np.unique(data.y, return_inverse=True)
        shifts = rng.integers(1, max(len(classes), 2), size=len(data))
        y[rows] = classes[(place + shifts) % len(classes)][rows]
        return replace(data, values=replace_columns(data.values, {data.header.class_index: y}))
