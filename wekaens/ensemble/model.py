"""A fitted ensemble: fitting one, and voting with it."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np

from wekaens.bridge import jvm
from wekaens.bridge.queue import Lane
from wekaens.bridge.rows import Rows
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset, Header
from wekaens.core.seeds import stage_seeds
from wekaens.core.voting import Outcome
from wekaens.ensemble.bisection import Members, fresh_members, predict_members
from wekaens.ensemble.fitting import fit_pool
from wekaens.ensemble.methods import Method
from wekaens.ensemble.shelf import Shelf
from wekaens.selection.catalogue import run_selector, selector_parameters
from wekaens.store.model_file import Details, ModelInfo


@dataclass(frozen=True, eq=False)
class Ensemble:
    info: ModelInfo
    # For each member, the models that it averages.
    members: Members
    combiner: Combiner

    def voter(self, lane: Lane) -> Callable[[Dataset], Outcome]:
        """A function that predicts one block of rows after another, as if they were one table."""
        members = lane.call(lambda: fresh_members(self.members))

        def vote(block: Dataset) -> Outcome:
            rows = lane.call(lambda: Rows.of(block).unlabelled())
            return self.combiner.combine(predict_members(members, rows, lane, self.info.block_rows))

        return vote


def fit_ensemble(data: Dataset, method: Method, seed: int, lane: Lane) -> Ensemble:
    """The same ensemble that a run with a test file and this seed would score."""
    method.pool.check()
    pool_seed, selection_seed = stage_seeds(seed)
    with Shelf() as shelf:
        pool = fit_pool(method.pool, data, method.pool.seed_or(pool_seed), lane, shelf.put)
        combiner = run_selector(method.selector, pool.validation, selection_seed)
        members = lane.map(shelf.load, [pool.kept[index] for index in combiner.members])
    info = ModelInfo(
        method=method.name,
        parameters=method.selector_identity or {},
        members=tuple(pool.members[index] for index in combiner.members),
        weights=tuple(combiner.weights.tolist()),
        vote=combiner.vote,
        filters=method.pool.filters,
        validation_accuracy=None if np.isnan(combiner.score) else combiner.score,
        left_out=pool.left_out,
        block_rows=method.pool.block_rows,
        seed=seed,
        rows=len(data),
        data_digest=data.digest,
        versions=jvm.versions(),
        header=data.header,
        classes=_numbers_of(data.header),
        details=Details(recipe=_recipe(method), from_array=False),
    )
    return Ensemble(info, members, combiner)


def _numbers_of(header: Header) -> tuple[int, ...] | None:
    """The labels as pandas would read them from the same file, if that is as numbers."""
    if not header.numbered_class or not all(re.fullmatch(r"[+-]?\d+", x) for x in header.labels):
        return None
    numbers = tuple(map(int, header.labels))
    return numbers if len(set(numbers)) == len(numbers) else None


def _recipe(method: Method) -> dict[str, object]:
    """The arguments with which an estimator would fit the same way."""
    recipe: dict[str, object] = {"method": method.use, "filters": method.pool.filters}
    if method.selector_identity is not None:
        recipe["pool"] = asdict(replace(method.pool, filters=()))
        recipe["parameters"] = selector_parameters(method.selector)
    return recipe
