"""Tables of text: their header and blocks. What the cells mean is decided in csv_cells.py."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from wekaens.core import limits
from wekaens.core.dataset import Header, Kind
from wekaens.core.errors import InputError, counted
from wekaens.data.csv_cells import (
    Cells,
    find_decimal_mark,
    looks_numeric,
    spells_missing,
    thousands_notices,
    typed_column,
)
from wekaens.data.csv_records import SAMPLE_ROWS, Record, TextTable
from wekaens.data.options import ReadOptions
from wekaens.data.sheet import Sheet

_BLOCK_CELLS = 500_000


def read_csv_blocks(
    path: Path, ending: str, options: ReadOptions, model: Header | None
) -> Iterator[Sheet]:
    table = TextTable(path, options.encoding, spaces_may_separate=ending not in (".csv", ".tsv"))
    records = table.records()
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample:
        raise InputError("The file is empty. Save the data again.")
    if ending in (".data", ".dat") and not _names_numbers(sample):  # as UCI's have no header
        options = replace(options, no_header=True)
    if not options.no_header and _lacks_name_of_row_names(sample, table):
        sample[0] = sample[0][0], ["", *sample[0][1]]
    yield from table_blocks(chain(sample, records), table.separator, options, model)


def table_blocks(
    records: Iterator[Record], separator: str, options: ReadOptions, model: Header | None
) -> Iterator[Sheet]:
    """For a model, blocks of bounded size. Else one block, as types depend on all rows."""
    sample = list(islice(records, SAMPLE_ROWS))
    if options.no_header:
        names = _made_up_names(sample, model)
    else:
        names, sample = _header(sample, model), sample[1:]
    limits.ATTRIBUTES.check(len(names), "The header")
    blocks = _cells(chain(sample, records), names)
    if model is None and (every := list(blocks)):
        blocks = iter([[Cells.joined(parts) for parts in zip(*every, strict=True)]])
        del every
    wanted, decimal = _wanted(names, options, model), options.decimal
    for cells in blocks:
        numbers = [c for c, kind in zip(cells, wanted, strict=True) if kind in (None, "numeric")]
        doubtful = decimal is None and separator == ";"
        decimal = decimal or find_decimal_mark(numbers, separator)
        notices = thousands_notices(numbers) if doubtful and decimal == "." else []
        yield _sheet(cells, wanted, decimal or ".", notices)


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


def _made_up_names(sample: list[Record], model: Header | None) -> list[str]:
    """As Weka's CSVLoader names them; or the model's own, where only those can be meant."""
    width = len(sample[0][1])
    while width > 1 and not any("".join(fields[width - 1 :]).strip() for _, fields in sample):
        width -= 1
    if model and not model.unused_columns:
        for columns in (model.columns, model.features):
            if len(columns) == width:
                return [column.name for column in columns]
    return [f"att{number}" for number in range(1, width + 1)]


def _header(sample: list[Record], model: Header | None) -> list[str]:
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
    while not names[-1] and not any("".join(f[len(names) - 1 : len(names)]) for _, f in sample):
        names.pop()
        if not names:
            raise InputError(f"Line {line}: The header names no column. Name them.")
    if len(names) == 1 and not model:
        raise InputError(
            f"Line {line}: Found one column only. Separate columns by commas, semicolons or "
            "tabs, and remove any title above the header."
        )
    is_known = model is not None and model.features[0].name in names
    if not is_known and _is_data(names, [fields for _, fields in sample[1:]]):
        raise InputError(
            f"Line {line}: This row holds data. Add a header row of column names, "
            "or use --no-header."
        )
    if "" in names[1:]:
        raise InputError(
            f"Line {line}: Column {names.index('', 1) + 1} has no name. "
            "Name it, and remove any title above the header."
        )
    for name, count in Counter(name or "row name" for name in names).items():
        if count > 1:
            raise InputError(f"Line {line}: Duplicate column name {name!r}. Rename one.")
    return names


def _is_data(names: list[str], rows: list[list[str]]) -> bool:
    if not rows or [name for name in names if name] == [str(i) for i in range(len(rows[0]))]:
        return False
    columns = [[cell.strip() for cell in column] for column in zip(*rows, strict=False)]
    alike = [
        looks_numeric(name) if any(map(looks_numeric, column)) else name in column
        for name, column in zip(names, columns, strict=False)
        # A missing value says nothing either way, and nor does a column of IDs.
        if not spells_missing(name)
        and (any(map(looks_numeric, column)) or len(set(column)) < len(column))
    ]
    return bool(alike) and all(alike)


def _cells(records: Iterator[Record], names: list[str]) -> Iterator[list[Cells]]:
    width = len(names)
    while block := list(islice(records, max(_BLOCK_CELLS // width, 100))):
        raw = np.empty((len(block), width), dtype=object)
        for row, (line, fields) in enumerate(block):
            if len(fields) < width or "".join(fields[width:]).strip():
                raise InputError(
                    f"Line {line}: The row has {counted(len(fields), 'value')} under "
                    f"{counted(width, 'column name')}. Complete or remove a row that is cut "
                    "short or a note, quote a value that holds the separator (a decimal comma "
                    "too), and remove any title above the header."
                )
            raw[row] = fields[:width]
        lines = np.array([line for line, _ in block])
        yield [Cells.of(name, raw[:, index], lines) for index, name in enumerate(names)]


def _wanted(names: list[str], options: ReadOptions, model: Header | None) -> list[Kind | None]:
    """The type that each column must have, or None where its cells decide."""
    if model:
        empty = set(model.empty_columns)
        kinds = {column.name: column.kind for column in model.columns if column.name not in empty}
        return [kinds.get(name, "string") for name in names]
    wanted: list[Kind | None] = []
    for position, name in enumerate(names, start=1):
        called = {name, str(position)}
        # A first column without a name holds row names.
        if not name or called & {*options.ignore, *options.text, str(options.group)}:
            wanted.append("string")
        else:
            wanted.append("nominal" if called & set(options.nominal) else None)
    return wanted


def _sheet(
    cells: list[Cells], wanted: list[Kind | None], decimal: str, notices: list[str]
) -> Sheet:
    typed = [typed_column(*pair, decimal) for pair in zip(cells, wanted, strict=True)]
    values = np.column_stack([column.values for column in typed])
    return Sheet(
        tuple(replace(t.column, name=t.column.name or "row name") for t in typed),
        values,
        np.ones(len(values)),
        sum(column.non_finite for column in typed),
        (*notices, *(column.notice for column in typed if column.notice)),
        as_typed=lambda index: cells[index].by_row(),
    ).with_finite_values()
