"""Parquet files, whose columns have types of their own. Import it late, as pyarrow is large."""

import gzip
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import dataset

from wekaens.base import limits
from wekaens.base.errors import InputError
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import Schema
from wekaens.data.readers.frames import table_of
from wekaens.data.readers.text import is_packed
from wekaens.data.table import Table

# By this an earlier output is known. Under it, a text column says its kind and its labels.
SIGNATURE = b"wekaens-column"
WEIGHT, COLUMN_WEIGHT = "__row_weight__", b"wekaens-weight"
_BLOCK_CELLS = 500_000


def read_parquet_blocks(path: Path, model: Schema | None) -> Iterator[Table]:
    """For a model, give blocks of bounded size, and else one. A folder holds the table's parts."""
    try:
        options = {"coerce_int96_timestamp_unit": "ms"}  # in nanoseconds, years after 2262 wrap
        fields = _dataset(path, options).schema
        texts = [f.name for f in fields if f.type in (pa.string(), pa.large_string())]
        parts = _dataset(path, options | {"dictionary_columns": texts})
        # The columns that folders name come first, so that the last is still the files' own.
        own: list[str] = next((part.physical_schema.names for part in parts.get_fragments()), [])
        names = sorted(
            (n for n in fields.names if not n.startswith("__index_")), key=own.__contains__
        )
        width = max(len(names), 1)
        if model:
            rows = max(_BLOCK_CELLS // width, 100)
            blocks = parts.to_batches(names, batch_size=rows, batch_readahead=1, use_threads=False)
        else:
            limits.UNPACKED_BYTES.check(8 * parts.count_rows() * width, "The table, unpacked,")
            blocks = [parts.to_table(names)]
        yield from (_table(pa.table(block), texts) for block in blocks if len(block))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Not a whole Parquet file ({error}). Copy it again.") from error


def _dataset(path: Path, options: Mapping[str, object]) -> Any:
    kind = dataset.ParquetFileFormat(read_options=options)
    if path.is_dir():  # only then do the names of folders give columns
        return dataset.dataset(path, format=kind, partitioning="hive")
    if not is_packed(path):
        return dataset.dataset(path, format=kind)
    with gzip.open(path) as stream:
        content = stream.read(limits.UNPACKED_BYTES.value + 1)
    limits.UNPACKED_BYTES.check(len(content), "The file")
    part = kind.make_fragment(pa.BufferReader(content))
    return dataset.FileSystemDataset([part], part.physical_schema, kind)


def _table(block: pa.Table, texts: list[str]) -> Table:
    series, nested, strings, text_bytes = {}, [], [], 0
    for field, column in zip(block.schema, block.columns, strict=True):
        if pa.types.is_nested(field.type):
            nested.append(field.name)
            column = pa.array(
                [None if x is None else str(x) for x in column.to_pylist()], pa.string()
            )
        found = pa.table([column], ["x"]).to_pandas(integer_object_nulls=True).x
        if isinstance(found.dtype, pd.CategoricalDtype):  # each text is held once, so far
            text_bytes += sum(len(str(text)) * n for text, n in found.value_counts().items())
            limits.UNPACKED_BYTES.check(text_bytes, "The table's text, unpacked,")
        kind, labels = json.loads((field.metadata or {}).get(SIGNATURE, "[null, []]"))
        if field.name in texts or kind == "nominal":
            found = found.astype(object)
        if kind == "nominal":  # Parquet itself need not keep a label that no row has
            found = pd.Categorical(found, dict.fromkeys([*labels, *found.dropna().unique()]))
        series[field.name] = found
        strings += [field.name] if kind == "string" else []
    weights = checked_weights(series.pop(WEIGHT, None), len(block))
    of_columns = {
        one.name: float((one.metadata or {}).get(COLUMN_WEIGHT, 1)) for one in block.schema
    }
    table = table_of(pd.DataFrame(series)).with_column_weights(of_columns)
    return replace(table, weights=weights, nested=tuple(nested), free_text=tuple(strings))
