"""Fitting new rows to a model's header. Weka matches by position; this matches by name."""

from collections import Counter, defaultdict

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.dataset import Column, Dataset, Header
from wekaens.core.errors import InputError, counted, listing, nearest
from wekaens.data.sheet import Sheet, number_text, pick_columns, replace_columns


class Aligner:
    """Aligns one block after another, and counts what it had to treat as missing."""

    def __init__(self, header: Header) -> None:
        self.header = header
        self._unseen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._non_finite = 0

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
        changed = {}
        for index, wanted in enumerate(self.header.columns):
            if wanted.name not in position:
                changed[index] = np.full(len(sheet), np.nan)
            elif not _same_coding(sheet.columns[position[wanted.name]], wanted):
                changed[index] = self._convert(sheet, position[wanted.name], wanted)
        order = [position.get(column.name, 0) for column in self.header.columns]
        values = replace_columns(pick_columns(sheet.values, order), changed)
        self._non_finite += sheet.non_finite
        return Dataset(self.header, values, sheet.weights)

    @property
    def notices(self) -> list[str]:
        notices = [
            f"In column {name!r}, {counted(labels.total(), 'value')} with a label unseen in "
            f"training counted as missing: {listing(labels, most=5)}."
            for name, labels in self._unseen.items()
        ]
        if self._non_finite:
            notices.append(f"{counted(self._non_finite, 'non-finite value')} counted as missing.")
        return notices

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
            meaning = [_number(text, found, wanted) for text in texts]
        converted = np.full(len(values), np.nan)
        converted[known] = np.array(meaning, dtype=float)[inverse]
        return converted

    def _label_codes(self, texts: list[str], counts: list[int], wanted: Column) -> list[float]:
        codes = {label: float(code) for code, label in enumerate(wanted.labels)}
        if wanted is self.header.target:
            codes |= {old: codes[new] for old, new in self.header.merged}
        # "1.0" is the label "1", unless two labels are the same number.
        numbers = Counter(map(_as_number, codes))
        by_number = {
            _as_number(t): code for t, code in codes.items() if numbers[_as_number(t)] == 1
        }
        by_number.pop(None, None)
        meaning = [codes.get(text, by_number.get(_as_number(text), np.nan)) for text in texts]
        for text, code, count in zip(texts, meaning, counts, strict=True):
            if np.isnan(code):
                self._unseen[wanted.name][text] += count
        return meaning


def _same_coding(found: Column, wanted: Column) -> bool:
    return found.kind == wanted.kind and found.labels == wanted.labels


def _as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if np.isfinite(number) else None


def _number(text: str, found: Column, wanted: Column) -> float:
    number = _as_number(text)
    if number is None or (found.is_text and wanted.kind == "date"):
        raise InputError(
            f"Column {wanted.name!r} was {wanted.kind} in training, but here holds {text!r}. "
            f"Make it {wanted.kind}, with ? for a missing value."
        )
    return number
