"""Pruning a model that Weka trained."""

import gzip
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, option, warn
from wekaens.base.parameters import checked, given, picked
from wekaens.bridge.committees import Committee
from wekaens.bridge.export import RELATION
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import Runner, new_runner
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import to_bytes
from wekaens.core.dataset import Dataset
from wekaens.core.predictions import Predictions, Selection
from wekaens.data.files import PathOrFrame, load_test, load_training, table_name
from wekaens.data.folders import locate, path_or_frame
from wekaens.data.writers.outputs import check_ending
from wekaens.learners.weka_learner import WekaModel
from wekaens.model.exporting import whole_weights
from wekaens.options.recipe import ReadOptions
from wekaens.options.verbs import PruneOptions
from wekaens.selection.cross_fitting import cross_fitted
from wekaens.selection.pruning import pruned
from wekaens.store.atomic import check_replaceable, write_bytes

_MOST_VOTES, _FEWEST_ROWS = 200, 10


@dataclass(frozen=True)
class Pruning:
    """Each pair is before and after. The score after is cross-fitted."""

    members: tuple[int, int]
    file_bytes: tuple[int, int]
    metric: str
    score: tuple[float, float]
    rows: int
    # The places of the members kept, from 0, with the votes that each has.
    votes: dict[int, int]


def prune_weka_model(model: Any, data: Any, out: Any, **options: Any) -> Pruning:
    asked, path, out = checked(PruneOptions, given(**options)), locate(model), Path(out)
    check_ending(out, (".model",))
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the model itself. Choose another {option('out')}.")
    check_replaceable(out, RELATION.encode())
    parameters = asked.parameters | given(max_size=asked.max_size)
    with new_runner(asked.threads, asked.heap) as runner:
        classes = [name for package in load_packages(asked.packages) for name in package.classes]
        committee, size = runner.call(lambda: _read(path, classes))
        members, vote = committee.members, committee.vote
        rows = _unseen_rows(committee, path_or_frame(data), asked, runner)
        predictions = _predictions(committee, rows, runner)

        def choose(some: Predictions) -> Selection:
            chosen = pruned(some, asked.method, parameters, vote, asked.seed)
            counts, _ = whole_weights(chosen.weights, _MOST_VOTES)
            return some.choose(chosen.members, counts, vote)

        chosen, metric = choose(predictions), predictions.headline
        counts, _ = whole_weights(chosen.weights, 2 * _MOST_VOTES)
        before = predictions.choose(range(len(members)), vote=vote).score
        after = metric.measure(cross_fitted(predictions, choose))
        kept = [members[place] for place in np.repeat(chosen.members, counts)]
        content = runner.call(lambda: committee.keep_only(kept, rows.schema))
    write_bytes(out, content)
    return Pruning(
        members=(len(members), len(chosen.members)),
        file_bytes=(size, len(content)),
        metric=metric.name,
        score=(before, after),
        rows=len(rows),
        votes=dict(zip(chosen.members.tolist(), counts.tolist(), strict=True)),
    )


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
        warn("The model has no header, so the data must have its columns and labels, in order.")
        as_it_is = replace(picked(ReadOptions, asked), as_weka=True, task="any")
        schema = load_training(source, as_it_is, keep_strings=True).schema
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
