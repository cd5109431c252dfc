"""Tables of data, as plain arrays that can travel to another process."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import (
    Bools,
    Floats,
    Ints,
    Matrix,
    Strings,
    Targets,
    column_values,
    is_sparse,
    pick_columns,
)
from wekaens.base.errors import InputError, counted, unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.text import label_text
from wekaens.core.decision import Decision
from wekaens.core.resampling import Population

Kind = Literal["numeric", "nominal", "date", "string"]


ISO_DATE_FORMAT = "yyyy-MM-dd'T'HH:mm:ss"


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str = ""
    # Some of Weka's learners, such as NaiveBayes, count a column so much.
    weight: float = 1.0

    @property
    def is_text(self) -> bool:
        return self.kind in ("nominal", "string")


@dataclass(frozen=True)
class DateStyle:
    # Of day, month and year, if the training rows showed it.
    order: str | None = None
    # A year of two digits lies in the hundred years from this one.
    first_year: int | None = None


@dataclass(frozen=True)
class Conventions:
    """How the text of the training table was read. New rows are read in the same way."""

    decimal: str | None = None
    # The texts that mean missing, if they are not the usual ones.
    missing: tuple[str, ...] | None = None
    dates: dict[str, DateStyle] = field(default_factory=dict)
    # Times are those of the clock as written, unless they were turned into UTC.
    in_utc: bool = False
    first_year: int = 1950


@dataclass(frozen=True)
class Schema:
    """Every decision about a table. `info` prints it, a model stores it, and it reads new rows."""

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
    # Columns that the user asked to take as labels, and to leave out.
    made_nominal: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    group_column: str | None = None
    time_column: str | None = None
    # Whether rows that are copies of each other form the groups.
    groups_copies: bool = False
    # Columns whose unit or offset would hide them from Weka's trees.
    rescaled: tuple[str, ...] = ()
    # The label that sensitivity, precision and a threshold are about.
    positive: str | None = None
    conventions: Conventions = field(default_factory=Conventions)
    # What was found out from the rows, beyond what the user said.
    decisions: tuple[Decision, ...] = ()
    # Features whose labels may name people, and so appear on no page and in no notice.
    label_keys: tuple[str, ...] = ()
    # In a model whose key is a number: those that it knows. As with labels, others are missing.
    key_values: tuple[float, ...] = ()

    @property
    def target(self) -> Column:
        return self.columns[self.class_index]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.target.labels

    @property
    def is_regression(self) -> bool:
        return self.target.kind == "numeric"

    @property
    def positive_index(self) -> int | None:
        return None if self.positive is None else self.labels.index(self.positive)

    @property
    def key_column(self) -> str | None:
        """A feature for whose new values the model is worse."""
        return next((one.columns[0] for one in self.decisions if one.effect == "key"), None)

    @property
    def clock_column(self) -> str | None:
        """A feature beyond whose last value the model is worse."""
        return next((one.columns[0] for one in self.decisions if one.effect == "clock"), None)

    def place_of(self, name: str) -> int:
        return [column.name for column in self.columns].index(name)

    def without_key_labels(self, notices: Iterable[Notice]) -> list[Notice]:
        """A notice that would quote the labels of a key or an ID names only the column."""
        ids = (
            name
            for one in self.decisions
            if one.effect in ("ignore", "group")
            for name in one.columns
        )
        keys, found = {*self.label_keys, *ids, self.group_column, self.key_column} - {None}, []
        for one in notices:
            if one.facts.get("column") in keys and one.facts.keys() & {"label", "labels"}:
                kind = "new-keys" if one.kind == "new-labels" else "key-spellings"
                one = notice(kind, column=one.facts["column"], cells=one.facts.get("cells"))
            found.append(one)
        return found

    @property
    def names_in_file(self) -> list[str]:
        return [*(column.name for column in self.columns), *self.unused_columns]

    @property
    def plain_features(self) -> list[int]:
        """The places of the features that are not text."""
        places = (index for index, column in enumerate(self.columns) if column.kind != "string")
        return [index for index in places if index != self.class_index]

    @property
    def has_text(self) -> bool:
        return any(column.kind == "string" for column in self.columns)

    def without_texts(self) -> "Schema":
        """A string column's labels are the rows' own texts, which a model has no use for."""
        bare = (replace(c, labels=()) if c.kind == "string" else c for c in self.columns)
        return replace(self, columns=tuple(bare))

    @property
    def features(self) -> tuple[Column, ...]:
        return self.columns[: self.class_index] + self.columns[self.class_index + 1 :]


def as_targets(cells: Floats, is_regression: bool) -> Targets:
    """Numbers stay as they are. A label becomes its code, or -1 where it is missing."""
    return cells if is_regression else np.nan_to_num(cells, nan=-1).astype(np.int64)


def strata_of(y: Targets, is_regression: bool) -> Ints:
    """Each class is a stratum. Numbers are all of one."""
    return np.zeros(len(y), dtype=np.int64) if is_regression else y


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    values: Matrix
    weights: Floats
    notices: tuple[Notice, ...] = ()
    # Each row's place among the rows of its file, from 0; None while that is its place here.
    places: Ints | None = None
    # The name of each row's group.
    groups: Strings | None = None
    times: Floats | None = None
    # With `as_weka`: the whole file, if it has rows with no class. Weka draws those too.
    with_unlabelled: "Dataset | None" = None

    def __len__(self) -> int:
        return self.values.shape[0]

    @cached_property
    def y(self) -> Targets:
        cells = column_values(self.values, self.schema.class_index)
        return as_targets(cells, self.schema.is_regression)

    @property
    def strata(self) -> Ints:
        return np.where(self.has_class, strata_of(self.y, self.schema.is_regression), -1)

    @property
    def has_class(self) -> Bools:
        return ~np.isnan(column_values(self.values, self.schema.class_index))

    @cached_property
    def digest(self) -> str:
        """SHA-256 of values, weights, labels and their order. Names of columns are left out."""
        layout: list[object] = [
            self.schema.class_index,
            [column.labels for column in self.schema.columns],
        ]
        if any(column.weight != 1 for column in self.schema.columns):
            layout.append([column.weight for column in self.schema.columns])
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
        groups = None if self.groups is None else self.groups[rows]
        times = None if self.times is None else self.times[rows]
        places = self.row_numbers[rows]
        return Dataset(
            self.schema, self.values[rows], self.weights[rows], (), places, groups, times
        )

    def labelled(self) -> "Dataset":
        return self if self.has_class.all() else self.take(np.flatnonzero(self.has_class))

    @cached_property
    def X(self) -> Matrix:
        """The features, without any text."""
        return pick_columns(self.values, self.schema.plain_features)

    @cached_property
    def population(self) -> Population:
        return Population(self.strata, None, self.group_codes, self.times)

    @cached_property
    def group_codes(self) -> Ints | None:
        return None if self.groups is None else np.unique(self.groups, return_inverse=True)[1]


def positive_class(labels: tuple[str, ...], classes: Targets, asked: object) -> int | None:
    """The one asked for. By default the rarer of two classes, or of two equals the later."""
    if asked is not None:
        return labels.index(label_named(label_text(asked), labels))
    present, counts = np.unique(classes, return_counts=True)
    if len(present) != 2:
        return None
    return int(present[0] if counts[0] < counts[1] else present[1])


def label_named(asked: str, labels: tuple[str, ...]) -> str:
    """Find the positive label. Python's True is also the `true` or `TRUE` of a file."""
    alike = [label for label in labels if label.casefold() == asked.casefold()]
    if asked not in labels and len(alike) != 1:
        raise unknown("positive label", asked, labels)
    return asked if asked in labels else alike[0]


def checked_groups(names: Sequence[str | None]) -> Strings:
    if lacking := sum(name is None for name in names):
        raise InputError(
            f"The group is missing in {counted(lacking, 'row')}. Fill it in, with a name of its "
            "own for a row that belongs to no other."
        )
    return np.array(names, dtype=object)


def unlabelled(schema: Schema, X: Floats) -> Dataset:
    return Dataset(schema, np.insert(X, schema.class_index, np.nan, axis=1), np.ones(len(X)))


def dense_features(data: Dataset) -> tuple[Floats, Bools]:
    """With which of them are labels."""
    limits.DENSE_CELLS.check(len(data) * len(data.schema.columns), "This table, in full,")
    nominal = np.array([column.kind == "nominal" for column in data.schema.features])
    return data.X.toarray() if is_sparse(data.X) else data.X, nominal
