"""A job's data sets, loaded. A bad file is a failure of its own, not of the job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.batch.job import DataSpec, Job, Protocol
from wekaens.core.dataset import Dataset
from wekaens.core.errors import HeapFullError, InputError, counted, listing
from wekaens.core.seeds import key_of
from wekaens.formats.run_folder import Failure
from wekaens.loading.files import load_test, load_training
from wekaens.loading.folders import data_files, dataset_names, locate


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    path: Path
    train: Dataset
    test: Dataset | None
    slow: tuple[str, ...]
    notices: tuple[str, ...]

    def key(self) -> str:
        # Filters can pick columns by name, so names count.
        names = [column.name for column in self.train.header.columns]
        return key_of(self.train.digest, names, self.test.digest if self.test else None)

    def describe(self) -> dict[str, Any]:
        header = self.train.header
        return {
            "name": self.name,
            "file": self.path.name,
            "rows": len(self.train),
            "attributes": len(header.columns),
            "class": header.target.name,
            "classes": len(header.labels),
            "digest": self.train.digest,
            "test_digest": self.test.digest if self.test else None,
        }


def find_files(job: Job) -> tuple[list[tuple[str, Path, DataSpec]], list[str]]:
    """Each data file with its name in tables, and notices. A missing path is refused."""
    found: dict[tuple[Path, str], tuple[Path, DataSpec]] = {}
    notices = []
    for spec in job.data:
        paths, skipped = data_files(locate(spec.path, job.folder))
        notices += skipped
        if spec.test is not None:
            if len(paths) > 1:
                raise InputError(f"{spec.path} is a folder, but a test file goes with one file.")
            locate(spec.test, job.folder)
        for path in paths:
            own = replace(spec, path="", name=spec.name if len(paths) == 1 else None)
            found.setdefault((path.parent.resolve() / path.name, repr(own)), (path, own))
    files = list(found.values())
    defaults = iter(dataset_names([path for path, spec in files if not spec.name]))
    names = [spec.name or next(defaults) for _, spec in files]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise InputError(f"Two data sets are called {listing(twice)}. Give each its own `name`.")
    return [(name, *file) for name, file in zip(names, files, strict=True)], notices


def load_sources(job: Job, files: list[tuple[str, Path, DataSpec]]) -> Iterator[Source | Failure]:
    for name, path, spec in files:
        try:
            train = load_training(path, spec)
            test_path = spec.test and locate(spec.test, job.folder)
            test = load_test(test_path, spec, train.header) if test_path else None
            notices = [*train.notices, *(test.notices if test else ())]
            notices += _check_folds(path, train, job.protocol)
            yield Source(name, path, train, test, spec.slow, tuple(notices))
        except InputError as error:
            yield Failure(name, str(error))
        except HeapFullError as error:
            yield Failure(name, f"{path}: {error}")


def _check_folds(path: Path, data: Dataset, protocol: Protocol) -> list[str]:
    if protocol.kind != "cv":
        return []
    if len(data) < protocol.folds:
        raise InputError(
            f"{path}: It has {counted(len(data), 'row')}, fewer than the {protocol.folds} folds. "
            "Use fewer --folds, or more rows."
        )
    counts = np.bincount(data.y, minlength=len(data.header.labels))
    rare = [
        label
        for label, count in zip(data.header.labels, counts, strict=True)
        if 0 < count < protocol.folds
    ]
    warning = f"Fewer rows than the {protocol.folds} folds, so some folds lack the class: "
    return [f"{warning}{listing(rare)}."] if rare else []
