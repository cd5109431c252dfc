"""pandas DataFrames, to and from sheets."""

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
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Kind
from wekaens.data.sheet import Sheet, text_kind


def sheet_of(frame: pd.DataFrame) -> Sheet:
    names = [str(name) for name in frame.columns]
    limits.ATTRIBUTES.check(len(names), "The table")
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"Duplicate column name {name!r}. Rename one.")
    columns, cells = [], []
    is_sparse_frame = any(_is_mostly_zero(kind) for kind in frame.dtypes)
    for name, (_, series) in zip(names, frame.items(), strict=True):
        column, values = _column(name, series)
        columns.append(column)
        # One column at a time is dense, and only its other cells are kept.
        cells.append((np.flatnonzero(values), values[values != 0]) if is_sparse_frame else values)
    values = _sparse(cells, len(frame)) if is_sparse_frame else np.column_stack(cells)

    def as_typed(index: int) -> list[str | None] | None:
        """A float cannot hold every long ID."""
        series = frame.iloc[:, index]
        return [str(cell) for cell in series] if types.infer_dtype(series) == "integer" else None

    sheet = Sheet(tuple(columns), values, np.ones(len(frame)), as_typed=as_typed)
    return sheet.with_finite_values()


def weighted_sheet_of(frame: pd.DataFrame) -> Sheet:
    """With the row weights that `frame_of` left in it."""
    sheet, weights = sheet_of(frame), frame.attrs.get("weights")
    if weights is None:
        return sheet
    if len(weights) != len(sheet) or not frame.index.equals(pd.RangeIndex(len(sheet))):
        raise InputError(
            "Its rows have changed since `attrs['weights']` was set. "
            "Set that again, or remove it, and call reset_index(drop=True)."
        )
    return replace(sheet, weights=np.array(weights, dtype=float))


def _is_mostly_zero(kind: object) -> bool:
    return isinstance(kind, pd.SparseDtype) and kind.fill_value == 0


def _sparse(columns: list[Any], rows: int) -> Matrix:
    from scipy.sparse import csc_array

    places, data = (np.concatenate(parts) for parts in zip(*columns, strict=True))
    ends = np.cumsum([0, *(len(part) for part, _ in columns)])
    return csc_array((data.astype(float), places, ends), shape=(rows, len(columns))).tocsr()


def _column(name: str, series: pd.Series) -> tuple[Column, Floats]:
    if isinstance(series.dtype, pd.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    found = types.infer_dtype(series)
    if found in ("timedelta", "timedelta64"):
        return Column(name), pd.to_timedelta(series).dt.total_seconds().to_numpy(
            float, na_value=np.nan
        )
    if found in ("date", "datetime", "datetime64"):
        since = pd.to_datetime(series, utc=True) - pd.Timestamp(0, tz="UTC")
        milliseconds = (since / pd.Timedelta(milliseconds=1)).to_numpy(float, na_value=np.nan)
        return Column(name, "date", date_format=ISO_DATE_FORMAT), milliseconds.round(3)
    if found == "time":
        return _column(name, pd.to_timedelta(series.map(str, na_action="ignore")))
    if types.is_complex_dtype(series):
        raise InputError(f"Complex data not supported, in column {name!r}. Use real numbers.")
    kind: Kind = "nominal"
    if isinstance(series.dtype, pd.CategoricalDtype):
        codes, distinct = series.cat.codes.to_numpy(), series.cat.categories
    elif found in ("floating", "integer", "mixed-integer-float", "empty") or _are_numbers(series):
        return Column(name), series.to_numpy(float, na_value=np.nan)
    else:
        codes, distinct = pd.factorize(series.map(label_text, na_action="ignore"))
        kind = text_kind(len(distinct), int(series.count()))
    labels = tuple(label_text(label) for label in distinct)
    return Column(name, kind, labels), np.where(codes < 0, np.nan, codes)


def _are_numbers(series: pd.Series) -> bool:
    """Such as Decimal and Fraction, alone or among floats."""
    return series.dtype == object and all(
        isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in series.dropna()
    )


def frame_of(sheet: Sheet) -> pd.DataFrame:
    """Nominal columns become categorical, in their declared order; sparse rows stay sparse."""
    sparse = is_sparse(sheet.values)
    by_column = sheet.values.tocsc() if sparse else sheet.values
    series = {}
    for index, column in enumerate(sheet.columns):
        if sparse and column.kind == "numeric":
            cells = by_column[:, [index]].toarray().ravel()
            series[column.name] = pd.arrays.SparseArray(cells, fill_value=0.0)
            continue
        cells = by_column[:, [index]].toarray().ravel() if sparse else by_column[:, index]
        if column.kind == "nominal":
            codes = np.nan_to_num(cells, nan=-1).astype(int)
            series[column.name] = pd.Categorical.from_codes(codes, list(column.labels))
        elif column.kind == "string":
            series[column.name] = pd.array(sheet.texts(index), dtype="string")
        elif column.kind == "date":
            series[column.name] = pd.to_datetime(cells, unit="ms").round("us")
        else:
            series[column.name] = cells
    frame = pd.DataFrame(series)
    if (sheet.weights != 1).any():
        frame.attrs["weights"] = sheet.weights.tolist()
    return frame
