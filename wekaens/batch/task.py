"""One task: a pool on one split, and every selection from it. It reads and writes no file."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import lru_cache, partial

import numpy as np

from wekaens.batch.job import KeepPredictions, Protocol
from wekaens.bridge.filters import Filters
from wekaens.bridge.instances import Table
from wekaens.bridge.jvm import java_errors
from wekaens.bridge.models import Model
from wekaens.bridge.sampling import weka_folds
from wekaens.bridge.workers import Lane
from wekaens.core.arrays import Floats
from wekaens.core.dataset import Dataset
from wekaens.core.errors import HeapFullError, WekaensError
from wekaens.core.metrics import evaluate
from wekaens.core.predictions import Predictions
from wekaens.core.splits import Split, stratified_split
from wekaens.core.voting import combine
from wekaens.formats import prediction_file
from wekaens.formats.prediction_file import PredictionFile, Role
from wekaens.formats.records import PoolRecord, Scored, SelectionRecord
from wekaens.selection.catalogue import run_selector
from wekaens.selection.selector import Selector
from wekaens.training.bisection import member_proba, predict_members
from wekaens.training.pool import Pool
from wekaens.training.shelf import Shelf
from wekaens.training.sweep import TrainedPool, train_pool


@dataclass(frozen=True, slots=True)
class Request:
    key: str
    selector: Selector | None
    seed: int


@dataclass(frozen=True, kw_only=True, slots=True)
class Task:
    key: str
    dataset: str
    protocol: Protocol
    split_seed: int
    fold: int
    filters: tuple[str, ...]
    pool: Pool
    pool_seed: int
    keep_predictions: KeepPredictions
    file_stem: str
    requests: list[Request] = field(default_factory=list)
    # The pool's record and prediction files, if an earlier run left them.
    stored: PoolRecord | None = None
    stored_files: dict[str, bytes] | None = None


@dataclass
class TaskResult:
    pool: PoolRecord | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    selections: dict[str, SelectionRecord] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    heap_was_full: bool = False

    def fail(self, requests: list[Request], error: BaseException) -> "TaskResult":
        known = isinstance(error, WekaensError)
        message = str(error) if known else f"{type(error).__name__}: {error}"
        self.failures |= {request.key: message for request in requests}
        self.heap_was_full |= isinstance(error, HeapFullError)
        return self


Stage = dict[Role, Predictions]


def run_task(task: Task, train: Dataset, test: Dataset | None, lane: Lane) -> TaskResult:
    result = TaskResult()
    try:
        if task.stored and task.stored_files:
            record, stage = task.stored, lane.call(lambda: _read_back(task))
        else:
            with java_errors("In Weka"):
                record, stage = _train(task, train, test, lane)
            if task.keep_predictions != "none":
                result.files = lane.call(lambda: _encode(task, stage, record))
                result.pool = record
    except Exception as error:
        return result.fail(task.requests, error)
    for request in task.requests:
        try:
            result.selections[request.key] = lane.call(partial(_select, request, record, stage))
        except Exception as error:
            result.fail([request], error)
    return result


_table = lru_cache(maxsize=4)(Table.of)


@lru_cache(maxsize=4)
def _folds(data: Dataset, folds: int, seed: int) -> list[Split]:
    return weka_folds(data.y, folds, seed)


def forget_data() -> None:
    _table.cache_clear()
    _folds.cache_clear()


def _split(task: Task, train: Dataset, test: Dataset | None) -> tuple[Table, Table, Table]:
    """The filtered training rows, the filtered test rows without class, and the test rows."""
    table, protocol = _table(train), task.protocol
    if protocol.kind == "cv":
        rows = _folds(train, protocol.folds, task.split_seed)[task.fold]
        table, truth = table.take(rows.train), table.take(rows.test)
    elif protocol.kind == "split":
        rng = np.random.default_rng(task.split_seed)
        rows = stratified_split(train.y, protocol.test_percent, rng)
        table, truth = table.take(rows.train), table.take(rows.test)
    else:
        truth = _table(test) if test else table
    filters, table = Filters.fit(task.filters, table)
    return table, filters.apply(truth.unlabelled()), truth


def _train(task: Task, data: Dataset, test: Dataset | None, lane: Lane) -> tuple[PoolRecord, Stage]:
    table, unlabelled, truth = lane.call(lambda: _split(task, data, test))
    pool = (_sweep if task.pool.is_swept else _train_and_predict)(task, table, unlabelled, lane)
    names = pool.validation.names
    stage: Stage = {
        "test": Predictions(np.array(pool.kept), truth.y, table.labels, names, truth.weights)
    }
    if len(pool.validation.y):
        stage["validation"] = pool.validation
    record = PoolRecord(
        members=pool.members,
        left_out=pool.left_out,
        train_rows=len(table),
        train_seconds=lane.cpu_seconds,
        files={},
    )
    return record, stage


def _train_and_predict(task: Task, table: Table, test: Table, lane: Lane) -> TrainedPool[Floats]:
    """With no sweep to wait for, a member predicts at once and is never stored."""

    def predict(models: list[Model]) -> Floats:
        return member_proba([model.predict(test) for model in models])

    return train_pool(task.pool, table, task.pool_seed, lane, predict)


def _sweep(task: Task, table: Table, test: Table, lane: Lane) -> TrainedPool[Floats]:
    """Winners go to disk, and come back a few at a time for the bisection vote."""
    proba: list[Floats] = []
    with Shelf() as shelf:
        pool = train_pool(task.pool, table, task.pool_seed, lane, shelf.put)
        at_once = 2 * lane.threads
        for start in range(0, len(pool.kept), at_once):
            members = lane.map(shelf.load, pool.kept[start : start + at_once])
            proba += predict_members(members, test, lane, task.pool.threshold)
    return TrainedPool(pool.members, proba, pool.validation, pool.left_out)


def _encode(task: Task, stage: Stage, record: PoolRecord) -> dict[str, bytes]:
    """The prediction files by name, which are also entered in the record."""
    files, packed = {}, task.keep_predictions == "gzip"
    for role, predictions in stage.items():
        name = f"{task.file_stem}.{role}.arff{'.gz' * packed}"
        file = PredictionFile(predictions, role, task.requests[0].seed)
        files[name] = data = prediction_file.encode(file, packed)
        record.files[role] = (name, len(data), hashlib.sha256(data).hexdigest())
    return files


def _read_back(task: Task) -> Stage:
    assert task.stored and task.stored_files
    files = [
        prediction_file.decode(data, task.stored.files[role][0])
        for role, data in task.stored_files.items()
    ]
    return {file.role: file.predictions for file in files}


def _select(request: Request, pool: PoolRecord, stage: Stage) -> SelectionRecord:
    began, test = time.thread_time(), stage["test"]
    selection = request.selector and run_selector(
        request.selector, stage["validation"], request.seed
    )
    seconds = time.thread_time() - began
    outcome = selection.apply(test.proba) if selection else combine(test.proba, np.ones(1))
    # A fold whose rows all weigh nothing has no metrics, and adds nothing to the pooled ones.
    metrics = evaluate(outcome, test.y, test.row_weights) if test.row_weights.any() else {}
    return SelectionRecord(
        members=tuple(pool.members[index] for index in (selection.members if selection else [0])),
        left_out=pool.left_out,
        train_rows=pool.train_rows,
        train_seconds=pool.train_seconds,
        weights=selection.weights.tolist() if selection else [1.0],
        vote=selection.vote if selection else "average",
        pool_size=len(pool.members),
        row_caps={member.learner: member.row_cap for member in pool.members if member.row_cap},
        validation_accuracy=selection.score if selection else None,
        evaluations=int(selection.evaluations) if selection else 0,
        trace=list(selection.trace) if selection else [],
        select_seconds=seconds,
        metrics=metrics,
        test_rows=len(test.y),
        scored=Scored(outcome, test.y, test.row_weights).pack(),
    )
