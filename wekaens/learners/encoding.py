"""Weka's rows as the plain numbers that a Python learner takes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.bridge.rows import Rows

_MOST_LABELS = 100


@dataclass(frozen=True, eq=False)
class Encoder:
    """A label becomes a column of 0 and 1. A missing number stays, or becomes the mean."""

    numeric: Bools
    # For each such column, the feature and its label.
    features: Ints
    labels: Floats
    fill: Floats
    centre: Floats
    spread: Floats
    # What was taken from the target before training.
    target_offset: float = 0.0
    # The answer where a transformed target lies beyond all that its inverse can give.
    farthest_target: float | None = None

    @classmethod
    def fitted(cls, rows: Rows, keep_missing: bool, scale: bool) -> Self:
        X, numeric = rows.X, ~rows.nominal
        known, numbers = ~np.isnan(X[:, numeric]), np.nan_to_num(X[:, numeric])
        mean = numbers.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
        spread = np.where(known, numbers, mean).std(axis=0)
        features, labels = [], []
        for feature in np.flatnonzero(~numeric).tolist():
            present, counts = np.unique(X[~np.isnan(X[:, feature]), feature], return_counts=True)
            commonest = np.sort(present[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
            features += [feature] * len(commonest)
            labels += commonest.tolist()
        return cls(
            numeric,
            np.array(features, dtype=int),
            np.array(labels, dtype=float),
            fill=np.full(len(mean), np.nan) if keep_missing else mean,
            centre=mean if scale else np.zeros(len(mean)),
            spread=np.where(spread > 0, spread, 1) if scale else np.ones(len(mean)),
        )

    @classmethod
    def as_they_are(cls, rows: Rows) -> Self:
        """For a learner that takes labels by their codes, and missing values."""
        count, none = len(rows.feature_columns), np.zeros(0, dtype=int)
        ones = np.ones(count)
        return cls(ones.astype(bool), none, none * 1.0, ones * np.nan, ones * 0, ones)

    def encode(self, rows: Rows) -> Floats:
        numbers = rows.X[:, self.numeric]
        numbers = (np.where(np.isnan(numbers), self.fill, numbers) - self.centre) / self.spread
        return np.hstack([numbers, rows.X[:, self.features] == self.labels])
