"""A model's profile of its training rows, and the checks of new rows against it."""

import warnings
from collections.abc import Iterator

import numpy as np

from wekaens.base.arrays import Floats, is_sparse
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Dataset, Schema
from wekaens.core.row_digests import (
    BITS_A_ROW,
    Digests,
    marks_of,
    matches,
    row_digests,
    sampled,
    share_with_a_twin,
)
from wekaens.data.table import Table
from wekaens.store.model_details import Profile

_MOST_DIGESTS, _MOST_ROWS_FOR_RANGES = 20_000, 20_000
_FEWEST_ROWS, _BEYOND_DOUBT = 10, 1e-3


def profile_of(data: Dataset, bits_a_row: float = BITS_A_ROW) -> Profile:
    schema, names = data.schema, [column.name for column in data.schema.columns]
    gaps = Table(schema.columns, data.values, data.weights).missing_counts() / len(data)
    # New IDs and new dates lie outside the old ones as a matter of course.
    rising = {
        *schema.identifiers,
        schema.time_column,
        schema.clock_column,
        schema.key_column,
        schema.target.name,
    }
    numeric = [
        at for at, c in enumerate(schema.columns) if c.kind == "numeric" and c.name not in rising
    ]
    numeric = [] if is_sparse(data.values) else [at for at in numeric if gaps[at] < 0.9]
    ends = (
        _ends(data.values[:: len(data) // _MOST_ROWS_FOR_RANGES + 1][:, numeric]) if numeric else []
    )
    rows = row_digests(data)
    share = min(_MOST_DIGESTS / len(data), 1.0)
    return Profile(
        ranges={names[at]: (a, b, c, d) for at, (a, b, c, d) in zip(numeric, ends, strict=True)},
        missing={name: float(share) for name, share in zip(names, gaps, strict=True) if share},
        span=None if data.times is None else (float(data.times.min()), float(data.times.max())),
        twins=share_with_a_twin(rows) + 0.5 / len(data),
        marks=marks_of(sampled(rows, share), bits_a_row) if bits_a_row else "",
        marked_share=share,
    )


def _ends(numbers: Floats) -> list[list[float]]:
    with warnings.catch_warnings(action="ignore"):  # of a column with no value in the sample
        quantile = np.nanquantile if np.isnan(numbers).any() else np.quantile
        return quantile(numbers, [0, 0.05, 0.95, 1], axis=0).T.tolist()


def _binomial_tail(seen: int, tried: int, chance: float) -> float:
    """The chance of so many or more. Importing scipy for it would take a fifth of a `predict`."""
    counts = np.arange(1, tried + 1)
    steps = np.log((tried + 1 - counts) / counts * chance / (1 - chance))
    return float(np.exp(tried * np.log1p(-chance) + np.cumsum(steps)[seen - 1 :]).sum())


class Watch:
    """Counts what is unusual in one block of new rows after another."""

    def __init__(self, profile: Profile | None, schema: Schema) -> None:
        """A model with no profile gets no checks."""
        self._profile, self._schema = profile or Profile(ranges={}, missing={}), schema
        self._is_blind = profile is None
        names = [column.name for column in schema.columns]
        self._numeric = [at for at, name in enumerate(names) if name in self._profile.ranges]
        ends = [self._profile.ranges[names[at]] for at in self._numeric]
        least, low, high, greatest = np.reshape(ends, (-1, 4)).T
        self._usual = low - (high - low) / 2, high + (high - low) / 2
        self._possible = least - 3 * (greatest - least), greatest + 3 * (greatest - least)
        self.rows, self.missing = 0, np.zeros(len(names), dtype=int)
        self._known, self._unusual, self._wild = np.zeros((3, len(self._numeric)), dtype=int)
        self._digests: list[Digests] = []
        self._earlier = 0

    def add(self, data: Dataset, table: Table | None = None, is_scored: bool = True) -> None:
        """`table` has the rows as they were read, when an unseen label was not yet missing."""
        table = table or Table(data.schema.columns, data.values, data.weights)
        gaps = dict(zip(table.names, table.missing_counts(), strict=True))
        self.rows += len(data)
        self.missing += [gaps.get(column.name, len(data)) for column in self._schema.columns]
        if self._numeric and not is_sparse(data.values):
            numbers = data.values[:, self._numeric]
            self._known += (~np.isnan(numbers)).sum(axis=0)
            for count, (low, high) in ((self._unusual, self._usual), (self._wild, self._possible)):
                count += ((numbers < low) | (numbers > high)).sum(axis=0)
        scored = data.has_class & is_scored
        if self._profile.marks and scored.any():
            self._digests.append(row_digests(data)[scored])
        if self._profile.span and self._schema.time_column in table.names:
            place = table.names.index(str(self._schema.time_column))
            if not table.columns[place].is_text:
                self._earlier += int((table.column(place)[scored] < self._profile.span[1]).sum())

    def notices(self) -> list[Notice]:
        if self._is_blind:
            return []
        checks = [self._rows_seen(), self._not_later(), self._out_of_range(), self._often_missing()]
        return [found for check in checks for found in check]

    @property
    def has_training_rows(self) -> bool:
        return any(self._rows_seen())

    def _rows_seen(self) -> Iterator[Notice]:
        if not self._digests:
            return
        digests = sampled(np.concatenate(self._digests), self._profile.marked_share)
        (seen, strangers), tried = matches(digests, self._profile.marks), len(digests)
        chance = strangers + (1 - strangers) * min(self._profile.twins, 1)
        if seen <= tried * chance + 2 * np.sqrt(tried * chance * (1 - chance)):
            return
        if _binomial_tail(seen, tried, chance) < _BEYOND_DOUBT:
            yield notice("training-rows", share=(seen / tried - strangers) / (1 - strangers))

    def _not_later(self) -> Iterator[Notice]:
        if self._earlier:
            yield notice("not-later", rows=self._earlier, column=self._schema.time_column)

    def _out_of_range(self) -> Iterator[Notice]:
        is_shifted = (self._known >= _FEWEST_ROWS) & (self._unusual > 0.6 * self._known)
        far = np.flatnonzero(is_shifted | (self._wild > 0.2 * self._known))
        if len(far):
            names = [self._schema.columns[self._numeric[at]].name for at in far]
            _, low, high, _ = self._profile.ranges[names[0]]
            yield notice("out-of-range", columns=names, low=low, high=high)

    def _often_missing(self) -> Iterator[Notice]:
        names = []
        for at, column in enumerate(self._schema.columns):
            then = self._profile.missing.get(column.name, 0)
            # Far more often, and more than chance allows in so few rows.
            allowed = then + max(
                0.25, 4 * np.sqrt(max(then * (1 - then), 0.05) / max(self.rows, 1))
            )
            if at != self._schema.class_index and self.missing[at] > allowed * self.rows >= 3:
                names.append(column.name)
        if names:
            yield notice("often-missing", columns=names)
