"""From a table as read to a data set fit for training: pick the class, leave out, and warn."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, pick_columns
from wekaens.base.errors import InputError, Note, counted, listing, option
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.data.cells import CODE
from wekaens.data.infer import targets
from wekaens.data.infer.dependence import in_time_if_drifting, with_copies_together
from wekaens.data.infer.identifiers import (
    checked_groups,
    is_id,
    is_named_as_id,
    subject_column,
)
from wekaens.data.infer.units import in_plain_units
from wekaens.data.table import Table, recode
from wekaens.options.recipe import Roles


def training_data(
    table: Table, options: Roles, keep_strings: bool = False, is_chosen: bool = False
) -> Dataset:
    """Give each column its role, and take the decisions that keep estimates honest.

    `keep_strings` is for a method whose own filters or learners read text. With `is_chosen`, the
    caller has picked the features and the folds.
    """
    decides = not (options.as_weka or is_chosen)
    data = _with_roles(table, targets.with_task(table, options), keep_strings, decides)
    if decides and data.groups is None and data.times is None and not options.shuffle:
        data = in_time_if_drifting(data)
    if decides and data.groups is None and data.times is None:
        data = with_copies_together(data)
    return data if options.as_weka else in_plain_units(data)


def _with_roles(table: Table, options: Roles, keep_strings: bool, decides: bool) -> Dataset:
    notices = table.all_notices
    target = table.class_column(options)
    if options.target is None and not options.is_regression and not options.as_weka:
        target = targets.likely_class(table, target, options, notices)
    ignored = {table.find(name) for name in options.ignore}
    ignored |= {table.find(name) for name in table.not_inputs} - {target}
    if target in ignored:
        raise InputError(
            f"The class, {table.columns[target].name!r}, is ignored. Name another with "
            f"{option('target')}."
        )
    group = None if options.group is None else table.find(options.group)
    texts = {table.find(name) for name in options.text}
    if target in (group, *texts):
        raise InputError(
            f"{table.names[target]!r} is the class, so it cannot be a group or a text."
        )
    if unread := texts & {group, *ignored}:
        raise InputError(
            f"{table.names[min(unread)]!r} is the group or is ignored, so its words would not be "
            f"read. Take it out of {option('text')}, or out of the other option."
        )
    group_names = None if group is None else table.texts(group)
    ignored |= set() if group is None else {group}
    time = None if options.time_column is None else table.find(options.time_column)
    times = None if time is None else _times(table, time, target)
    if nested := [name for name in table.nested if table.find(name) not in ignored]:
        raise InputError(
            f"Column {nested[0]!r} holds lists or records. Flatten it, or name it in "
            f"{option('ignore')}."
        )
    table = table.with_columns({index: _as_words(table, index) for index in texts})
    forced = {table.find(name) for name in options.nominal}
    table = with_nominal_columns(table, forced)
    numbered_class, is_regression = table.columns[target].kind == "numeric", options.is_regression
    if is_regression:
        targets.check_is_numeric(table, target, options)
    elif table.columns[target].kind != "nominal":
        targets.check_can_be_nominal(table, target)
        table = with_nominal_columns(table, [target], in_order=True)
        column = table.columns[target]
        labels = listing(column.labels)
        notices.append(
            Note(f"The class {column.name!r} is taken as nominal, with labels {labels}.")
        )
    targets.check_has_no_doubtful_label(table, target)
    table, merged = targets.merge_labels(table, target, options.merge)

    named = {target, time, *texts, *ignored, *map(table.find, options.keep)}
    unnamed = [index for index in range(len(table.columns)) if decides and index not in named]
    if ids := [index for index in unnamed if is_id(table, index)]:
        notices.append(
            f"{'Each of ' * (len(ids) > 1)}{listing(table.names[index] for index in ids)} "
            "is an ID, and so no feature. "
            f"{option('keep')} undoes that."
        )
    if group is None and time is None:
        group = subject_column(table, unnamed, target)
    if group is not None and group_names is None:
        notices.append(
            f"{table.names[group]!r} is a subject's ID, so its rows stay in one fold. "
            f"{option('keep')} undoes that."
        )
        group_names = [name or f"row {row}" for row, name in enumerate(table.texts(group))]
        ignored.add(group)
    ignored.update(ids)
    strings = {i for i, column in enumerate(table.columns) if column.kind == "string"} - ignored
    asked_for = strings & set(map(table.find, options.keep)) - texts
    table, strings = with_nominal_columns(table, asked_for), strings - asked_for
    forced |= asked_for
    if keep_strings and not texts:
        texts = {index for index in strings if not is_named_as_id(table.columns[index].name)}
    strings -= texts
    if strings:
        names = listing(table.columns[index].name for index in sorted(strings))
        notices.append(
            f"String columns are left out of training, as with {option('ignore')}: {names}."
        )
        if any(_is_prose(table.columns[index]) for index in strings):
            notices[-1] += f" To learn from their words, use {option('text')}."
    dropped = ignored | strings
    kept = [index for index in range(len(table.columns)) if index not in dropped]
    if len(kept) < 2:
        remedy = f", or name an ID in {option('keep')}" if ids else ""
        raise InputError(f"No column is left to learn from. Add a numeric or nominal one{remedy}.")
    labelled = np.flatnonzero(~np.isnan(table.column(target)))
    if unlabelled := len(table) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'row')} with no class.")

    unjudged = sorted(set(kept) - {target, *unnamed})
    identifiers = [table.columns[i].name for i in unjudged if is_id(table, i)]
    missing = table.missing_counts()
    schema = Schema(
        columns=tuple(table.columns[index] for index in kept),
        class_index=kept.index(target),
        unused_columns=tuple(table.columns[index].name for index in sorted(dropped)),
        identifiers=tuple(identifiers),
        merged=merged,
        empty_columns=tuple(table.columns[i].name for i in kept if missing[i] == len(table)),
        class_position=target + 1,
        numbered_class=numbered_class and not is_regression,
        made_nominal=tuple(table.names[i] for i in kept if i in forced and i != target),
        ignored=tuple(table.names[i] for i in sorted(ignored - {group})),
        group_column=None if group is None else table.names[group],
        conventions=table.conventions,
        time_column=None if time is None else table.names[time],
        positive=None if is_regression else targets.positive_label(table, target, options.positive),
    )
    notices += near_duplicate_labels(schema.columns)
    values = pick_columns(table.values[labelled] if unlabelled else table.values, kept)
    groups = None if group_names is None else checked_groups([group_names[i] for i in labelled])
    dataset = Dataset(schema, values, table.weights[labelled], tuple(notices), labelled, groups)
    dataset = dataset if times is None else replace(dataset, times=times[labelled])
    (targets.check_numbers if is_regression else targets.check_classes)(dataset)
    return dataset


def _times(table: Table, index: int, target: int) -> Floats:
    name, times = table.names[index], table.column(index)
    if table.columns[index].is_text or index == target:
        raise InputError(
            f"The time column {name!r} must hold dates or numbers, and must not be the target. "
            f"Write its dates as 2024-01-31, or name another with {option('time_column')}."
        )
    if lacking := int(np.isnan(times[~np.isnan(table.column(target))]).sum()):
        raise InputError(f"The time {name!r} is missing in {counted(lacking, 'row')}. Fill it in.")
    return times


def _as_words(table: Table, index: int) -> tuple[Column, Floats]:
    column = table.columns[index]
    return (
        (replace(column, kind="string"), table.column(index))
        if column.is_text
        else table.as_text(index)
    )


def _is_prose(column: Column) -> bool:
    return any(" " in text for text in column.labels[:20])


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


def with_nominal_columns(table: Table, indices: Iterable[int], in_order: bool = False) -> Table:
    """Numbers become labels in the order of the rows. Weka sorts them, as `in_order` does."""
    changed = {}
    for index in indices:
        column, values = table.columns[index], table.column(index)
        if not column.is_text:
            column, values = table.as_text(index)
        if not table.columns[index].is_text and (in_order or table.is_wekas):
            # Only codes such as 007, or too long for a float, keep their spelling.
            plain = {
                text: number_text(x)
                for text, x in zip(table.texts(index), table.column(index), strict=True)
                if text
            }
            becomes = {text: text if CODE.fullmatch(text) else plain[text] for text in plain}
            labels = sorted(dict.fromkeys(becomes.values()), key=float)
            code_of = {label: code for code, label in enumerate(labels)}
            values = recode(values, [code_of[becomes[text]] for text in column.labels])
            column = replace(column, labels=tuple(labels))
        changed[index] = Column(column.name, "nominal", column.labels), values
    return table.with_columns(changed)


def near_duplicate_labels(columns: Sequence[Column]) -> list[str]:
    notices = []
    for column in (column for column in columns if column.kind == "nominal"):
        seen: dict[str, str] = {}
        for label in column.labels:
            plain = unicodedata.normalize("NFKC", label).casefold().strip().removesuffix(".")
            plain = plain.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # as autocorrect types it
            if whole := re.fullmatch(r"\+?0*(\d+)(?:\.0+)?", plain):
                plain = whole[1]
            if (other := seen.setdefault(plain, label)) != label:
                notices.append(
                    f"In column {column.name!r}, {other!r} and {label!r} count as two labels. "
                    "If they are one, spell them alike."
                )
                break
    return notices
