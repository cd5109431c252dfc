"""Tables as Excel workbooks, with every text as text."""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta
from tempfile import TemporaryDirectory
from typing import BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from wekaens.base.errors import InputError
from wekaens.data.table import Table

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_576, 16_384, 32_767
_EPOCH = datetime(1970, 1, 1)


def write_workbook(stream: BinaryIO, blocks: Iterable[Table], signature: bytes) -> None:
    """It is made in memory, since xlsxwriter cannot clear up after a full disk."""
    content = io.BytesIO()
    with TemporaryDirectory(prefix="wekaens-", ignore_cleanup_errors=True) as scratch:
        try:
            _write_sheet(content, blocks, scratch)
        except FileCreateError as error:
            raise error.args[0] from error
    with zipfile.ZipFile(content, "a") as archive:  # a spreadsheet that saves it drops this
        archive.comment = signature
    stream.write(content.getbuffer())


def _write_sheet(stream: BinaryIO, blocks: Iterable[Table], scratch: str) -> None:
    options = {"constant_memory": True, "tmpdir": scratch}
    with xlsxwriter.Workbook(
        stream, options | {"default_date_format": "yyyy-mm-dd hh:mm:ss"}
    ) as book:
        book.set_properties({"created": _EPOCH})  # so that equal tables give equal files
        sheet = book.add_worksheet()
        write = {str: sheet.write_string, float: sheet.write_number, datetime: sheet.write_datetime}
        for row, cells in enumerate(_rows(blocks)):
            for column, cell in enumerate(cells):
                is_too_long = isinstance(cell, str) and len(cell) > _LONGEST_TEXT
                if row >= _MOST_ROWS or column >= _MOST_COLUMNS or is_too_long:
                    raise InputError(
                        f"Row {row + 1} passes what a sheet can hold, in rows, in columns or in "
                        "the length of a text. Write .csv or .parquet."
                    )
                if cell is not None:
                    write[type(cell)](row, column, cell)


def _rows(blocks: Iterable[Table]) -> Iterator[Iterable[object]]:
    for number, table in enumerate(blocks):
        if (table.weights != 1).any() or any(column.weight != 1 for column in table.columns):
            raise InputError("A workbook cannot hold weights. Write .arff or .parquet.")
        if not number:
            yield table.names
        yield from zip(*(_cells(table, index) for index in range(len(table.columns))), strict=True)


def _cells(table: Table, index: int) -> Sequence[object]:
    column, values = table.columns[index], table.column(index).tolist()
    if column.is_text:
        return table.texts(index)
    if column.kind == "numeric":
        return [value if value == value else None for value in values]
    moments = (_EPOCH + timedelta(milliseconds=x) if x == x else None for x in values)
    # Excel's calendar begins in 1900.
    return [str(moment) if moment and moment.year <= 1900 else moment for moment in moments]
