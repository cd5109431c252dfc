"""Workbooks. Their cells become the texts that a CSV file would hold, and are read as such."""

import datetime
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from wekaens.core import limits
from wekaens.core.dataset import Header
from wekaens.core.errors import InputError, listing, unknown
from wekaens.core.spelling import number_text
from wekaens.data.csv_reader import table_blocks
from wekaens.data.csv_records import Record
from wekaens.data.options import ReadOptions
from wekaens.data.sheet import Sheet


def read_workbook_blocks(path: Path, options: ReadOptions, model: Header | None) -> Iterator[Sheet]:
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.UNPACKED_BYTES.check(unpacked, "The workbook, unpacked,")
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            records = _records(workbook, options.sheet)
    except CalamineError as error:
        raise InputError(f"Not a workbook that can be read ({error}). Save it again.") from error
    widths = [sum(map(bool, fields)) for _, fields in records]
    titles = 0
    while widths[titles] == 1 and max(widths) > 1 and not options.no_header:
        titles += 1
    # A first column that has no name above two columns is no title, but holds row names.
    if max(widths) == 2 and titles and not records[titles - 1][1][0]:
        titles -= 1
    notices = [f"Row {line} is taken as a title, and skipped." for line, _ in records[:titles]]
    records = records[titles:]
    used = [any(column) for column in zip(*(fields for _, fields in records), strict=True)]
    rows = ((line, [f for f, u in zip(fields, used, strict=True) if u]) for line, fields in records)
    for block in table_blocks(rows, ",", options, model):
        yield replace(block, notices=(*notices, *block.notices))


def _records(workbook: CalamineWorkbook, wanted: str | None) -> list[Record]:
    names = workbook.sheet_names
    if wanted is None:
        filled = [name for name in names if workbook.get_sheet_by_name(name).height]
        if len(filled) > 1:
            raise InputError(f"It has the sheets {listing(filled)}. Choose one with --sheet.")
        wanted = (filled or names)[0]
    if wanted not in names:
        raise unknown("sheet", wanted, names)
    rows = workbook.get_sheet_by_name(wanted).to_python(skip_empty_area=False)
    records = [(line, [_text(cell) for cell in row]) for line, row in enumerate(rows, start=1)]
    if not (records := [record for record in records if any(record[1])]):
        raise InputError(f"The sheet {wanted!r} is empty. Choose another with --sheet.")
    return records


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return number_text(cell) if isinstance(cell, float) else str(cell).strip()
