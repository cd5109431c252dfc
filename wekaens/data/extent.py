"""Where a table begins and ends, among titles, notes and totals."""

import re
from collections import Counter, deque
from collections.abc import Iterator

import numpy as np

from wekaens.base.errors import InputError, option
from wekaens.data.cells import Cells, looks_numeric, spells_missing
from wekaens.data.csv_records import Record

_MOST_TITLES, _MOST_NOTES, _FEWEST_TO_JUDGE = 20, 20, 4
_SUMMARY = re.compile(
    r"(?i)((?:grand )?totals?|sum|summe|gesamt|合计|总计|合計)[:\uff1a]?|mean|average|平均值?"
)


def _filled(record: Record) -> list[str]:
    return [text for text in map(str.strip, record[1]) if text]


def numeric_places(rows: list[Record]) -> list[int]:
    """The columns in which nearly all of these rows have numbers."""
    columns = zip(*(fields for _, fields in rows), strict=False)
    known = [[text for text in map(str.strip, one) if not spells_missing(text)] for one in columns]
    return [
        at for at, one in enumerate(known) if one and sum(map(looks_numeric, one)) > 0.8 * len(one)
    ]


def below_titles(sample: list[Record]) -> tuple[list[Record], list[str]]:
    """The sample from its header on, and notices. A doubtful start is refused."""
    candidates = range(min(_MOST_TITLES, len(sample) - 2))
    place = next((at for at in candidates if _names_every_column(sample[at:])), 0)
    if _holds_data(sample[place:]):
        return sample, []
    titles, table = sample[:place], sample[place:]
    if any(len(_filled(title)) > 1 for title in titles) and not _gap_after(sample, place - 1):
        raise _doubt(titles[-1], table[0])
    if _is_second_header(table):
        raise _doubt(table[0], table[1])
    return table, [f"Row {line} is taken as a title, and skipped." for line, _ in titles]


def _names_every_column(rows: list[Record]) -> bool:
    """Does the first row fill each column that the others use? Row names need no heading."""
    values = Counter(at for _, fields in rows[1:] for at, text in enumerate(fields) if text.strip())
    used = sorted(at for at, count in values.items() if count > 1)
    named = {at for at, text in enumerate(rows[0][1]) if text.strip()}
    return named >= set(used[1:])


def _gap_after(rows: list[Record], place: int) -> bool:
    line, fields = rows[place]
    return place + 1 < len(rows) and rows[place + 1][0] > line + 1 + "".join(fields).count("\n")


def _holds_data(rows: list[Record]) -> bool:
    """Does the first have numbers, and no word, where the others have numbers?"""
    (_, first), places = rows[0], numeric_places(rows[1:])
    cells = [first[at].strip() for at in places if at < len(first)]
    return bool(cells) and all(looks_numeric(text) or spells_missing(text) for text in cells)


def _is_second_header(table: list[Record]) -> bool:
    if len(table) < _FEWEST_TO_JUDGE + 2:
        return False
    places, second = numeric_places(table[2:]), table[1][1]
    texts = [second[at].strip() for at in places if at < len(second)]
    are_words = all(
        re.search(r"[^\W\d]", t) and not (looks_numeric(t) or spells_missing(t)) for t in texts
    )
    return are_words and len(texts) >= (1 if _gap_after(table, 0) else 2)


def _doubt(above: Record, header: Record) -> InputError:
    return InputError(
        f"Line {above[0]}: This may be a title or a part of the header. If the column names are "
        f"in line {header[0]}, use {rows_option(header[0])} to start there. Otherwise leave one "
        "row of names, and no row of units."
    )


def above_notes(records: Iterator[Record], width: int, notices: list[str]) -> Iterator[Record]:
    """Without the last few rows, if a blank line parts them off and each is a short text."""
    held: deque[Record] = deque()
    for record in records:
        held.append(record)
        if len(held) > _MOST_NOTES:
            yield held.popleft()
    last = list(held)
    start = len(last)
    while start and _may_be_note(last[start - 1], width):
        start -= 1
    end = next(
        (at for at in range(max(start, 1), len(last)) if _gap_after(last, at - 1)), len(last)
    )
    notices += [f"Row {line} is taken as a note, and skipped." for line, _ in last[end:]]
    yield from last[:end]


def _may_be_note(record: Record, width: int) -> bool:
    texts = _filled(record)
    is_short = len(texts) == 1 or (len(texts) == 2 and texts[0].endswith(":"))
    return is_short and len(texts) < width and not looks_numeric(texts[0])


def above_totals(columns: list[Cells], start: str) -> tuple[list[Cells], list[str]]:
    """A last row that is called a total, and is one, is left out. Doubtful ones get a notice."""
    lines = columns[0].lines
    for row in range(max(len(lines) - 3, _FEWEST_TO_JUDGE), len(lines)):
        own = [cells.texts[cells.codes[row]] for cells in columns]
        new = [
            text
            for text, cells in zip(own, columns, strict=True)
            if cells.codes[row] > cells.codes[:row].max()
        ]
        called = next(filter(None, map(_SUMMARY.fullmatch, new)), None)
        sums = _holds_sums(columns, row)
        if called and called[1] and sums and row == len(lines) - 1:
            return [cells.without_last_row() for cells in columns], [
                f"Row {lines[row]} holds the columns' totals, and is left out. "
                f"{rows_option(start, lines[row - 1])} says so outright."
            ]
        is_note = len(own) > 2 and " " in own[0] and not any(own[1:])
        if sums or is_note or (called and called[0] == next(filter(None, own))):
            return columns, [
                f"Row {lines[row]} looks like {'a note' if is_note else 'a row of totals'}, but is "
                f"read as data. Use {rows_option(start, lines[row - 1])} to leave it out."
            ]
    return columns, []


def _holds_sums(columns: list[Cells], row: int) -> bool:
    """In at least half of the columns where it has a number, allowing for rounding."""
    found = []
    for cells in columns:
        if looks_numeric(cells.texts[cells.codes[row]]):
            numbers = _rough_numbers(cells)
            own, above = numbers[row], numbers[:row][np.isfinite(numbers[:row])]
            is_sum = np.count_nonzero(above) > 2 and abs(own - above.sum()) <= 2e-3 * abs(own)
            found.append(is_sum and abs(own) > np.abs(above).max())
    return bool(any(found) and 2 * sum(found) >= len(found))


def _rough_numbers(cells: Cells) -> np.ndarray:
    if cells.plain_numbers is not None:
        return cells.plain_numbers
    texts = (text for text in cells.texts if looks_numeric(text))
    return cells.spread(
        {
            t: float(t.replace(".", "").replace(",", ".") if "," in t or t.count(".") > 1 else t)
            for t in texts
        }
    )


def rows_option(first: object, last: object = "") -> str:
    return option("rows", f"{first}:{last}")
