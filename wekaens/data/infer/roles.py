"""The roles that the user's options give to the columns of a table."""

from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, pick_columns
from wekaens.base.errors import InputError, counted, listing, option
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Column
from wekaens.data.infer import targets
from wekaens.data.infer.draft import Draft
from wekaens.data.infer.labels import near_duplicate_labels, with_nominal_columns
from wekaens.data.table import Table
from wekaens.options.recipe import Roles


def with_asked_roles(table: Table, options: Roles, reads_text: bool) -> Draft:
    notices, target = table.all_notices, table.class_column(options)
    if options.target is None and not options.is_regression and not options.as_weka:
        target = targets.likely_class(table, target, options, notices)
    if options.target is None and len(table.label_columns) > 1:
        raise InputError(
            f"This is a multi-label file, with the labels {listing(table.label_columns)}. Choose "
            f"one with {option('target')}, and the others are left out."
        )
    ignored = frozenset(map(table.find, options.ignore))
    ignored |= set(map(table.find, table.not_inputs)) - {target}
    texts, nominal = (
        frozenset(map(table.find, names)) for names in (options.text, options.nominal)
    )
    group = None if options.group is None else table.find(options.group)
    time = None if options.time_column is None else table.find(options.time_column)
    _check_roles(table, target, ignored, group, texts)
    if time is not None:
        _check_times(table, time, target)
    table = table.with_columns({index: _as_words(table, index) for index in texts})
    table = with_nominal_columns(table, nominal)
    numbered_class = table.columns[target].kind == "numeric"
    table, merged = targets.merge_labels(
        _with_fit_target(table, target, options, notices), target, options.merge
    )
    kept = set(map(table.find, options.keep)) - texts - ignored - {group}
    kept_strings = {index for index in kept if table.columns[index].kind == "string"}
    return Draft(
        table=with_nominal_columns(table, kept_strings),
        options=options,
        target=target,
        ignored=ignored,
        texts=texts,
        made_nominal=nominal | kept_strings,
        group=group,
        time=time,
        reads_text=reads_text,
        numbered_class=numbered_class,
        merged=merged,
        notices=tuple(notices),
    )


def _check_roles(
    table: Table, target: int, ignored: frozenset[int], group: int | None, texts: frozenset[int]
) -> None:
    name = table.names[target]
    if target in ignored:
        raise InputError(f"The class, {name!r}, is ignored. Name another with {option('target')}.")
    if target in (group, *texts):
        raise InputError(f"{name!r} is the class, so it cannot be a group or a text.")
    if unread := texts & {group, *ignored}:
        raise InputError(
            f"{table.names[min(unread)]!r} is the group or is ignored, so its words would not be "
            f"read. Take it out of {option('text')}, or out of the other option."
        )
    if nested := [name for name in table.nested if table.find(name) not in {group, *ignored}]:
        raise InputError(
            f"Column {nested[0]!r} holds lists or records. Flatten it, or name it in "
            f"{option('ignore')}."
        )


def _with_fit_target(table: Table, target: int, options: Roles, notices: list[Notice]) -> Table:
    if options.is_regression:
        targets.check_is_numeric(table, target, options)
    elif table.columns[target].kind != "nominal":
        targets.check_can_be_nominal(table, target)
        table = with_nominal_columns(table, [target], in_order=True)
        column = table.columns[target]
        notices.append(notice("class-as-labels", column=column.name, labels=column.labels))
    targets.check_has_no_doubtful_label(table, target)
    return table


def _check_times(table: Table, index: int, target: int) -> None:
    name, times = table.names[index], table.column(index)
    if table.columns[index].is_text or index == target:
        raise InputError(
            f"The time column {name!r} must hold dates or numbers, and must not be the target. "
            f"Write its dates as 2024-01-31, or name another with {option('time_column')}."
        )
    if lacking := int(np.isnan(times[~np.isnan(table.column(target))]).sum()):
        raise InputError(f"The time {name!r} is missing in {counted(lacking, 'row')}. Fill it in.")


def _as_words(table: Table, index: int) -> tuple[Column, Floats]:
    column = table.columns[index]
    return (
        (replace(column, kind="string"), table.column(index))
        if column.is_text
        else table.as_text(index)
    )


def as_asked(table: Table, options: Roles) -> Table:
    """The table with only the changes that the options ask for, whether or not it has a class."""
    table = with_nominal_columns(table, {table.find(name) for name in options.nominal})
    if options.merge:
        target = table.class_column(options)
        table, _ = targets.merge_labels(
            with_nominal_columns(table, [target], in_order=True), target, options.merge
        )
    ignored = {table.find(name) for name in options.ignore}
    kept = [index for index in range(len(table.columns)) if index not in ignored]
    columns = tuple(table.columns[index] for index in kept)
    notices = (*table.notices, *near_duplicate_labels(columns))
    values = pick_columns(table.values, kept)
    return replace(table, columns=columns, values=values, notices=notices, as_typed={})
