"""Folds that come with the data: KEEL's files of training and test rows, or a column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np

from wekaens.base.arrays import Strings
from wekaens.base.errors import InputError, option
from wekaens.base.notices import Notice, notice
from wekaens.core.resampling import Population, Resampling, Seed, Split
from wekaens.data.folders import short_name

_FOLD_FILE = re.compile(
    r"(?P<name>.+?)-(?P<scheme>5x2|(?P<folds>\d+)(?:[a-z]*|-dobscv)|dobscv)"
    r"-(?P<fold>\d+)(?P<side>tra|tst)"
)

_TRAINING_FILE = re.compile(r"(?P<name>.+)(?P<mark>[._-])train(?P<ending>\..+)")

# Each fold's training file and test file.
FoldFiles = tuple[tuple[Path, Path], ...]


@dataclass(frozen=True)
class GivenFolds(Resampling):
    evidence: ClassVar[Literal["each split", "each fold's mean"] | None] = "each fold's mean"

    folds: int = 1
    # Of each fold's test rows.
    digest: str = ""

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        assert rows.given
        return rows.given

    @property
    def count(self) -> int:
        return self.folds

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "given", self.digest, fold

    def description(self, group: str | None, is_regression: bool) -> str:
        if self.folds == 1:
            return "Trained on one file and scored on another"
        return "Cross-validation on the folds that came with the data"

    def check(self, rows: Population, labels: Sequence[str]) -> list[Notice]:
        if rows.groups is None:
            return []
        splits = self.splits(rows, 0)
        torn = max(len(np.intersect1d(rows.groups[a], rows.groups[b])) for a, b in splits)
        return [notice("shared-groups", groups=torn)] if torn else []


class TestFile(GivenFolds):
    evidence = None

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return ("test-file",)


def gather(paths: Sequence[Path]) -> tuple[list[Path], dict[Path, FoldFiles]]:
    """The files that stand alone, and the sets of folds, each under a path that names it."""
    alone: list[Path] = []
    sets: defaultdict[tuple[Path, str, int], dict[tuple[int, str], Path]] = defaultdict(dict)
    for path in paths:
        if found := _FOLD_FILE.fullmatch(short_name(path)):
            scheme = (
                path.with_name(f"{found['name']}.dat"),
                found["scheme"],
                int(found["folds"] or 0),
            )
            sets[scheme][int(found["fold"]), found["side"]] = path
        else:
            alone.append(path)
    gathered = _with_test_files(alone)
    alone = [path for path in alone if not any(path in pair for [pair] in gathered.values())]
    # A plain scheme comes first, and so keeps the data set's name.
    for whole, scheme_name, folds in sorted(sets, key=lambda one: not one[1].isdecimal()):
        if len(files := sets[whole, scheme_name, folds]) == 1:  # one file, named on purpose
            alone += files.values()
            continue
        own = whole.with_name(f"{whole.stem}-{scheme_name}.dat")
        pairs = _pairs(files, folds or max(files)[0], own.with_suffix(""))
        if scheme_name == "5x2" and len(pairs) == 5:  # each half trains once, and tests once
            pairs = tuple(
                pair for first, second in pairs for pair in ((first, second), (second, first))
            )
        gathered[own if whole in gathered else whole] = pairs
    # KEEL's whole file beside its folds holds the same rows again.
    return [path for path in alone if path not in gathered], gathered


def _with_test_files(paths: Sequence[Path]) -> dict[Path, FoldFiles]:
    """NAME.train and NAME.test are one data set, with one split."""
    found: dict[Path, FoldFiles] = {}
    for path in paths:
        if named := _TRAINING_FILE.fullmatch(path.name):
            test = path.with_name(f"{named['name']}{named['mark']}test{named['ending']}")
            whole = path.with_name(named["name"] + named["ending"])
            if test in paths:
                found[path.with_name(f"{named['name']}-split.dat") if whole in paths else whole] = (
                    (path, test),
                )
    return found


def _pairs(files: dict[tuple[int, str], Path], folds: int, stem: Path) -> FoldFiles:
    for fold, side in product(range(1, folds + 1), ("tra", "tst")):
        if (fold, side) not in files:
            raise InputError(
                f"{stem}-{fold}{side} is missing from its set of folds. Add it, or give one "
                f"training file with {option('test')}."
            )
    return tuple((files[fold, "tra"], files[fold, "tst"]) for fold in range(1, folds + 1))


def consecutive_splits(sizes: Sequence[int]) -> list[Split]:
    """For rows that come as training part, test part, training part and so on."""
    parts = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return [Split(*pair) for pair in zip(parts[0::2], parts[1::2], strict=True)]


def splits_by_column(fold_of_row: Strings) -> list[Split]:
    folds = sorted(set(fold_of_row.tolist()), key=lambda name: (len(name), name))  # 2 before 10
    if len(folds) < 2:
        raise InputError("The fold column has one value only. It needs two or more.")
    return [
        Split(np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in folds
    ]
