"""Columns that name rows, or groups of rows, and say nothing about them."""

import re

import numpy as np

from wekaens.base.arrays import Floats, is_sparse
from wekaens.base.errors import InputError, listing, option
from wekaens.core.decision import Decision
from wekaens.data.infer.draft import Draft
from wekaens.data.table import ROW_NAMES, Table

_FEWEST_ROWS, _FEWEST_GROUPS, _LARGEST_GROUP = 20, 5, 20
_ID_NAME = re.compile(r"(?i:(?:.*[_ .-])?id|index|row)|.*[a-z]I[dD]")
_SUBJECT = re.compile(
    r"(?i)(?:patient|subject|participant|person|donor|speaker)[_ .-]?(?:no|nr|number|id|#)?|id"
)
_TIME_OR_DOSE = re.compile(
    r"(?i)(?:.*[_ .-])?(?:t|time|age|dose|(?:year|month|week|day|hour|minute|second)s?)"
    r"(?:[_ .(-].*)?"
)
_YEARS = 1800, 2200


def is_named_as_id(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name)) or name == ROW_NAMES


def is_id(table: Table, index: int) -> bool:
    """Near-unique labels, a unique whole number that is named as an ID, or a row counter."""
    column, rows = table.columns[index], len(table)
    if rows < _FEWEST_ROWS or column.kind in ("string", "date"):
        return False
    if column.kind == "nominal":
        return len(column.labels) > 0.9 * rows and _distinct(table, index) > 0.9 * rows
    if is_sparse(table.values) or not _are_whole(values := table.column(index)):
        return False
    if is_named_as_id(column.name) or _SUBJECT.fullmatch(column.name):
        return _distinct(table, index) > 0.9 * rows
    are_years = _YEARS[0] <= values[0] and values[-1] <= _YEARS[1]
    is_counter = bool((np.diff(values) == 1).all())
    return is_counter and not are_years and not _TIME_OR_DOSE.fullmatch(column.name)


def _are_whole(values: Floats) -> bool:
    return not (values[:100] % 1 > 0).any() and not (values % 1 > 0).any()


def leave_out_ids(draft: Draft) -> Decision | None:
    ids = draft.names(place for place in draft.unnamed if is_id(draft.table, place))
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


def group_by_subject(draft: Draft) -> Decision | None:
    """Find the ID that repeats, since a subject has several rows."""
    if draft.group is not None or draft.time is not None:
        return None
    table = draft.table
    found = [index for index in draft.unnamed if _is_subject(table, index, draft.target)]
    partitions = {table.as_text(index)[1].tobytes() for index in found}
    if len(partitions) > 1:
        raise InputError(
            f"Each of {listing(table.names[index] for index in found)} looks like a subject's ID. "
            f"Name the one whose rows belong together with {option('group')}, or name those that "
            f"are features with {option('keep')}."
        )
    return Decision("subject", draft.names(found[:1]), "group", undo="keep") if found else None


def _is_subject(table: Table, index: int, target: int) -> bool:
    column, rows = table.columns[index], len(table)
    is_subject, is_named = _SUBJECT.fullmatch(column.name), is_named_as_id(column.name)
    has_many = column.is_text and len(column.labels) >= max(20, rows / _LARGEST_GROUP)
    if rows < _FEWEST_ROWS or column.kind == "date" or not (is_subject or is_named or has_many):
        return False
    if not column.is_text and not _are_whole(table.column(index)):
        return False
    if not _FEWEST_GROUPS <= (distinct := _distinct(table, index)) <= 0.9 * rows:
        return False
    if is_subject or is_named:  # a store's code has many rows each, and is a feature
        return bool(is_subject) or rows <= _LARGEST_GROUP * distinct
    # Many labels that each have one class would let a model learn the class by heart.
    classes = table.column(target)
    pairs = len(set(zip(table.texts(index), classes.tolist(), strict=True)))
    commonest = np.unique(classes, return_counts=True)[1].max() / rows
    return pairs <= distinct <= rows / 2 and commonest ** (rows - distinct) < 1e-3


def _distinct(table: Table, index: int) -> int:
    return len(set(table.texts(index)) - {None})  # as texts, since long IDs may be one float
