"""Dates and times of day, in whatever spelling. pandas reads them, and is imported late."""

import re
import warnings
from collections.abc import Sequence

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import option
from wekaens.data.cells import Cells

ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-][\d:]+)?)?")
TIME_OF_DAY = re.compile(r"(?i)(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[ap]m)?")
_TIME = r"(?P<time>(?:,? +|[T:])\d\d?:\d\d.*)?"
_IN_DIGITS = re.compile(rf"(\d{{1,4}})[/.年-] ?(\d\d?)[/.月-] ?(\d{{1,4}})日?{_TIME}")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY, _WEEKDAY = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_WITH_MONTH_NAME = re.compile(
    rf"(?i){_WEEKDAY}(?:{_DAY}[ /-]?{_MONTH},?[ /-]?(?:\d\d){{1,2}}"
    rf"|{_MONTH}[ /-]{_DAY},?[ /-]\d{{4}}|\d{{4}}[ /-]{_MONTH}[ /-]\d\d?){_TIME}"
)


def looks_like_date(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (ISO_DATE, _IN_DIGITS, _WITH_MONTH_NAME))


def seconds_since_midnight(times: Sequence[str]) -> Floats:
    return _stamps([f"1970-01-01 {text}" for text in times]) / 1000


def read_dates(cells: Cells, order: str | None) -> tuple[Floats, str | None]:
    """Each of its words as milliseconds since 1970, and the order of day and month if it shows.

    That order is the only one which makes dates of them all.
    """
    words = cells.words
    by_order = {one: [_as_iso(word, one) for word in words] for one in ("dmy", "mdy", "ymd")}
    if by_order["dmy"] == by_order["mdy"] == by_order["ymd"]:
        readings: dict[str | None, Floats] = {None: _stamps(by_order["dmy"])}
    else:
        readings = {one: _stamps(by_order[one]) for one in ([order] if order else by_order)}
    best = min(readings, key=lambda one: np.isnan(readings[one]).sum())
    stamps = readings[best]
    if np.isnan(stamps).any():
        raise cells.refuse(
            words[np.isnan(stamps).argmax()],
            "is not a date, though its column holds dates. Write it as 2024-01-31, or ? if it is "
            f"missing; or name the column in {option('ignore')} or {option('nominal')}.",
        )
    rivals = [other for other in readings.values() if not np.isnan(other).any()]
    for other in rivals:
        if (other != stamps).any():
            raise cells.refuse(
                words[(other != stamps).argmax()],
                f"can be read in two ways. Give {option('date_order', 'dmy')} or "
                f"{option('date_order', 'mdy')}, write dates as 2024-01-31, or name the column in "
                f"{option('ignore')} or {option('nominal')}.",
            )
    return stamps, best if len(rivals) == 1 else None


def _as_iso(word: str, order: str) -> str | None:
    """With the year first, where that order can apply. Other dates stay as they are."""
    if ISO_DATE.fullmatch(word) or _WITH_MONTH_NAME.fullmatch(word):
        return word
    if not (found := _IN_DIGITS.fullmatch(word)):
        return None
    part = dict(zip("ymd" if len(found[1]) == 4 else order, found.groups(), strict=False))
    if len(part["y"]) not in (2, 4) or len(part["d"]) > 2 or int(part["m"]) > 12:
        return None
    century = "" if len(part["y"]) == 4 else "20" if part["y"] < "69" else "19"  # as POSIX has it
    time = (found["time"] or "").lstrip(",T: ")
    return f"{century}{part['y']}-{part['m']:0>2}-{part['d']:0>2} {time}".strip()


def _stamps(texts: Sequence[str | None]) -> Floats:
    """NaN where there is no date. One with no zone is in UTC."""
    import pandas as pd

    stamps = np.full(len(texts), np.nan)
    is_iso = np.array([bool(text and ISO_DATE.fullmatch(text)) for text in texts], dtype=bool)
    for rows, form in ((is_iso, "ISO8601"), (~is_iso, "mixed")):
        with warnings.catch_warnings(action="ignore"):
            some = np.array(texts, dtype=object)[rows]
            read = pd.to_datetime(some, format=form, utc=True, errors="coerce")
        stamps[rows] = np.where(read.isna(), np.nan, read.as_unit("ms").asi8)
    return stamps
