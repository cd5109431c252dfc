"""A job on stored predictions, which trains nothing and needs no Java."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, counted, listing, option
from wekaens.base.notices import notice
from wekaens.base.patterns import check_each_matches
from wekaens.base.seeds import key_of
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import positive_class
from wekaens.core.predictions import Member
from wekaens.data.folders import stored_prediction_files
from wekaens.recipe.job_file import data_name
from wekaens.recipe.methods import make_method
from wekaens.store.records import DataRecord, Failure, PoolRecord, Protocol
from wekaens.store.run_folder import RunFolder
from wekaens.store.stored_predictions import StoredFold, in_natural_order, read_fold
from wekaens.study.job.job import DataSpec, Job, is_wanted
from wekaens.study.running.work_item import (
    Fold,
    Request,
    Source,
    Stage,
    WorkItem,
    WorkResult,
    request_for,
)
from wekaens.training.training import Training

_OF_TRAINING = {"pool", "filters", "select_features", "packages"}


@dataclass(frozen=True, eq=False)
class StoredSource(Source):
    """One data set, with a file for each fold."""

    files: list[Path]
    digests: list[str]
    test_rows: list[int]

    def test_row_numbers(self, seed: int) -> list[list[int]]:
        """Nothing tells where the rows came from, so each file counts its own."""
        return [list(range(rows)) for rows in self.test_rows]

    def work(self, job: Job) -> Iterator[tuple[WorkItem, Request]]:
        for fold, digest in enumerate(self.digests):
            training = Training.of(job.methods[0].pool, 0, job.options.seed, fold)
            key = key_of(digest, job.data[0].task)
            item = WorkItem(
                key=key, dataset=self.record.name, repeat=0, fold=fold, training=training
            )
            for method in job.methods:
                yield item, request_for(method, item, self.record.positive)

    def files_for(self, item: WorkItem, folder: RunFolder) -> dict[str, bytes]:
        return {"fold": self.files[item.fold].read_bytes()}

    def fold(self, item: WorkItem, runner: Runner, result: WorkResult) -> Fold:
        content, file = (item.files or {})["fold"], self.files[item.fold]
        if hashlib.sha256(content).hexdigest() != self.digests[item.fold]:
            raise InputError(f"{file} changed during the run. Run the job again.")
        found = read_fold(content, str(file), is_regression=not self.record.labels)
        validation = replace(found.validation, positive=self.record.positive_index)
        members = tuple(Member(name, "", learner=name) for name in validation.names)
        # The members' training rows are not known, so the validation rows stand for them.
        record = PoolRecord(members, (), len(validation.y), 0, {})
        stage: Stage = {"validation": validation, "test": found.test}
        return Fold(record, stage, found.features, found.test_X)


def is_on_stored_predictions(job: Job) -> bool:
    are_stored = {bool(stored_prediction_files(spec.path, job.folder)) for spec in job.data}
    if len(are_stored) > 1:
        raise InputError("The job has both stored predictions and data. Run them apart.")
    return are_stored.pop()


def load_stored_sources(job: Job) -> Iterator[StoredSource | Failure]:
    _check_that_nothing_trains(job)
    if job.options.task == "any":
        raise InputError(f"Stored predictions have one task. Name it with {option('task')}.")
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
            if not is_wanted(job.options, name, data_name(vars(spec))):
                continue
            try:
                yield _source(
                    name, sorted(files, key=lambda x: in_natural_order(x.name)), spec, job
                )
            except InputError as error:
                yield Failure(name, str(error))
    known = [*names, *(data_name(vars(spec)) for spec in job.data)]
    check_each_matches("data set", (*job.options.datasets, *job.options.exclude), known)


def _check_that_nothing_trains(job: Job) -> None:
    asked = {key for key in _OF_TRAINING if getattr(job.options, key)}
    for method in job.methods:
        recipe = method.recipe
        asked |= {key for key in ("time_limit", "label_noise") if getattr(recipe, key)}
        asked |= set() if method.identity else {method.name}
        if method.identity and method.pool != make_method(replace(recipe, pool=None)).pool:
            asked.add("pool")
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
        fold = read_fold(content, str(file), job.options.is_regression)
        first = first or fold
        _check_fold(fold, first, file, job)
        digests.append(hashlib.sha256(content).hexdigest())
        test_rows.append(len(fold.test.y))
        unused.update(fold.unused_arrays)
    assert first
    labels, y = first.test.labels, np.append(first.validation.y, first.test.y)
    positive = positive_class(labels, y, spec.positive) if labels or spec.positive else None
    record = DataRecord(
        name=name,
        rows=len(y),
        stored=f"{counted(len(files), 'fold')} of {counted(len(first.test), 'member')}",
        target="y",
        labels=labels,
        positive=None if positive is None else labels[positive],
        digest=key_of(digests),
        given_folds=len(files),
        rows_key=key_of(test_rows),
    )
    notices = (notice("unused-arrays", arrays=sorted(unused)),) if unused else ()
    return StoredSource(record, notices, files, digests, test_rows)


def _check_fold(fold: StoredFold, first: StoredFold, file: Path, job: Job) -> None:
    if fold.test.labels != first.test.labels:
        raise InputError(
            f"{file}: 'test' has {len(fold.test.labels)} classes, but the first fold has "
            f"{len(first.test.labels)}. Give every fold a column for each class."
        )
    for method in job.methods:
        method.selector.check_pool_size(len(fold.test))
        if method.selector.needs_features and fold.features is None:
            raise InputError(
                f"{file}: {method.name} chooses members by each row's features. "
                "Add 'X_validation' and 'X_test', or leave that method out."
            )
