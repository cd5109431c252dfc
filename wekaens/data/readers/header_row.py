"""The names of a table's columns, and whether its first row really has them."""

from collections import Counter

import numpy as np

from wekaens.base.errors import InputError, option
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Schema
from wekaens.data.cells import looks_numeric, spells_missing
from wekaens.data.readers import extent
from wekaens.data.readers.extent import rows_option
from wekaens.data.readers.records import Record
from wekaens.data.table import ROW_NAMES
from wekaens.options.recipe import Layout
from wekaens.store.text_tables import unguarded


def made_up_names(sample: list[Record], model: Schema | None) -> list[str]:
    """As Weka's CSVLoader names them; or the model's own, where only those can be meant."""
    width = len(sample[0][1])
    while width > 1 and not any("".join(fields[width - 1 :]).strip() for _, fields in sample):
        width -= 1
    if model and not model.unused_columns:
        for columns in (model.columns, model.features):
            if len(columns) == width:
                return [column.name for column in columns]
    return [f"att{number}" for number in range(1, width + 1)]


def names_in_header(
    sample: list[Record], model: Schema | None, options: Layout, notices: list[Notice]
) -> list[str]:
    line, names = sample[0][0], [name.strip() for name in sample[0][1]]
    if "\0" in "".join(names):
        raise InputError(f"This is not UTF-8 text. Name its encoding with {option('encoding')}.")
    if names[0].lower().startswith("@relation"):
        raise InputError(f"Line {line}: This is ARFF. Give the file the ending .arff.")
    while not names[-1] and not any("".join(f[len(names) - 1 : len(names)]) for _, f in sample):
        names.pop()
        if not names:
            raise InputError(f"Line {line}: The header names no column. Name them.")
    if len(names) == 1 and not model:
        raise InputError(
            f"Line {line}: Found one column only. Separate columns by commas, semicolons or tabs, "
            f"or use {option('rows')} to start at the header."
        )
    is_known = model is not None and model.features[0].name in names
    if not is_known and not options.states_start:
        notices += _check_is_header(names, sample)
    if "" in names[1:]:
        raise InputError(
            f"Line {line}: Column {names.index('', 1) + 1} has no name. Name it, or use "
            f"{option('rows')} to start at the header."
        )
    names = [unguarded(name) or ROW_NAMES for name in names]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Line {line}: Duplicate column name {name!r}. Rename one.")
    return names


def _check_is_header(names: list[str], sample: list[Record]) -> list[Notice]:
    """Numbers can be names too, where they are years or rise as wavelengths do."""
    line = sample[0][0]
    numbers = [
        names[at]
        for at in extent.numeric_places(sample[1:])
        if at < len(names) and looks_numeric(names[at])
    ]
    sizes = [
        float(name.replace(",", ".")) for name in numbers if name.count(".") + name.count(",") < 2
    ]
    rise = len(sizes) > 2 and bool((np.diff(sizes) > 0).all())
    is_whole = all(name.isdecimal() for name in numbers)
    if _is_data(names, [fields for _, fields in sample[1:]]) or not (
        is_whole or (rise and len(sizes) > 5)
    ):
        raise InputError(
            f"Line {line}: This row holds data. Add a header row of column names, or use "
            f"{option('no_header', True)}. If these are the names, say so with "
            f"{rows_option(line)} as the start."
        )
    if is_whole and (rise or all(1800 <= size <= 2200 for size in sizes)):
        return []
    return [notice("numbers-in-header", line=line, example=numbers[0])]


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
