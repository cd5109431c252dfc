"""Tables of data, as plain arrays that can travel to another process."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from wekaens.core.arrays import Floats, Ints

Kind = Literal["numeric", "nominal", "date", "string"]

# A 2-D float array, or a scipy CSR array for sparse rows. Missing is NaN, a label is its index,
# and a date is milliseconds since 1970 in UTC.
Matrix = Any

ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = ""

    @property
    def is_text(self) -> bool:
        return self.kind in ("nominal", "string")


@dataclass(frozen=True)
class Header:
    """The columns that a model was trained on."""

    columns: tuple[Column, ...]
    class_index: int
    # Columns of the file that took no part in training, and features that look like IDs.
    unused_columns: tuple[str, ...] = ()
    identifiers: tuple[str, ...] = ()
    # Pairs of a class label in the file and the label that it was merged into.
    merged: tuple[tuple[str, str], ...] = ()
    # Features that had no value in training, and so no true type.
    empty_columns: tuple[str, ...] = ()
    # The class's place among the columns of the file, from 1.
    class_position: int | None = None
    # Whether the file held the class as numbers.
    numbered_class: bool = False

    @property
    def target(self) -> Column:
        return self.columns[self.class_index]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.target.labels

    @property
    def features(self) -> tuple[Column, ...]:
        return self.columns[: self.class_index] + self.columns[self.class_index + 1 :]


@dataclass(frozen=True, eq=False)
class Dataset:
    header: Header
    values: Matrix
    weights: Floats
    notices: tuple[str, ...] = ()
    # Each row's place among the rows of its file, from 0; None while that is its place here.
    places: Ints | None = None

    def __len__(self) -> int:
        return self.values.shape[0]

    @cached_property
    def y(self) -> Ints:
        """The class of each row, or -1 where it is missing."""
        codes = column_values(self.values, self.header.class_index)
        return np.nan_to_num(codes, nan=-1).astype(np.int64)

    @cached_property
    def digest(self) -> str:
        """SHA-256 of values, weights, labels and their order. Names of columns are left out."""
        layout = [self.header.class_index, [column.labels for column in self.header.columns]]
        digest = hashlib.sha256(json.dumps(layout).encode())
        values = self.values
        parts = [values.data, values.indices, values.indptr] if is_sparse(values) else [values]
        for part in (*parts, self.weights):
            # NaN has many bit patterns, and so has zero.
            digest.update(np.where(np.isnan(part), np.inf, part + 0.0).astype("<f8").tobytes())
        return digest.hexdigest()

    @property
    def row_numbers(self) -> Ints:
        return np.arange(len(self)) if self.places is None else self.places

    def take(self, rows: Ints) -> "Dataset":
        places = self.row_numbers[rows]
        return Dataset(self.header, self.values[rows], self.weights[rows], places=places)


def is_sparse(values: Matrix) -> bool:
    return not isinstance(values, np.ndarray)


def column_values(values: Matrix, index: int) -> Floats:
    return values[:, [index]].toarray().ravel() if is_sparse(values) else values[:, index]
