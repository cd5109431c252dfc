"""Decisions and warnings on clean data: python -m benchmarks.alarms REGRESSION_FOLDER LISTING

The arguments are those of the benchmarks `regression` and `everyday`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import imbalanced
from benchmarks.accuracy import datasets as small
from benchmarks.budget import datasets as larger
from benchmarks.everyday import datasets as everyday
from wekaens.base.bundled import bundled_datasets
from wekaens.core.dataset import Dataset
from wekaens.data.files import load_training
from wekaens.data.folders import locate
from wekaens.model.profiling import Watch, profile_of
from wekaens.options.recipe import ReadOptions
from wekaens.training.checks import check_data

FOLDER = Path("runs/alarms")


def files(regression: Path, listing: Path) -> Iterator[tuple[Path, ReadOptions]]:
    for name in bundled_datasets():
        yield locate(f"bundled:{name}"), ReadOptions()
    names = {*imbalanced.NAMES}.union(*small.HALVES.values(), *larger.HALVES.values())
    for name in sorted(names - bundled_datasets().keys()):
        yield small.write_csv(name, FOLDER), ReadOptions(nominal=("class",))
    for path in sorted(regression.glob("*.arff.gz")):
        yield path, ReadOptions(task="regression")
    for table in everyday.tables(listing, "tuning") + everyday.tables(listing, "report"):
        train, _ = everyday.split_files(table, FOLDER)
        yield train, ReadOptions(task=table.task, text=tuple(table.text.split()))


def alarms(data: Dataset) -> list[str]:
    """Before training, and on a third of the rows as new ones."""
    new, old = np.split(np.random.default_rng(0).permutation(len(data)), [len(data) // 3])
    watch = Watch(profile_of(data.take(old)), data.schema)
    watch.add(data.take(new))
    decisions = [decision.notice for decision in data.schema.decisions]
    return decisions + check_data(data) + watch.notices()


if __name__ == "__main__":
    found = {one[0]: alarms(load_training(*one)) for one in files(*map(Path, sys.argv[1:]))}
    for path, notices in found.items():
        for notice in notices:
            print(f"{path.name}: {notice}")
    print(
        f"{sum(map(bool, found.values()))} of {len(found)} data sets get a decision or a warning."
    )
