"""A table as it was read, before a class is picked."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wekaens.base.arrays import (
    Floats,
    Ints,
    Matrix,
    column_values,
    is_sparse,
    pick_columns,
    replace_columns,
)
from wekaens.base.errors import counted, listing
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Kind

# How spreadsheets, R, pandas and databases spell a number that is not there, in lower case.
_NOT_FINITE = r"[+-]?(?:nan|inf|infinity)"
NOT_A_NUMBER = (
    rf"{_NOT_FINITE}|na|nat|n/a|<na>|null|<null>|none"
    r"|#n/a|#div/0!|#num!|#value!|#null!|#ref!|#name\?"
)


@dataclass(frozen=True, eq=False)
class Sheet:
    columns: tuple[Column, ...]
    values: Matrix
    weights: Floats
    # What stood among numbers or dates, such as NaN or #NULL!, and now counts as missing.
    non_numbers: Counter[str] = field(default_factory=Counter)
    notices: tuple[str, ...] = ()
    # How the file was understood, for `wekaens info`.
    decisions: tuple[str, ...] = ()
    # A numeric column's cells as they were typed, such as 007, where that is known.
    as_typed: Callable[[int], list[str | None] | None] | None = None
    # What a KEEL file says of its columns.
    class_name: str | None = None
    not_inputs: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def all_notices(self) -> list[str]:
        return [*self.notices, *non_number_notices(self.non_numbers)]

    def column(self, index: int) -> Floats:
        return column_values(self.values, index)

    def texts(self, index: int) -> list[str | None]:
        """A column as it would be written, with None where it is missing."""
        column, values = self.columns[index], self.column(index)
        if self.as_typed and not column.is_text and (typed := self.as_typed(index)):
            return [
                None if gap else text for text, gap in zip(typed, np.isnan(values), strict=True)
            ]
        distinct, position = np.unique(values, return_inverse=True)
        words = [None if np.isnan(value) else as_text(column, value) for value in distinct]
        return np.array(words, dtype=object)[position].tolist()

    def distinct(self, index: int) -> Floats:
        """A column's values, sorted, with none missing."""
        values = self.column(index)
        return np.unique(values[~np.isnan(values)])

    def missing_counts(self) -> Ints:
        if not is_sparse(self.values):
            return np.isnan(self.values).sum(axis=0)
        missing = self.values.indices[np.isnan(self.values.data)]
        return np.bincount(missing, minlength=len(self.columns))

    def with_finite_values(self) -> "Sheet":
        cells = self.values.data if is_sparse(self.values) else self.values
        infinite = np.isinf(cells)
        cells[infinite] = np.nan
        return replace(self, non_numbers=self.non_numbers + Counter(inf=int(infinite.sum())))


def non_number_notices(found: Counter[str]) -> list[str]:
    words = [text for text in found if not re.fullmatch(_NOT_FINITE, text, re.IGNORECASE)]
    spelt = sum(found[text] for text in words)
    kinds = {
        f"{counted(found.total() - spelt, 'non-finite value')} (NaN, Inf)": found.total() - spelt,
        f"{counted(spelt, 'cell')} with {listing(words, 5)}": spelt,
    }
    return [f"{what} counted as missing." for what, count in kinds.items() if count]


def text_kind(distinct: int, rows: int) -> Kind:
    """Texts that never repeat are names or notes, not labels."""
    return "string" if distinct == rows > 10 else "nominal"


def as_text(column: Column, value: float) -> str:
    if column.is_text:
        return column.labels[int(value)]
    if column.kind == "date":
        return str(np.datetime64(int(value), "ms")).removesuffix(".000")
    return number_text(value)


def with_column(sheet: Sheet, column: Column, cells: Floats) -> Sheet:
    last = len(sheet.columns)
    values = replace_columns(pick_columns(sheet.values, [*range(last), 0]), {last: cells})

    def as_typed(index: int) -> list[str | None] | None:
        return sheet.as_typed(index) if sheet.as_typed and index < last else None

    return replace(sheet, columns=(*sheet.columns, column), values=values, as_typed=as_typed)


def recode(codes: Floats, mapping: Sequence[float]) -> Floats:
    """`mapping[code]` for each code; missing stays missing."""
    return np.array([*mapping, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]


def stack(blocks: Sequence[Sheet]) -> Sheet:
    """Join the blocks of one file, whose string columns each number their own texts."""
    first = blocks[0]
    if len(blocks) == 1:
        return first
    strings = [index for index, column in enumerate(first.columns) if column.kind == "string"]
    texts: dict[int, dict[str, int]] = {index: {} for index in strings}
    parts = []
    for block in blocks:
        changed = {}
        for index, known in texts.items():
            codes = [known.setdefault(text, len(known)) for text in block.columns[index].labels]
            changed[index] = recode(block.column(index), codes)
        parts.append(replace_columns(block.values, changed))
    if any(is_sparse(part) for part in parts):
        from scipy.sparse import csr_array, vstack

        values = vstack([csr_array(part) for part in parts], format="csr")
    else:
        values = np.concatenate(parts)
    columns = tuple(
        replace(column, labels=tuple(texts[index])) if index in texts else column
        for index, column in enumerate(first.columns)
    )
    weights = np.concatenate([block.weights for block in blocks])
    others = sum((block.non_numbers for block in blocks), Counter[str]())
    return replace(
        first, columns=columns, values=values, weights=weights, non_numbers=others, as_typed=None
    )
