"""One task: a pool on one split, and every selection from it. It reads and writes no file."""

import hashlib
import time
import traceback
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial

import numpy as np

from wekaens.bridge.filters import Filters
from wekaens.bridge.jvm import java_errors
from wekaens.bridge.queue import Lane
from wekaens.bridge.rows import Rows
from wekaens.core.arrays import Floats
from wekaens.core.dataset import Dataset
from wekaens.core.errors import HeapFullError, message_of
from wekaens.core.features import Features
from wekaens.core.matrices import Matrix
from wekaens.core.metrics import evaluate
from wekaens.core.predictions import Member, Predictions
from wekaens.core.resampling import Split
from wekaens.core.scored import Scored
from wekaens.learners.learner import FilteredModel, Learner
from wekaens.model.bisection import fresh_members, member_output, predict_members
from wekaens.recipe.pool import Pool
from wekaens.recipe.recipe import Recipe
from wekaens.store import prediction_file
from wekaens.store.prediction_file import PredictionFile, Role
from wekaens.store.records import Insight, PoolRecord, SelectionRecord, packed
from wekaens.store.stored_predictions import StoredFold
from wekaens.study.insight import insight_of, needs_insight
from wekaens.study.job import KeepPredictions
from wekaens.study.sources import Source
from wekaens.study.stored_sources import StoredSource
from wekaens.training.label_noise import LabelNoise
from wekaens.training.pool_fitting import FittedPool, fit_pool
from wekaens.training.shelf import Shelf
from wekaens.training.validation import validation_features


@dataclass(frozen=True, slots=True)
class Request:
    key: str
    recipe: Recipe
    seed: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Task:
    key: str
    dataset: str
    # The first fold of the first repeat, which reports show in more detail.
    is_first: bool
    fold: int
    pool: Pool
    noise: LabelNoise | None = None
    split_seed: int = 0
    pool_seed: int = 0
    # Whether the method's own filters or learners take string columns.
    reads_text: bool = False
    keep_predictions: KeepPredictions = "none"
    file_stem: str = ""
    requests: list[Request] = field(default_factory=list)
    # The pool's record and prediction files, if an earlier run left them.
    stored: PoolRecord | None = None
    stored_files: dict[str, bytes] | None = None


