"""Tables of text: their header and blocks. What the cells mean is decided in cell_types.py."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, option
from wekaens.core.dataset import Header, Kind
from wekaens.data import extent
from wekaens.data.cell_types import (
    FEW,
    Typed,
    find_decimal_mark,
    in_plain_numbers,
    thousands_notices,
    typed_column,
)
from wekaens.data.cells import Cells, looks_numeric, spells_missing
from wekaens.data.csv_records import SAMPLE_ROWS, Record, TextTable
from wekaens.data.header_row import made_up_names, names_in_header
from wekaens.data.sheet import Sheet
from wekaens.data.table_body import TableBody
from wekaens.options.recipe import ReadOptions

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}


def read_csv_blocks(
    path: Path, ending: str, options: ReadOptions, model: Header | None
) -> Iterator[Sheet]:
    table = TextTable(path, options, spaces_may_separate=ending not in (".csv", ".tsv"))
    records = table.records()
    sample = list(islice(records, SAMPLE_ROWS))
    if not sample and not options.rows:
        raise InputError("The file is empty. Save the data again.")
    if ending in (".data", ".dat") and not _names_numbers(sample):  # as UCI's have no header
        options = replace(options, no_header=True)
    if sample and not options.no_header and _lacks_name_of_row_names(sample, table):
        sample[0] = sample[0][0], ["", *sample[0][1]]
    for block in table_blocks(chain(sample, records), options, model, table):
        decision = f"Columns are separated by {_SEPARATORS[table.separator]}."
        yield replace(block, decisions=(decision, *block.decisions))


def table_blocks(
    records: Iterator[Record],
    options: ReadOptions,
    model: Header | None,
    text: TextTable | None = None,
) -> Iterator[Sheet]:
    """For a model, blocks of bounded size. Else one block, as types depend on all rows."""
    sample, notices = list(islice(records, SAMPLE_ROWS)), list[str]()
    if not sample:
        raise InputError(f"There is nothing in the lines {options.rows}. Check {option('rows')}.")
    if not options.no_header and not options.states_start:
        sample, notices = extent.below_titles(sample)
    first = sample[0][0]
    if not text:  # a sheet's table may stand anywhere, and have empty columns between its own
        sample, records = _without_empty_columns([*sample, *records]), iter(())
    if options.no_header:
        names, decision = made_up_names(sample[:SAMPLE_ROWS], model), "There is no header."
    else:
        names = names_in_header(sample[:SAMPLE_ROWS], model, options, notices)
        sample, decision = sample[1:], f"The header is line {first}."
    limits.ATTRIBUTES.check(len(names), "The header")
    body = TableBody(names, str(first if first > 1 else ""), options, notices)
    blocks = body.blocks(chain(sample, records), text, whole=model is None)
    wanted, decimal = _wanted(names, options, model), options.decimal
    orders: dict[str, str] = dict.fromkeys(names, options.date_order) if options.date_order else {}
    separator = text.separator if text else ","
    for cells in blocks:
        plain = _in_plain_numbers(cells, wanted, options)
        numbers = [c for c, kind in zip(plain, wanted, strict=True) if kind in (None, "numeric")]
        doubtful = decimal is None and separator == ";"
        decimal = decimal or find_decimal_mark(numbers, separator)
        notices += thousands_notices(numbers) if doubtful and decimal == "." else []
        with body.hinting_at_its_end(int(cells[0].lines[-1])):
            typed = [
                typed_column(*pair, decimal or ".", orders)
                for pair in zip(plain, wanted, strict=True)
            ]
        lines = cells[0].lines
        decisions = [decision, f"The rows are in lines {lines[0]} to {lines[-1]}."]
        decisions += ["The decimal mark is a comma."] if decimal == "," else []
        for one, result in zip(plain, typed, strict=True):
            decisions += [
                f"In {one.name!r}: {why}" for why in (one.decision, result.decision) if why
            ]
        yield _sheet(cells, typed, notices, decisions)


def _without_empty_columns(records: list[Record]) -> list[Record]:
    used = [any(column) for column in zip(*(fields for _, fields in records), strict=True)]
    return [(line, list(compress(fields, used))) for line, fields in records]


def _in_plain_numbers(
    columns: list[Cells], wanted: list[Kind | None], options: ReadOptions
) -> list[Cells]:
    """A class such as 5%, 10% and 20% keeps its labels."""
    names, asked = [cells.name for cells in columns], str(options.target or "last")
    places = {"first": 0, "last": len(names) - 1} | {str(at + 1): at for at in range(len(names))}
    target = names.index(asked) if asked in names else places.get(asked)
    plain = []
    for place, (cells, kind) in enumerate(zip(columns, wanted, strict=True)):
        is_class = place == target and not options.is_regression and len(cells.words) <= FEW
        plain.append(
            in_plain_numbers(cells) if kind == "numeric" or not (kind or is_class) else cells
        )
    return plain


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
        if not name or called & (
            {*options.ignore, *options.text, str(options.group)} - {str(options.time_column)}
        ):
            wanted.append("string")
        else:
            wanted.append("nominal" if called & set(options.nominal) else None)
    return wanted


def _sheet(
    cells: list[Cells], typed: list[Typed], notices: list[str], decisions: list[str]
) -> Sheet:
    values = np.column_stack([column.values for column in typed])
    return Sheet(
        tuple(replace(t.column, name=t.column.name or "row name") for t in typed),
        values,
        np.ones(len(values)),
        sum((column.non_numbers for column in typed if column.non_numbers), Counter[str]()),
        (*notices, *(column.notice for column in typed if column.notice)),
        tuple(decisions),
        as_typed=lambda index: cells[index].by_row(),
    ).with_finite_values()
