"""Workbooks. Their cells become the texts that a CSV file would hold, and are read as such."""

import datetime
import io
import shutil
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.parsers.expat import ExpatError
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from wekaens.base import limits
from wekaens.base.errors import InputError, listing, option, unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.text import number_text
from wekaens.core.dataset import Schema
from wekaens.data.readers.csv_files import table_blocks
from wekaens.data.readers.records import is_filled
from wekaens.data.readers.workbook_limits import Extent, extents
from wekaens.data.table import Table
from wekaens.options.recipe import Layout

# The first and the last cell of each, as row and column from 0.
Ranges = list[tuple[tuple[int, int], tuple[int, int]]]


def read_workbook_blocks(path: Path, options: Layout, model: Schema | None) -> Iterator[Table]:
    try:
        source, measured = _opened(path)
        with CalamineWorkbook.from_filelike(source) as workbook:
            name, readings = _chosen_sheet(workbook, options.sheet, measured)
            if name in measured:
                measured[name].check()
            sheet = workbook.get_sheet_by_name(name)
            rows = [[_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
            for (row, column), width in measured[name].padded.items() if name in measured else ():
                cell = rows[row - 1][column - 1 : column] if row <= len(rows) else []
                if (text := "".join(cell)).isdecimal():
                    rows[row - 1][column - 1] = text.zfill(width)
            merged = sheet.merged_cell_ranges or []
    except InputError:
        raise
    except (CalamineError, BadZipFile, ExpatError, LookupError, ValueError, zlib.error) as error:
        raise InputError(f"Not a workbook that can be read ({error}). Save it again.") from error
    tall = range(0)
    if merged:
        _fill_merged(rows, merged)
        tall = range(0) if options.no_header else _join_header(rows, merged, options.lines.start)
        readings.append(notice("merged-cells", ranges=len(merged)))
    records = [(line, row) for line, row in enumerate(rows, start=1) if line not in tall]
    if not any(map(is_filled, records)):
        raise InputError(f"The sheet {name!r} is empty. Choose another with {option('sheet')}.")
    wanted = (record for record in records if record[0] in options.lines)
    for block in table_blocks(wanted, options, model):
        yield replace(block, readings=(*readings, *block.readings))


def _opened(path: Path) -> tuple[io.BytesIO, dict[str, Extent]]:
    """A zip is packed anew, since calamine refuses the uneven time stamps of some exporters."""
    if path.suffix.lower() == ".xls" and not path.read_bytes().startswith(b"PK"):
        return io.BytesIO(path.read_bytes()), {}
    with (
        ZipFile(path) as archive,
        ZipFile(copy := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as packed,
    ):
        unpacked = sum(entry.file_size for entry in archive.infolist())
        limits.UNPACKED_BYTES.check(unpacked, "The workbook, unpacked,")
        measured = extents(archive)
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as source, packed.open(name, "w") as target:
                shutil.copyfileobj(source, target)
    copy.seek(0)
    return copy, measured


def _chosen_sheet(
    workbook: CalamineWorkbook, wanted: str | None, measured: dict[str, Extent]
) -> tuple[str, list[Notice]]:
    """Its name, and how that was chosen."""
    names = workbook.sheet_names
    if wanted is not None:
        if wanted not in names:
            raise unknown("sheet", wanted, names)
        return wanted, []
    filled = [
        name
        for name in names
        if (measured[name].values if name in measured else workbook.get_sheet_by_name(name).height)
    ]
    hidden = [
        one.name for one in workbook.sheets_metadata if one.visible != SheetVisibleEnum.Visible
    ]
    shown = [name for name in filled if name not in hidden] or filled or names[:1]
    if len(shown) > 1:
        raise InputError(f"It has the sheets {listing(shown)}. Choose one with {option('sheet')}.")
    passed_over = [name for name in filled if name not in shown]
    hidden_ones = [notice("hidden-sheet", sheet=name) for name in passed_over]
    return shown[0], [notice("sheet", sheet=shown[0]), *hidden_ones]


def _fill_merged(rows: list[list[str]], ranges: Ranges) -> None:
    filled = 0
    for (top, left), (bottom, right) in ranges:
        if top < len(rows) and left < len(rows[top]) and (value := rows[top][left]):
            # A title or a note is alone in its row, and stays one cell wide.
            is_alone = sum(map(bool, rows[top])) == 1
            width = 1 if is_alone else len(rows[top][left : right + 1])
            for row in rows[top : bottom + 1]:
                row[left : left + width] = [value] * width
                filled += width
            limits.EMPTY_CELLS.check(filled - len(rows) * len(rows[0]), "With its merged cells, it")


def _join_header(rows: list[list[str]], ranges: Ranges, first_line: int) -> range:
    """Make one row of a header whose cells are merged downward. Gives the lines that it frees."""
    tops = (at for at in range(first_line - 1, len(rows)) if sum(map(bool, rows[at])) > 1)
    top = next(tops, None)
    bottom = max((end[0] for start, end in ranges if start[0] == top), default=0)
    if top is None or bottom <= top:
        return range(0)
    columns = zip(*rows[top : bottom + 1], strict=True)
    rows[top] = [" ".join(filter(None, dict.fromkeys(column))) for column in columns]
    return range(top + 2, bottom + 2)


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    return number_text(cell) if isinstance(cell, float) else str(cell).strip()
