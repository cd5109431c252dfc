"""From a table as read to a data set fit for training: pick the class, leave out, and warn."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from wekaens.core import limits
from wekaens.core.arrays import Floats
from wekaens.core.dataset import Column, Dataset, Header
from wekaens.core.errors import InputError, counted, listing, unknown
from wekaens.core.matrices import pick_columns, replace_columns
from wekaens.data.identifiers import checked_groups, is_id, is_named_as_id, repeated_id_notices
from wekaens.data.sheet import ReadOptions, Sheet, number_text, recode

_MOST_NUMERIC_CLASSES = 30
_LARGEST_TARGET = 1e70  # its square must not overflow
_PLAIN_WHOLE = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:[.,]0*)?(?:[eE][+-]?\d+)?|-?\d\.\d+[eE]\+?\d+")


def training_data(sheet: Sheet, options: ReadOptions, keep_strings: bool = False) -> Dataset:
    """`keep_strings` is for a method whose own filters or learners read text."""
    notices = sheet.all_notices
    target = class_column(sheet, options)
    ignored = {find_column(sheet, name) for name in options.ignore}
    ignored |= {find_column(sheet, name) for name in sheet.not_inputs} - {target}
    if target in ignored:
        raise InputError(
            f"The class, {sheet.columns[target].name!r}, is ignored. Name another with --class."
        )
    group = None if options.group is None else find_column(sheet, options.group)
    texts = {find_column(sheet, name) for name in options.text}
    if target in (group, *texts):
        raise InputError(
            f"{sheet.names[target]!r} is the class, so it cannot be a group or a text."
        )
    group_names = None if group is None else sheet.texts(group)
    ignored |= set() if group is None else {group}
    sheet = _with_text_columns(sheet, texts)
    forced = {find_column(sheet, name) for name in options.nominal}
    sheet = with_nominal_columns(sheet, forced)
    numbered_class, is_regression = (
        sheet.columns[target].kind == "numeric",
        options.task == "regression",
    )
    if is_regression:
        _check_class_is_numeric(sheet, target, options)
    elif sheet.columns[target].kind != "nominal":
        _check_class_can_be_nominal(sheet, target)
        sheet = with_nominal_columns(_with_codes_as_typed(sheet, target), {target})
        column = sheet.columns[target]
        notices.append(
            f"The class {column.name!r} is taken as nominal, with labels {listing(column.labels)}."
        )
    sheet, merged = _merge_labels(sheet, target, options.merge)

    strings = {i for i, column in enumerate(sheet.columns) if column.kind == "string"} - ignored
    if keep_strings and not texts:
        texts = {index for index in strings if not is_named_as_id(sheet.columns[index].name)}
    strings -= texts
    if strings:
        names = listing(sheet.columns[index].name for index in sorted(strings))
        notices.append(f"String columns are left out of training, as with --ignore: {names}.")
        if any(_is_prose(sheet.columns[index]) for index in strings):
            notices[-1] += " To learn from their words, use --text."
    dropped = ignored | strings
    kept = [index for index in range(len(sheet.columns)) if index not in dropped]
    if len(kept) < 2:
        raise InputError("No column is left to learn from. Add a numeric or nominal one.")
    labelled = np.flatnonzero(~np.isnan(sheet.column(target)))
    if unlabelled := len(sheet) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'row')} with no class.")

    identifiers = [sheet.columns[i].name for i in kept if i != target and is_id(sheet, i)]
    notices += [
        f"The column {name!r} looks like an ID. It stays; leave it out with --ignore."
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
        group_column=None if group is None else sheet.names[group],
        positive=None if is_regression else _positive(sheet, target, options.positive),
    )
    notices += near_duplicate_labels(header.columns)
    values = pick_columns(sheet.values[labelled] if unlabelled else sheet.values, kept)
    groups = None if group_names is None else checked_groups([group_names[i] for i in labelled])
    dataset = Dataset(header, values, sheet.weights[labelled], tuple(notices), labelled, groups)
    (_check_numbers if is_regression else _check_classes)(dataset)
    return dataset


def _positive(sheet: Sheet, target: int, asked: str | int | None) -> str | None:
    """By default the rarer of two classes, or of two equals the later."""
    labels, codes = sheet.columns[target].labels, sheet.column(target)
    if asked is not None:
        if str(asked) not in labels:
            raise unknown("positive label", str(asked), labels)
        return str(asked)
    present, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    if len(present) != 2:
        return None
    return labels[int(present[0] if counts[0] < counts[1] else present[1])]


def _with_text_columns(sheet: Sheet, indices: set[int]) -> Sheet:
    sheet = with_nominal_columns(sheet, indices)
    columns = [
        replace(c, kind="string") if i in indices else c for i, c in enumerate(sheet.columns)
    ]
    return replace(sheet, columns=tuple(columns))


def _is_prose(column: Column) -> bool:
    return any(" " in text for text in column.labels[:20])


def as_asked(sheet: Sheet, options: ReadOptions) -> Sheet:
    """The sheet with only the changes that the options ask for, whether or not it has a class."""
    sheet = with_nominal_columns(sheet, {find_column(sheet, name) for name in options.nominal})
    if options.merge:
        target = class_column(sheet, options)
        sheet, _ = _merge_labels(with_nominal_columns(sheet, {target}), target, options.merge)
    ignored = {find_column(sheet, name) for name in options.ignore}
    kept = [index for index in range(len(sheet.columns)) if index not in ignored]
    columns = tuple(sheet.columns[index] for index in kept)
    notices = (*sheet.notices, *near_duplicate_labels(columns))
    values = pick_columns(sheet.values, kept)
    return replace(sheet, columns=columns, values=values, notices=notices, as_typed=None)


def class_column(sheet: Sheet, options: ReadOptions) -> int:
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


def _distinct(values: Floats) -> Floats:
    return np.unique(values[~np.isnan(values)])


def with_nominal_columns(sheet: Sheet, indices: set[int]) -> Sheet:
    columns, changed = list(sheet.columns), {}
    for index in indices:
        column = columns[index]
        labels = column.labels
        if not column.is_text:
            values = sheet.column(index)
            distinct = _distinct(values)
            labels = tuple(number_text(value) for value in distinct)
            changed[index] = np.where(np.isnan(values), np.nan, np.searchsorted(distinct, values))
        columns[index] = Column(column.name, "nominal", labels)
    return replace(sheet, columns=tuple(columns), values=replace_columns(sheet.values, changed))


def _with_codes_as_typed(sheet: Sheet, target: int) -> Sheet:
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


def _check_class_can_be_nominal(sheet: Sheet, target: int) -> None:
    column, distinct = sheet.columns[target], _distinct(sheet.column(target))
    few = len(distinct) <= min(_MOST_NUMERIC_CLASSES, max(2, len(sheet) // 3))
    if few and column.kind != "date" and (distinct == np.round(distinct)).all():
        return
    nominal = [other.name for other in sheet.columns if other.kind == "nominal"]
    kind = "continuous" if column.kind == "numeric" else f"a {column.kind} column"
    choices = f" The nominal columns are {listing(nominal)}." if nominal else ""
    raise InputError(
        f"The class {column.name!r} is {kind}, with {counted(len(distinct), 'distinct value')}."
        f"{choices} Name the class with --class, or take these values as labels with --nominal."
        + (" To predict the number, add --task regression." if column.kind == "numeric" else "")
    )


def _check_class_is_numeric(sheet: Sheet, target: int, options: ReadOptions) -> None:
    column = sheet.columns[target]
    if column.kind != "numeric":
        holds = f", with {listing(column.labels, 5)}" if column.labels else ""
        raise InputError(
            f"Regression needs a numeric target, but {column.name!r} is {column.kind}{holds}. "
            "Name another with --class, or remove --task regression."
        )
    if options.merge or options.positive is not None:
        raise InputError("Regression has no labels to merge or to call positive. Remove that.")


def _check_numbers(dataset: Dataset) -> None:
    name, y = dataset.header.target.name, dataset.y[dataset.weights > 0]
    if len(np.unique(y)) < 2:
        raise InputError(
            f"The target {name!r} has {counted(len(np.unique(y)), 'distinct value')} in "
            f"{counted(len(y), 'sample')}, so there is nothing to learn. Name another with --class."
        )
    if np.abs(y).max() > _LARGEST_TARGET:
        raise InputError(f"The target {name!r} goes beyond {_LARGEST_TARGET:g}. Rescale it.")


def _merge_labels(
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


def near_duplicate_labels(columns: Sequence[Column]) -> list[str]:
    notices = []
    for column in (column for column in columns if column.kind == "nominal"):
        seen: dict[str, str] = {}
        for label in column.labels:
            plain = unicodedata.normalize("NFKC", label).casefold().strip().removesuffix(".")
            if whole := re.fullmatch(r"\+?0*(\d+)(?:\.0+)?", plain):
                plain = whole[1]
            if (other := seen.setdefault(plain, label)) != label:
                notices.append(
                    f"In column {column.name!r}, {other!r} and {label!r} count as two labels. "
                    "If they are one, spell them alike."
                )
                break
    return notices


def _check_classes(dataset: Dataset) -> None:
    target = dataset.header.target
    limits.CLASSES.check(len(target.labels), f"The class {target.name!r}")
    present = np.flatnonzero(np.bincount(dataset.y, dataset.weights))
    if len(present) == 0:
        raise InputError(
            f"No row has both a class in {target.name!r} and a weight above zero. "
            "Train on labelled data, or name another column with --class."
        )
    if len(present) == 1:
        raise InputError(
            f"The class {target.name!r} has only one class, {target.labels[present[0]]!r}, so "
            "there is nothing to learn. Add rows of another, or name another column with --class."
        )