@dataclass
class TaskResult:
    pool: PoolRecord | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    selections: dict[str, SelectionRecord] = field(default_factory=dict)
    insights: dict[str, Insight] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    # For each message among the failures.
    tracebacks: dict[str, str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    # Another task may have been the cause, by filling the heap or by ending a worker.
    retry_alone: bool = False

    def fail(self, requests: list[Request], error: BaseException) -> "TaskResult":
        message = message_of(error)
        self.failures |= {request.key: message for request in requests}
        self.tracebacks[message] = "".join(traceback.format_exception(error))
        self.retry_alone |= isinstance(error, HeapFullError)
        return self


Stage = dict[Role, Predictions]
AnySource = Source | StoredSource


class _Fold:
    """The task's rows, taken only when something asks for them."""

    def __init__(self, task: Task, source: Source) -> None:
        self._task, self._source = task, source

    @property
    def _split(self) -> Split:
        return self._source.splits(self._task.split_seed)[self._task.fold]

    @cached_property
    def train(self) -> Dataset:
        rows = self._source.data.take(self._split.train)
        return self._task.noise.applied(rows) if self._task.noise else rows

    @cached_property
    def test(self) -> Dataset:
        return self._source.data.take(self._split.test)

    @property
    def test_X(self) -> Matrix:
        return self.test.X

    @cached_property
    def features(self) -> Features | None:
        return validation_features(self._task.pool, self.train, self._task.pool_seed)


def run_task(task: Task, source: AnySource, lane: Lane) -> TaskResult:
    result = TaskResult()
    fold: _Fold | StoredFold
    try:
        if isinstance(source, StoredSource):
            record, stage, fold = _open(task, source)
        else:
            record, stage, fold = _make(task, source.as_read_by(task.reads_text), lane, result)
    except Exception as error:
        return result.fail(task.requests, error)
    for request in task.requests:
        try:
            select = partial(_select, request, record, stage, fold, task.is_first)
            result.selections[request.key], insight = lane.for_python().call(select)
            if insight:
                result.insights[request.key] = insight
        except Exception as error:
            result.fail([request], error)
    return result


def _open(task: Task, source: StoredSource) -> tuple[PoolRecord, Stage, StoredFold]:
    """The members' training rows are not known, so the validation rows stand for them."""
    assert task.stored_files
    fold = source.opened(task.fold, task.stored_files["fold"])
    members = tuple(Member(name, "") for name in fold.validation.names)
    record = PoolRecord(
        members=members, left_out=(), train_rows=len(fold.validation.y), train_seconds=0, files={}
    )
    return record, {"validation": fold.validation, "test": fold.test}, fold


def _make(
    task: Task, source: Source, lane: Lane, result: TaskResult
) -> tuple[PoolRecord, Stage, _Fold]:
    """Train the pool, unless an earlier run has. What is to be stored goes into the result."""
    fold = _Fold(task, source)
    if task.stored and task.stored_files:
        record, stage = task.stored, lane.call(lambda: _read_back(task, source))
    else:
        with java_errors("In Weka"):
            record, stage = _train(task, fold, lane)
        if task.keep_predictions != "none":
            result.files = lane.call(lambda: _encode(task, stage, record))
            result.pool = record
    if any(request.recipe.selector.needs_features for request in task.requests):
        lane.call(lambda: (fold.train, fold.test))  # Java draws the folds
    return record, stage, fold


def _train(task: Task, fold: _Fold, lane: Lane) -> tuple[PoolRecord, Stage]:
    train, test = lane.call(lambda: (fold.train, fold.test))
    unlabelled = lane.call(lambda: Rows.of(test).unlabelled())
    pool = (_sweep if task.pool.is_swept else _fit_and_predict)(task, train, unlabelled, lane)
    labels, names = pool.validation.labels, pool.validation.names
    stage: Stage = {"test": Predictions(np.array(pool.kept), test.y, labels, names, test.weights)}
    if len(pool.validation.y):
        stage["validation"] = pool.validation
    record = PoolRecord(
        members=pool.members,
        left_out=pool.left_out,
        train_rows=len(train),
        train_seconds=lane.cpu_seconds,
        files={},
    )
    return record, stage


def _fit_and_predict(task: Task, train: Dataset, test: Rows, lane: Lane) -> FittedPool[Floats]:
    """With no sweep to wait for, a member predicts at once and is never stored."""

    @cache
    def filtered(filters: Filters) -> Rows:
        return filters.fresh().apply(test)

    def predict(_: Learner, models: list[FilteredModel]) -> Floats:
        return member_output([model.predict(filtered(filters)) for filters, model in models])

    return fit_pool(task.pool, train, task.pool_seed, lane, predict)


def _sweep(task: Task, train: Dataset, test: Rows, lane: Lane) -> FittedPool[Floats]:
    """Winners go to disk, and come back a few at a time for the bisection vote."""
    outputs: list[Floats] = []
    with Shelf() as shelf:
        pool = fit_pool(task.pool, train, task.pool_seed, lane, shelf.put)
        at_once = 2 * lane.threads
        for start in range(0, len(pool.kept), at_once):
            loaded = lane.map(shelf.load, pool.kept[start : start + at_once])
            members = lane.call(partial(fresh_members, loaded))
            outputs += predict_members(members, test, lane, task.pool.block_rows)
    return FittedPool(pool.members, outputs, pool.validation, pool.left_out, pool.places)


def _encode(task: Task, stage: Stage, record: PoolRecord) -> dict[str, bytes]:
    """The prediction files by name, which are also entered in the record."""
    files, gzipped = {}, task.keep_predictions == "gzip"
    for role, predictions in stage.items():
        name = f"{task.file_stem}.{role}.arff{'.gz' if gzipped else ''}"
        file = PredictionFile(predictions, role, task.requests[0].seed)
        files[name] = data = prediction_file.encode(file, gzipped)
        record.files[role] = (name, len(data), hashlib.sha256(data).hexdigest())
    return files


def _read_back(task: Task, source: Source) -> Stage:
    assert task.stored and task.stored_files
    files = [
        prediction_file.decode(data, task.stored.files[role][0])
        for role, data in task.stored_files.items()
    ]
    stage = {file.role: file.predictions for file in files}
    if "validation" in stage:
        stage["validation"] = replace(
            stage["validation"],
            partial=task.pool.validation == "out-of-bag",
            positive=source.data.header.positive_index,
        )
    return stage


def _select(
    request: Request, pool: PoolRecord, stage: Stage, fold: _Fold | StoredFold, is_first: bool
) -> tuple[SelectionRecord, Insight | None]:
    began, test = time.thread_time(), stage["test"]
    validation = stage.get("validation") or test.without_rows()
    combiner = request.recipe.choose(validation, request.seed, lambda: fold.features)
    X = fold.test_X if request.recipe.selector.needs_features else None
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
        metrics=evaluate(scored),
        test_rows=len(test.y),
        scored=packed(scored),
    )
    if not needs_insight(record, request.recipe.goal):
        return record, None
    return record, insight_of(combiner, test, is_first, X)
