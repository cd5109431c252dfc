"""The column to predict: its labels or numbers, and whether they can be learnt."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import replace_columns
from wekaens.base.errors import InputError, counted, listing, option, unknown
from wekaens.core.dataset import Column, Dataset, positive_class
from wekaens.data.sheet import Sheet, recode
from wekaens.options.recipe import Roles

_MOST_NUMERIC_CLASSES = 30
_LARGEST_TARGET = 1e70  # its square must not overflow
_SMALL_SPREAD = 1e-3  # Weka's trees take a variance under 1e-6 for none
_PLAIN_WHOLE = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:[.,]0*)?(?:[eE][+-]?\d+)?|-?\d\.\d+[eE]\+?\d+")


def check_can_be_nominal(sheet: Sheet, target: int) -> None:
    column, distinct = sheet.columns[target], sheet.distinct(target)
    few = len(distinct) <= min(_MOST_NUMERIC_CLASSES, max(2, len(sheet) // 3))
    if few and column.kind != "date" and (distinct == np.round(distinct)).all():
        return
    nominal = [other.name for other in sheet.columns if other.kind == "nominal"]
    kind = "continuous" if column.kind == "numeric" else f"a {column.kind} column"
    choices = f" The nominal columns are {listing(nominal)}." if nominal else ""
    raise InputError(
        f"The class {column.name!r} is {kind}, with "
        f"{counted(len(distinct), 'distinct value')}.{choices} Name the class with "
        f"{option('target')}, or take these values as labels with {option('nominal')}."
        + (
            f" To predict the number, add {option('task', 'regression')}."
            if column.kind == "numeric"
            else ""
        )
    )


def with_codes_as_typed(sheet: Sheet, target: int) -> Sheet:
    """A class of codes such as 007 keeps their spelling. A plain 7 or 7.0 is just a number."""
    texts, values = sheet.texts(target), sheet.column(target)
    value_of = {text: value for text, value in zip(texts, values, strict=True) if text is not None}
    if sheet.columns[target].is_text or all(_PLAIN_WHOLE.fullmatch(text) for text in value_of):
        return sheet
    labels = sorted(value_of, key=value_of.__getitem__)
    codes = np.array([np.nan if text is None else labels.index(text) for text in texts])
    columns = list(sheet.columns)
    columns[target] = Column(columns[target].name, "nominal", tuple(labels))
    values = replace_columns(sheet.values, {target: codes})
    return replace(sheet, columns=tuple(columns), values=values)


def merge_labels(
    sheet: Sheet, target: int, merge: Mapping[str, Sequence[str]]
) -> tuple[Sheet, tuple[tuple[str, str], ...]]:
    column = sheet.columns[target]
    renamed: dict[str, str] = {}
    for new, olds in merge.items():
        for old in olds:
            if old not in column.labels:
                raise unknown("class label to merge", old, column.labels)
            if renamed.setdefault(old, new) != new:
                raise InputError(f"The label {old!r} is merged twice. List it once.")
    if not renamed:
        return sheet, ()
    becomes = [renamed.get(label, label) for label in column.labels]
    labels = tuple(dict.fromkeys(becomes))
    codes = recode(sheet.column(target), [labels.index(label) for label in becomes])
    columns = list(sheet.columns)
    columns[target] = replace(column, labels=labels)
    values = replace_columns(sheet.values, {target: codes})
    return replace(sheet, columns=tuple(columns), values=values), tuple(renamed.items())


def positive_label(sheet: Sheet, target: int, asked: str | int | None) -> str | None:
    labels, codes = sheet.columns[target].labels, sheet.column(target)
    positive = positive_class(labels, codes[~np.isnan(codes)], asked)
    return None if positive is None else labels[positive]


def check_classes(dataset: Dataset) -> None:
    target = dataset.header.target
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


def check_is_numeric(sheet: Sheet, target: int, options: Roles) -> None:
    column = sheet.columns[target]
    if column.kind != "numeric":
        holds = f", with {listing(column.labels, 5)}" if column.labels else ""
        raise InputError(
            f"Regression needs a numeric target, but {column.name!r} is {column.kind}{holds}. "
            f"Name another with {option('target')}, or remove {option('task', 'regression')}."
        )
    if options.merge or options.positive is not None:
        raise InputError("Regression has no labels to merge or to call positive. Remove that.")


def check_numbers(dataset: Dataset) -> None:
    name, y = dataset.header.target.name, dataset.y[dataset.weights > 0]
    if len(np.unique(y)) < 2:
        raise InputError(
            f"The target {name!r} has {counted(len(np.unique(y)), 'distinct value')} in "
            f"{counted(len(y), 'sample')}, so there is nothing to learn. Name another with "
            f"{option('target')}."
        )
    if np.abs(y).max() > _LARGEST_TARGET:
        raise InputError(f"The target {name!r} goes beyond {_LARGEST_TARGET:g}. Rescale it.")


def small_unit_notices(sheet: Sheet, target: int) -> list[str]:
    values = sheet.column(target)
    known = values[np.abs(values) <= _LARGEST_TARGET]
    if not len(known) or not 0 < known.std() < _SMALL_SPREAD:
        return []
    return [
        f"The target {sheet.names[target]!r} has a standard deviation of only {known.std():.2g}, "
        "and Weka's trees miss such small differences. Give it in a smaller unit, so that its "
        "numbers are larger."
    ]
