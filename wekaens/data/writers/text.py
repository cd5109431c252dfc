"""Tables as ARFF or CSV text."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from wekaens.base.arrays import is_sparse
from wekaens.base.notices import notice, warn
from wekaens.base.text import number_text
from wekaens.core.dataset import Column
from wekaens.data.table import Table, value_text
from wekaens.store.text_tables import arff_header, arff_word, csv_cell, csv_field

_BLOCK_CELLS = 500_000


def arff_text(blocks: Iterable[Table], relation: str) -> Iterator[str]:
    """Give pieces of bounded size. Sparse rows stay sparse, and row weights are kept."""
    for number, table in enumerate(blocks):
        yield "" if number else arff_header(relation, table.columns)
        step = max(_BLOCK_CELLS // len(table.columns), 100)
        for rows in (slice(start, start + step) for start in range(0, len(table), step)):
            part = Table(table.columns, table.values[rows], table.weights[rows])
            lines = _sparse_lines(part) if is_sparse(part.values) else _lines(part, _word, ",")
            yield "".join(
                f"{line}\n" if weight == 1 else f"{line},{{{number_text(weight)}}}\n"
                for line, weight in zip(lines, part.weights.tolist(), strict=True)
            )


def csv_text(blocks: Iterable[Table], separator: str = ",") -> Iterator[str]:
    guarded: set[str] = set()

    def field(column: Column, value: float) -> str:
        if value != value or column.kind == "numeric":
            return "" if value != value else repr(value)
        text = value_text(column, value)
        guarded.update([text] if not guarded and csv_cell(text) != text else [])
        return csv_field(text)

    for number, table in enumerate(blocks):
        yield "" if number else separator.join(map(csv_field, table.names)) + "\n"
        yield "\n".join(_lines(table, field, separator)) + "\n"
    for text in guarded:
        warn(notice("guarded-text", text=text))


def _word(column: Column, value: float) -> str:
    if value != value:
        return "?"
    if column.kind == "date":
        return str(np.datetime64(int(value), "ms"))
    return arff_word(value_text(column, value))


def _lines(table: Table, spell: Callable[[Column, float], str], separator: str) -> Iterator[str]:
    """Each distinct value is spelt once, which for a tree's probabilities is far less work."""
    columns = []
    for index, column in enumerate(table.columns):
        if index in table.as_typed:
            columns.append(list(map(csv_field, table.texts(index))))
            continue
        distinct, place = np.unique(table.column(index), return_inverse=True)
        texts = [spell(column, value) for value in distinct.tolist()]
        columns.append(np.array(texts, dtype=object)[place].tolist())
    return map(separator.join, zip(*columns, strict=True))


def _sparse_lines(table: Table) -> Iterator[str]:
    values = table.values
    # A string that is left out would not be read back.
    strings = {index: 0.0 for index, column in enumerate(table.columns) if column.kind == "string"}
    for start, stop in zip(values.indptr[:-1], values.indptr[1:], strict=True):
        stored = zip(values.indices[start:stop].tolist(), values.data[start:stop], strict=True)
        cells = sorted((strings | dict(stored)).items())
        yield "{" + ",".join(f"{i} {_word(table.columns[i], value)}" for i, value in cells) + "}"
