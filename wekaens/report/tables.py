"""A table for people, and its CSV and Markdown forms. Users' text stays text in each."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from wekaens.base.text import visible
from wekaens.store.text_tables import csv_lines

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]|$~#!]")
_MARKDOWN_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


@dataclass(frozen=True)
class Number:
    value: float
    text: str
    best: bool = False
    # "+" or "-", where a paper marks a significant difference.
    mark: str = ""
    # What follows the value: its standard deviation, and between brackets a p or an interval.
    spread: str = ""
    aside: str = ""

    @property
    def pieces(self) -> list[str]:
        """A narrow column may put them below each other."""
        after = [self.spread and f"± {self.spread}", self.aside and f"({self.aside})"]
        return [self.text, *filter(None, after)]

    def __str__(self) -> str:
        return " ".join(self.pieces)


class Link(str):
    """The name of a file beside the page, which the page links to."""


Cell = str | Number


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    # Rows of another kind below the others. The CSV form leaves them out.
    footer: Sequence[Sequence[Cell]] = ()
    # Whether the terminal shows it too.
    is_main: bool = False
    # The CSV form's header, where that is not `header`; and what it says in a last column.
    keys: Sequence[str] = ()
    remark: str = ""

    @property
    def numeric(self) -> list[bool]:
        columns = range(len(self.header))
        return [any(isinstance(row[index], Number) for row in self.rows) for index in columns]


def number(value: float, decimals: int = 2, spread: float = math.nan) -> Number:
    if math.isnan(value):
        return Number(value, "n/a")
    text = f"{value:z.{decimals}f}"  # z: no minus before a zero
    return Number(value, text, spread="" if math.isnan(spread) else f"{spread:.{decimals}f}")


def p_value(value: float) -> Number:
    return Number(value, "< 0.001") if value < 0.001 else number(value, 3)


def mark_best(cells: Iterable[Number], merit: Callable[[float], float] = float) -> list[Number]:
    cells = list(cells)
    values = [cell.value for cell in cells if not math.isnan(cell.value)]
    if len(values) < 2:
        return cells
    best = max(values, key=merit)
    return [replace(cell, best=math.isclose(cell.value, best)) for cell in cells]


def as_csv(table: Table) -> str:
    rows = ([c.value if isinstance(c, Number) else c for c in row] for row in table.rows)
    header = table.keys or table.header
    if table.remark:
        header, rows = [*header, "remark"], ([*row, table.remark] for row in rows)
    return csv_lines([header, *rows])


def frame_csv(frame: Any) -> str:
    return csv_lines([frame.columns, *frame.itertuples(index=False, name=None)])


def as_markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        plain = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", one_line(cell)).translate(_MARKDOWN_ENTITIES)
        return f"**{plain}**" if isinstance(cell, Number) and cell.best else plain

    rule = ["---:" if numeric else "---" for numeric in table.numeric]
    rows = [
        map(text, table.header),
        rule,
        *(map(text, row) for row in (*table.rows, *table.footer)),
    ]
    body = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{text(table.title)}\n\n{body}" + (f"\n{text(table.note)}\n" if table.note else "")


def in_words(key: str) -> str:
    """A key, as a heading."""
    words = re.sub(r"[_.]", " ", key).replace("max size", "max members").replace("max ", "most ")
    return words.capitalize() if len(words) > 1 else words


def one_line(cell: Cell) -> str:
    return visible(" ".join(str(cell).splitlines()))


def broken_into_lines(text: str, width: int) -> list[str]:
    """A long name may also break before a bracket, and after a comma or point."""
    marked = re.sub(r"(?<=\S)(?=\[)|(?<=[,.])(?=[^\s\d])", "\0 ", text)
    lines = [line.replace("\0 ", "").replace("\0", "") for line in textwrap.wrap(marked, width + 1)]
    return [line for line in lines if line] or [""]
