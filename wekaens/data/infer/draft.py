"""A table on its way to training: the roles that were asked for, and the decisions so far."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wekaens.base.arrays import Floats, Ints, Strings, pick_columns
from wekaens.base.notices import Notice
from wekaens.core.dataset import Dataset, Schema, checked_groups
from wekaens.core.decision import Decision, Effect
from wekaens.core.row_digests import copy_groups, row_digests
from wekaens.data.infer.targets import positive_label
from wekaens.data.table import Table
from wekaens.options.recipe import Roles


@dataclass(frozen=True, eq=False)
class Draft:
    table: Table
    options: Roles
    # The places of columns in the table, as the options give them.
    target: int
    ignored: frozenset[int]
    texts: frozenset[int]
    made_nominal: frozenset[int]
    group: int | None
    time: int | None
    # Whether the method's own filters or learners take string columns.
    reads_text: bool
    numbered_class: bool
    merged: tuple[tuple[str, str], ...]
    notices: tuple[Notice, ...]
    decisions: tuple[Decision, ...] = ()

    def after(self, decision: Decision) -> "Draft":
        notices, decisions = (*self.notices, decision.notice), (*self.decisions, decision)
        return replace(self, notices=notices, decisions=decisions)

    def decided(self, *effects: Effect) -> list[int]:
        """The places of the columns that decisions gave one of these effects."""
        names = (name for one in self.decisions if one.effect in effects for name in one.columns)
        return [self.table.find(name) for name in names]

    def has(self, effect: Effect) -> bool:
        return any(decision.effect == effect for decision in self.decisions)

    def names(self, places: Iterable[int | None]) -> tuple[str, ...]:
        return tuple(self.table.columns[place].name for place in places if place is not None)

    @cached_property
    def kept(self) -> list[int]:
        """The features and the target."""
        gone = {self.group, *self.ignored, *self.decided("ignore", "leave out", "group")}
        return [place for place in range(len(self.table.columns)) if place not in gone]

    @cached_property
    def unnamed(self) -> list[int]:
        """The features that no option speaks of."""
        named = {self.target, self.time, *self.texts, *map(self.table.find, self.options.keep)}
        return [place for place in self.kept if place not in named]

    @cached_property
    def labelled(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.table.column(self.target)))

    @cached_property
    def data(self) -> Dataset:
        """The labelled rows, as the decisions so far leave them."""
        table, rows = self.table, self.labelled
        values = table.values if len(rows) == len(table) else table.values[rows]
        weights = table.weights[rows]
        if self.has("reweigh"):
            weights = np.round(weights / weights[weights > 0].mean(), 12)
        data = Dataset(self._schema(), pick_columns(values, self.kept), weights, self.notices, rows)
        groups = copy_groups(data) if self.has("copies") else self._groups()
        return replace(data, groups=groups, times=self._times())

    @cached_property
    def distinct(self) -> Dataset:
        """Without copies, which would make any column seem to matter."""
        first = np.unique(row_digests(self.data), return_index=True)[1]
        return self.data if len(first) == len(self.data) else self.data.take(np.sort(first))

    def _groups(self) -> Strings | None:
        if self.group is not None:
            names = self.table.texts(self.group)
            return checked_groups([names[row] for row in self.labelled])
        for place in self.decided("group"):
            names = self.table.texts(place)
            return checked_groups([names[row] or f"row {row}" for row in self.labelled])
        return None

    def _times(self) -> Floats | None:
        for place in self.decided("time") if self.time is None else [self.time]:
            times = self.table.column(place)[self.labelled]
            return np.nan_to_num(times, nan=float(np.nanmin(times)))  # a gap is never tested
        return None

    def _schema(self) -> Schema:
        table, kept, missing = self.table, self.kept, self.table.missing_counts()
        is_regression, positive = self.options.is_regression, self.options.positive
        return Schema(
            columns=tuple(table.columns[place] for place in kept),
            class_index=kept.index(self.target),
            unused_columns=self.names(sorted(set(range(len(table.columns))) - set(kept))),
            merged=self.merged,
            empty_columns=self.names(place for place in kept if missing[place] == len(table)),
            class_position=self.target + 1,
            numbered_class=self.numbered_class and not is_regression,
            made_nominal=self.names(sorted(self.made_nominal & set(kept) - {self.target})),
            ignored=self.names(sorted({*self.ignored, *self.decided("ignore")} - {self.group})),
            group_column=next(iter(self.names([self.group, *self.decided("group")])), None),
            time_column=next(iter(self.names([self.time, *self.decided("time")])), None),
            groups_copies=self.has("copies"),
            rescaled=self.names(self.decided("rescale")),
            positive=None if is_regression else positive_label(table, self.target, positive),
            conventions=table.conventions,
            decisions=self.decisions,
        )
