"""Estimating, by fitting again in each fold, how a model will do on new rows."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import partial

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.bridge.queue import Runner
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.dataset import Dataset
from wekaens.core.resampling import in_time_order
from wekaens.metrics.scored import Scored
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.fitting import can_cross_fit, estimated_metrics, with_estimate
from wekaens.model.intervals import with_residuals
from wekaens.recipe.methods import Method
from wekaens.training.pool_fitting import python_learners_tamed
from wekaens.training.training import Training

_SMALL_FOR_ONE_LEARNER, _SMALL_FOR_A_POOL = 1000, 500


def folds_for_estimate(method: Method, data: Dataset, is_needed: bool) -> int | None:
    """Nested folds cost a fit each, so they come unasked only on a small table."""
    is_lone = not method.identity
    folds, most_rows = (10, _SMALL_FOR_ONE_LEARNER) if is_lone else (5, _SMALL_FOR_A_POOL)
    units = len(data) if data.groups is None else len(np.unique(data.groups))
    is_small = folds <= units and len(data) * max(len(data.schema.columns) / 40, 1) <= most_rows
    is_cheap = is_small and not method.pool.time_limit and not can_cross_fit(method)
    return folds if is_needed or is_cheap else None


def out_of_fold(data: Dataset, method: Method, folds: int, runner: Runner) -> tuple[Scored, Ints]:
    """Do all that `fit` does again inside each fold. Gives the tested rows' answers and places."""
    recipe, pool = method.recipe, method.pool.for_columns(data.schema)
    resampling = WekaFolds(folds) if data.times is None else in_time_order(WekaFolds(folds))
    splits = runner.call(lambda: resampling.splits(data.population, recipe.seed))

    def tested(fold: int) -> Floats:
        train, test = map(data.take, splits[fold])
        training = Training.of(pool, recipe.label_noise, recipe.seed, fold)
        fitted = training.predict(train, test, runner.sibling())
        features = partial(training.features, train)
        combiner = method.choose(fitted.validation, training.selection_seed, features)
        return Scored(
            combiner.apply(np.array(fitted.kept), test.X), test.y, test.weights
        ).as_array()

    # These threads only wait for the runner's, and give up when it is closed.
    drivers = ThreadPoolExecutor(runner.threads)
    try:
        with python_learners_tamed():
            parts = [
                drivers.submit(copy_context().run, tested, fold) for fold in range(len(splits))
            ]
            rows = np.concatenate([part.result() for part in parts])
    finally:
        drivers.shutdown(wait=False, cancel_futures=True)
    places = np.concatenate([split.test for split in splits])
    in_order = np.argsort(places)
    return Scored.of_array(rows[in_order], data.schema.positive_index), places[in_order]


def with_nested_folds(
    ensemble: Ensemble, data: Dataset, method: Method, folds: int, runner: Runner, in_full: bool
) -> tuple[Ensemble, Evaluation, Dataset]:
    """With their scores, and the rows that they tested."""
    scored, places = out_of_fold(data, method, folds, runner)
    shown, tested = () if in_full else estimated_metrics(method), data.take(places)
    nested = Evaluation(scored, data.schema.labels, tested.groups, shown).beside_the_past(
        data, places
    )
    details = with_estimate(ensemble.info.details, nested, folds)
    if data.schema.is_regression and method.pool.validation == "none":
        details = with_residuals(details, scored)
    return replace(ensemble, info=replace(ensemble.info, details=details)), nested, tested
