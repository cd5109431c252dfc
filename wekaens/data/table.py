"""A table as a reader found it: typed where its format declares a type, and else as text."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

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
from wekaens.base.errors import InputError, option, unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Conventions, Kind
from wekaens.data.cells import NOT_FINITE, Cells
from wekaens.options.recipe import Roles

# What a first column with no name is called.
ROW_NAMES = "row name"


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    values: Matrix
    weights: Floats
    # What stood among numbers or dates, such as NaN or #NULL!, and now counts as missing.
    non_numbers: Counter[str] = field(default_factory=Counter)
    notices: tuple[Notice, ...] = ()
    # How the file was understood, for `wekaens info`.
    readings: tuple[Notice, ...] = ()
    # A numeric column's cells as they were typed, such as 007, where that is known.
    as_typed: dict[int, Callable[[], list[str | None]]] = field(default_factory=dict)
    # What a KEEL file says of its columns.
    class_name: str | None = None
    not_inputs: tuple[str, ...] = ()
    # The n of MEKA's `-C n`: so many first columns are labels, or last ones if it is negative.
    multi_label: int = 0
    # The columns that have no type yet, by their places. `values` holds nothing for them.
    cells: dict[int, Cells] = field(default_factory=dict)
    # Of a text file. A workbook has "", and a format with types of its own has None.
    separator: str | None = None
    # The FIRST of any `--rows` that a message offers.
    start: str = ""
    # For a date with a time zone: by how much each row's clock is ahead of UTC.
    offsets: dict[int, Floats] = field(default_factory=dict)
    # Columns of lists or records, which are held as their text.
    nested: tuple[str, ...] = ()
    # Columns that the file declares to be free text, and no labels.
    free_text: tuple[str, ...] = ()
    # Whether Weka reads this format too, and would sort numbers that become labels.
    is_wekas: bool = False
    conventions: Conventions = field(default_factory=Conventions)

    def __len__(self) -> int:
        return self.values.shape[0]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def all_notices(self) -> list[Notice]:
        return [*self.notices, *non_number_notices(self.non_numbers)]

    def find(self, name: str | int) -> int:
        """Find a column by its name or else as `first`, `last` or a position from 1."""
        names = self.names
        if str(name) in names:
            return names.index(str(name))
        if name in ("first", "last"):
            return 0 if name == "first" else len(names) - 1
        if not str(name).isdecimal():
            raise unknown("column", str(name), names)
        if not 1 <= int(name) <= len(names):
            raise InputError(f"There is no column {name}. Give a position from 1 to {len(names)}.")
        return int(name) - 1

    def has(self, name: str) -> bool:
        """Would `find` find it?"""
        is_place = name.isdecimal() and 1 <= int(name) <= len(self.columns)
        return is_place or name in (*self.names, "first", "last")

    @property
    def label_columns(self) -> list[str]:
        return (
            self.names[self.multi_label :]
            if self.multi_label < 0
            else self.names[: self.multi_label]
        )

    def class_column(self, roles: Roles) -> int:
        return self.find(
            (self.class_name or next(iter(self.label_columns), "last"))
            if roles.target is None
            else roles.target
        )

    def with_columns(self, changed: Mapping[int, tuple[Column, Floats]]) -> "Table":
        columns = [changed[i][0] if i in changed else old for i, old in enumerate(self.columns)]
        values = replace_columns(self.values, {i: cells for i, (_, cells) in changed.items()})
        return replace(self, columns=tuple(columns), values=values)

    def with_column_weights(self, weights: Mapping[str, float]) -> "Table":
        columns = (replace(one, weight=weights.get(one.name, 1.0)) for one in self.columns)
        return replace(self, columns=tuple(columns))

    def as_text(self, index: int, kind: Kind = "string") -> tuple[Column, Floats]:
        """Give a column with its values as labels, in the order of the rows."""
        texts, code_of = self.texts(index), dict[str, int]()
        codes = [np.nan if t is None else code_of.setdefault(t, len(code_of)) for t in texts]
        column = replace(self.columns[index], kind=kind, labels=tuple(code_of), date_format="")
        return column, np.array(codes, dtype=float)

    def column(self, index: int) -> Floats:
        return column_values(self.values, index)

    def texts(self, index: int) -> list[str | None]:
        """A column as it would be written, with None where it is missing."""
        column, values = self.columns[index], self.column(index)
        if index in self.as_typed and not column.is_text:
            typed = self.as_typed[index]()
            return [
                None if gap else text for text, gap in zip(typed, np.isnan(values), strict=True)
            ]
        distinct, position = np.unique(values, return_inverse=True)
        words = [None if np.isnan(value) else value_text(column, value) for value in distinct]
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

    def with_finite_values(self) -> "Table":
        cells = self.values.data if is_sparse(self.values) else self.values
        infinite = np.isinf(cells)
        cells[infinite] = np.nan
        return replace(self, non_numbers=self.non_numbers + Counter(inf=int(infinite.sum())))


def non_number_notices(found: Counter[str]) -> list[Notice]:
    words = [text for text in found if not re.fullmatch(NOT_FINITE, text, re.IGNORECASE)]
    spelt = sum(found[text] for text in words)
    notices = [notice("non-finite", cells=found.total() - spelt)] if found.total() > spelt else []
    return notices + ([notice("missing-words", cells=spelt, words=words)] if spelt else [])


def value_text(column: Column, value: float) -> str:
    if column.is_text:
        return column.labels[int(value)]
    if column.kind == "date":
        return str(np.datetime64(int(value), "ms")).removesuffix(".000")
    return number_text(value)


def with_column(table: Table, column: Column, cells: Floats) -> Table:
    last = len(table.columns)
    values = replace_columns(pick_columns(table.values, [*range(last), 0]), {last: cells})

    return replace(table, columns=(*table.columns, column), values=values)


def recode(codes: Floats, mapping: Sequence[float]) -> Floats:
    """`mapping[code]` for each code; missing stays missing."""
    return np.array([*mapping, np.nan])[np.nan_to_num(codes, nan=-1).astype(int)]


def stack(blocks: Sequence[Table]) -> Table:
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
    typed: dict[int, Callable[[], list[str | None]]] = {
        index: partial(_texts_of_all, blocks, index) for index in first.as_typed
    }
    return replace(
        first, columns=columns, values=values, weights=weights, non_numbers=others, as_typed=typed
    )


def _texts_of_all(blocks: Sequence[Table], index: int) -> list[str | None]:
    return [text for block in blocks for text in block.texts(index)]


def relabelled(
    column: Column, codes: Floats, becomes: Mapping[str, str | None]
) -> tuple[Column, Floats]:
    """Give some labels another name, or with None make them missing."""
    new = [becomes.get(label, label) for label in column.labels]
    labels = dict.fromkeys(label for label in new if label is not None)
    code_of = {label: float(code) for code, label in enumerate(labels)}
    mapping = [np.nan if label is None else code_of[label] for label in new]
    return replace(column, labels=tuple(labels)), recode(codes, mapping)


def end_hint(start: str, line: int) -> str:
    rows = option("rows", f"{start}:{line - 1}")
    return f"Use {rows} if the table ends above this line."


def multi_label_count(relation: str) -> int:
    """MEKA keeps its options in the relation's name, after a colon."""
    found = re.search(r":(?:.*\s)?-[Cc]\s+(-?\d+)", relation)
    return int(found[1]) if found else 0
