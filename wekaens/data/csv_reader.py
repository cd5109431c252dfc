"""CSV and TSV files: their layout. What the cells mean is decided in csv_cells.py."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from wekaens.core import limits
from wekaens.core.dataset import Kind
from wekaens.core.errors import InputError, counted
from wekaens.data.csv_cells import Cells, find_decimal_mark, looks_numeric, typed_column
from wekaens.data.sheet import Kinds, ReadOptions, Sheet
from wekaens.data.text import open_text

_SEPARATORS = ("\t", ";", ",")
_SAMPLE_ROWS = 50
_BLOCK_CELLS = 500_000

Record = tuple[int, list[str]]


def read_csv_blocks(path: Path, options: ReadOptions, kinds: Kinds | None) -> Iterator[Sheet]:
    """With `kinds`, blocks of bounded size. Without, one block, as types depend on all rows."""
    samples = {
        separator: list(islice(_records(path, options, separator), _SAMPLE_ROWS))
        for separator in _SEPARATORS
    }
    if not samples[","]:
        raise InputError("The file is empty. Save the data again.")
    separator = max(_SEPARATORS, key=lambda mark: _regularity(samples[mark]))
    header_line, names = _header(samples[separator], kinds)
    widest = _check_widths(_records(path, options, separator), names)
    decimal = options.decimal
    with open_text(path, options.encoding) as stream:
        for _ in range(header_line):
            stream.readline()
        chunks = pd.read_csv(
            stream,
            sep=separator,
            names=range(widest),
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=max(_BLOCK_CELLS // widest, 500) if kinds else 2**31 - 1,
        )
        for cells in _cells(chunks, names, header_line):
            wanted = [_wanted(name, index, options, kinds) for index, name in enumerate(names)]
            numbers = [c for c, k in zip(cells, wanted, strict=True) if k in (None, "numeric")]
            decimal = decimal or find_decimal_mark(numbers, separator)
            yield _sheet(cells, wanted, decimal or ".")


def _records(path: Path, options: ReadOptions, separator: str) -> Iterator[Record]:
    """Line numbers and fields of the rows that are not blank; pandas hides a short row."""
    with open_text(path, options.encoding) as stream:
        reader = csv.reader(stream, delimiter=separator, skipinitialspace=True)
        try:
            for fields in reader:
                if "".join(fields).strip():
                    yield reader.line_num, fields
        except csv.Error as error:
            raise InputError(
                f"Line {reader.line_num}: {error}. Look for a quote that is never closed."
            ) from error


def _regularity(sample: list[Record]) -> tuple[bool, bool]:
    """Does this separator split most rows alike, and the first row too?"""
    if not sample:
        return False, False
    usual = Counter(len(fields) for _, fields in sample).most_common(1)[0][0]
    return usual > 1, len(sample[0][1]) > 1


def _header(sample: list[Record], kinds: Kinds | None) -> Record:
    line, names = sample[0][0], [name.strip() for name in sample[0][1]]
    if "\0" in "".join(names):
        raise InputError("This is not UTF-8 text. Name its encoding with --encoding.")
    if names[0].lower().startswith("@relation"):
        raise InputError(f"Line {line}: This is ARFF. Give the file the ending .arff.")
    filled = [sum(bool(field.strip()) for field in fields) for _, fields in sample]
    if filled[0] == 1 and max(filled) > 2:
        raise InputError(
            f"Line {line}: {names[0] or 'This line'!r} looks like a title above the header. "
            "Remove what stands above the row of column names."
        )
    while not names[-1] and not any(fields[len(names) - 1 :][:1] > [""] for _, fields in sample):
        names.pop()
    limits.ATTRIBUTES.check(len(names), "The header")
    if len(names) == 1 and not kinds:
        raise InputError(
            f"Line {line}: Found one column only. Separate columns by commas, semicolons or "
            "tabs, and remove any title above the header."
        )
    if not kinds and _is_data(names, [fields for _, fields in sample[1:]]):
        raise InputError(f"Line {line}: This row holds data. Add a header row of column names.")
    if "" in names[1:]:
        raise InputError(
            f"Line {line}: Column {names.index('', 1) + 1} has no name. "
            "Name it, and remove any title above the header."
        )
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Line {line}: Duplicate column name {name!r}. Rename one.")
    return line, names


def _is_data(names: list[str], rows: list[list[str]]) -> bool:
    if not rows or [name for name in names if name] == [str(i) for i in range(len(rows[0]))]:
        return False
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=False)]
    alike = [
        looks_numeric(name) if any(map(looks_numeric, column)) else name in column
        for name, column in zip(names, columns, strict=False)
        # A column of IDs says nothing either way.
        if any(map(looks_numeric, column)) or len(set(column)) < len(column)
    ]
    return bool(alike) and all(alike)


def _check_widths(records: Iterator[Record], names: list[str]) -> int:
    widest = len(names)
    for line, fields in records:
        if len(fields) < len(names) or "".join(fields[len(names) :]).strip():
            raise InputError(
                f"Line {line}: The row has {counted(len(fields), 'value')} under "
                f"{counted(len(names), 'column name')}. Complete or remove a row that is cut "
                "short or a note, quote a value that holds the separator (a decimal comma too), "
                "and remove any title above the header."
            )
        widest = max(widest, len(fields))
    return widest


def _cells(chunks: Iterator[pd.DataFrame], names: list[str], offset: int) -> Iterator[list[Cells]]:
    try:
        for chunk in chunks:
            lines = chunk.index.to_numpy() + offset + 1
            cells = [Cells.of(name, chunk[i].to_numpy(), lines) for i, name in enumerate(names)]
            filled = np.logical_or.reduce([column.filled for column in cells])
            if filled.any():
                yield [column.take(filled) for column in cells]
    except pd.errors.ParserError as error:
        raise InputError(f"{str(error).strip()}. Look for a quote that is never closed.") from error


def _wanted(name: str, index: int, options: ReadOptions, kinds: Kinds | None) -> Kind | None:
    if kinds:
        return kinds.get(name, "string")
    if not name or {name, str(index + 1)} & set(options.ignore):
        return "string"  # a first column without a name holds row names
    return "nominal" if {name, str(index + 1)} & set(options.nominal) else None


def _sheet(cells: list[Cells], wanted: list[Kind | None], decimal: str) -> Sheet:
    typed = [typed_column(*pair, decimal) for pair in zip(cells, wanted, strict=True)]
    values = np.column_stack([column.values for column in typed])
    return Sheet(
        tuple(replace(t.column, name=t.column.name or "row name") for t in typed),
        values,
        np.ones(len(values)),
        sum(column.non_finite for column in typed),
        tuple(column.notice for column in typed if column.notice),
    ).with_finite_values()
