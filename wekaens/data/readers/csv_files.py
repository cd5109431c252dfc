"""Tables of text, from a file or a sheet: their header, and their rows in blocks of columns."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, counted, option
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Column, Schema
from wekaens.data.cells import Cells, looks_numeric, spells_missing
from wekaens.data.readers import extent
from wekaens.data.readers.header_row import made_up_names, names_in_header
from wekaens.data.readers.records import SAMPLE_ROWS, Record, TextTable, is_filled
from wekaens.data.table import Table, end_hint
from wekaens.options.recipe import Layout
from wekaens.store.text_tables import unguarded

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_BLOCK_CELLS = 500_000
# Of a long file, for prediction and for training.
_BLOCK_CHARACTERS, _WHOLE_CHARACTERS = 2**19, 2**26


def read_csv_blocks(
    path: Path, ending: str, layout: Layout, model: Schema | None
) -> Iterator[Table]:
    text = TextTable(path, layout, spaces_may_separate=ending not in (".csv", ".tsv"))
    records = text.records()
    head = _head(records)
    if not (sample := list(filter(is_filled, head))) and not layout.rows:
        raise InputError("The file is empty. Save the data again.")
    if ending in (".data", ".dat") and not _names_numbers(sample):  # as UCI's have no header
        layout = replace(layout, no_header=True)
    if sample and not layout.no_header and _lacks_name_of_row_names(sample, text):
        sample[0][1].insert(0, "")
    for block in table_blocks(chain(head, records), layout, model, text):
        separated = notice("separator", separators=_SEPARATORS[text.separator])
        yield replace(block, readings=(separated, *block.readings), separator=text.separator)


def table_blocks(
    records: Iterator[Record], layout: Layout, model: Schema | None, text: TextTable | None = None
) -> Iterator[Table]:
    """For a model, give blocks of bounded size. Else give one, as types depend on all rows."""
    skipped = layout.skipped_lines
    records = (record for record in records if record[0] not in skipped)
    head, notices = _head(records), list[Notice]()
    if not (sample := list(filter(is_filled, head))):
        raise InputError(f"There is nothing in the lines {layout.rows}. Check {option('rows')}.")
    if not layout.no_header and not layout.states_start:
        sample, notices = extent.below_titles(sample)
    first = sample[0][0]
    head = [record for record in head if record[0] >= first]
    if not text:  # a sheet's table may stand anywhere, and have empty columns between its own
        head = _without_empty_columns([*head, *records])
        sample = list(islice(filter(is_filled, head), SAMPLE_ROWS))
    if layout.no_header:
        names, header = made_up_names(sample, model), notice("no-header")
    else:
        names = names_in_header(sample, model, layout, notices)
        head, header = head[1:], notice("header", line=first)
    limits.ATTRIBUTES.check(len(names), "The header")
    start = (layout.rows or ":").partition(":")[0] or str(first if first > 1 else "")
    blocks = _columns(chain(head, records), names, text, model is None, layout, start, notices)
    if model is None and (parts := list(blocks)):
        blocks = iter([[Cells.joined(column) for column in zip(*parts, strict=True)]])
        del parts
    for columns in blocks if layout.states_end else extent.above_totals(blocks, start, notices):
        lines = columns[0].lines
        yield Table(
            tuple(Column(cells.name, "string") for cells in columns),
            np.empty((len(lines), len(columns))),
            np.ones(len(lines)),
            notices=tuple(notices),
            readings=(header, notice("extent", first=lines[0], last=lines[-1])),
            cells=dict(enumerate(map(_unguarded, columns) if text else columns)),
            separator="",
            start=start,
        )


def _head(records: Iterator[Record]) -> list[Record]:
    head, filled = [], 0
    while filled < SAMPLE_ROWS and (record := next(records, None)):
        head.append(record)
        filled += is_filled(record)
    return head


def _columns(
    records: Iterator[Record],
    names: list[str],
    text: TextTable | None,
    is_whole: bool,
    layout: Layout,
    start: str,
    notices: list[Notice],
) -> Iterator[list[Cells]]:
    if text and text.is_long_and_plain and (first := next(records, None)):
        # Each column of a block costs some time, so a wide table gets larger blocks.
        size = _WHOLE_CHARACTERS if is_whole else max(_BLOCK_CHARACTERS, 4000 * len(names))
        line = first[0]
        for columns in text.plain_blocks(line, names, size):
            line = int(columns[0].lines[-1]) + 1
            yield columns
        records = text.records(line)
    width = len(names)
    if is_whole:  # an empty row has nothing to learn from, but one to predict gets its line
        records = filter(is_filled, records)
    if not layout.states_end:
        records = extent.above_notes(records, width, notices)
    while block := list(islice(records, max(_BLOCK_CELLS // width, 100))):
        for line, fields in block:
            if len(fields) < width and not is_filled((line, fields)):
                fields += [""] * width
            if len(fields) < width or "".join(fields[width:]).strip():
                raise InputError(
                    f"Line {line}: The row has {counted(len(fields), 'value')} under "
                    f"{counted(width, 'column name')}. Complete a row that is cut short, and "
                    "quote a value that holds the separator (a decimal comma too). "
                    f"{end_hint(start, line)}"
                )
        lines = np.array([line for line, _ in block])
        by_column = zip(*(fields for _, fields in block), strict=False)
        yield [Cells.of(*pair, lines) for pair in zip(names, by_column, strict=False)]


def _unguarded(cells: Cells) -> Cells:
    """Take off the apostrophe with which our writers keep a spreadsheet from running a cell."""
    if cells.plain_numbers is not None:
        return cells
    becomes = {text: plain for text in cells.texts if (plain := unguarded(text)) != text}
    return cells.respelt(becomes) if becomes else cells


def _without_empty_columns(records: list[Record]) -> list[Record]:
    used = [any(column) for column in zip(*(fields for _, fields in records), strict=True)]
    return [(line, list(compress(fields, used))) for line, fields in records]


def _names_numbers(sample: list[Record]) -> bool:
    """Does a word in the first row stand above a column of numbers?"""
    for name, *column in zip(*(fields for _, fields in sample), strict=False):
        filled = [cell.strip() for cell in column if not spells_missing(cell.strip())]
        is_word = not looks_numeric(name.strip()) and not spells_missing(name.strip())
        if is_word and filled and all(map(looks_numeric, filled)):
            return True
    return False


def _lacks_name_of_row_names(sample: list[Record], table: TextTable) -> bool:
    """R's write.table gives each row a name, and their column none."""
    (_, names), *rows = sample
    if not rows or any(len(fields) != len(names) + 1 for _, fields in rows) or len(names) < 2:
        return False
    # Unquoted and between commas, the surplus could be the half of a decimal number.
    is_safe = table.separator != "," or table.has_quoted_start(rows[0][0])
    distinct = len({fields[0] for _, fields in rows}) == len(rows)
    return is_safe and distinct and any(fields[-1].strip() for _, fields in rows)
