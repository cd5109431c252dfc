"""What the text of a CSV column means: numbers, dates, labels or free text."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekaens.core.arrays import Bools, Floats, Ints
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Kind
from wekaens.core.errors import InputError
from wekaens.data.sheet import NOT_A_NUMBER, text_kind

_NUMBER = {
    mark: re.compile(rf"[+-]?(?:\d+[{mark}]?\d*|[{mark}]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
    for mark in ".,"
}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NOT_A_NUMBER = re.compile(NOT_A_NUMBER, re.IGNORECASE)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-][\d:]+)?)?")
_OTHER_DATE = re.compile(
    r"(?:\d{1,4}[/.-]\d\d?[/.-]\d{1,4}|\d\d?[ -][a-z]{3,9}[ -]\d{2,4}|[a-z]{3,9} \d\d?, \d{4})"
    r"(?: \d\d?:.*)?",
    re.IGNORECASE,
)
# A number with a currency, a unit, grouped digits, brackets or a typographic minus.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(']?[$€£¥]?\s?[-\u2212]?\d[\d.,'\u2019\s]*(?:[%$€£¥)-]|[^\W\d]{1,3})?"
)
_FEW = 10


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its distinct texts, in order of first appearance, and a code for each row."""

    name: str
    texts: list[str]
    codes: Ints
    lines: Ints

    @classmethod
    def of(cls, name: str, raw: NDArray[Any], lines: Ints) -> "Cells":
        codes, distinct = pd.factorize(raw)
        trimmed, texts = pd.factorize(np.array([text.strip() for text in distinct], dtype=object))
        return cls(name, texts.tolist(), trimmed[codes], lines)

    @property
    def filled(self) -> Bools:
        return np.array([bool(text) for text in self.texts], dtype=bool)[self.codes]

    @property
    def words(self) -> list[str]:
        """The texts that do not spell a missing value."""
        return [t for t in self.texts if t not in ("", "?") and not _NOT_A_NUMBER.fullmatch(t)]

    def take(self, rows: Bools) -> "Cells":
        return Cells(self.name, self.texts, self.codes[rows], self.lines[rows])

    def count(self, texts: list[str]) -> int:
        wanted = set(texts)
        return int(np.array([text in wanted for text in self.texts])[self.codes].sum())

    def spread(self, meaning: dict[str, Any]) -> Floats:
        return np.array([meaning.get(text, np.nan) for text in self.texts], float)[self.codes]

    def refuse(self, text: str, complaint: str) -> InputError:
        line = self.lines[np.argmax(self.codes == self.texts.index(text))]
        return InputError(f"Line {line}, column {self.name!r}: {text!r} {complaint}")


class Typed(NamedTuple):
    column: Column
    values: Floats
    non_finite: int = 0
    notice: str = ""


def looks_numeric(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def find_decimal_mark(columns: list[Cells], separator: str) -> Literal[".", ","] | None:
    """The file's decimal mark, or None while no number shows one."""
    commas: list[tuple[Cells, str]] = []
    points = 0
    for cells in columns:
        marked = [text for text in cells.texts if "," in text or "." in text]
        if marked and 2 * sum(map(looks_numeric, cells.texts)) > len(cells.words):
            commas += [(cells, text) for text in marked if "," in text and looks_numeric(text)]
            points += sum("." in text for text in marked)
    if len(commas) <= points:
        return "." if points else None
    if separator != ";" and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        cells, text = commas[0]
        raise cells.refuse(
            text,
            "may have a decimal comma or a thousands separator. "
            "Use --decimal , for the first; for the second, save the numbers without separators.",
        )
    return ","


def typed_column(cells: Cells, wanted: Kind | None, decimal: str) -> Typed:
    kind = wanted or _infer(cells, decimal)
    if kind in ("nominal", "string"):
        labels = [text for text in cells.texts if text not in ("", "?")]
        codes = cells.spread({label: code for code, label in enumerate(labels)})
        doubtful = [text for text in labels if _NOT_A_NUMBER.fullmatch(text)]
        notice = (
            f"{doubtful[0]!r} in column {cells.name!r} is taken as a label. "
            "If it means missing, write ? or leave the cell empty."
            if doubtful and kind == "nominal" and not wanted
            else ""
        )
        return Typed(Column(cells.name, kind, tuple(labels)), codes, notice=notice)
    words = cells.words
    non_finite = cells.count([text for text in cells.texts if _NOT_A_NUMBER.fullmatch(text)])
    if kind == "date":
        column = Column(cells.name, "date", date_format=ISO_DATE_FORMAT)
        return Typed(column, cells.spread(_milliseconds(cells, words)), non_finite)
    for word in words:
        if not _NUMBER[decimal].fullmatch(word):
            raise cells.refuse(word, f"is not a number{_hint(word, decimal, wanted)}")
    numbers = {word: float(word.replace(",", ".")) for word in words}
    return Typed(Column(cells.name), cells.spread(numbers), non_finite)


def _hint(word: str, decimal: str, wanted: Kind | None) -> str:
    if looks_numeric(word):
        return f" with the decimal mark {decimal!r}. Use one mark, and no thousands separator."
    remedy = "Write plain numbers, with no unit or thousands separator, and ? for a missing one"
    if wanted:
        return f", which the model needs here. {remedy}."
    return f", though the column looks numeric. {remedy}; or name it in --nominal or --ignore."


def _infer(cells: Cells, decimal: str) -> Kind:
    words = cells.words
    others = [word for word in words if not _NUMBER[decimal].fullmatch(word)]
    if not others:
        return "numeric"
    rows, other_rows = cells.count(words), cells.count(others)
    # A few words among numbers are a slip; "2, 3, 4, more" are labels.
    rare = other_rows <= max(2, rows // 10) or len(words) - len(others) > _FEW
    if 2 * other_rows < rows and rare:
        return "numeric"
    if 2 * sum(bool(_ISO_DATE.fullmatch(word)) for word in words) > len(words):
        return "date"
    if all(_OTHER_DATE.fullmatch(word) for word in words):
        return "date"
    if len(words) > _FEW and all(_DRESSED_NUMBER.fullmatch(word) for word in words):
        return "numeric"
    return text_kind(len(words), rows)


def _milliseconds(cells: Cells, words: list[str]) -> dict[str, float]:
    stamps = pd.to_datetime(words, format="ISO8601", utc=True, errors="coerce")
    for word, invalid in zip(words, stamps.isna(), strict=True):
        if invalid or not _ISO_DATE.fullmatch(word):
            raise cells.refuse(
                word,
                "is not a date of the form 2024-01-31, and others can be read in two ways. "
                "Rewrite it, or name the column in --ignore or --nominal.",
            )
    return dict(zip(words, stamps.as_unit("ms").asi8.tolist(), strict=True))
