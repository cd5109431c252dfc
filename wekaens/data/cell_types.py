"""What the text of a column means: numbers, dates, labels or free text."""

import re
from collections import Counter
from dataclasses import replace
from typing import Literal, NamedTuple

from wekaens.base.arrays import Floats
from wekaens.base.errors import option
from wekaens.base.text import number_text
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Kind
from wekaens.data import dates
from wekaens.data.cells import NUMBER, Cells, looks_numeric
from wekaens.data.sheet import text_kind

_THOUSANDS_POINT = re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_SPACE = re.compile(r"[+-]?[1-9]\d{0,2}(?:\s\d{3})+(?:[.,]\d*)?")
_PERCENT = re.compile(r"([+-]?(?:\d+[.,]?\d*|[.,]\d+))\s?%")
# A number with a currency, a unit, grouped digits, brackets or a typographic minus.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(']?[$€£¥]?\s?[-\u2212]?\d[\d.,'\u2019\s]*(?:[%$€£¥)-]|[^\W\d]{1,3})?"
)
FEW = 10


class Typed(NamedTuple):
    column: Column
    values: Floats
    non_numbers: Counter[str]
    notice: str = ""
    decision: str = ""


def in_plain_numbers(cells: Cells) -> Cells:
    """Percentages, times of day and numbers with spaces, spelt as any other number."""
    if cells.plain_numbers is not None:
        return cells
    words = cells.words
    if all(map(_PERCENT.fullmatch, words)):
        plain = [_PERCENT.sub(r"\1e-2", word) for word in words]
        decision = "Percentages are fractions, so 25% is 0.25."
    elif all(map(dates.TIME_OF_DAY.fullmatch, words)):
        # With an exponent, so as to need no decimal mark.
        plain = [f"{number_text(round(1000 * s))}e-3" for s in dates.seconds_since_midnight(words)]
        decision = "Times of day are seconds since midnight."
    elif any(map(_THOUSANDS_SPACE.fullmatch, words)):
        plain = ["".join(w.split()) if _THOUSANDS_SPACE.fullmatch(w) else w for w in words]
        decision = "Spaces group the thousands."
    else:
        return cells
    if not all(map(looks_numeric, plain)):
        return cells
    spelling = dict(zip(words, plain, strict=True))
    return replace(
        cells, texts=[spelling.get(text, text) for text in cells.texts], decision=decision
    )


def find_decimal_mark(columns: list[Cells], separator: str) -> Literal[".", ","] | None:
    """The file's decimal mark, or None while no number shows one."""
    if not any(
        "," in "".join(cells.texts) and any(map(_has_comma, cells.texts)) for cells in columns
    ):
        return "." if any(map(_points, columns)) else None
    commas = [(cells, text) for cells in columns for text in _numbers(cells) if "," in text]
    points = [text for cells in columns for text in _numbers(cells) if "," not in text]
    if len(commas) <= sum(not _THOUSANDS_POINT.fullmatch(text) for text in points):
        return "." if points else None
    if separator != ";" and all(_THOUSANDS.fullmatch(text) for _, text in commas):
        cells, text = commas[0]
        raise cells.refuse(
            text,
            f"may have a decimal comma or a thousands separator. Use {option('decimal', ',')} for "
            "the first; for the second, save the numbers without separators.",
        )
    return ","


def _has_comma(text: str) -> bool:
    return "," in text and looks_numeric(text)


def _points(cells: Cells) -> bool:
    return "." in "".join(cells.words) if cells.plain_numbers is not None else bool(_numbers(cells))


def _numbers(cells: Cells) -> list[str]:
    """The texts with a point or a decimal comma, if the column holds mostly numbers."""
    marked = [text for text in cells.words if _has_comma(text) or ("." in text and "," not in text)]
    return marked if marked and 2 * sum(map(looks_numeric, cells.texts)) > len(cells.words) else []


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
        f"thousands, use {option('decimal', ',')} and otherwise {option('decimal', '.')} to "
        "silence this."
    ]


def typed_column(
    cells: Cells, wanted: Kind | None, decimal: str, date_orders: dict[str, str]
) -> Typed:
    """`date_orders` has those known for each column, and gains any that this block shows."""
    if wanted in (None, "numeric") and decimal == "." and cells.plain_numbers is not None:
        return Typed(Column(cells.name), cells.plain_numbers, cells.non_numbers)
    kind = wanted or _infer(cells, decimal)
    if kind in ("nominal", "string"):
        labels = [text for text in cells.texts if text not in ("", "?")]
        codes = cells.spread({label: code for code, label in enumerate(labels)})
        doubtful = [text for text in labels if text in cells.gaps]
        notice = (
            f"{doubtful[0]!r} in column {cells.name!r} is taken as a label. "
            "If it means missing, write ? or leave the cell empty."
            if doubtful and kind == "nominal" and not wanted
            else ""
        )
        return Typed(Column(cells.name, kind, tuple(labels)), codes, Counter(), notice)
    words = cells.words
    if kind == "date":
        stamps, order = dates.read_dates(cells, date_orders.get(cells.name))
        date_orders.update({cells.name: order} if order else {})
        column = Column(cells.name, "date", date_format=ISO_DATE_FORMAT)
        values = cells.spread(dict(zip(words, stamps, strict=True)))
        decision = f"Dates are in the order {order}." if order else ""
        return Typed(column, values, cells.non_numbers, decision=decision)
    for word in words:
        if not NUMBER[decimal].fullmatch(word):
            raise cells.refuse(word, f"is not a number{_hint(word, decimal, wanted)}")
    plain = words if decimal == "." else [w.replace(".", "").replace(",", ".") for w in words]
    numbers = dict(zip(words, map(float, plain), strict=True))
    return Typed(Column(cells.name), cells.spread(numbers), cells.non_numbers)


def _hint(word: str, decimal: str, wanted: Kind | None) -> str:
    if looks_numeric(word):
        return f" with the decimal mark {decimal!r}. Use one mark, and no thousands separator."
    remedy = "Write plain numbers, with no unit or thousands separator, and ? for a missing one"
    if wanted:
        return f", which the model needs here. {remedy}."
    return (
        f", though the column looks numeric. {remedy}; or name it in {option('nominal')} or "
        f"{option('ignore')}."
    )


def _infer(cells: Cells, decimal: str) -> Kind:
    words = cells.words
    others = [word for word in words if not NUMBER[decimal].fullmatch(word)]
    if not others:
        return "numeric"
    rows, other_rows = cells.count(words), cells.count(others)
    # A few words among numbers are a slip; "2, 3, 4, more" are labels.
    rare = other_rows <= max(2, rows // 10) or len(words) - len(others) > FEW
    if 2 * other_rows < rows and rare:
        # As in ticket numbers, too many different words to be slips.
        codes = [word for word in others if not _DRESSED_NUMBER.fullmatch(word)]
        return "string" if len(codes) > max(3, len(words) // 10) else "numeric"
    if 2 * sum(bool(dates.ISO_DATE.fullmatch(word)) for word in words) > len(words):
        return "date"
    if 10 * sum(map(dates.looks_like_date, words)) > 9 * len(words):
        return "date"
    if len(words) > FEW and all(_DRESSED_NUMBER.fullmatch(word) for word in words):
        return "numeric"
    return text_kind(len(words), rows)
