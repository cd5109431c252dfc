"""Which rows a pool learns from, which rows then judge it, and where its filters are fitted."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import TrainingError
from wekaens.bridge.filters import Filters
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.bridge.sampling import forest_bag, forest_sample, running_sum_samples
from wekaens.core.dataset import Dataset
from wekaens.core.derived import Derived
from wekaens.core.features import Features
from wekaens.core.predictions import Member, Predictions
from wekaens.core.resampling import (
    AllRows,
    Bootstrap,
    Folds,
    Holdout,
    Population,
    Resampling,
    Split,
    bootstrap_sample,
    in_time_order,
    stratified_sample,
)
from wekaens.recipe.candidate import View
from wekaens.recipe.pool import Pool
from wekaens.training.deriving import derive

SMALL_DATA, LARGE_DATA = 300, 10_000
# The streams of random numbers that a pool's seed gives.
_SPLITS, _BAGS, _CAPS, _SUBSPACES = range(4)


def for_rows(pool: Pool, rows: int) -> Pool:
    """Settle `by-size`: more validation where it is cheap, less where it is not needed."""
    if pool.validation != "by-size":
        return pool
    if rows > LARGE_DATA:
        return replace(pool, validation="holdout", refit=True)
    refit = rows > (pool.refit_over_rows or rows)
    return replace(
        pool, validation="out-of-fold", refit=refit, repeats=2 if rows < SMALL_DATA else 1
    )


def inner_splits(pool: Pool, rows: Population, seed: int) -> list[Split]:
    """A member has one model for each split."""
    pool = for_rows(pool, len(rows))
    resamplings: dict[str, Resampling] = {
        "holdout": Holdout(pool.percent),
        "out-of-fold": Folds(pool.folds, pool.repeats),
        "bootstrap": Bootstrap(),
        "training": AllRows(),
        "out-of-bag": AllRows(),  # and then each member's own sample is struck out
        "none": AllRows(tests=False),
    }
    resampling = resamplings[pool.validation]
    if rows.times is None or (moments := len(np.unique(rows.times))) == 1:
        return resampling.splits(rows, [seed, _SPLITS])
    if isinstance(resampling, Folds):  # the first periods of a run hold few moments
        resampling = Folds(min(pool.folds, moments - 1))
    return in_time_order(resampling).splits(rows, [seed, _SPLITS])[::-1]  # a race takes the first


def judged_rows(splits: Sequence[Split]) -> Ints:
    """The rows that selectors see, in order. A bootstrap sample repeats some."""
    return splits[0].test if len(splits) == 1 else np.unique(np.hstack([s.test for s in splits]))


def _filters_come_first(pool: Pool, data: Dataset) -> bool:
    """As they do where members see their validation rows anyway, and no groups need tracing."""
    return bool(pool.filters) and not pool.validates_on_unseen_rows and data.groups is None


def validation_features(pool: Pool, data: Dataset, seed: int) -> Features | None:
    """Of the judged rows, before any filter. None where those are rows that filters made."""
    if _filters_come_first(pool, data):
        return None
    rows = judged_rows(inner_splits(pool, data.population, seed))
    nominal = [data.schema.columns[index].kind == "nominal" for index in data.schema.plain_features]
    units = rows if data.group_codes is None else data.group_codes[rows]
    return Features.of_codes(data.X[rows], nominal, units)


def validation_share(pool: Pool, rows: int) -> float:
    """Validation rows for each training row."""
    pool = for_rows(pool, rows)
    return {"none": 0, "holdout": pool.percent / 100}.get(pool.validation, 1)


@dataclass(frozen=True, eq=False)
class Part:
    """One split of the training rows, past the filters that were fitted on its training side."""

    split: Split
    filters: Filters
    # Models learn from `source.take(available)`, or from a sample of that.
    source: Rows
    available: Ints
    # The split's test rows, without their class.
    held_out: Rows
    # The same part in the derived columns of each view that has been asked for.
    views: dict[View | None, "Part"] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


class Validation:
    """The parts that a pool's models are trained and judged on. All members share them."""

    def __init__(self, pool: Pool, data: Dataset, seed: int, runner: Runner) -> None:
        self._pool, self._seed = for_rows(pool, len(data)), seed
        self.is_forest = pool.sampler == "forest" and pool.bags > 0
        self.boosting_rounds = pool.bags if pool.sampler == "adaboost" else 0
        self._running_sums: dict[int, list[Ints]] = {}
        self._groups, self._positive = data.group_codes, data.schema.positive_index
        grouped = self._groups is not None
        inside = bool(pool.filters) and not _filters_come_first(pool, data)
        outer = () if inside else pool.filters
        self._outer_filters, self.rows = runner.call(lambda: Filters.fit(outer, Rows.of(data)))
        self._inner_filters = pool.filters if inside else ()
        # A filter that was fitted on all rows would have seen those that are out of the bag.
        # And groups are known only before a filter, which may add or remove rows.
        own_filters = pool.validation == "out-of-bag" or (grouped and pool.draws_bags)
        derives = (
            any(learner.features for learner in pool.learners) and pool.validates_on_unseen_rows
        )
        self._part_for_each_bag = (inside or derives) and own_filters
        # Groups, and filters inside the bags, need bags that Weka does not draw.
        self._has_wekas_bags = self.is_forest and not grouped and not self._part_for_each_bag
        self._schema = data.schema
        self.rows.groups = self._groups

        population = Population(self.rows.strata, None, self._groups, data.times)
        splits = inner_splits(pool, population, seed)
        self.judged = judged_rows(splits)
        self.refit = self._pool.refit
        if self.refit:
            splits += AllRows(tests=False).splits(population, seed)
        self._per_bag = len(splits)
        if self._part_for_each_bag:
            bags = range(pool.bags)
            splits = [
                Split(self._bag(s.train, self._groups, bag), s.test) for bag in bags for s in splits
            ]
        self._parts = runner.map(self._part, splits)

    def predictions(
        self, outputs: Sequence[Floats], members: Sequence[Member] = (), rows: Ints | None = None
    ) -> Predictions:
        """From each member's outputs on all training rows: those on the judged rows, or these."""
        rows = self.judged if rows is None else rows
        weights = self.rows.weights[rows]
        return Predictions(
            np.array([member[rows] for member in outputs]),
            self.rows.y[rows],
            self.rows.labels,
            tuple(member.name for member in members) or ("",) * len(outputs),
            weights if weights.any() else np.ones(len(weights)),
            partial=self._pool.validation == "out-of-bag",
            positive=self._positive,
            model_bytes=tuple(member.model_bytes for member in members),
            nodes=tuple(member.nodes for member in members),
        )

    def parts(self, bag: int) -> list[Part]:
        """Those whose models are validated."""
        parts = self._all_parts(bag)
        return parts[:-1] if self.refit else parts

    def final_parts(self, bag: int) -> list[Part]:
        """Those whose models the member keeps."""
        parts = self._all_parts(bag)
        return parts[-1:] if self.refit else parts

    def seen_as(self, part: Part, view: View | None) -> Part:
        """Its columns are derived once, for all the members that take this view."""
        if view is None and not set(self._schema.rescaled) - {self._schema.target.name}:
            return part
        with part.lock:
            if view not in part.views:
                part.views[view] = self._derived(part, view)
            return part.views[view]

    def for_member(self, part: Part, view: View | None, place: int) -> Part:
        """In its view, and in the member's own subspace if the pool has those."""
        seen = self.seen_as(part, view)
        if not self._pool.subspace:
            return seen
        if seen.source.has_text:
            raise TrainingError("A subspace needs words in the place of text. Add that filter")
        width = len(seen.source.feature_columns)
        rng = np.random.default_rng([self._seed, _SUBSPACES, place])
        kept = np.sort(rng.permutation(width)[: max(round(self._pool.subspace * width), 1)])
        same = [Derived(int(at)) for at in kept]
        source, held_out = (
            rows.derived(same, list(rows.X[:, kept].T)) for rows in (seen.source, seen.held_out)
        )
        derived = [seen.filters.derived[at] for at in kept] if seen.filters.derived else same
        return Part(seen.split, part.filters.then(derived), source, seen.available, held_out)

    def _derived(self, part: Part, view: View | None) -> Part:
        rows = part.source.take(part.available)
        if rows.groups is None and part.source is self.rows:
            rows.groups = part.available  # a bag's copies of a row belong together
        derived, source = derive(rows, view, self._schema, self._seed)
        filters = part.filters.then(derived)
        return Part(
            part.split, filters, source, np.arange(len(rows)), filters.derive(part.held_out)
        )

    def sample(self, part: Part, bag: int, cap: int | None) -> Ints:
        """The rows of `part.source` that one model learns from."""
        rows = part.available
        if self._has_wekas_bags:
            return rows[forest_sample(part.source.weights[rows], self._seed, bag)]
        if not self._part_for_each_bag:
            rows = self._bag(rows, part.source.groups if self._groups is not None else None, bag)
        if cap is None or len(rows) <= cap:
            return rows
        # Each part draws its own rows, so that fold models together see more than the cap.
        rng = np.random.default_rng([self._seed, _CAPS, bag, int(rows.sum())])
        return rows[stratified_sample(part.source.strata[rows], cap, rng)]

    def rows_of(self, part: Part, sample: Ints, bag: int) -> Rows:
        if self._has_wekas_bags:
            return forest_bag(part.source.take(part.available), self._seed, bag)
        return part.source.take(sample)

    def in_bag(self, part: Part, sample: Ints) -> Ints:
        """The rows that a model, or its filters, saw and is therefore not judged on."""
        if self._pool.validation != "out-of-bag":
            return sample[:0]
        if self._part_for_each_bag:
            return part.split.train
        if self._groups is None:
            return sample
        return np.flatnonzero(np.isin(self._groups, self._groups[sample]))  # a cap may cut a group

    def _all_parts(self, bag: int) -> list[Part]:
        first = bag * self._per_bag if self._part_for_each_bag else 0
        return self._parts[first : first + self._per_bag]

    def _part(self, split: Split) -> Part:
        split = Split(split.train, np.unique(split.test))
        held_out = self.rows.take(split.test).unlabelled()
        if not self._inner_filters:
            return Part(split, self._outer_filters, self.rows, split.train, held_out)
        filters, source = Filters.fit(self._inner_filters, given := self.rows.take(split.train))
        if len(source) == len(given) and np.array_equal(source.y, given.y):  # still the same rows
            source.groups = given.groups
        return Part(split, filters, source, np.arange(len(source)), filters.fresh().apply(held_out))

    def _bag(self, rows: Ints, groups: Ints | None, bag: int) -> Ints:
        """A bagged pool's sample, the same every time that it is asked for."""
        count = len(rows)
        if not self._pool.draws_bags:
            return rows
        groups = None if groups is None else groups[rows]
        if self._pool.sampler != "running-sum" or groups is not None:
            rng = np.random.default_rng([self._seed, _BAGS, bag])
            return rows[bootstrap_sample(count, groups, rng)]
        if count not in self._running_sums:
            self._running_sums[count] = running_sum_samples(count, self._pool.bags, self._seed)
        return rows[self._running_sums[count][bag]]
