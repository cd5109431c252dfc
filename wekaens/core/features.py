"""The features of validation rows, and new rows in the same terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, listing
from wekaens.base.text import label_text
from wekaens.core.neighbours import Neighbours

# What pandas calls the contents of a column of Python's own numbers.
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True, eq=False)
class Features:
    neighbours: Neighbours
    # From a DataFrame: each column's name, with its labels or else None.
    columns: dict[str, list[str] | None] | None = None

    @classmethod
    def of_codes(cls, X: Any, nominal: Sequence[bool], units: Ints | None = None) -> Self:
        if not len(nominal):
            raise InputError("There is no feature but text to find neighbours by. Add one.")
        return cls(Neighbours(_dense(X), np.array(nominal, dtype=bool), units))

    @classmethod
    def of_users(cls, X: Any) -> Self:
        """From an array of numbers, or from a DataFrame that may hold labels too."""
        if not hasattr(X, "columns"):
            return cls.of_codes(numbers := _dense(X), [False] * numbers.shape[1])
        columns = {str(name): _labels_of(series) for name, series in X.items()}
        nominal = np.array([labels is not None for labels in columns.values()])
        return cls(Neighbours(_coded(X, columns), nominal), columns)

    def alike(self, X: Any, rows: int) -> Floats:
        """New rows, as the stored ones are coded."""
        if X is None:
            raise InputError("This method chooses members for each row. Give their features as X.")
        values = _coded(X, self.columns) if self.columns and hasattr(X, "columns") else _dense(X)
        if values.shape != (wanted := (rows, self.neighbours.X.shape[1])):
            raise InputError(f"X has shape {values.shape}. Give one of {wanted}.")
        return values


def _labels_of(series: Any) -> list[str] | None:
    """None for a column of numbers."""
    from pandas.api.types import infer_dtype  # slow to import

    held = infer_dtype(series)
    if held.startswith(("date", "time", "period")):
        raise InputError(f"X's column {series.name!r} holds dates or times. Give them as numbers.")
    if series.dtype.kind in "iuf" or held in _NUMBERS:
        return None
    return sorted(set(map(label_text, series.dropna())))


def _dense(X: Any) -> Floats:
    if hasattr(X, "toarray"):
        limits.DENSE_CELLS.check(X.shape[0] * X.shape[1], "This sparse table, in full,")
        X = X.toarray()
    try:
        values = np.asarray(X, dtype=float)
    except ValueError as error:
        raise InputError(f"X is not all numbers ({error}). Give labels in a DataFrame.") from error
    if values.ndim != 2:
        raise InputError(f"X has shape {values.shape}. Give it as (rows, features).")
    return np.where(np.isinf(values), np.nan, values)


def _coded(frame: Any, columns: dict[str, list[str] | None]) -> Floats:
    found = {str(name): series for name, series in frame.items()}
    if absent := [name for name in columns if name not in found]:
        raise InputError(f"X lacks the columns {listing(absent)}. Add them.")
    cells = []
    for name, labels in columns.items():
        series = found[name]
        if labels is not None:
            codes = {label: code for code, label in enumerate(labels)}
            series = series.astype(object).map(label_text, na_action="ignore").map(codes)
        cells.append(series.to_numpy(na_value=np.nan, dtype=object))
    return _dense(np.column_stack(cells))
