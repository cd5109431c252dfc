"""Fitting new rows to a model's header. Weka matches by position; this matches by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Floats, pick_columns, replace_columns
from wekaens.base.errors import InputError, counted, listing, nearest
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Dataset, Header
from wekaens.data.cell_types import in_plain_numbers, typed_column
from wekaens.data.cells import Cells
from wekaens.data.sheet import NOT_A_NUMBER, Sheet, non_number_notices


class Aligner:
    """Aligns one block after another, and counts what it had to treat as missing."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self._unseen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._recased: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._non_numbers = Counter[str]()
        self._of_reading: dict[str, None] = {}
        # Classes that training lacks. Their codes follow those of the model's labels.
        self.new_classes: list[str] = []

    def align(self, sheet: Sheet) -> Dataset:
        position = {name: index for index, name in enumerate(sheet.names)}
        absent = [column.name for column in self.header.features if column.name not in position]
        if absent:
            spare = position.keys() - {column.name for column in self.header.columns}
            meant = nearest(absent[0], spare)
            raise InputError(
                f"The model needs columns that are missing here: {listing(absent)}. "
                f"Add them, or rename them as in training{f' (is it {meant!r}?)' if meant else ''}."
            )
        changed, empty = {}, set(self.header.empty_columns)
        columns = list(self.header.columns)
        for index, wanted in enumerate(self.header.columns):
            if wanted.name not in position or (
                wanted.name in empty
                and sheet.columns[position[wanted.name]].is_text != wanted.is_text
            ):
                changed[index] = np.full(len(sheet), np.nan)
            elif wanted.kind == "string":
                columns[index], changed[index] = text_column(sheet, position[wanted.name])
            elif not _same_coding(sheet.columns[position[wanted.name]], wanted):
                changed[index] = self._convert(sheet, position[wanted.name], wanted)
        order = [position.get(column.name, 0) for column in self.header.columns]
        values = replace_columns(pick_columns(sheet.values, order), changed)
        self._non_numbers += sheet.non_numbers
        self._of_reading |= dict.fromkeys(sheet.notices)
        groups = None
        if (group := self.header.group_column) in position:
            groups = np.array([name or "" for name in sheet.texts(position[group])], dtype=str)
        header = replace(self.header, columns=tuple(columns))
        return Dataset(header, values, sheet.weights, groups=groups)

    @property
    def notices(self) -> list[str]:
        notices = list(self._of_reading)
        for name, labels in self._unseen.items():
            if name == self.header.target.name:
                notices.append(
                    f"{counted(labels.total(), 'row')} with a class that training lacks counted "
                    f"as wrong: {listing(labels, most=5)}."
                )
            else:
                notices.append(
                    f"In column {name!r}, {counted(labels.total(), 'value')} with a label unseen "
                    f"in training counted as missing: {listing(labels, most=5)}."
                )
        for name, meant in self._recased.items():
            pairs = ", ".join(f"{text!r} as {label!r}" for text, label in list(meant.items())[:5])
            notices.append(f"In column {name!r}, letter case differs from training. Read {pairs}.")
        return notices + non_number_notices(self._non_numbers)

    def _convert(self, sheet: Sheet, index: int, wanted: Column) -> Floats:
        found, values = sheet.columns[index], sheet.column(index)
        known = ~np.isnan(values)
        distinct, inverse, counts = np.unique(
            values[known], return_inverse=True, return_counts=True
        )
        texts = [found.labels[int(v)] if found.is_text else number_text(v) for v in distinct]
        if wanted.kind == "nominal":
            meaning = self._label_codes(texts, counts.tolist(), wanted)
        else:
            meaning = _numbers(texts, found, wanted)
        converted = np.full(len(values), np.nan)
        converted[known] = np.array(meaning, dtype=float)[inverse]
        return converted

    def _label_codes(self, texts: list[str], counts: list[int], wanted: Column) -> list[float]:
        codes = {label: float(code) for code, label in enumerate(wanted.labels)}
        if wanted is self.header.target:
            codes |= {old: codes[new] for old, new in self.header.merged}
        # "1.0" is the label "1", and "TRUE" is "true", unless that could mean two labels.
        by_number, by_case = _only_label_of(_as_number, codes), _only_label_of(str.casefold, codes)
        meaning = []
        for text, count in zip(texts, counts, strict=True):
            label = text if text in codes else by_number.get(_as_number(text))
            if label is None and (label := by_case.get(text.casefold())) is not None:
                self._recased[wanted.name][text] = label
            meaning.append(
                self._unseen_code(text, count, wanted) if label is None else codes[label]
            )
        return meaning

    def _unseen_code(self, text: str, count: int, wanted: Column) -> float:
        is_class = wanted is self.header.target
        if is_class and re.fullmatch(rf"{NOT_A_NUMBER}|\.", text, re.IGNORECASE):
            return np.nan
        self._unseen[wanted.name][text] += count
        if not is_class:
            return np.nan
        if text not in self.new_classes:
            self.new_classes.append(text)
            limits.CLASSES.check(len(self.new_classes), f"The class {wanted.name!r}")
        return len(wanted.labels) + self.new_classes.index(text)


def _only_label_of(form: Callable[[str], object], labels: Collection[str]) -> dict[object, str]:
    counts = Counter(map(form, labels))
    return {key: label for label in labels if (key := form(label)) is not None and counts[key] == 1}


def text_column(sheet: Sheet, index: int) -> tuple[Column, Floats]:
    texts, code_of = sheet.texts(index), dict[str, int]()
    codes = [np.nan if text is None else code_of.setdefault(text, len(code_of)) for text in texts]
    return Column(sheet.columns[index].name, "string", tuple(code_of)), np.array(codes, dtype=float)


def _same_coding(found: Column, wanted: Column) -> bool:
    return found.kind == wanted.kind and found.labels == wanted.labels


def _as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def _numbers(texts: list[str], found: Column, wanted: Column) -> list[float]:
    """As when a DataFrame holds the text of a file that the model was trained on."""
    if not found.is_text:
        return [float(text) for text in texts]
    cells = Cells.of(wanted.name, texts, np.ones(len(texts), dtype=int))
    try:
        numbers = typed_column(in_plain_numbers(cells), wanted.kind, ".", {}).values.tolist()
    except InputError as error:
        why = str(error).partition(f"{wanted.name!r}: ")[2]
        raise InputError(
            f"Column {wanted.name!r} was {wanted.kind} in training, but {why}"
        ) from error
    return numbers
