"""Fitting new rows to a model's schema. Weka matches by position; this matches by name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from operator import itemgetter

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Floats, Matrix, column_values, pick_columns, replace_columns
from wekaens.base.errors import InputError, listing, nearest, option
from wekaens.base.notices import Notice, notice
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.data.cells import NOT_A_NUMBER, Cells
from wekaens.data.infer.types import FEW, CellReader
from wekaens.data.table import Table, non_number_notices, value_text
from wekaens.options.recipe import Layout

_FEWEST_TO_REFUSE = 20


class Aligner:
    """Aligns one block after another, and counts what it had to treat as missing."""

    def __init__(self, schema: Schema, layout: Layout | None = None) -> None:
        self.schema, self.layout = schema, layout or Layout()
        self._reader = CellReader(self.layout, schema.conventions)
        self._has_known_label: set[str] = set()
        self._unseen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._recased: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._non_numbers = Counter[str]()
        self._of_reading: dict[Notice, None] = {}
        # Classes that training lacks. Their codes follow those of the model's labels.
        self.new_classes: list[str] = []

    def with_types(self, table: Table) -> Table:
        """Read the text of each column as the model's own was read. Any other stays text."""
        empty = self.schema.empty_columns
        known = {column.name: column for column in self.schema.columns if column.name not in empty}
        wanted = {i: known.get(name, Column(name, "string")) for i, name in enumerate(table.names)}
        return self._reader.read(table, wanted)

    def check_labels(self) -> None:
        """Refuse rows in which a column of few labels is spelt anew throughout."""
        for column in self.schema.features:
            found = self._unseen.get(column.name, Counter())
            is_all_new = (
                found.total() >= _FEWEST_TO_REFUSE and column.name not in self._has_known_label
            )
            if (
                is_all_new
                and len(column.labels) <= FEW
                and column.name not in self.schema.label_keys
            ):
                raise InputError(
                    f"Column {column.name!r} holds {listing(found, 5)}, and none of the model's "
                    f"labels, {listing(column.labels)}. Spell them as in training or, if they are "
                    f"new, name them in {option('missing')}."
                )

    def align(self, table: Table) -> Dataset:
        position = {name: index for index, name in enumerate(table.names)}
        absent = [column.name for column in self.schema.features if column.name not in position]
        if absent:
            spare = position.keys() - {column.name for column in self.schema.columns}
            meant = nearest(absent[0], spare)
            raise InputError(
                f"The model needs columns that are missing here: {listing(absent)}. "
                f"Add them, or rename them as in training{f' (is it {meant!r}?)' if meant else ''}."
            )
        changed, empty = {}, set(self.schema.empty_columns)
        columns = list(self.schema.columns)
        for index, wanted in enumerate(self.schema.columns):
            if wanted.name not in position or (
                wanted.name in empty
                and table.columns[position[wanted.name]].is_text != wanted.is_text
            ):
                changed[index] = np.full(len(table), np.nan)
            elif wanted.kind == "string":
                columns[index], changed[index] = table.as_text(position[wanted.name])
            elif not _same_coding(table.columns[position[wanted.name]], wanted):
                changed[index] = self._convert(table, position[wanted.name], wanted)
            else:
                self._has_known_label.add(wanted.name)
        order = [position.get(column.name, 0) for column in self.schema.columns]
        values = replace_columns(pick_columns(table.values, order), changed)
        if self.schema.key_values:
            values = self._without_new_keys(values, str(self.schema.key_column))
        self._non_numbers += table.non_numbers
        self._of_reading |= dict.fromkeys(table.notices)
        groups = None
        if (group := self.schema.group_column) in position:
            groups = np.array([name or "" for name in table.texts(position[group])], dtype=object)
        schema = replace(self.schema, columns=tuple(columns))
        return Dataset(schema, values, table.weights, groups=groups)

    def _without_new_keys(self, values: Matrix, key: str) -> Matrix:
        cells = column_values(values, place := self.schema.place_of(key))
        is_new = ~np.isin(cells, self.schema.key_values) & ~np.isnan(cells)
        if is_new.any():
            self._unseen[key].update(map(number_text, cells[is_new]))
        return replace_columns(values, {place: np.where(is_new, np.nan, cells)})

    @property
    def notices(self) -> list[Notice]:
        notices = list(self._of_reading)
        for name, labels in self._unseen.items():
            if name == self.schema.target.name:
                notices.append(notice("new-classes", rows=labels.total(), labels=list(labels)))
            else:
                cells = labels.total()
                notices.append(notice("new-labels", column=name, cells=cells, labels=list(labels)))
        for name, meant in filter(itemgetter(1), self._recased.items()):
            notices.append(notice("other-case", column=name, labels=meant))
        return self.schema.without_key_labels(notices) + non_number_notices(self._non_numbers)

    def _convert(self, table: Table, index: int, wanted: Column) -> Floats:
        found, values = table.columns[index], table.column(index)
        if wanted.kind == "nominal" and not found.is_text:  # a float cannot hold every long code
            found, values = table.as_text(index)
        known = ~np.isnan(values)
        distinct, inverse, counts = np.unique(
            values[known], return_inverse=True, return_counts=True
        )
        texts = [value_text(found, value) for value in distinct]
        if wanted.kind == "nominal":
            meaning = self._label_codes(texts, counts.tolist(), wanted)
        elif found.is_text:  # labels that were declared, where the model needs numbers or dates
            cells = replace(
                Cells.of(wanted.name, texts, np.ones(len(texts), int)), is_declared=True
            )
            as_text = Table((found,), np.empty((len(texts), 1)), distinct, cells={0: cells})
            meaning = self._reader.read(as_text, {0: wanted}).column(0).tolist()
        elif texts:
            raise InputError(
                f"Column {wanted.name!r} was {wanted.kind} in training, but is {found.kind} here, "
                f"as in {texts[0]}. Write a date as 2024-01-31, and a number as a number."
            )
        else:
            meaning = []
        converted = np.full(len(values), np.nan)
        converted[known] = np.array(meaning, dtype=float)[inverse]
        return converted

    def _label_codes(self, texts: list[str], counts: list[int], wanted: Column) -> list[float]:
        codes = {label: float(code) for code, label in enumerate(wanted.labels)}
        if wanted is self.schema.target:
            codes |= {old: codes[new] for old, new in self.schema.merged}
        # "1.0" is the label "1", and "TRUE" is "true", unless that could mean two labels.
        by_number, by_case = _only_label_of(_as_number, codes), _only_label_of(_folded, codes)
        meaning = []
        for text, count in zip(texts, counts, strict=True):
            label = text if text in codes else by_number.get(_as_number(text))
            if label is None and (label := by_case.get(_folded(text))) is not None:
                is_recased = text.strip() != label.strip()
                self._recased[wanted.name] |= {text: label} if is_recased else {}
            self._has_known_label |= set() if label is None else {wanted.name}
            meaning.append(
                self._unseen_code(text, count, wanted) if label is None else codes[label]
            )
        return meaning

    def _unseen_code(self, text: str, count: int, wanted: Column) -> float:
        is_class = wanted is self.schema.target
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


def _folded(text: str) -> str:
    return text.strip().casefold()


def _same_coding(found: Column, wanted: Column) -> bool:
    return found.kind == wanted.kind and found.labels == wanted.labels


def _as_number(text: str) -> Decimal | None:
    """A float would take two long codes for one."""
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None
