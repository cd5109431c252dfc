"""The column to predict: its labels or numbers, and whether they can be learnt."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, counted, listing, option, unknown
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Dataset, positive_class
from wekaens.core.units import LARGEST_TO_SQUARE
from wekaens.data.cells import spells_missing
from wekaens.data.table import Table, relabelled
from wekaens.options.recipe import Roles

_FEW_CLASSES, _MOST_NUMERIC_CLASSES = 10, 30
Options = TypeVar("Options", bound=Roles)


def likely_class(table: Table, last: int, options: Roles, notices: list[Notice]) -> int:
    """A nominal column named `class` beats a last column that cannot be one."""
    is_named = [one.kind == "nominal" and one.name.lower() == "class" for one in table.columns]
    if not any(is_named) or is_named[last] or table.class_name or table.multi_label:
        return last
    named, name = is_named.index(True), table.names[last]
    as_labels = table.columns[last].kind == "nominal" or last in map(table.find, options.nominal)
    if as_labels or _can_be_nominal(table, last):
        notices.append(notice("last-column-as-class", column=name, other=table.names[named]))
        return last
    notices.append(notice("class-by-name", column=table.names[named]))
    return named


def with_task(table: Table, options: Options) -> Options:
    """Settle the task `any`: it is regression where the target cannot be a class."""
    if options.task != "any":
        return options
    target = table.class_column(options)
    if options.target is None and not options.as_weka:
        target = likely_class(table, target, options, [])
    is_number = table.columns[target].kind == "numeric" and target not in map(
        table.find, options.nominal
    )
    if is_number and (options.as_weka or not _looks_like_codes(table, target)):
        return replace(options, task="regression", positive=None, merge={})
    return replace(options, task="classification")


def _looks_like_codes(table: Table, target: int) -> bool:
    """Many classes are numbered from 0 or 1, and none is rare. Heights and counts are otherwise."""
    values = table.column(target)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not _can_be_nominal(table, target) or len(distinct) <= _FEW_CLASSES:
        return _can_be_nominal(table, target)
    is_numbered = distinct[0] in (0, 1) and np.ptp(distinct) < len(distinct)
    return bool(is_numbered and counts.min() > counts.max() / 4)


def _can_be_nominal(table: Table, target: int) -> bool:
    column, distinct = table.columns[target], table.distinct(target)
    few = len(distinct) <= min(_MOST_NUMERIC_CLASSES, max(2, len(table) // 3))
    return bool(few and column.kind != "date" and (distinct == np.round(distinct)).all())


def check_can_be_nominal(table: Table, target: int) -> None:
    if _can_be_nominal(table, target):
        return
    column, distinct = table.columns[target], table.distinct(target)
    nominal = [other.name for other in table.columns if other.kind == "nominal"]
    kind = "continuous" if column.kind == "numeric" else f"a {column.kind} column"
    choices = f" The nominal columns are {listing(nominal)}." if nominal else ""
    raise InputError(
        f"The class {column.name!r} is {kind}, with "
        f"{counted(len(distinct), 'distinct value')}.{choices} Name the class with "
        f"{option('target')}, or take these values as labels with {option('nominal')}."
        + (
            f" To predict the number, add {option('task', 'regression')}; or for a "
            f"folder of both kinds, {option('task', 'any')}."
            if column.kind == "numeric"
            else ""
        )
    )


def check_has_no_doubtful_label(table: Table, target: int) -> None:
    """In text, NA may be a class or the lack of one. `none` is a common name for a class."""
    column = table.columns[target]
    if (
        target not in table.as_typed
        or table.separator is None
        or table.conventions.missing is not None
    ):
        return
    for label in column.labels:
        if spells_missing(label) and label.lower() != "none":
            raise InputError(
                f"The class {column.name!r} holds {label!r}, which may be a label or mean "
                f"missing. Use {option('missing', label)} to leave those rows out, or "
                f"{option('missing', '?')} to keep it as a label."
            )


def merge_labels(
    table: Table, target: int, merge: Mapping[str, Sequence[str]]
) -> tuple[Table, tuple[tuple[str, str], ...]]:
    column = table.columns[target]
    renamed: dict[str, str] = {}
    for new, olds in merge.items():
        for old in olds:
            if old not in column.labels:
                raise unknown("class label to merge", old, column.labels)
            if renamed.setdefault(old, new) != new:
                raise InputError(f"The label {old!r} is merged twice. List it once.")
    if not renamed:
        return table, ()
    merged = relabelled(column, table.column(target), renamed)
    return table.with_columns({target: merged}), tuple(renamed.items())


def positive_label(table: Table, target: int, asked: str | int | None) -> str | None:
    labels, codes = table.columns[target].labels, table.column(target)
    positive = positive_class(labels, codes[~np.isnan(codes)], asked)
    return None if positive is None else labels[positive]


def check_classes(dataset: Dataset) -> None:
    target = dataset.schema.target
    limits.CLASSES.check(len(target.labels), f"The class {target.name!r}")
    present = np.flatnonzero(np.bincount(dataset.y, dataset.weights))
    if len(present) == 0:
        raise InputError(
            f"No row has both a class in {target.name!r} and a weight above zero. Train on "
            f"labelled data, or name another column with {option('target')}."
        )
    if len(present) == 1:
        raise InputError(
            f"The class {target.name!r} has only one class, {target.labels[present[0]]!r}, so "
            "there is nothing to learn. Add rows of another, or name another column with "
            f"{option('target')}."
        )


def check_is_numeric(table: Table, target: int, options: Roles) -> None:
    column = table.columns[target]
    if column.kind != "numeric":
        holds = f", with {listing(column.labels, 5)}" if column.labels else ""
        raise InputError(
            f"Regression needs a numeric target, but {column.name!r} is {column.kind}{holds}. "
            f"Name another with {option('target')}, or remove {option('task', 'regression')}."
        )
    if options.merge or options.positive is not None:
        raise InputError("Regression has no labels to merge or to call positive. Remove that.")


def check_numbers(dataset: Dataset) -> None:
    name, y = dataset.schema.target.name, dataset.y[dataset.weights > 0]
    if len(np.unique(y)) < 2:
        raise InputError(
            f"The target {name!r} has {counted(len(np.unique(y)), 'distinct value')} in "
            f"{counted(len(y), 'sample')}, so there is nothing to learn. Name another with "
            f"{option('target')}."
        )
    if np.abs(y).max() > LARGEST_TO_SQUARE:
        raise InputError(f"The target {name!r} goes beyond {LARGEST_TO_SQUARE:g}. Rescale it.")
