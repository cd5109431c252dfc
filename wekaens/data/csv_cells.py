"""What the text of a CSV column means: numbers, dates, labels or free text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from wekaens.core.arrays import Floats, Ints
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Kind
from wekaens.core.errors import InputError
from wekaens.data.sheet import NOT_A_NUMBER, text_kind

_NUMBER = {
    ".": re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII),
    # With a decimal comma, points group the thousands.
    ",": re.compile(
        r"[+-]?(?:(?:\d+,?\d*|,\d+)(?:[eE][+-]?\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?)", re.ASCII
    ),
}
_THOUSANDS_POINT = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NOT_A_NUMBER = re.compile(rf"{NOT_A_NUMBER}|\.", re.IGNORECASE)  # SAS and Stata write a point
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

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        place, texts = pd.factorize(
            np.array([t for part in parts for t in part.texts], dtype=object)
        )
        starts = np.cumsum([0, *(len(part.texts) for part in parts[:-1])])
        codes = [place[start + part.codes] for start, part in zip(starts, parts, strict=True)]
        lines = np.concatenate([part.lines for part in parts])
        return cls(parts[0].name, texts.tolist(), np.concatenate(codes), lines)

    def by_row(self) -> list[str | None]:
        return np.array(self.texts, dtype=object)[self.codes].tolist()

    @cached_property
    def words(self) -> list[str]:
        """The texts that do not spell a missing value."""
        return [text for text in self.texts if not spells_missing(text)]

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


def spells_missing(text: str) -> bool:
    return text in ("", "?") or bool(_NOT_A_NUMBER.fullmatch(text))


def looks_numeric(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in _NUMBER.values())


def find_decimal_mark(columns: list[Cells], separator: str) -> Literal[".", ","] | None:
    """The file's decimal mark, or None while no number shows one."""
    commas: list[tuple[Cells, str]] = []
    points: list[str] = []
    for cells in columns:
        marked = [text for text in cells.texts if "," in text or "." in text]
        if marked and 2 * sum(map(looks_numeric, cells.texts)) > len(cells.words):
            commas += [(cells, text) for text in marked if "," in text and looks_numeric(text)]
            points += [text for text in marked if "," not in text and text != "."]
    if len(commas) <= sum(not _THOUSANDS_POINT.fullmatch(text) for text in points):
        return "." if points else None
    if separator != ";" and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        cells, text = commas[0]
        raise cells.refuse(
            text,
            "may have a decimal comma or a thousands separator. "
            "Use --decimal , for the first; for the second, save the numbers without separators.",
        )
    return ","


def thousands_notices(columns: list[Cells]) -> list[str]:
    """For a file with semicolons, in which every point could as well group the thousands."""
    pointed = [
        (cells, text)
        for cells in columns
        for text in cells.texts
        if "." in text and looks_numeric(text)
    ]
    if not pointed or not all(_THOUSANDS_POINT.fullmatch(text) for _, text in pointed):
        return []
    cells, text = pointed[0]
    return [
        f"In column {cells.name!r}, {text!r} is read with a decimal point. If the point groups "
        "thousands, use --decimal , and otherwise --decimal . to silence this."
    ]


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
    plain = words if decimal == "." else [w.replace(".", "").replace(",", ".") for w in words]
    numbers = dict(zip(words, map(float, plain), strict=True))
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
        # As in ticket numbers, too many different words to be slips.
        codes = [word for word in others if not _DRESSED_NUMBER.fullmatch(word)]
        return "string" if len(codes) > max(3, len(words) // 10) else "numeric"
    if 2 * sum(bool(_ISO_DATE.fullmatch(word)) for word in words) > len(words):
        return "date"
    if all(_OTHER_DATE.fullmatch(word) for word in words):
        return "date"
    if len(words) > _FEW and all(_DRESSED_NUMBER.fullmatch(word) for word in words):
        return "numeric"
    return text_kind(len(words), rows)


def _milliseconds(cells: Cells, words: list[str]) -> dict[str, float]:
    meaning = dict(zip(words, iso_milliseconds(words), strict=True))
    for word, stamp in meaning.items():
        if np.isnan(stamp):
            raise cells.refuse(
                word,
                "is not a date of the form 2024-01-31, and others can be read in two ways. "
                "Rewrite it, or name the column in --ignore or --nominal.",
            )
    return meaning


def iso_milliseconds(texts: list[str]) -> Floats:
    """NaN for a text that is no ISO date."""
    dates = [text if _ISO_DATE.fullmatch(text) else None for text in texts]
    stamps = pd.to_datetime(dates, format="ISO8601", utc=True, errors="coerce")
    return np.where(stamps.isna(), np.nan, stamps.as_unit("ms").asi8)
