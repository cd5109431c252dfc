"""Where a table begins and ends, among titles, notes and totals."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import takewhile
from typing import Literal

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, option
from wekaens.base.notices import Notice, notice
from wekaens.data.cells import Cells, looks_numeric, spells_missing
from wekaens.data.readers.records import Record, is_filled

_MOST_TITLES, _MOST_NOTES, _FEWEST_TO_JUDGE = 20, 20, 4
_MOST_HEADER_ROWS, _MOST_TOTALS = 5, 3
_SUMMARY = re.compile(
    r"(?i)(?:(?:grand )?totals?|sum|summe|gesamt|合计|总计|合計|mean|average|平均值?)[:\uff1a]?"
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


def below_titles(sample: list[Record]) -> tuple[list[Record], list[Notice]]:
    """The sample from its header on, and notices. A doubtful start is refused."""
    candidates = range(min(_MOST_TITLES, len(sample) - 2))
    place = next((at for at in candidates if _names_every_column(sample[at:])), 0)
    if _holds_data(sample[place:]):
        return sample, []
    titles, table = sample[:place], sample[place:]
    if any(len(_filled(title)) > 1 for title in titles) and not _gap_after(sample, place - 1):
        raise _doubt(titles[-1], table[0])
    if more := _more_header_rows(table):
        apart = rows_option(f"{table[0][0]},{table[more + 1][0]}")
        other = f" If they are in line {table[1][0]}, use {rows_option(table[1][0])}." * (more == 1)
        raise InputError(
            f"Line {table[1][0]}: This may be a part of the header. If the column names are in "
            f"line {table[0][0]}, use {apart} to skip the rest of it.{other}"
        )
    return table, [notice("title-row", line=line) for line, _ in titles]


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


def _more_header_rows(table: list[Record]) -> int:
    """Count the rows under the header that have words where the others have numbers."""
    if len(table) < _FEWEST_TO_JUDGE + 2:
        return 0
    places = numeric_places(table[min(_MOST_HEADER_ROWS, len(table) - _FEWEST_TO_JUDGE) :])

    def has_only_words(record: Record) -> bool:
        texts = [record[1][at].strip() for at in places if at < len(record[1])]
        return bool(texts) and all(
            re.search(r"[^\W\d]", t) and not (looks_numeric(t) or spells_missing(t)) for t in texts
        )

    more = len(list(takewhile(has_only_words, table[1 : min(_MOST_HEADER_ROWS, len(table) - 1)])))
    # One word above one column of numbers is more likely a slip.
    return more if more > 1 or len(places) > 1 or _gap_after(table, 0) else 0


def _doubt(above: Record, header: Record) -> InputError:
    return InputError(
        f"Line {above[0]}: This may be a title or a part of the header. If the column names are "
        f"in line {header[0]}, use {rows_option(header[0])} to start there. Otherwise leave one "
        "row of names, and no row of units."
    )


def above_notes(records: Iterator[Record], width: int, notices: list[Notice]) -> Iterator[Record]:
    """Leave out short texts at the end that a gap parts from the table, and the gap."""
    held: deque[Record] = deque()
    filled = 0
    for record in records:
        held.append(record)
        filled += is_filled(record)
        while filled > _MOST_NOTES:
            filled -= is_filled(held[0])
            yield held.popleft()
    last = list(filter(is_filled, held))
    start = len(last)
    while start and _may_be_note(last[start - 1], width):
        start -= 1
    end = next(
        (at for at in range(max(start, 1), len(last)) if _gap_after(last, at - 1)), len(last)
    )
    notices += [notice("note-row", line=line) for line, _ in last[end:]]
    yield from (record for record in held if end == len(last) or record[0] <= last[end - 1][0])


def _may_be_note(record: Record, width: int) -> bool:
    texts = _filled(record)
    is_short = len(texts) == 1 or (len(texts) == 2 and texts[0].endswith(":"))
    return is_short and len(texts) < width and not looks_numeric(texts[0])


def above_totals(
    blocks: Iterator[list[Cells]], start: str, notices: list[Notice]
) -> Iterator[list[Cells]]:
    """Leave out last rows that sum up the others. Where that is in doubt, refuse."""
    if not (held := next(blocks, None)):
        return
    earlier = np.zeros((len(held), 2))
    for block in blocks:
        if len(block[0].lines) <= _MOST_TOTALS + _FEWEST_TO_JUDGE:
            held = [Cells.joined(pair) for pair in zip(held, block, strict=True)]
            continue
        earlier += [_sum_and_count(_rough_numbers(cells)) for cells in held]
        yield held
        held = block
    lines, numbers = held[0].lines, list(map(_rough_numbers, held))
    for end in range(max(len(lines) - _MOST_TOTALS, _FEWEST_TO_JUDGE), len(lines)):
        above = earlier + [_sum_and_count(column[:end]) for column in numbers]
        found = [_summary(held, numbers, above, end, row) for row in range(end, len(lines))]
        if all(found):
            without = rows_option(start, lines[end - 1])
            if "sure" not in found:
                raise InputError(
                    f"Line {lines[end]}: This looks like a row of totals. Use {without} to leave "
                    f"it out, or {rows_option(start, lines[-1])} if it is data."
                )
            notices.append(notice("totals-row", line=lines[end], lines=f"{start}:{lines[end - 1]}"))
            held = [cells.head(end) for cells in held]
            break
    yield held


def _sum_and_count(numbers: Floats) -> tuple[float, int]:
    known = numbers[np.isfinite(numbers)]
    return float(known.clip(-1e300, 1e300).sum()), len(known)


def _summary(
    columns: list[Cells], numbers: list[Floats], above: Floats, end: int, row: int
) -> Literal["sure", "doubtful", ""]:
    """Say whether a row holds the sums or the means of the rows before `end`."""
    sums, means, words, has_old_label = [], [], [], False
    for cells, column, (total, count) in zip(columns, numbers, above, strict=True):
        text, own = cells.texts[cells.codes[row]], column[row]
        if np.isfinite(own) and count > 2:
            is_largest = abs(own) > np.nanmax(np.abs(column[:end]), initial=0)
            sums.append(is_largest and abs(own - total) <= 2e-3 * abs(own))
            decimals = len("".join(re.findall(r"[.,](\d*)$", text)))
            means.append(abs(own - total / count) <= 0.51 * 10**-decimals)
        elif text and cells.codes[row] <= cells.codes[:end].max():
            has_old_label = True
        elif text:
            words.append(text)
    is_named = any(map(_SUMMARY.fullmatch, words))
    are_sums, are_means = (any(found) and 2 * sum(found) >= len(found) for found in (sums, means))
    if (is_named and (are_sums or are_means)) or (are_sums and sum(sums) > 1 and not has_old_label):
        return "sure"
    are_all_means = len(means) > 1 and all(means) and not has_old_label
    has_decimals = any(column[row] % 1 > 0 for column in numbers)
    return "doubtful" if is_named or are_sums or (are_all_means and has_decimals) else ""


def _rough_numbers(cells: Cells) -> np.ndarray:
    if cells.plain_numbers is not None:
        return cells.plain_numbers
    texts = (text for text in cells.texts if text[-1:].isdigit() and looks_numeric(text))
    return cells.spread(
        {
            t: float(t.replace(".", "").replace(",", ".") if "," in t or t.count(".") > 1 else t)
            for t in texts
        }
    )


def rows_option(first: object, last: object = "") -> str:
    return option("rows", f"{first}:{last}")
