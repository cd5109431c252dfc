"""Which training rows a pool learns from, and which rows then judge it."""

from dataclasses import dataclass, replace

import numpy as np

from wekaens.bridge.sampling import running_sum_samples
from wekaens.core.arrays import Ints
from wekaens.core.splits import Split, stratified_folds, stratified_split
from wekaens.training.pool import Pool

_SMALL_DATA, _LARGE_DATA = 300, 10_000


@dataclass(frozen=True, eq=False)
class Scheme:
    """A member has one model for each part. Each model predicts its part's test rows."""

    parts: list[Split]
    # The rows that selectors see, in order. A bootstrap sample repeats some.
    rows: Ints
    refit: bool


def for_rows(pool: Pool, rows: int) -> Pool:
    """Settle `by-size`: more validation where it is cheap, less where it is not needed."""
    if pool.validation != "by-size":
        return pool
    if rows > _LARGE_DATA:
        return replace(pool, validation="holdout", refit=True)
    return replace(pool, validation="out-of-fold", repeats=2 if rows < _SMALL_DATA else 1)


def draw_scheme(pool: Pool, y: Ints, rng: np.random.Generator) -> Scheme:
    pool, everything = for_rows(pool, len(y)), np.arange(len(y))
    if pool.validation == "holdout":
        split = stratified_split(y, pool.percent, rng)
        return Scheme([split], split.test, pool.refit)
    if pool.validation == "out-of-fold":
        folds = [fold for _ in range(pool.repeats) for fold in stratified_folds(y, pool.folds, rng)]
        return Scheme(folds, everything, pool.refit)
    if pool.validation == "bootstrap":
        rows = np.sort(rng.integers(len(y), size=len(y)))
    else:
        rows = everything[:0] if pool.validation == "none" else everything
    return Scheme([Split(everything, np.unique(rows))], rows, refit=False)


class Bags:
    """A bagged pool's samples. Each is drawn when asked for, the same every time."""

    def __init__(self, pool: Pool, seed: int) -> None:
        self._pool, self._seed = pool, seed
        self._running_sums: dict[int, list[Ints]] = {}

    def sample(self, rows: Ints, bag: int) -> Ints:
        count = len(rows)
        if not self._pool.bags:
            return rows
        if self._pool.sampler == "bootstrap":
            return rows[np.random.default_rng([self._seed, 1, bag]).integers(count, size=count)]
        if count not in self._running_sums:
            self._running_sums[count] = running_sum_samples(count, self._pool.bags, self._seed)
        return rows[self._running_sums[count][bag]]


def validation_share(pool: Pool, rows: int) -> float:
    """Validation rows for each training row."""
    pool = for_rows(pool, rows)
    return {"none": 0, "holdout": pool.percent / 100}.get(pool.validation, 1)
