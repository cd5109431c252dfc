"""Columns that name rows, and say nothing about them."""

import re

import numpy as np

from wekaens.base.arrays import are_whole, is_counter, is_sparse, ranks_of
from wekaens.core.decision import Decision
from wekaens.data.infer.clocks import share_explained_along
from wekaens.data.infer.draft import Draft
from wekaens.data.infer.keys import PERSON
from wekaens.data.infer.trial import target_columns
from wekaens.data.table import ROW_NAMES, Table

_FEWEST_ROWS, _YEARS = 20, (1800, 2040)
_ID_NAME = re.compile(r"(?i:(?:.*[_ .-])?id|index|row)|.*[a-z]I[dD]")


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name)) or name == ROW_NAMES


def is_id(draft: Draft, place: int) -> bool:
    """Near-unique labels, unique whole numbers that are named as an ID, or a mere counter."""
    table = draft.table
    column, rows = table.columns[place], len(table)
    if rows < _FEWEST_ROWS or column.kind in ("string", "date"):
        return False
    if column.kind == "nominal":
        return len(column.labels) > 0.9 * rows and _distinct(table, place) > 0.9 * rows
    if is_sparse(table.values) or not are_whole(values := table.column(place)):
        return False
    if is_named_as_id(column.name) or PERSON.fullmatch(column.name):
        return _distinct(table, place) > 0.9 * rows
    return is_counter(values) and not _is_swept(draft, place)


def _is_swept(draft: Draft, place: int) -> bool:
    """The target is a curve along this counter, and the file is not merely sorted by the target."""
    data, counter = draft.data, draft.table.column(place)[draft.labelled]
    steps = np.diff(data.y[np.argsort(counter)])
    if data.schema.is_regression:
        is_sorted = (steps >= 0).all() or (steps <= 0).all()
    else:
        is_sorted = (steps != 0).mean() < (1 - ((np.bincount(data.y) / len(data)) ** 2).sum()) / 4
    if _YEARS[0] <= counter.min() and counter.max() <= _YEARS[1]:
        return True
    if is_sorted:
        return False
    # Other columns may hide the curve, so it is also sought in what a line through them leaves.
    others = [at for at in data.schema.plain_features if draft.kept[at] != place][
        : min(len(data) // 5, 50)
    ]
    cells = np.nan_to_num(data.values[:, others]).clip(-1e30, 1e30)
    cells, targets = np.column_stack([cells, np.ones(len(data))]), target_columns(data)
    left = targets - cells @ np.linalg.lstsq(cells, targets)[0]
    # Ranks show the curve where a few extreme values hold most of the variance.
    ranks = np.column_stack([ranks_of(one) for one in targets.T]) * 1.0
    return max(share_explained_along(counter, one) for one in (targets, left, ranks)) > 0.1


def leave_out_ids(draft: Draft) -> Decision | None:
    ids = draft.names(place for place in draft.unnamed if is_id(draft, place))
    return Decision("id", ids, "ignore", undo="keep") if ids else None


def leave_out_strings(draft: Draft) -> Decision | None:
    """Unless the user asked for their words, or the method reads text itself."""
    columns = [draft.table.columns[place] for place in draft.kept if place not in draft.texts]
    strings = [column for column in columns if column.kind == "string"]
    if draft.reads_text and not draft.texts:
        strings = [column for column in strings if is_named_as_id(column.name)]
    if not strings:
        return None
    is_prose = any(" " in text for column in strings for text in column.labels[:20])
    names = tuple(column.name for column in strings)
    return Decision("prose" if is_prose else "strings", names, "leave out", undo="text")


def _distinct(table: Table, index: int) -> int:
    return len(set(table.texts(index)) - {None})  # as texts, since long IDs may be one float


def leave_out_other_labels(draft: Draft) -> Decision | None:
    """In a multi-label file, they are not known for a new row."""
    labels = tuple(name for name in draft.names(draft.unnamed) if name in draft.table.label_columns)
    return Decision("other-labels", labels, "ignore", undo="keep") if labels else None
