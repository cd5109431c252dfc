"""Folds that train on the past and test on what follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wekaens.core.errors import InputError, counted
from wekaens.core.resampling import Folds, Holdout, Population, Resampling, Seed, Split


@dataclass(frozen=True)
class TimeFolds(Resampling):
    """The rows are cut into periods, and each but the first is tested on all that came before.

    Rows of one moment stay together. A group that is tested is kept out of that fold's training.
    """

    # The periods are the same in every repeat. Their training rows overlap, as those of folds do.
    evidence = "each fold's mean"

    # The share of the rows that lies before each tested period.
    starts: tuple[float, ...]

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        assert rows.times is not None
        moments, moment_of, sizes = np.unique(rows.times, return_inverse=True, return_counts=True)
        if len(moments) <= self.count:
            raise InputError(
                f"The time column has {counted(len(moments), 'moment')} here, too few for "
                f"{counted(self.count, 'fold')}. Use fewer --folds, or --set pool.folds=N for a "
                "pool's own validation."
            )
        shares, cuts = np.cumsum(sizes) / len(rows), [0]
        for later, start in zip(range(self.count, 0, -1), self.starts, strict=True):
            nearest = int(np.abs(shares - start).argmin()) + 1
            cuts.append(min(max(nearest, cuts[-1] + 1), len(moments) - later))
        order, splits = np.random.default_rng(seed).permutation(len(rows)), []
        for first, end in pairwise([*cuts[1:], len(moments)]):
            test = np.flatnonzero((first <= moment_of) & (moment_of < end))
            splits.append(Split(_apart_from(order[moment_of[order] < first], test, rows), test))
        return splits

    @property
    def count(self) -> int:
        return len(self.starts)

    def description(self, group: str | None, is_regression: bool) -> str:
        apart = f", in groups by {group!r}" if group else ""
        periods = counted(self.count, "period")
        return f"Trained on the past and tested on what follows, in {periods}{apart}"

    def check(self, rows: Population, labels: Sequence[str]) -> list[str]:
        self.splits(rows, 0)
        return []


def _apart_from(train: np.ndarray, test: np.ndarray, rows: Population) -> np.ndarray:
    if rows.groups is None:
        return train
    train = train[~np.isin(rows.groups[train], rows.groups[test])]
    if len(train) < 2:
        raise InputError(
            "The groups run through all periods, so no earlier row belongs to another group. To "
            "predict the future of known groups, use --time-column and no --group."
        )
    return train


def in_time_order(resampling: Resampling) -> Resampling:
    """What takes its place where rows have times. Folds that came with the data stay."""
    if isinstance(resampling, Folds):
        return TimeFolds(
            tuple((fold + 1) / (resampling.folds + 1) for fold in range(resampling.folds))
        )
    if isinstance(resampling, Holdout):
        return TimeFolds((1 - resampling.percent / 100,))
    return resampling
