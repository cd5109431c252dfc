"""A fitted ensemble: fitting one, and voting with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from wekaens.bridge import jvm
from wekaens.bridge.filters import Filters
from wekaens.bridge.instances import Table
from wekaens.bridge.models import Model
from wekaens.bridge.options import check_options
from wekaens.bridge.workers import Lane
from wekaens.core.dataset import Dataset
from wekaens.core.seeds import stage_seeds
from wekaens.core.voting import Outcome, combine
from wekaens.formats.model_file import ModelInfo
from wekaens.selection.catalogue import run_selector, selector_identity
from wekaens.training.bisection import predict_members
from wekaens.training.methods import Method
from wekaens.training.shelf import Shelf
from wekaens.training.sweep import train_pool


@dataclass(frozen=True, eq=False)
class Ensemble:
    info: ModelInfo
    # For each member, the models that it averages.
    members: list[list[Model]]
    filters: Filters

    def voter(self, lane: Lane) -> Callable[[Dataset], Outcome]:
        """A function that predicts one block of rows after another, as if they were one table."""
        info = self.info
        members = lane.map(lambda models: [model.fresh() for model in models], self.members)

        def vote(block: Dataset) -> Outcome:
            table = lane.call(lambda: self.filters.apply(Table.of(block).unlabelled()))
            proba = predict_members(members, table, lane, info.threshold)
            return combine(proba, np.array(info.weights), info.vote)

        return vote


def fit_ensemble(
    data: Dataset, method: Method, filter_options: Sequence[str], seed: int, lane: Lane
) -> Ensemble:
    """The same ensemble that a run with a test file and this seed would score."""
    for options in filter_options:
        check_options(options, "filter")
    method.pool.check()
    pool_seed, selection_seed = stage_seeds(seed)
    filters, table = lane.call(lambda: Filters.fit(filter_options, Table.of(data)))
    selector = method.selector
    with Shelf() as shelf:
        pool = train_pool(method.pool, table, method.pool.seed_or(pool_seed), lane, shelf.put)
        selection = selector and run_selector(selector, pool.validation, selection_seed)
        chosen = selection.members.tolist() if selection else [0]
        members = lane.map(shelf.load, [pool.kept[index] for index in chosen])
    info = ModelInfo(
        method=method.name,
        parameters=selector_identity(selector) if selector else {},
        members=tuple(pool.members[index] for index in chosen),
        weights=tuple(selection.weights.tolist()) if selection else (1.0,),
        vote=selection.vote if selection else "average",
        filters=tuple(filter_options),
        validation_accuracy=selection.score if selection else None,
        left_out=pool.left_out,
        threshold=method.pool.threshold,
        seed=seed,
        rows=len(data),
        data_digest=data.digest,
        versions=jvm.versions(),
        header=data.header,
    )
    return Ensemble(info, members, filters)
