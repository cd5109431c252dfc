"""A job on stored predictions, which trains nothing and needs no Java."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.core import limits
from wekaens.core.dataset import positive_class
from wekaens.core.errors import InputError, counted, listing
from wekaens.core.seeds import key_of
from wekaens.data.folders import stored_prediction_files
from wekaens.store.run_folder import Failure
from wekaens.store.stored_predictions import StoredFold, in_natural_order, read_fold
from wekaens.study.job import DataSpec, Job
from wekaens.study.protocol import Protocol

_OF_TRAINING = {"pool", "filters", "select_features", "time_limit", "label_noise", "packages"}


@dataclass(frozen=True, eq=False)
class StoredSource:
    """One data set, with a file for each fold."""

    name: str
    files: list[Path]
    digests: list[str]
    test_rows: list[int]
    positive: int | None
    # For the run's manifest.
    description: dict[str, Any]
    notices: tuple[str, ...]

    def test_row_numbers(self, seed: int) -> list[list[int]]:
        """Nothing tells where the rows came from, so each file counts its own."""
        return [list(range(rows)) for rows in self.test_rows]

    def opened(self, fold: int, content: bytes) -> StoredFold:
        if hashlib.sha256(content).hexdigest() != self.digests[fold]:
            raise InputError(f"{self.files[fold]} changed during the run. Run the job again.")
        found = read_fold(content, str(self.files[fold]), self.description["regression"])
        return replace(found, validation=replace(found.validation, positive=self.positive))


def is_on_stored_predictions(job: Job) -> bool:
    are_stored = {bool(stored_prediction_files(spec.path, job.folder)) for spec in job.data}
    if len(are_stored) > 1:
        raise InputError("The job has both stored predictions and data. Run them apart.")
    return are_stored.pop()


def load_stored_sources(job: Job) -> Iterator[StoredSource | Failure]:
    _check_that_nothing_trains(job)
    names = set[str]()
    for spec in job.data:
        by_folder: dict[Path, list[Path]] = {}
        for file in stored_prediction_files(spec.path, job.folder):
            by_folder.setdefault(file.parent, []).append(file)
        for folder, files in by_folder.items():
            name = spec.name if spec.name and len(by_folder) == 1 else folder.resolve().name
            if name in names:
                raise InputError(f"Two data sets are called {name}. Rename one's folder.")
            names.add(name)
            try:
                yield _source(
                    name, sorted(files, key=lambda x: in_natural_order(x.name)), spec, job
                )
            except InputError as error:
                yield Failure(name, str(error))


def _check_that_nothing_trains(job: Job) -> None:
    asked = {key for table in job.tables.methods.values() for key in table}
    asked |= {key for key, value in vars(job.tables).items() if value}
    asked = _OF_TRAINING & (asked | {word for key in job.tables.vary for word in key.split(".")})
    asked |= {recipe.name for recipe in job.recipes if recipe.selector_identity is None}
    asked |= _changed(job.protocol, Protocol())
    for spec in job.data:
        asked |= _changed(spec, DataSpec(path=spec.path)) - {"name", "task", "positive"}
    if asked:
        raise InputError(
            "Stored predictions bring their own pool, rows and folds, so only selectors can run "
            f"on them. Remove {listing(sorted(asked))}."
        )


def _changed(given: object, default: object) -> set[str]:
    return {key for key, value in vars(default).items() if vars(given)[key] != value}


def _source(name: str, files: list[Path], spec: DataSpec, job: Job) -> StoredSource:
    digests, test_rows, unused, first = [], [], set[str](), None
    for file in files:
        try:
            limits.UNPACKED_BYTES.check(file.stat().st_size, str(file))
            content = file.read_bytes()
        except OSError as error:
            raise InputError(f"{file}: {error.strerror}. Allow access, or move it.") from error
        fold = read_fold(content, str(file), job.tables.is_regression)
        first = first or fold
        _check_fold(fold, first, file, job)
        digests.append(hashlib.sha256(content).hexdigest())
        test_rows.append(len(fold.test.y))
        unused.update(fold.unused_arrays)
    assert first
    labels, y = first.test.labels, np.append(first.validation.y, first.test.y)
    positive = positive_class(labels, y, spec.positive) if labels or spec.positive else None
    description = {
        "stored": f"{counted(len(files), 'fold')} of {counted(len(first.test), 'member')}",
        "given_folds": len(files),
        "rows_key": key_of(test_rows),
        "name": name,
        "rows": len(y),
        "attributes": None,
        "class": "y",
        "classes": len(labels),
        "digest": key_of(digests),
        "test_digest": None,
        "regression": job.tables.is_regression,
        "labels": labels,
        "positive": None if positive is None else labels[positive],
    }
    for goal in filter(None, (recipe.goal for recipe in job.recipes)):
        goal.check(None if positive is None else labels[positive])
    notices = (f"These arrays are not used: {listing(sorted(unused))}.",) if unused else ()
    return StoredSource(name, files, digests, test_rows, positive, description, notices)


def _check_fold(fold: StoredFold, first: StoredFold, file: Path, job: Job) -> None:
    if fold.test.labels != first.test.labels:
        raise InputError(
            f"{file}: 'test' has {len(fold.test.labels)} classes, but the first fold has "
            f"{len(first.test.labels)}. Give every fold a column for each class."
        )
    for recipe in job.recipes:
        recipe.selector.check_pool_size(len(fold.test))
        if recipe.selector.needs_features and fold.features is None:
            raise InputError(
                f"{file}: {recipe.name} chooses members by each row's features. "
                "Add 'X_validation' and 'X_test', or leave that method out."
            )
