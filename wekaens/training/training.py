"""Training a pool on one set of rows. A model's fit, its folds and a run's folds all do this."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple, Self

import numpy as np

from wekaens.base.arrays import Floats, replace_columns
from wekaens.base.seeds import derive_seed, stage_seeds
from wekaens.bridge.filters import Filters
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Dataset
from wekaens.core.features import Features
from wekaens.learners.learner import Trained
from wekaens.recipe.pool import Pool
from wekaens.training.bisection import (
    Timed,
    fresh_members,
    member_output,
    timed_outputs,
)
from wekaens.training.deriving import without_rare_labels
from wekaens.training.models_on_disk import ModelsOnDisk
from wekaens.training.pool_fitting import FittedPool, Kept, fit_pool
from wekaens.training.validation import validation_features


class LabelNoise(NamedTuple):
    """Training labels made wrong on purpose, to see what that does to each method."""

    percent: float
    seed: int

    def applied(self, data: Dataset) -> Dataset:
        """Each such row gets another of the classes. More noise adds to the same wrong rows."""
        rng, y = np.random.default_rng(self.seed), data.y.astype(float)
        rows = rng.permutation(len(data))[: round(len(data) * self.percent / 100)]
        classes, place = np.unique(data.y, return_inverse=True)
        shifts = rng.integers(1, max(len(classes), 2), size=len(data))
        y[rows] = classes[(place + shifts) % len(classes)][rows]
        return replace(data, values=replace_columns(data.values, {data.schema.class_index: y}))


@dataclass(frozen=True)
class Training:
    """A pool, with the seeds that one fold gives it."""

    pool: Pool
    pool_seed: int
    selection_seed: int
    noise: LabelNoise | None

    @classmethod
    def of(cls, pool: Pool, label_noise: float, seed: int, fold: int = 0) -> Self:
        pool_seed, selection_seed = stage_seeds(seed, fold)
        noise = LabelNoise(label_noise, derive_seed(pool_seed, "noise")) if label_noise else None
        return cls(pool, pool.seed_or(pool_seed), selection_seed, noise)

    def fit(
        self,
        data: Dataset,
        runner: Runner,
        keep: Callable[[Trained], Kept],
        tells_progress: bool = False,
    ) -> FittedPool[Kept]:
        return fit_pool(self.pool, self._rows(data), self.pool_seed, runner, keep, tells_progress)

    def features(self, data: Dataset) -> Features | None:
        return validation_features(self.pool, self._rows(data), self.pool_seed)

    def _rows(self, data: Dataset) -> Dataset:
        """One of Weka's learners alone gets the rows with no class too, as it would in Weka."""
        if self.noise:
            return self.noise.applied(data.labelled())
        if self.pool.validation == "none" and self.pool.learners[0].weka:
            return data if data.with_unlabelled is None else data.with_unlabelled
        return data.labelled()

    def predict(self, train: Dataset, test: Dataset, runner: Runner) -> FittedPool[Floats]:
        """Fit the pool, and keep of each member only its outputs on the test rows."""
        if self.pool.forgets_rare_labels:
            train, test = without_rare_labels(train, train), without_rare_labels(train, test)
        rows = runner.call(lambda: Rows.of(test).unlabelled())
        fitted = (self._after_sweep if self.pool.is_swept else self._at_once)(train, rows, runner)
        pairs = zip(fitted.members, fitted.kept, strict=True)
        members = tuple(replace(one, predict_seconds=seconds) for one, (_, seconds) in pairs)
        return replace(fitted, members=members, kept=[outputs for outputs, _ in fitted.kept])

    def _at_once(self, train: Dataset, test: Rows, runner: Runner) -> FittedPool[Any]:
        @cache
        def filtered(filters: Filters) -> Rows:
            return filters.fresh().apply(test)

        def predict(member: Trained) -> Timed:
            pairs = [(one, filtered(chain)) for chain, one in member.models]
            began = time.thread_time()
            outputs = member_output([model.predict(rows) for model, rows in pairs])
            return outputs, time.thread_time() - began

        return self.fit(train, runner, predict)

    def _after_sweep(self, train: Dataset, test: Rows, runner: Runner) -> FittedPool[Any]:
        """Winners go to disk, and come back a few at a time for the bisection vote."""
        outputs: list[Timed] = []
        with ModelsOnDisk() as on_disk:
            fitted: FittedPool[Any] = self.fit(train, runner, on_disk.put)
            at_once = 2 * runner.threads
            for start in range(0, len(fitted.kept), at_once):
                loaded = runner.map(on_disk.load, fitted.kept[start : start + at_once])
                members = runner.call(partial(fresh_members, loaded))
                outputs += timed_outputs(members, test, runner, self.pool.block_rows)
        return replace(fitted, kept=outputs)
