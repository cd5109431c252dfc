"""Dates and times of day, in whatever spelling. Each is read by itself, as its clock shows it."""

import math
import re
from datetime import date
from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import option
from wekaens.core.dataset import DateStyle
from wekaens.data.cells import Cells

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?(?: ?([ap])m)?"
TIME_OF_DAY = re.compile(_CLOCK, re.IGNORECASE)
ZONED_TIME = re.compile(
    rf"{_CLOCK} ?(?:z|utc|gmt|(?:utc|gmt)?([+-])(\d\d?):?(\d\d)?|([a-z]{{2,5}}))?", re.IGNORECASE
)
_MONTH = rf"((?:{'|'.join(MONTHS)})[a-z]{{0,6}})\.?"
_DAY, _WEEKDAY = r"(\d\d?)(?:st|nd|rd|th|\.)?", r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
# Each spelling, with the order of its parts if that is beyond doubt.
SPELLINGS = [
    (re.compile(rf"{_WEEKDAY}{day}(?:(?:,? +|[T:])(\d\d?:\d\d.*))?", re.IGNORECASE), order)
    for day, order in (
        (r"(\d{4})[/.年-] ?(\d\d?)[/.月-] ?(\d\d?)日?", "ymd"),
        (r"(\d\d?)[/.年-] ?(\d\d?)[/.月-] ?(\d{1,4})日?", None),
        (rf"{_DAY}[ /-]?{_MONTH},?[ /-]?(\d\d|\d{{4}})", "dmy"),
        (rf"{_MONTH}[ /-]{_DAY},?[ /-](\d{{4}})", "mdy"),
        (rf"(\d{{4}})[ /-]{_MONTH}[ /-](\d\d?)", "ymd"),
    )
]
_EPOCH, _DAY_MILLISECONDS, _LAST_YEAR = date(1970, 1, 1).toordinal(), 86_400_000, 2049


class Spelt(NamedTuple):
    parts: tuple[str, ...]
    order: str | None
    time: str | None

    def part(self, letter: str, order: str) -> str:
        return self.parts[(self.order or order).index(letter)]


def spelt(text: str) -> Spelt | None:
    """Take a text apart, if it looks like a date."""
    for pattern, order in SPELLINGS:
        if found := pattern.fullmatch(text):
            return Spelt(found.groups()[:3], order, found[4])
    return None


def seconds_since_midnight(clock: re.Match[str]) -> float:
    hour, half = int(clock[1]), (clock[4] or "").lower()
    hour = hour % 12 + 12 * (half == "p") if half and hour <= 12 else hour
    return 3600 * hour + 60 * int(clock[2]) + float(clock[3] or 0)


def read_dates(cells: Cells, style: DateStyle, in_utc: bool) -> tuple[Floats, DateStyle]:
    """Give each row as milliseconds since 1970, and the style with all that these rows add to it.

    Where the style has no order, it is the only one that makes dates of them all.
    """
    words, dates = cells.words, list(map(spelt, cells.words))
    is_open = any(found and not found.order for found in dates)
    orders = ("dmy", "mdy", "ymd") if is_open and not style.order else (style.order or "ymd",)
    first_years = {order: style.first_year or _first_year(dates, order) for order in orders}
    readings = {
        order: np.array([_stamp(found, order, first_year, in_utc) for found in dates], float)
        for order, first_year in first_years.items()
    }
    best = min(readings, key=lambda order: np.isnan(readings[order]).sum())
    stamps, remedy = readings[best], f"name the column in {option('ignore')} or {option('nominal')}"
    if np.isnan(stamps).any():
        in_order = f" in the order {style.order} ({option('date_order')})" if style.order else ""
        raise cells.refuse(
            words[np.isnan(stamps).argmax()],
            f"is not a date{in_order}, though its column holds dates. Write it as 2024-01-31, or "
            f"? if it is missing; or {remedy}.",
        )
    rivals = [other for other in readings.values() if not np.isnan(other).any()]
    for other in rivals:
        if (other != stamps).any():
            raise cells.refuse(
                words[(other != stamps).argmax()],
                f"can be read in two ways. Give {option('date_order', 'dmy')} or "
                f"{option('date_order', 'mdy')}, write dates as 2024-01-31, or {remedy}.",
            )
    order = best if is_open and len(rivals) == 1 else style.order
    values = cells.spread(dict(zip(words, stamps.tolist(), strict=True)))
    return values, DateStyle(order, first_years[best])


def _first_year(dates: list[Spelt | None], order: str) -> int:
    """Two-digit years form one run, which ends by 2049. The hundred years lie evenly around it."""
    texts = {found.part("y", order) for found in dates if found}
    short = sorted(int(text) for text in texts if len(text) == 2)
    if not short:
        return int(np.median([int(text) for text in texts] or [2000])) - 49
    gaps = np.diff([*short, short[0] + 100])
    last = _LAST_YEAR - (_LAST_YEAR - short[int(gaps.argmax())]) % 100
    return last - 99 + int(gaps.max()) // 2


def _stamp(found: Spelt | None, order: str, first_year: int, in_utc: bool) -> float:
    time = found and ZONED_TIME.fullmatch(found.time or "0:00")
    if not found or not time or (in_utc and time[8]):  # a zone's name does not tell its offset
        return np.nan
    year, month, day = (found.part(letter, order) for letter in "ymd")
    if len(year) not in (2, 4) or len(day) > 2:
        return np.nan
    whole_year = int(year) if len(year) == 4 else first_year + (int(year) - first_year) % 100
    number = int(month) if month.isdecimal() else MONTHS.index(month[:3].lower()) + 1
    try:
        days = date(whole_year, number, int(day)).toordinal() - _EPOCH
    except ValueError:
        return np.nan
    seconds = seconds_since_midnight(time)
    if in_utc and time[5]:
        seconds -= int(f"{time[5]}1") * (3600 * int(time[6]) + 60 * int(time[7] or 0))
    return days * _DAY_MILLISECONDS + math.floor(round(1000 * seconds, 4))
