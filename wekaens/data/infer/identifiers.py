"""Columns that name rows, or groups of rows, and say nothing about them."""

import re
from collections.abc import Sequence

import numpy as np

from wekaens.base.arrays import Strings, is_sparse
from wekaens.base.errors import InputError, counted, option
from wekaens.data.table import ROW_NAMES, Table

_FEWEST_ROWS = 20
_ID_NAME = re.compile(r"(?i:(?:.*[_ .-])?id|index|row)|.*[a-z]I[dD]")
_GROUP_NAME = re.compile(r"(?i)(?:patient|subject|participant|donor|speaker)[_ .-]?(?:no|nr|id|#)?")
_FEWEST_GROUPS, _LARGEST_UNNAMED_GROUP = 5, 20


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name)) or name == ROW_NAMES


def is_id(table: Table, index: int) -> bool:
    column, rows = table.columns[index], len(table)
    if rows < _FEWEST_ROWS or column.kind == "string":
        return False
    if column.kind == "nominal":
        return len(column.labels) > 0.9 * rows and _distinct(table, index) > 0.9 * rows
    if is_sparse(table.values) or not is_named_as_id(column.name):
        return False
    return _distinct(table, index) > 0.9 * rows


def repeated_id_notices(table: Table, target: int) -> list[str]:
    return [
        f"The column {table.columns[index].name!r} looks like an ID that repeats. If its rows "
        f"belong together, name it with {option('group')}, or every estimate will be too high."
        for index in range(len(table.columns))
        if index != target and _is_repeated_id(table, index, target)
    ]


def _is_repeated_id(table: Table, index: int, target: int) -> bool:
    column, rows = table.columns[index], len(table)
    is_named = is_named_as_id(column.name) or _GROUP_NAME.fullmatch(column.name)
    has_many = column.is_text and len(column.labels) >= max(20, rows / _LARGEST_UNNAMED_GROUP)
    if rows < _FEWEST_ROWS or not (is_named or has_many):
        return False
    if not _FEWEST_GROUPS <= (distinct := _distinct(table, index)) <= 0.9 * rows:
        return False
    # Many labels that each have one class would let a model learn the class by heart.
    pairs = set(zip(table.texts(index), table.texts(target), strict=True))
    return bool(is_named) or (len(pairs) <= distinct and 2 * distinct <= rows)


def _distinct(table: Table, index: int) -> int:
    return len(set(table.texts(index)) - {None})  # as texts, since long IDs may be one float


def checked_groups(names: Sequence[str | None]) -> Strings:
    if lacking := sum(name is None for name in names):
        raise InputError(
            f"The group is missing in {counted(lacking, 'row')}. Fill it in, with a name of its "
            "own for a row that belongs to no other."
        )
    return np.array(names, dtype=object)
