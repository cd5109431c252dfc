"""Predictions made by Weka's `AddClassification -distribution`, one ARFF file a member."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import arff
import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, listing
from wekaens.store.prediction_file import opened, read_bytes

_PREFIX = "distribution_"
_ADDED = ("classification", "error")


class WekaMembers(NamedTuple):
    proba: list[Floats]
    y: list[str]
    labels: list[str]
    names: list[str]


class _Member(NamedTuple):
    proba: dict[str, list[float | None]]
    truth: list[str | None]
    inputs: dict[str, list[Any]]


def read_members(paths: Sequence[Path]) -> WekaMembers:
    names = [path.name.removesuffix(".gz").rpartition(".")[0] or path.name for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths]
    first = _read(paths[0])
    labels, proba = list(first.proba), []
    for path in paths:
        member = first if path is paths[0] else _read(path)
        _check_alike(member, first, f"{path}: This member", paths[0].name)
        proba.append(np.array([member.proba[label] for label in labels], dtype=float).T)
    labelled = [row for row, label in enumerate(first.truth) if label is not None]
    if not labelled:
        raise InputError(f"{paths[0]}: No row has a class. Selection needs labelled rows.")
    y = [str(first.truth[row]) for row in labelled]
    return WekaMembers([member[labelled] for member in proba], y, labels, names)


def _read(path: Path) -> _Member:
    with opened(read_bytes(path), str(path)) as stream:
        document = arff.load(stream)
        types = dict(document["attributes"])
        columns = {name: [row[i] for row in document["data"]] for i, name in enumerate(types)}
        added = [name for name in types if name.startswith(_PREFIX)]
        spelt = [_plain(name.removeprefix(_PREFIX)) for name in added]
        targets = [
            name
            for name, labels in types.items()
            if isinstance(labels, list) and name not in _ADDED and [*map(_plain, labels)] == spelt
        ]
        if not targets:
            raise InputError(
                f"It has no {_PREFIX}* columns for a class. Make it with Weka's filter "
                "AddClassification -distribution, and keep the class column."
            )
    # Several columns may share the class's labels; Weka's default class is the last.
    proba = {label: columns[name] for label, name in zip(types[targets[-1]], added, strict=True)}
    inputs = {name: cells for name, cells in columns.items() if name not in (*added, *_ADDED)}
    return _Member(proba, columns[targets[-1]], inputs)


def _plain(name: str) -> str:
    """liac-arff leaves escapes in attribute names, but not in labels."""
    return name.replace("\\", "").strip("'\"")


def _check_alike(member: _Member, first: _Member, subject: str, first_name: str) -> None:
    remedy = "Predict the same rows, in the same order, with every member."
    if set(member.proba) != set(first.proba):
        raise InputError(
            f"{subject} has the labels {listing(member.proba)}, but {first_name} has "
            f"{listing(first.proba)}. {remedy}"
        )
    if len(member.truth) != len(first.truth):
        raise InputError(
            f"{subject} has {len(member.truth)} rows, but {first_name} has {len(first.truth)}. "
            f"{remedy}"
        )
    shared = [name for name in first.inputs if name in member.inputs]
    pairs = [(member.truth, first.truth), *((member.inputs[n], first.inputs[n]) for n in shared)]
    for ours, theirs in pairs:
        if ours != theirs:
            row = next(i for i, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b)
            raise InputError(f"{subject} differs from {first_name} in row {row + 1}. {remedy}")
