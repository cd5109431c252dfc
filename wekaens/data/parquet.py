"""Parquet files, whose columns have types of their own. Import it late, as pyarrow is large."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from wekaens.base import limits
from wekaens.base.errors import InputError
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import Column, Header
from wekaens.data.frames import sheet_of
from wekaens.data.sheet import Sheet
from wekaens.store.atomic import replacing

# By this an earlier output is known. Under it, a text column says its kind and its labels.
SIGNATURE = b"wekaens-column"
_WEIGHT = "__row_weight__"
_BLOCK_CELLS = 500_000


def read_parquet_blocks(path: Path, model: Header | None) -> Iterator[Sheet]:
    """For a model, blocks of bounded size. Else one block."""
    try:
        with pq.ParquetFile(path) as file:
            about, width = file.metadata, max(len(file.schema_arrow), 1)
            if model:
                blocks = file.iter_batches(max(_BLOCK_CELLS // width, 100))
            else:
                limits.UNPACKED_BYTES.check(8 * about.num_rows * width, "The table, unpacked,")
                blocks = [file.read()]
            yield from (_sheet(block) for block in blocks if len(block))
    except pa.ArrowException as error:
        raise InputError(f"Not a whole Parquet file ({error}). Copy it again.") from error


def _sheet(table: pa.Table) -> Sheet:
    for field in table.schema:
        if pa.types.is_nested(field.type):
            raise InputError(f"Column {field.name!r} holds lists or records. Flatten or remove it.")
    table = table.drop_columns([n for n in table.schema.names if n.startswith("__index_level_")])
    frame = table.to_pandas(ignore_metadata=True, integer_object_nulls=True)
    weights = checked_weights(frame.pop(_WEIGHT) if _WEIGHT in frame else None, len(frame))
    strings = set()
    for field in table.schema:
        kind, labels = json.loads((field.metadata or {}).get(SIGNATURE, "[null, []]"))
        if kind == "nominal":  # Parquet itself need not keep a label that no row has
            found = frame[field.name].astype(object)
            frame[field.name] = pd.Categorical(
                found, dict.fromkeys([*labels, *found.dropna().unique()])
            )
        strings |= {field.name} if kind == "string" else set()
    sheet = sheet_of(frame)
    columns = (replace(one, kind="string") if one.name in strings else one for one in sheet.columns)
    return replace(sheet, columns=tuple(columns), weights=weights)


def write_parquet(path: Path, blocks: Iterable[Sheet], weighted: bool = False) -> None:
    """All blocks have the same columns, but for their strings."""
    tables = (_table(block, weighted) for block in blocks)
    first = next(tables)
    with replacing(path) as stream, pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _table(sheet: Sheet, weighted: bool) -> pa.Table:
    limits.DENSE_CELLS.check(len(sheet) * len(sheet.columns), "This table, in full,")
    fields, arrays = [], []
    for index, column in enumerate(sheet.columns):
        arrays.append(_array(column, sheet.column(index)))
        about = json.dumps([column.kind, column.labels if column.kind == "nominal" else []])
        fields.append(pa.field(column.name, arrays[-1].type, metadata={SIGNATURE: about}))
    if weighted:
        arrays.append(pa.array(sheet.weights))
        fields.append(pa.field(_WEIGHT, pa.float64()))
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
