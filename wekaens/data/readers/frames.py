"""pandas DataFrames, to and from tables."""

import zlib
from collections import Counter
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from wekaens.base import limits
from wekaens.base.arrays import Floats, Matrix, is_sparse
from wekaens.base.errors import InputError
from wekaens.base.text import label_text
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import ISO_DATE_FORMAT, Column
from wekaens.data.cells import Cells
from wekaens.data.table import Table


class Weights(list[float]):
    """A file's row weights, which remember the order of the rows that they belong to."""

    # For each column: a digest of its values in their order, and one of them in any order.
    columns: dict[str, tuple[int, int]]


def table_of(frame: pd.DataFrame) -> Table:
    names = [str(name) for name in frame.columns]
    limits.ATTRIBUTES.check(len(names), "The table")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Duplicate column name {name!r}. Rename one.")
    table, columns, parts = Table((), np.empty(0), np.ones(len(frame))), [], []
    is_sparse_frame = any(_is_mostly_zero(kind) for kind in frame.dtypes)
    for index, (name, (_, series)) in enumerate(zip(names, frame.items(), strict=True)):
        column, values = _column(name, series, index, table)
        columns.append(column)
        # One column at a time is dense, and only its other cells are kept.
        parts.append((np.flatnonzero(values), values[values != 0]) if is_sparse_frame else values)
    values = _sparse(parts, len(frame)) if is_sparse_frame else np.column_stack(parts)
    table = replace(table, columns=tuple(columns), values=values)
    return table.with_column_weights(frame.attrs.get("column_weights", {}))


def weighted_table_of(frame: pd.DataFrame) -> Table:
    """With the row weights in its `attrs`."""
    table, weights = table_of(frame), frame.attrs.get("weights")
    if weights is None:
        return table
    is_moved = len(weights) != len(table) or not frame.index.equals(pd.RangeIndex(len(table)))
    if isinstance(weights, Weights):
        now = _digests(frame)
        pairs = [(then, now[name]) for name, then in weights.columns.items() if name in now]
        is_moved |= any(then != found and then[1] == found[1] for then, found in pairs)
        is_moved |= bool(pairs) and all(then != found for then, found in pairs)
    if is_moved:
        raise InputError(
            "Its rows have changed since `attrs['weights']` was set. "
            "Set that to a new list, or remove it, and call reset_index(drop=True)."
        )
    return replace(table, weights=checked_weights(weights, len(table)))


def _digests(frame: pd.DataFrame) -> dict[str, tuple[int, int]]:
    digests = {}
    for name, series in frame.items():
        rows = pd.util.hash_pandas_object(series, index=False).to_numpy()
        digests[str(name)] = zlib.crc32(rows.tobytes()), int(rows.sum())
    return digests


def _is_mostly_zero(kind: object) -> bool:
    return isinstance(kind, pd.SparseDtype) and kind.fill_value == 0


def _sparse(columns: list[Any], rows: int) -> Matrix:
    from scipy.sparse import csc_array

    places, data = (np.concatenate(parts) for parts in zip(*columns, strict=True))
    ends = np.cumsum([0, *(len(part) for part, _ in columns)])
    return csc_array((data.astype(float), places, ends), shape=(rows, len(columns))).tocsr()


def _column(name: str, series: pd.Series, index: int, table: Table) -> tuple[Column, Floats]:
    """Give a column and its values. Its text, its exact digits or its zone go into the table."""
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    found = types.infer_dtype(series)
    if found in ("time", "timedelta", "timedelta64"):
        spans = pd.to_timedelta(series.map(str, na_action="ignore") if found == "time" else series)
        return Column(name), spans.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if found in ("date", "datetime", "datetime64"):
        clock, table.offsets[index] = _clock_and_offset(series)
        return Column(name, "date", date_format=ISO_DATE_FORMAT), clock
    if types.is_complex_dtype(series):
        raise InputError(f"Complex data not supported, in column {name!r}. Use real numbers.")
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, labels = series.cat.codes.to_numpy(), map(label_text, series.cat.categories)
        return Column(name, "nominal", tuple(labels)), np.where(codes < 0, np.nan, codes)
    if found in ("integer", "decimal"):  # a float cannot hold every long ID
        table.as_typed[index] = lambda: [str(cell) for cell in series]
    if found in ("floating", "integer", "mixed-integer-float", "empty") or _are_numbers(series):
        return Column(name), series.to_numpy(float, na_value=np.nan)
    texts = series if found == "string" else series.map(label_text, na_action="ignore")
    codes, distinct = pd.factorize(texts, use_na_sentinel=False)
    distinct = [text if isinstance(text, str) else "" for text in distinct]
    cells = Cells.trimmed(name, distinct, codes, np.arange(1, len(series) + 1))
    table.cells[index] = replace(cells.respelt({}), is_declared=True)
    return Column(name, "string"), np.zeros(len(series))


def _clock_and_offset(series: pd.Series) -> tuple[Floats, Floats]:
    """Give the time as its clock shows it, and how far that is ahead of UTC, in milliseconds."""
    if series.dtype.kind == "M" and series.dt.tz:
        clock = _milliseconds(series.dt.tz_localize(None))
        return clock, clock - _milliseconds(series.dt.tz_convert(None))
    if series.dtype.kind == "M":
        return _milliseconds(series), np.zeros(len(series))
    moments = [None if pd.isna(cell) else pd.Timestamp(cell) for cell in series]
    offsets = [(moment and moment.utcoffset()) or pd.Timedelta(0) for moment in moments]
    clock = _milliseconds([moment and moment.tz_localize(None).asm8 for moment in moments])
    return clock, np.array([1000 * offset.total_seconds() for offset in offsets])


def _milliseconds(moments: Any) -> Floats:
    exact = np.array(moments, dtype="datetime64[us]")  # nanoseconds would end in 2262
    return np.where(np.isnat(exact), np.nan, exact.astype(np.int64) / 1000)


def _are_numbers(series: pd.Series) -> bool:
    """Such as Decimal and Fraction, alone or among floats."""
    return series.dtype == object and all(
        isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in series.dropna()
    )


def frame_of(table: Table) -> pd.DataFrame:
    """Nominal columns become categorical, in their declared order; sparse rows stay sparse."""
    sparse = is_sparse(table.values)
    by_column = table.values.tocsc() if sparse else table.values
    series = {}
    for index, column in enumerate(table.columns):
        if sparse and column.kind == "numeric":
            cells = by_column[:, [index]].toarray().ravel()
            series[column.name] = pd.arrays.SparseArray(cells, fill_value=0.0)
            continue
        cells = by_column[:, [index]].toarray().ravel() if sparse else by_column[:, index]
        if column.kind == "nominal":
            codes = np.nan_to_num(cells, nan=-1).astype(int)
            series[column.name] = pd.Categorical.from_codes(codes, list(column.labels))
        elif column.kind == "string":
            series[column.name] = pd.array(table.texts(index), dtype="string")
        elif column.kind == "date":
            series[column.name] = np.round(1000 * cells).astype("datetime64[us]")
        else:
            series[column.name] = cells
    frame = pd.DataFrame(series)
    if of_columns := {one.name: one.weight for one in table.columns if one.weight != 1}:
        frame.attrs["column_weights"] = of_columns
    if (table.weights != 1).any():
        weights = frame.attrs["weights"] = Weights(table.weights.tolist())
        weights.columns = _digests(frame)
    return frame
