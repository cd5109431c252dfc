"""The nearest rows by Weka's EuclideanDistance, with ranges from the stored rows alone.

A number is scaled to its column's range. Two labels differ by 1 unless they are the same. A missing
value is as far as can be: 1 from a label or another missing value, and max(x, 1 - x) from a number.

A float32 matrix product finds the rows that can be among the nearest. Their distances are then
worked out one pair at a time, so that no answer depends on which rows are asked about together.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 2**19  # few enough to stay in the processor's cache
_FEWEST_ROWS_AT_ONCE = 32
_MOST_TERMS = 40
_FARTHEST = 1e12  # in ranges; its square still fits a float32
_DECIMALS = 12  # distances that agree this far are tied, and the earlier row is the nearer


class Nearest(NamedTuple):
    """Both by [row, neighbour], the nearest first. A distance is infinite where rows ran out."""

    rows: Ints
    distances: Floats


class Neighbours:
    def __init__(
        self, X: Floats, nominal: Bools, units: Ints | None = None, scale: bool = True
    ) -> None:
        """Rows of one unit, such as a group, are not each other's neighbours."""
        self.X, self.nominal = X, nominal
        self.units = np.arange(len(X)) if units is None else units
        numbers = X[:, ~nominal]
        self._low, self._width = np.zeros(numbers.shape[1]), np.ones(numbers.shape[1])
        if scale and len(X):
            self._low = np.nan_to_num(np.fmin.reduce(numbers))
            self._width = np.nan_to_num(np.fmax.reduce(numbers) - self._low)
        self._numbers, self._labels = self._scaled(X), X[:, nominal]
        self._with_gaps = np.isnan(self._numbers).any(axis=0)
        self._present = [np.unique(column[~np.isnan(column)]) for column in self._labels.T]
        # Every method on a fold asks about the same rows.
        self._answers: dict[tuple[bool, int], tuple[Floats, Nearest]] = {}

    def __len__(self) -> int:
        return len(self.X)

    def nearest(self, X: Floats | None, k: int) -> Nearest:
        """To each row of X; or with None, to each stored row, among those of other units."""
        key, asked = (X is None, k), self.X if X is None else X
        last = self._answers.get(key)
        if last is None or not np.array_equal(last[0], asked, equal_nan=True):
            last = self._answers[key] = asked.copy(), self._search(asked, k, X is None)
        return last[1]

    @cached_property
    def _with_many_labels(self) -> list[int]:
        """These columns are compared directly, since a term for each label would cost more."""
        return [place for place, labels in enumerate(self._present) if len(labels) > _MOST_TERMS]

    def _by_label(self, labels: Floats) -> list[Bools]:
        columns = zip(labels.T, self._present, strict=True)
        return [cells[:, None] == known for cells, known in columns if len(known) <= _MOST_TERMS]

    def _scaled(self, X: Floats) -> Floats:
        numbers = X[:, ~self.nominal] - self._low
        scaled = np.where(
            self._width > 0, numbers / np.where(self._width > 0, self._width, 1), 0 * numbers
        )
        return np.ascontiguousarray(scaled.clip(-_FARTHEST, _FARTHEST))

    def _search(self, X: Floats, k: int, among_others: bool) -> Nearest:
        found = Nearest(np.zeros((len(X), k), dtype=np.int64), np.full((len(X), k), np.inf))
        lacking = np.isnan(X[:, ~self.nominal]).sum(axis=0) > 0
        stored = self._stored_side(lacking)
        step = max(_CELLS_AT_ONCE // len(self), _FEWEST_ROWS_AT_ONCE)
        largest = np.abs(stored).max(axis=1)
        for start in range(0, len(X), step):
            block = X[start : start + step]
            numbers, labels = self._scaled(block), block[:, self.nominal]
            asked = self._asked_side(numbers, labels, lacking)
            rough = asked @ stored
            for column in self._with_many_labels:
                rough -= labels[:, [column]] == np.ascontiguousarray(self._labels[:, column])
            if among_others:
                rough[self.units[start : start + step, None] == self.units] = np.inf
            slack = (
                4e-7 * (len(stored) + 2) * (np.abs(asked) @ largest + len(self._with_many_labels))
            )
            bound = np.minimum(_kth_at_most(rough, k) + slack, np.finfo(np.float32).max)
            row, other = np.divmod(np.flatnonzero(rough <= bound[:, None]), len(self))
            squares = self._exact(numbers, labels, row, other).round(_DECIMALS)
            order = np.lexsort((other, squares, row))
            place = np.arange(len(row)) - np.searchsorted(row, row)
            kept, place = order[place < k], place[place < k]
            found.rows[start + row[kept], place] = other[kept]
            found.distances[start + row[kept], place] = np.sqrt(squares[kept])
        return found

    def _exact(self, numbers: Floats, labels: Floats, row: Ints, other: Ints) -> Floats:
        squares, step = np.zeros(len(row)), max(_CELLS_AT_ONCE // self.X.shape[1], 1)
        for start in range(0, len(row), step):
            pairs = slice(start, start + step)
            asked, stored = numbers[row[pairs]], self._numbers[other[pairs]]
            gap = asked - stored
            unknown = np.isnan(gap)
            gap[unknown] = _from_missing(np.fmax(asked[unknown], stored[unknown]))
            unlike = labels[row[pairs]] != self._labels[other[pairs]]
            squares[pairs] = (gap**2).sum(axis=1) + unlike.sum(axis=1)
        return squares

    # The product of the two sides is the squared distance, less what is the same for a whole row.
    # Their terms: a * -2s + s^2; a missing s; a missing a; and labels that match.

    def _stored_side(self, lacking: Bools) -> Floats:
        missing = np.isnan(self._numbers)
        filled = np.where(missing, 0, self._numbers)
        terms = [
            -2 * filled,
            (filled**2).sum(axis=1, keepdims=True),
            missing[:, self._with_gaps],
            ~missing[:, lacking] * _added_by_missing(self._numbers[:, lacking]),
            *(-1.0 * matches for matches in self._by_label(self._labels)),
        ]
        return np.ascontiguousarray(np.hstack(terms).T, dtype=np.float32)

    def _asked_side(self, numbers: Floats, labels: Floats, lacking: Bools) -> Floats:
        missing = np.isnan(numbers)
        terms = [
            np.where(missing, 0, numbers),
            np.ones((len(numbers), 1)),
            _added_by_missing(numbers[:, self._with_gaps]),
            missing[:, lacking],
            *self._by_label(labels),
        ]
        return np.hstack(terms).astype(np.float32)


def _from_missing(numbers: Floats) -> Floats:
    return np.where(np.isnan(numbers), 1, np.maximum(numbers, 1 - numbers))


def _added_by_missing(numbers: Floats) -> Floats:
    """The squared distance from a missing value, less that from the zero which stands in for it."""
    return _from_missing(numbers) ** 2 - np.nan_to_num(numbers) ** 2


def _kth_at_most(rough: Floats, k: int) -> Floats:
    """For each row, a value that at least k of its cells do not pass. It is cheap, and tight."""
    width = min(32 * k, rough.shape[1])
    least = rough[:, :width].copy()
    for start in range(width, rough.shape[1] - width + 1, width):
        np.minimum(least, rough[:, start : start + width], out=least)
    return np.partition(least, k - 1, axis=1)[:, k - 1]
