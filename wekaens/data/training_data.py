"""From a table as read to a data set fit for training: pick the class, leave out, and warn."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, pick_columns, replace_columns
from wekaens.base.errors import InputError, counted, listing, option, unknown
from wekaens.base.text import number_text
from wekaens.core.checking import are_too_small_for_counts
from wekaens.core.dataset import Column, Dataset, Header
from wekaens.data import targets
from wekaens.data.align import text_column
from wekaens.data.identifiers import checked_groups, is_id, is_named_as_id, repeated_id_notices
from wekaens.data.sheet import Sheet
from wekaens.options.recipe import Roles


def training_data(sheet: Sheet, options: Roles, keep_strings: bool = False) -> Dataset:
    """`keep_strings` is for a method whose own filters or learners read text."""
    notices = sheet.all_notices
    target = class_column(sheet, options)
    ignored = {find_column(sheet, name) for name in options.ignore}
    ignored |= {find_column(sheet, name) for name in sheet.not_inputs} - {target}
    if target in ignored:
        raise InputError(
            f"The class, {sheet.columns[target].name!r}, is ignored. Name another with "
            f"{option('target')}."
        )
    group = None if options.group is None else find_column(sheet, options.group)
    texts = {find_column(sheet, name) for name in options.text}
    if target in (group, *texts):
        raise InputError(
            f"{sheet.names[target]!r} is the class, so it cannot be a group or a text."
        )
    if unread := texts & {group, *ignored}:
        raise InputError(
            f"{sheet.names[min(unread)]!r} is the group or is ignored, so its words would not be "
            f"read. Take it out of {option('text')}, or out of the other option."
        )
    group_names = None if group is None else sheet.texts(group)
    ignored |= set() if group is None else {group}
    time = None if options.time_column is None else find_column(sheet, options.time_column)
    times = None if time is None else _times(sheet, time, target)
    sheet = _with_text_columns(sheet, texts)
    forced = {find_column(sheet, name) for name in options.nominal}
    sheet = with_nominal_columns(sheet, forced)
    numbered_class, is_regression = sheet.columns[target].kind == "numeric", options.is_regression
    if is_regression:
        targets.check_is_numeric(sheet, target, options)
        notices += targets.small_unit_notices(sheet, target)
    elif sheet.columns[target].kind != "nominal":
        targets.check_can_be_nominal(sheet, target)
        sheet = with_nominal_columns(targets.with_codes_as_typed(sheet, target), {target})
        column = sheet.columns[target]
        notices.append(
            f"The class {column.name!r} is taken as nominal, with labels {listing(column.labels)}."
        )
    sheet, merged = targets.merge_labels(sheet, target, options.merge)

    strings = {i for i, column in enumerate(sheet.columns) if column.kind == "string"} - ignored
    if keep_strings and not texts:
        texts = {index for index in strings if not is_named_as_id(sheet.columns[index].name)}
    strings -= texts
    if strings:
        names = listing(sheet.columns[index].name for index in sorted(strings))
        notices.append(
            f"String columns are left out of training, as with {option('ignore')}: {names}."
        )
        if any(_is_prose(sheet.columns[index]) for index in strings):
            notices[-1] += f" To learn from their words, use {option('text')}."
    dropped = ignored | strings
    kept = [index for index in range(len(sheet.columns)) if index not in dropped]
    if len(kept) < 2:
        raise InputError("No column is left to learn from. Add a numeric or nominal one.")
    labelled = np.flatnonzero(~np.isnan(sheet.column(target)))
    if unlabelled := len(sheet) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'row')} with no class.")

    identifiers = [sheet.columns[i].name for i in kept if i != target and is_id(sheet, i)]
    notices += [
        f"The column {name!r} looks like an ID. It stays; leave it out with {option('ignore')}."
        for name in identifiers
    ]
    if group is None:
        notices += repeated_id_notices(sheet, target)
    missing = sheet.missing_counts()
    header = Header(
        columns=tuple(sheet.columns[index] for index in kept),
        class_index=kept.index(target),
        unused_columns=tuple(sheet.columns[index].name for index in sorted(dropped)),
        identifiers=tuple(identifiers),
        merged=merged,
        empty_columns=tuple(sheet.columns[i].name for i in kept if missing[i] == len(sheet)),
        class_position=target + 1,
        numbered_class=numbered_class and not is_regression,
        made_nominal=tuple(sheet.names[i] for i in kept if i in forced and i != target),
        ignored=tuple(sheet.names[i] for i in sorted(ignored - {group})),
        group_column=None if group is None else sheet.names[group],
        time_column=None if time is None else sheet.names[time],
        positive=None if is_regression else targets.positive_label(sheet, target, options.positive),
    )
    notices += near_duplicate_labels(header.columns)
    if are_too_small_for_counts(sheet.weights):
        notices.append(
            f"The row weights average {sheet.weights.mean():.2g}. Weka takes a weight as a count "
            "of rows, so trees stop growing early. If they are shares, scale them to a mean of 1."
        )
    values = pick_columns(sheet.values[labelled] if unlabelled else sheet.values, kept)
    groups = None if group_names is None else checked_groups([group_names[i] for i in labelled])
    dataset = Dataset(header, values, sheet.weights[labelled], tuple(notices), labelled, groups)
    dataset = dataset if times is None else replace(dataset, times=times[labelled])
    (targets.check_numbers if is_regression else targets.check_classes)(dataset)
    return dataset


def _times(sheet: Sheet, index: int, target: int) -> Floats:
    name, times = sheet.names[index], sheet.column(index)
    if sheet.columns[index].is_text or index == target:
        raise InputError(
            f"The time column {name!r} must hold dates or numbers, and must not be the target. "
            f"Write its dates as 2024-01-31, or name another with {option('time_column')}."
        )
    if lacking := int(np.isnan(times[~np.isnan(sheet.column(target))]).sum()):
        raise InputError(f"The time {name!r} is missing in {counted(lacking, 'row')}. Fill it in.")
    return times


def _with_text_columns(sheet: Sheet, indices: set[int]) -> Sheet:
    sheet = with_nominal_columns(sheet, indices)
    columns = [
        replace(c, kind="string") if i in indices else c for i, c in enumerate(sheet.columns)
    ]
    return replace(sheet, columns=tuple(columns))


def _is_prose(column: Column) -> bool:
    return any(" " in text for text in column.labels[:20])


def as_asked(sheet: Sheet, options: Roles) -> Sheet:
    """The sheet with only the changes that the options ask for, whether or not it has a class."""
    sheet = with_nominal_columns(sheet, {find_column(sheet, name) for name in options.nominal})
    if options.merge:
        target = class_column(sheet, options)
        sheet, _ = targets.merge_labels(
            with_nominal_columns(sheet, {target}), target, options.merge
        )
    ignored = {find_column(sheet, name) for name in options.ignore}
    kept = [index for index in range(len(sheet.columns)) if index not in ignored]
    columns = tuple(sheet.columns[index] for index in kept)
    notices = (*sheet.notices, *near_duplicate_labels(columns))
    values = pick_columns(sheet.values, kept)
    return replace(sheet, columns=columns, values=values, notices=notices, as_typed=None)


def class_column(sheet: Sheet, options: Roles) -> int:
    return find_column(
        sheet, (sheet.class_name or "last") if options.target is None else options.target
    )


def find_column(sheet: Sheet, name: str | int) -> int:
    """A column by its name, `first`, `last` or position from 1. A name wins."""
    names = sheet.names
    if isinstance(name, str) and name in names:
        return names.index(name)
    if name in ("first", "last"):
        return 0 if name == "first" else len(names) - 1
    if not str(name).isdecimal():
        raise unknown("column", str(name), names)
    if not 1 <= int(name) <= len(names):
        raise InputError(f"There is no column {name}. Give a position from 1 to {len(names)}.")
    return int(name) - 1


def with_nominal_columns(sheet: Sheet, indices: set[int]) -> Sheet:
    columns, changed = list(sheet.columns), {}
    for index in indices:
        column = columns[index]
        labels = column.labels
        if not column.is_text:
            values = sheet.column(index)
            distinct = sheet.distinct(index)
            labels = tuple(number_text(value) for value in distinct)
            changed[index] = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
        columns[index] = Column(column.name, "nominal", labels)
    return replace(sheet, columns=tuple(columns), values=replace_columns(sheet.values, changed))


def with_labels_as_met(sheet: Sheet, names: Sequence[str]) -> Sheet:
    """These columns' numbers become labels in the order of the rows, as they do in a CSV file."""
    indices = [find_column(sheet, name) for name in names]
    labelled = {i: text_column(sheet, i) for i in indices if not sheet.columns[i].is_text}
    columns = tuple(labelled[i][0] if i in labelled else one for i, one in enumerate(sheet.columns))
    cells = {index: codes for index, (_, codes) in labelled.items()}
    return replace(sheet, columns=columns, values=replace_columns(sheet.values, cells))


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
