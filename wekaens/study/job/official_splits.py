"""The splits of a file in OpenML's form, with their repeats."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError, counted, listing
from wekaens.core.resampling import Population, Seed, Split
from wekaens.data.files import raw_table
from wekaens.data.folders import SPLIT_COLUMNS
from wekaens.options.recipe import Layout
from wekaens.study.job.given_folds import GivenFolds


@dataclass(frozen=True)
class OfficialSplits(GivenFolds):
    evidence: ClassVar[Literal["each split"]] = "each split"

    # The seed of the first repeat. Each later one has the next.
    first_seed: int = 0

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        assert rows.given and isinstance(seed, int)
        first = max(seed - self.first_seed, 0) * self.folds
        return rows.given[first : first + self.folds]

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "official", self.digest, max(seed - self.first_seed, 0), fold

    def description(self, group: str | None, is_regression: bool) -> str:
        return f"The given splits, with {counted(self.folds, 'fold')}"


def read_splits(path: Path, rows: int, kept: Ints) -> list[list[Split]]:
    """By repeat and fold. Of the data's `rows`, those `kept` are counted again from 0."""
    table = raw_table(path, Layout())
    if tuple(table.names) != SPLIT_COLUMNS:
        raise InputError(
            f"{path} holds no splits, whose columns are {listing(SPLIT_COLUMNS)}. Give the "
            "datasplits.arff of an OpenML task."
        )
    numbers = np.column_stack([table.column(at) for at in (1, 2, 3)])
    ids, repeats, folds = numbers.T
    if np.isnan(numbers).any() or not np.array_equal(np.unique(ids), np.arange(rows)):
        raise InputError(
            f"{path} divides {len(np.unique(ids)):,} rows, numbered from {ids.min():g}, but the "
            f"data has {rows:,}, numbered from 0. Give the splits of this very file."
        )
    place = np.full(rows, -1)
    place[kept] = np.arange(len(kept))
    row, sides = place[ids.astype(int)], np.array(table.texts(0))
    trains, tests = ((sides == side) & (row >= 0) for side in ("TRAIN", "TEST"))

    def split(repeat: float, fold: float) -> Split:
        own = (repeats == repeat) & (folds == fold)
        train, test = row[own & trains], row[own & tests]
        if not len(train) or not len(test) or np.isin(test, train).any():
            raise InputError(f"{path}: Each fold needs TRAIN rows and other TEST rows. Correct it.")
        return Split(train, test)

    return [[split(repeat, fold) for fold in np.unique(folds)] for repeat in np.unique(repeats)]
