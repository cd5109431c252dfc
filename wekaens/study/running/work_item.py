"""One item of work: a pool on one split, and every selection from it. It touches no file."""

import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Matrix
from wekaens.base.errors import HeapFullError, message_of
from wekaens.base.notices import Notice
from wekaens.bridge.queue import Runner
from wekaens.core.features import Features
from wekaens.core.predictions import Predictions
from wekaens.metrics.catalogue import measure_all
from wekaens.metrics.scored import Scored
from wekaens.recipe.methods import Method
from wekaens.selection.catalogue import is_built_in
from wekaens.selection.insight import Insight, insight_of
from wekaens.store import keys
from wekaens.store.prediction_file import Role
from wekaens.store.records import DataRecord, PoolRecord, SelectionRecord, packed
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.job import Job
from wekaens.training.training import Training

Stage = dict[Role, Predictions]


@dataclass(frozen=True, slots=True)
class Request:
    key: str
    method: Method
    seed: int


@dataclass(frozen=True, kw_only=True, slots=True)
class WorkItem:
    key: str
    dataset: str
    repeat: int
    fold: int
    training: Training
    # Whether the method's own filters or learners take string columns.
    reads_text: bool = False
    # The name of its prediction files, with a place for their role. Empty, if none are kept.
    file_name: str = ""
    requests: list[Request] = field(default_factory=list)
    # The pool's record, if an earlier run left it, and the files that the item needs.
    stored: PoolRecord | None = None
    files: dict[str, bytes] | None = None


@dataclass
class WorkResult:
    pool: PoolRecord | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    selections: dict[str, SelectionRecord] = field(default_factory=dict)
    insights: dict[str, Insight] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    # For each message among the failures.
    tracebacks: dict[str, str] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    # Another item may have been the cause, by filling the heap or by ending a worker.
    retry_alone: bool = False

    def fail(self, requests: list[Request], error: BaseException) -> "WorkResult":
        message = message_of(error)
        self.failures |= {request.key: message for request in requests}
        self.tracebacks[message] = "".join(traceback.format_exception(error))
        self.retry_alone |= isinstance(error, HeapFullError)
        return self


class Fold(NamedTuple):
    """What an item's selectors choose from, and are scored on."""

    pool: PoolRecord
    stage: Stage
    # Of the validation rows and of the test rows, for a selector that asks for them.
    features: Features | None
    test_X: Matrix | None


@dataclass(frozen=True, eq=False)
class Source(ABC):
    """One data set of a job: a table, or predictions that were stored elsewhere."""

    record: DataRecord
    notices: tuple[Notice, ...]

    @abstractmethod
    def work(self, job: Job) -> Iterator[tuple[WorkItem, Request]]:
        """Give an item for each method on each fold. Those with equal keys are the same work."""

    @abstractmethod
    def test_row_numbers(self, seed: int) -> list[list[int]]: ...

    @abstractmethod
    def files_for(self, item: WorkItem, folder: RunFolder) -> dict[str, bytes] | None:
        """Read the files that an item needs, since a worker may not see them."""

    @abstractmethod
    def fold(self, item: WorkItem, runner: Runner, result: WorkResult) -> Fold:
        """Make the item's predictions. What is to be stored of them goes into the result."""


def request_for(method: Method, item: WorkItem, positive: str | None) -> Request:
    identity, seed = method.identity, item.training.selection_seed
    if identity and not is_built_in(method.selector):  # its parameters need not tell two apart
        identity = identity | {"name": method.name}
    heeded = positive if method.goal or method.selector.heeds_positive else None
    validation = item.training.pool.validation
    selector = keys.selector_key(identity, validation, method.goal, heeded, method.vote)
    return Request(keys.selection_key(item.key, selector, seed if identity else None), method, seed)


def run_item(item: WorkItem, source: Source, runner: Runner) -> WorkResult:
    result = WorkResult()
    try:
        fold = source.fold(item, runner, result)
    except Exception as error:
        return result.fail(item.requests, error)
    for request in item.requests:
        try:
            select = partial(_select, request, fold, item.repeat == item.fold == 0)
            result.selections[request.key], insight = runner.for_python().call(select)
            if insight:
                result.insights[request.key] = insight
        except Exception as error:
            result.fail([request], error)
    return result


def _select(request: Request, fold: Fold, is_first: bool) -> tuple[SelectionRecord, Insight | None]:
    began, pool, test, X = time.thread_time(), fold.pool, fold.stage["test"], fold.test_X
    validation = fold.stage.get("validation") or test.without_rows()
    combiner = request.method.choose(validation, request.seed, lambda: fold.features)
    scored = Scored(combiner.apply(test.proba, X), test.y, test.row_weights)
    seconds = time.thread_time() - began
    record = SelectionRecord(
        members=tuple(pool.members[index] for index in combiner.members),
        left_out=pool.left_out,
        train_rows=pool.train_rows,
        train_seconds=pool.train_seconds,
        weights=combiner.weights.tolist(),
        vote=combiner.vote,
        pool_size=len(pool.members),
        row_caps={member.learner: member.row_cap for member in pool.members if member.row_cap},
        validation_accuracy=None if np.isnan(combiner.score) else combiner.score,
        evaluations=int(combiner.evaluations),
        trace=list(combiner.trace),
        select_seconds=seconds,
        metrics=measure_all(scored),
        test_rows=len(test.y),
        scored=packed(scored),
        tuned=dict(combiner.tuned),
        filled=combiner.filled,
    )
    if not record.needs_insight(request.method.goal):
        return record, None
    return record, insight_of(combiner, test, is_first, X)
