"""Ways to divide rows. The same ones serve a job's protocol and a pool's validation."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import pairwise
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, counted, option
from wekaens.base.notices import Notice

Seed = int | Sequence[int]
# The share of the rows that is only trained on, where rows have times.
_FIRST_TESTED = 0.7
_FEWER_FOLDS = {"pool.folds": 3}


class Split(NamedTuple):
    train: Ints
    test: Ints


@dataclass(frozen=True, eq=False)
class Population:
    """All that a resampling knows of the rows."""

    # Rows of one stratum are spread evenly. A row with no class has -1.
    strata: Ints
    # The splits that came with the data, if any did.
    given: list[Split] | None = None
    # Rows of one group stay together.
    groups: Ints | None = None
    times: Floats | None = None
    # How many the header declares, whether or not each has rows.
    classes: int = 0

    def __len__(self) -> int:
        return len(self.strata)


@dataclass(frozen=True)
class Resampling(ABC):
    # What counts as one observation in the corrected t-test, or None where no test suits it.
    # Repeats that test the same rows again are no new evidence, and count by their mean.
    evidence: ClassVar[Literal["each split", "each fold's mean"] | None] = "each split"

    @abstractmethod
    def splits(self, rows: Population, seed: Seed) -> list[Split]: ...

    @property
    def count(self) -> int:
        """How many splits one seed gives."""
        return 1

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        """All that decides which rows train and which test. Stored work is found by it."""
        return type(self).__name__, *astuple(self), seed, fold

    def description(self, group: str | None, is_regression: bool) -> str:
        """For a report. `group` names the column of groups, if there is one."""
        return repr(self)

    def check(self, rows: Population, labels: Sequence[str]) -> list[Notice]:
        """Refuse rows that it cannot divide. Returns notices."""
        if rows.groups is not None:
            check_groups(rows.groups, max(self.count, 2))
        return []


@dataclass(frozen=True)
class Holdout(Resampling):
    percent: float

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        rng = np.random.default_rng(seed)
        if rows.groups is not None:
            return _holdout_by_group(rows.groups, self.percent, rng)
        order = _stratified_order(rows.strata, rng)
        held = min(max(round(len(rows) * self.percent / 100), 1), len(rows) - 1)
        return [Split(rng.permutation(order[:-held]), np.sort(order[-held:]))]

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "split", self.percent, seed

    def description(self, group: str | None, is_regression: bool) -> str:
        if group:
            return f"Split with {self.percent:.3g}% of the groups of {group!r} held out"
        split = "Split" if is_regression else "Stratified split"
        return f"{split} with {self.percent:.3g}% of the rows held out"


@dataclass(frozen=True)
class OrderedSplit(Holdout):
    """The last rows of the file are held out."""

    evidence = None

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        first = min(max(int(len(rows) * (100 - self.percent) / 100 + 0.5), 1), len(rows) - 1)
        train, test = np.arange(first), np.arange(first, len(rows))
        if rows.groups is not None:
            train = train[~np.isin(rows.groups[train], rows.groups[test])]
        return [Split(train, test)]

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "ordered split", self.percent

    def description(self, group: str | None, is_regression: bool) -> str:
        return f"Split with the last {self.percent:.3g}% of the rows held out"


@dataclass(frozen=True)
class Folds(Resampling):
    folds: int
    repeats: int = 1

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        rng = np.random.default_rng(seed)
        return [split for _ in range(self.repeats) for split in self._once(rows, rng)]

    @property
    def count(self) -> int:
        return self.folds * self.repeats

    def _once(self, rows: Population, rng: np.random.Generator) -> list[Split]:
        if rows.groups is not None:
            return _folds_by_group(rows.strata, rows.groups, self.folds, rng)
        shuffled = rng.permutation(len(rows))
        by_stratum = shuffled[np.argsort(rows.strata[shuffled], kind="stable")]
        fold_of = np.empty(len(rows), dtype=int)
        fold_of[by_stratum] = np.arange(len(rows)) % self.folds
        return [
            Split(shuffled[fold_of[shuffled] != fold], np.flatnonzero(fold_of == fold))
            for fold in range(min(self.folds, len(rows)))
        ]


@dataclass(frozen=True)
class Bootstrap(Resampling):
    """Trains on every row, and tests on a sample of the same rows, as ACOSSEN does."""

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        sample = bootstrap_sample(len(rows), rows.groups, np.random.default_rng(seed))
        return [Split(np.arange(len(rows)), np.sort(sample))]


@dataclass(frozen=True)
class AllRows(Resampling):
    """Trains on every row, and tests on the same rows or on none."""

    evidence = None

    tests: bool = True

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        return [Split(np.arange(len(rows)), np.arange(len(rows) if self.tests else 0))]

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return ("training",)

    def description(self, group: str | None, is_regression: bool) -> str:
        score = "error" if is_regression else "accuracy"
        return f"Training {score}, not an estimate for new data: scored on the training rows"


def check_groups(groups: Ints, needed: int) -> int:
    """Returns how many there are."""
    count = len(np.unique(groups))
    if count < needed:
        raise InputError(
            f"There are too few groups: {count} to divide into {needed} parts. Add groups, or use "
            f"fewer folds: {option('folds')} for a run, and {option('parameters', _FEWER_FOLDS)} "
            "for a pool's own validation."
        )
    return count


def _holdout_by_group(groups: Ints, percent: float, rng: np.random.Generator) -> list[Split]:
    from sklearn.model_selection import GroupShuffleSplit  # slow to import

    count = check_groups(groups, 2)
    held = min(max(round(count * percent / 100), 1), count - 1)
    splitter = GroupShuffleSplit(1, test_size=held, random_state=int(rng.integers(2**31)))
    return [
        Split(rng.permutation(train), test) for train, test in splitter.split(groups, None, groups)
    ]


def _folds_by_group(
    strata: Ints, groups: Ints, folds: int, rng: np.random.Generator
) -> list[Split]:
    from sklearn.model_selection import GroupKFold, StratifiedGroupKFold  # slow to import

    count = check_groups(groups, folds)
    # The splitters break ties by a group's number, so new numbers give new folds.
    shuffled = rng.permutation(count)[np.unique(groups, return_inverse=True)[1]]
    # A class with fewer rows than folds cannot be spread, and goes with the commonest.
    sizes = np.bincount(strata)
    spread = np.where(sizes[strata] < folds, sizes.argmax(), strata)
    pairs = list(StratifiedGroupKFold(folds).split(strata, spread, shuffled))
    if not all(len(test) for _, test in pairs):
        pairs = list(GroupKFold(folds).split(strata, None, shuffled))
    return [Split(rng.permutation(train), test) for train, test in pairs]


def folds_of_groups(groups: Ints, folds: int) -> list[Split]:
    """Whole groups at random, with no regard to classes. They are numbered from 0."""
    fold_of = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % folds
    return [
        Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in np.unique(fold_of)
    ]


def bootstrap_sample(rows: int, groups: Ints | None, rng: np.random.Generator) -> Ints:
    """Rows drawn with replacement; or as many whole groups as there are."""
    if groups is None:
        return rng.integers(rows, size=rows)
    distinct, group_of = np.unique(groups, return_inverse=True)
    times = np.bincount(rng.integers(len(distinct), size=len(distinct)), minlength=len(distinct))
    return rng.permutation(np.repeat(np.arange(rows), times[group_of]))


def stratified_sample(strata: Ints, size: int, rng: np.random.Generator) -> Ints:
    return np.sort(_stratified_order(strata, rng)[:size])


def _stratified_order(strata: Ints, rng: np.random.Generator) -> Ints:
    """Shuffle rows so that every prefix has nearly the class shares of the whole.

    One row of each class comes first, so that a rare class reaches training.
    """
    shuffled = rng.permutation(len(strata))
    position = np.empty(len(strata))
    for label in np.unique(strata):
        rows = np.flatnonzero(strata[shuffled] == label)
        position[rows] = (np.arange(len(rows)) + 0.5) / len(rows)
        position[rows[0]] = 0
    return shuffled[np.argsort(position, kind="stable")]


@dataclass(frozen=True)
class TimeFolds(Resampling):
    """The later rows are cut into periods, and each is predicted from all that came before.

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
                f"{counted(self.count, 'fold')}. Use fewer {option('folds')}, or --set "
                "pool.folds=N for a pool's own validation."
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

    def check(self, rows: Population, labels: Sequence[str]) -> list[Notice]:
        self.splits(rows, 0)
        return []


def _apart_from(train: np.ndarray, test: np.ndarray, rows: Population) -> np.ndarray:
    if rows.groups is None:
        return train
    train = train[~np.isin(rows.groups[train], rows.groups[test])]
    if len(train) < 2:
        raise InputError(
            "The groups run through all periods, so no earlier row belongs to another group. To "
            f"predict the future of known groups, use {option('time_column')} and no "
            f"{option('group')}."
        )
    return train


def in_time_order(resampling: Resampling) -> Resampling:
    """What takes its place where rows have times. Folds that came with the data stay."""
    if isinstance(resampling, Folds):
        # Early periods would be predicted from far fewer rows than the final model learns from.
        return TimeFolds(tuple(np.linspace(_FIRST_TESTED, 1, resampling.folds + 1)[:-1].tolist()))
    if isinstance(resampling, Holdout):
        return TimeFolds((1 - resampling.percent / 100,))
    return resampling


def with_labelled_tests(splits: Sequence[Split], rows: Population) -> list[Split]:
    return [Split(train, test[rows.strata[test] >= 0]) for train, test in splits]
