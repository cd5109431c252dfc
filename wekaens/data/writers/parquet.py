"""Tables as Parquet. Import it late, as pyarrow is large."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wekaens.base import limits
from wekaens.core.dataset import Column
from wekaens.data.readers.parquet import COLUMN_WEIGHT, SIGNATURE, WEIGHT
from wekaens.data.table import Table


def write_parquet(stream: BinaryIO, blocks: Iterable[Table]) -> None:
    """All blocks have the same columns, but for their strings."""
    tables = (_table(block) for block in blocks)
    first = next(tables)
    with pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _table(table: Table) -> pa.Table:
    limits.DENSE_CELLS.check(len(table) * len(table.columns), "This table, in full,")
    fields, arrays = [], []
    for index, column in enumerate(table.columns):
        arrays.append(_array(column, table.column(index)))
        about = json.dumps([column.kind, column.labels if column.kind == "nominal" else []])
        weight = {} if column.weight == 1 else {COLUMN_WEIGHT: repr(column.weight)}
        fields.append(pa.field(column.name, arrays[-1].type, metadata={SIGNATURE: about} | weight))
    if (table.weights != 1).any():
        arrays.append(pa.array(table.weights))
        fields.append(pa.field(WEIGHT, pa.float64()))
    return pa.table(arrays, pa.schema(fields, {SIGNATURE: b"1"}))


def _array(column: Column, values: np.ndarray) -> pa.Array:
    missing = np.isnan(values)
    if column.kind == "numeric":
        return pa.array(values, mask=missing)
    whole = np.nan_to_num(values).astype(np.int64)
    if column.kind == "date":
        return pa.array(whole, pa.timestamp("ms"), mask=missing)
    labels = pa.array(column.labels, pa.string())
    coded = pa.DictionaryArray.from_arrays(pa.array(whole, pa.int32(), mask=missing), labels)
    return coded if column.kind == "nominal" else coded.dictionary_decode()
