"""A table as the source of a job's items, which train their pools on its folds."""

import hashlib
import itertools
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import lru_cache

import numpy as np

from wekaens.bridge.installs import weka_version
from wekaens.bridge.jvm import java_errors
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Dataset
from wekaens.core.predictions import Predictions
from wekaens.core.resampling import Population, Resampling, Split, with_labelled_tests
from wekaens.store import keys, prediction_file
from wekaens.store.keys import file_stem
from wekaens.store.prediction_file import PredictionFile
from wekaens.store.records import PoolRecord
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.job import Job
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


@dataclass(frozen=True, eq=False)
class TableSource(Source):
    # The rows of a test file come after those of the training file.
    data: Dataset
    population: Population
    # The job's, unless the data brings its own folds.
    resampling: Resampling
    key: str
    # The methods that are not run on it.
    slow: tuple[str, ...]
    # The same rows with their string columns, for methods that read text themselves.
    with_strings: "TableSource | None" = None

    def splits(self, seed: int) -> list[Split]:
        return _splits(self.resampling, self.population, seed)

    def test_row_numbers(self, seed: int) -> list[list[int]]:
        return [self.data.row_numbers[split.test].tolist() for split in self.splits(seed)]

    def work(self, job: Job) -> Iterator[tuple[WorkItem, Request]]:
        pools, folds = [], range(self.resampling.count)
        for method in job.methods_for(self.data.schema.is_regression):
            source = self._as_read_by(reads_text := method.pool.reads_text)
            pool = method.pool.for_columns(source.data.schema)
            pool_key = keys.training_key(asdict(pool), weka_version(), pool.outside_influences())
            if not {method.name, method.family} & set(self.slow):
                pools.append((method, pool, reads_text, source.key, pool_key))
        ending = {"plain": ".arff", "gzip": ".arff.gz"}.get(job.options.keep_predictions)
        for repeat, fold in itertools.product(range(self.record.repeats(job.protocol)), folds):
            seed = job.options.seed + repeat
            for method, pool, reads_text, data_key, pool_key in pools:
                training = Training.of(pool, method.recipe.label_noise, seed, fold)
                split = self.resampling.key(seed, fold)
                key = keys.pool_key(data_key, split, pool_key, training.pool_seed, training.noise)
                stem = file_stem(self.record.name, method.pool_name, repeat, fold)
                item = WorkItem(
                    key=key,
                    dataset=self.record.name,
                    repeat=repeat,
                    fold=fold,
                    training=training,
                    reads_text=reads_text,
                    file_name=f"{stem}-{key[:12]}.{{}}{ending}" if ending else "",
                )
                yield item, request_for(method, item, self.record.positive)

    def files_for(self, item: WorkItem, folder: RunFolder) -> dict[str, bytes] | None:
        return folder.prediction_files(item.stored) if item.stored else None

    def fold(self, item: WorkItem, runner: Runner, result: WorkResult) -> Fold:
        source, training = self._as_read_by(item.reads_text), item.training
        seed = item.requests[0].method.recipe.seed + item.repeat
        # Java draws the folds.
        train, test = runner.call(lambda: [*map(source.data.take, source.splits(seed)[item.fold])])
        if item.stored and item.files:
            record, stage = item.stored, runner.call(lambda: self._read_back(item))
        else:
            with java_errors("In Weka"):
                fitted = training.predict(train, test, runner)
            labels, names = fitted.validation.labels, fitted.validation.names
            stage = {
                "test": Predictions(np.array(fitted.kept), test.y, labels, names, test.weights)
            }
            if len(fitted.validation.y):
                stage["validation"] = fitted.validation
            record = PoolRecord(
                fitted.members, fitted.left_out, int(train.has_class.sum()), runner.cpu_seconds, {}
            )
            if item.file_name:
                result.files, result.pool = (
                    runner.call(lambda: _encode(item, stage, record)),
                    record,
                )
        if not any(request.method.selector.needs_features for request in item.requests):
            return Fold(record, stage, None, None)
        return Fold(record, stage, runner.call(lambda: training.features(train)), test.X)

    def _as_read_by(self, reads_text: bool) -> "TableSource":
        return self.with_strings if self.with_strings and reads_text else self

    def _read_back(self, item: WorkItem) -> Stage:
        assert item.stored and item.files
        names = {role: name for role, (name, _, _) in item.stored.files.items()}
        files = [prediction_file.decode(data, names[role]) for role, data in item.files.items()]
        stage = {file.role: file.predictions for file in files}
        if "validation" in stage:
            stage["validation"] = replace(
                stage["validation"],
                partial=item.training.pool.validation == "out-of-bag",
                positive=self.record.positive_index,
                nodes=tuple(member.nodes for member in item.stored.members),
                model_bytes=tuple(member.model_bytes for member in item.stored.members),
            )
        return stage


@lru_cache(maxsize=4)
def _splits(resampling: Resampling, rows: Population, seed: int) -> list[Split]:
    return with_labelled_tests(resampling.splits(rows, seed), rows)


def _encode(item: WorkItem, stage: Stage, record: PoolRecord) -> dict[str, bytes]:
    """Give the prediction files by name, and enter them in the record."""
    files = {}
    for role, predictions in stage.items():
        name = item.file_name.format(role)
        file = PredictionFile(predictions, role, item.training.selection_seed)
        files[name] = data = prediction_file.encode(file, name.endswith(".gz"))
        record.files[role] = (name, len(data), hashlib.sha256(data).hexdigest())
    return files
