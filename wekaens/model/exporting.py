"""A model for plain Weka, whose Vote has no weights but can hold a member many times."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, listing, option
from wekaens.bridge.export import RELATION, plain_weka_model
from wekaens.bridge.installs import weka_jars
from wekaens.bridge.jvm import java_install
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Schema
from wekaens.learners.weka_learner import WekaModel
from wekaens.model.ensemble import Ensemble
from wekaens.store.atomic import check_replaceable, write_bytes


def whole_weights(weights: Floats, most: int) -> tuple[Ints, float]:
    """The nearest counts that sum to about `most` or less, and how far a probability can move."""
    totals = range(len(weights), max(most, len(weights)) + 1)
    options = [np.maximum(np.round(weights * total), 1).astype(int) for total in totals]
    # The worst case: the members that gain weight all say 1, and the others 0.
    changes = [
        round(float(np.abs(counts / counts.sum() - weights).sum() / 2), 12) for counts in options
    ]
    return options[int(np.argmin(changes))], min(changes)


def _threshold(ensemble: Ensemble) -> tuple[int, float] | None:
    combiner, positive = ensemble.combiner, ensemble.info.schema.positive_index
    if (threshold := combiner.cut()) is None or positive is None:
        return None
    if combiner.vote == "majority":
        raise InputError(
            "Weka's majority vote gives no shares for the threshold to cut. "
            f"Fit with {option('vote', 'average')}, or use `wekaens predict`."
        )
    if len(ensemble.info.schema.labels) != 2:
        raise InputError(
            "Plain Weka can carry a threshold only for two labels. Use `wekaens predict`."
        )
    return positive, threshold


def risks_path(path: Path) -> Path:
    """At a threshold Weka's probabilities are 0 and 1, so the risks need a model of their own."""
    return path.with_name(f"{path.stem}-risks{path.suffix}")


def export(ensemble: Ensemble, path: Path, most_votes: int, runner: Runner) -> float:
    """Returns the largest change that rounding the weights can make to a probability."""
    check_replaceable(path, RELATION.encode())
    info = ensemble.info
    for why in filter(None, (layer.beyond_weka for layer in ensemble.combiner.layers())):
        raise InputError(f"Plain Weka cannot do this: {why}. Use `wekaens predict`.")
    pairs = zip(info.members, ensemble.members, strict=True)
    if python := [
        member.name for member, some in pairs if not isinstance(some[0].model, WekaModel)
    ]:
        raise InputError(
            f"Plain Weka cannot carry the Python members {listing(python)}. "
            "Use `wekaens predict`, or fit with a pool of Weka learners, such as the default."
        )
    counts, change = whole_weights(np.array(info.weights), most_votes)
    voters = [
        [(filters, model.classifier) for filters, model in member if isinstance(model, WekaModel)]
        for member in ensemble.members
    ]
    parts, threshold = (voters, counts.tolist(), info.vote, info.schema), _threshold(ensemble)
    if threshold:
        check_replaceable(risks_path(path), RELATION.encode())
        write_bytes(risks_path(path), runner.call(lambda: plain_weka_model(*parts)))
    write_bytes(path, runner.call(lambda: plain_weka_model(*parts, threshold)))
    return change


def weka_command(schema: Schema, path: Path, more_jars: Sequence[Path] = ()) -> str:
    """The command that scores test.arff with an export, as this system's shell takes it."""
    words = [str(java_install().program), "--add-opens", "java.base/java.lang=ALL-UNNAMED"]
    if any(column.kind == "date" for column in schema.columns):
        words.append("-Duser.timezone=UTC")
    if schema.has_text or not all(x.isascii() for c in schema.columns for x in (c.name, *c.labels)):
        words.append("-Dfile.encoding=UTF-8")
    words += [
        "-cp",
        os.pathsep.join([*weka_jars(), *map(str, more_jars)]),
        "weka.classifiers.meta.Vote",
    ]
    words += ["-l", str(path), "-T", "test.arff", "-p", "0"]
    words += [] if schema.is_regression else ["-distribution"]
    position = schema.class_position
    if position and position != len(schema.columns) + len(schema.unused_columns):
        words += ["-c", str(position)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
