"""A model file of Weka's, for pruning."""

import gzip
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import picked
from wekaens.bridge.committees import Committee
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import to_bytes
from wekaens.core.dataset import Dataset
from wekaens.core.predictions import Predictions
from wekaens.data.files import PathOrFrame, load_test, load_training, table_name
from wekaens.learners.weka_learner import WekaModel
from wekaens.options.recipe import ReadOptions
from wekaens.options.verbs import PruneOptions
from wekaens.pruning.trained import TrainedEnsemble

_FEWEST_ROWS = 10


class WekaEnsemble(TrainedEnsemble):
    repeats_members = True

    def __init__(
        self, path: Path, source: PathOrFrame, asked: PruneOptions, runner: Runner
    ) -> None:
        classes = [name for package in load_packages(asked.packages) for name in package.classes]
        self._committee, self.file_bytes = runner.call(lambda: _read(path, classes))
        self.vote, self._runner = self._committee.vote, runner
        self._data = _unseen_rows(self._committee, source, asked, runner)

    def predictions(self) -> Predictions:
        return _predictions(self._committee, self._data, self._runner)

    def with_only(self, members: Ints) -> bytes:
        kept = [self._committee.members[place] for place in members]
        return self._runner.call(lambda: self._committee.keep_only(kept, self._data.schema))


def _read(path: Path, classes: list[str]) -> tuple[Committee, int]:
    """With its bytes when unpacked."""
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as file:
            content = file.read(limits.UNPACKED_BYTES.value + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {error}. Give a model that Weka saved.") from error
    limits.UNPACKED_BYTES.check(len(content), str(path))
    if not content.startswith(b"\xac\xed"):
        raise InputError(f"{path} is no model of Weka's. Give one that its Explorer or -d saved.")
    try:
        return Committee.of(content, classes), len(content)
    except InputError as error:
        raise InputError(f"{path} is refused: {error}.") from error


def _unseen_rows(
    committee: Committee, source: PathOrFrame, asked: PruneOptions, runner: Runner
) -> Dataset:
    if (schema := committee.schema) is None:
        warn(notice("no-model-header"))
        as_it_is = replace(picked(ReadOptions, asked), as_weka=True, task="any")
        schema = load_training(source, as_it_is, reads_text=True).schema
    rows = load_test(source, asked, schema)
    warn(*rows.notices)
    if schema.labels:  # no member can be right on a class that it has never met
        rows = rows.take(np.flatnonzero(rows.y < len(schema.labels)))
    if len(rows) < _FEWEST_ROWS:
        raise InputError(
            f"{table_name(source)} has under {_FEWEST_ROWS} rows to judge by. Add some."
        )
    if runner.call(lambda: committee.was_trained_on(Rows.of(rows))):
        raise InputError(
            f"{table_name(source)} holds the model's training rows, on which every member is "
            "good. Give rows that it has not seen."
        )
    return rows


def _predictions(committee: Committee, data: Dataset, runner: Runner) -> Predictions:
    rows, members = runner.call(lambda: Rows.of(data).unlabelled()), committee.members
    sizes = runner.map(lambda member: len(to_bytes(member)), members)
    # One by one, since a Vote may hold the same member several times.
    outputs = runner.call(lambda: [WekaModel(member).predict(rows) for member in members])
    names = tuple(f"member {place + 1}" for place in range(len(members)))
    labels = data.schema.labels
    return Predictions(
        np.array(outputs), data.y, labels, names, data.weights, model_bytes=tuple(sizes)
    )
