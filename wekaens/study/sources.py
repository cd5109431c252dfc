"""A job's data sets, loaded. A bad file is a failure of its own, not of the job."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.core.dataset import Dataset
from wekaens.core.errors import HeapFullError, InputError, counted, listing
from wekaens.core.resampling import Population, check_groups
from wekaens.data.files import joined, load_test, load_training
from wekaens.data.folders import data_files, dataset_names, locate
from wekaens.data.training_data import training_data
from wekaens.store.keys import data_key
from wekaens.store.run_folder import Failure
from wekaens.study.job import DataSpec, Job, Protocol


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    # The rows of a test file come after those of the training file.
    data: Dataset
    population: Population
    fold_count: int
    key: str
    # For the run's manifest.
    description: dict[str, Any]
    slow: tuple[str, ...]
    notices: tuple[str, ...]
    # The same rows with their string columns, for methods that read text themselves.
    with_strings: "Source | None" = None

    def as_read_by(self, reads_text: bool) -> "Source":
        return self.with_strings if self.with_strings and reads_text else self


def find_data(job: Job) -> tuple[list[DataSpec], list[str]]:
    """Each data set, with its whole path and its name in tables; and notices."""
    found: dict[tuple[Path, str], DataSpec] = {}
    notices = []
    for spec in job.data:
        test = spec.test and str(locate(spec.test, job.folder))
        if spec.frame is not None:
            found[Path(), repr(spec)] = replace(spec, test=test)
            continue
        paths, skipped = data_files(locate(spec.path, job.folder))
        notices += skipped
        if test and len(paths) > 1:
            raise InputError(f"{spec.path} is a folder, but a test file goes with one file.")
        for path in paths:
            own = replace(spec, path=path.name, test=test, name=None if paths[1:] else spec.name)
            found.setdefault((path.parent.resolve(), repr(own)), replace(own, path=str(path)))
    defaults = iter(dataset_names([Path(spec.path) for spec in found.values() if not spec.name]))
    specs = [replace(spec, name=spec.name or next(defaults)) for spec in found.values()]
    names = [str(spec.name) for spec in specs]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise InputError(f"Two data sets are called {listing(twice)}. Give each its own `name`.")
    return specs, notices


def load_sources(specs: list[DataSpec], job: Job) -> Iterator[Source | Failure]:
    reads_text = [method.pool.reads_text for method in job.methods]
    for spec in specs:
        try:
            source = _source(spec, job.protocol, keep_strings=all(reads_text))
            if any(reads_text) and not all(reads_text) and not spec.text:
                source = replace(source, with_strings=_source(spec, job.protocol, True))
            for method in job.methods:
                method.for_data(source.data.header)
            yield source
        except InputError as error:
            yield Failure(str(spec.name), str(error))
        except HeapFullError as error:
            yield Failure(str(spec.name), f"{spec.path}: {error}")


def _training_rows(spec: DataSpec, keep_strings: bool) -> Dataset:
    if spec.frame is None:
        return load_training(Path(spec.path), spec, keep_strings)
    from pandas import RangeIndex  # pandas is slow to import

    from wekaens.data.frames import sheet_of

    sheet, weights = sheet_of(spec.frame), spec.frame.attrs.get("weights")
    if weights is not None:
        if len(weights) != len(sheet) or not spec.frame.index.equals(RangeIndex(len(sheet))):
            raise InputError(
                f"{spec.name}: Its rows have changed since `attrs['weights']` was set. "
                "Set that again, or remove it, and call reset_index(drop=True)."
            )
        sheet = replace(sheet, weights=np.array(weights, dtype=float))
    return training_data(sheet, spec, keep_strings)


def _source(spec: DataSpec, protocol: Protocol, keep_strings: bool) -> Source:
    train = _training_rows(spec, keep_strings)
    test = load_test(Path(spec.test), spec, train.header) if spec.test else None
    data = joined([train, test]) if test else train
    given_folds = np.repeat([-1, 0], [len(train), len(test)]) if test else None
    notices = [*train.notices, *(test.notices if test else ())]
    if protocol.kind == "cv":
        notices += _check_folds(spec.path or str(spec.name), train, protocol.folds)
    population = Population(data.y, given_folds, data.group_codes)
    if population.groups is not None:
        notices += _check_groups(population, protocol)
    return Source(
        name=str(spec.name),
        data=data,
        population=population,
        fold_count=protocol.folds if protocol.kind == "cv" else 1,
        key=data_key(train, test),
        description={
            "name": spec.name,
            "file": Path(spec.path).name,
            "rows": len(train),
            "attributes": len(train.header.columns),
            "class": train.header.target.name,
            "classes": len(train.header.labels),
            "digest": train.digest,
            "test_digest": test.digest if test else None,
            "labels": train.header.labels,
            "positive": train.header.positive,
            "group": train.header.group_column,
        },
        slow=spec.slow,
        notices=tuple(notices),
    )


def _check_groups(rows: Population, protocol: Protocol) -> list[str]:
    assert rows.groups is not None
    if rows.given_folds is None:
        check_groups(rows.groups, protocol.folds if protocol.kind == "cv" else 2)
        return []
    pairs = np.unique(np.column_stack([rows.groups, rows.given_folds]), axis=0)
    torn = int((np.bincount(pairs[:, 0]) > 1).sum())
    warning = f"The given test rows share {counted(torn, 'group')} with training rows, "
    return [f"{warning}so the estimates are too high for new groups."] if torn else []


def _check_folds(where: str, data: Dataset, folds: int) -> list[str]:
    if len(data) < folds:
        raise InputError(
            f"{where}: It has {counted(len(data), 'row')}, fewer than the {folds} folds. "
            "Use fewer --folds, or more rows."
        )
    labels = data.header.labels
    counts = np.bincount(data.y, minlength=len(labels))
    rare = [label for label, count in zip(labels, counts, strict=True) if 0 < count < folds]
    warning = f"Fewer rows than the {folds} folds, so some folds lack the class: "
    return [f"{warning}{listing(rare)}."] if rare else []
