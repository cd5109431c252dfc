"""Estimating, by fitting again in each fold, how a model will do on new rows."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats, replace_columns
from wekaens.base.errors import InputError, TrainingError
from wekaens.base.notices import notice, warn
from wekaens.bridge.queue import Runner
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset, Schema
from wekaens.core.left_out import left_out_notices
from wekaens.core.resampling import Split, folds_of_groups, in_time_order, with_labelled_tests
from wekaens.core.units import calendar_digits, evenly_spaced
from wekaens.data.infer.clocks import LATER
from wekaens.metrics.scored import Scored
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.intervals import errors_of
from wekaens.recipe.methods import Method
from wekaens.recipe.pool import Pool
from wekaens.store.model_details import Errors, Estimate
from wekaens.training.pool_fitting import python_learners_tamed
from wekaens.training.training import Training
from wekaens.training.validation import judged_rows

_SMALL_FOR_ONE_LEARNER, _SMALL_FOR_A_POOL = 1000, 500
_KEY_FOLDS = 5


def folds_for_estimate(method: Method, data: Dataset, is_needed: bool) -> int | None:
    """Nested folds cost a fit each, so they come unasked only on a small table."""
    is_lone = not method.identity
    folds, most_rows = (10, _SMALL_FOR_ONE_LEARNER) if is_lone else (5, _SMALL_FOR_A_POOL)
    units = len(data) if data.groups is None else len(np.unique(data.groups))
    is_small = folds <= units and len(data) * max(len(data.schema.columns) / 40, 1) <= most_rows
    is_cheap = is_small and not method.pool.time_limit and not can_cross_fit(method, method.pool)
    return folds if is_needed or is_cheap else None


class Chosen(NamedTuple):
    """A model's own members, and how they vote."""

    pool: Pool
    combiner: Combiner


def out_of_fold(
    data: Dataset,
    method: Method,
    splits: Sequence[Split],
    runner: Runner,
    chosen: Chosen | None = None,
    new_key: int | None = None,
) -> Scored:
    """The answers on the tested rows, in their order. Each fold does all that `fit` does.

    With `chosen`, it trains only those members. The column `new_key` is missing in each test.
    """
    recipe, pool = method.recipe, method.pool.for_columns(data.schema)
    if chosen:
        learners = tuple(one.at_any_size() for one in chosen.pool.learners)
        pool = replace(chosen.pool, learners=learners, validation="none", refit=False)

    def tested(fold: int) -> Floats:
        train, test = map(data.take, splits[fold])
        if new_key is not None:
            test = replace(
                test, values=replace_columns(test.values, {new_key: np.full(len(test), np.nan)})
            )
        training = Training.of(pool, recipe.label_noise, recipe.seed, fold)
        fitted = training.predict(train, test, runner.sibling())
        if not chosen:
            combiner = method.choose(
                fitted.validation, training.selection_seed, partial(training.features, train)
            )
            outcome = combiner.apply(np.array(fitted.kept), test.X)
        elif fitted.left_out and fitted.places != pool.only:
            raise TrainingError(str(left_out_notices(fitted.left_out)[-1]))
        else:
            outcome = chosen.combiner.combine(fitted.kept, test.X)
        return Scored(outcome, test.y, test.weights).as_array()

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
    in_order = np.argsort(np.concatenate([split.test for split in splits]))
    return Scored.of_array(rows[in_order], data.schema.positive_index)


def with_nested_folds(
    ensemble: Ensemble, data: Dataset, method: Method, folds: int, runner: Runner, in_full: bool
) -> tuple[Ensemble, Evaluation, Dataset]:
    """With their scores, and the rows that they tested."""
    resampling = WekaFolds(folds) if data.times is None else in_time_order(WekaFolds(folds))
    data = data if data.with_unlabelled is None else data.with_unlabelled
    splits = runner.call(lambda: resampling.splits(data.population, method.recipe.seed))
    splits = with_labelled_tests(splits, data.population)
    scored, tested = out_of_fold(data, method, splits, runner), data.take(judged_rows(splits))
    shown = () if in_full else estimated_metrics(method)
    nested = Evaluation(scored, data.schema.labels, tested.groups, shown).beside_the_past(
        data, splits
    )
    details, own = ensemble.info.details, replace(estimate_from(nested, data.schema), folds=folds)
    if details.estimate.errors.residuals:  # those of the model's own members
        own = replace(own, errors=details.estimate.errors)
    others = widening_with_time(scored, data, splits) + other_estimates(data, method, runner)
    details = replace(details, estimate=own, other_estimates=others)
    return replace(ensemble, info=replace(ensemble.info, details=details)), nested, tested


def estimate_from(found: Evaluation, schema: Schema, with_figures: bool = True) -> Estimate:
    """For the question that the table's own groups or times ask."""
    time, group, scored = schema.time_column, schema.group_column, found.scored
    estimate = Estimate(
        question="later time" if time else "new group" if group else "new rows",
        column=time or group,
        errors=errors_of(scored) if scored.is_regression else Errors(),
        units=found.rows if found.groups is None else len(np.unique(found.groups)),
    )
    if not with_figures:
        return estimate
    warn(*found.notices)
    scores = found.scores_beside_last_known
    estimate = replace(estimate, figures=found.estimates, last_known_score=scores and scores[0])
    if scored.is_regression:
        return estimate
    pairs = zip(scored.counts.hits.tolist(), scored.counts.support.tolist(), strict=True)
    return replace(estimate, found=tuple(hits / rows if rows else None for hits, rows in pairs))


def other_estimates(
    data: Dataset, method: Method, runner: Runner, chosen: Chosen | None = None
) -> tuple[Estimate, ...]:
    """For a new key and for a later time, where the rows raise those questions."""
    schema, estimates = data.schema, []
    for decision in (one for one in schema.decisions if one.effect in ("key", "clock")):
        place = schema.place_of(decision.columns[0])
        ask = _for_a_new_key if decision.effect == "key" else _for_a_later_time
        try:
            estimate = ask(
                data,
                place,
                partial(out_of_fold, data, method, runner=runner, chosen=chosen),
                method,
            )
        except (InputError, TrainingError) as error:
            warn(notice("no-other-estimate", column=decision.columns[0], error=error))
        else:
            folds = None if chosen else estimate.folds
            estimates.append(replace(estimate, column=decision.columns[0], folds=folds))
    return tuple(estimates)


def _for_a_new_key(
    data: Dataset, place: int, answers: Callable[..., Scored], method: Method
) -> Estimate:
    # A row with no key is a group of its own.
    groups = np.unique(data.values[:, place], return_inverse=True, equal_nan=False)[1]
    splits = folds_of_groups(groups, _KEY_FOLDS)
    scored = answers(splits, new_key=place)
    found = Evaluation(scored, data.schema.labels, groups.astype(object), estimated_metrics(method))
    return replace(estimate_from(found, data.schema), question="new group", folds=len(splits))


def _for_a_later_time(
    data: Dataset, place: int, answers: Callable[..., Scored], method: Method
) -> Estimate:
    times = np.nan_to_num(cells := data.values[:, place], nan=float(np.nanmin(cells)))
    splits = LATER.splits(replace(data.population, times=times), method.recipe.seed)
    scored, groups = answers(splits), data.take(judged_rows(splits)).groups
    found = estimate_from(
        Evaluation(scored, data.schema.labels, groups, estimated_metrics(method)), data.schema
    )
    return replace(found, folds=len(splits), **_by_horizon(scored, times, splits))


def _by_horizon(scored: Scored, times: Floats, splits: Sequence[Split]) -> dict[str, Any]:
    """The fields of an estimate for a later time, by which its intervals widen with the horizon."""
    horizons, digits = np.zeros(len(times)), calendar_digits(times)
    times = evenly_spaced(times, digits)
    for train, test in splits:
        horizons[test] = times[test] - times[train].max()
    errors = errors_of(scored, horizons[judged_rows(splits)]) if scored.is_regression else Errors()
    return {
        "question": "later time",
        "end": float(times.max()),
        "errors": errors,
        "digits": digits,
    }


def widening_with_time(
    scored: Scored, data: Dataset, splits: Sequence[Split]
) -> tuple[Estimate, ...]:
    """For a model that was validated forward in time, if its errors grew with the horizon."""
    if data.times is None or data.schema.time_column not in [
        one.name for one in data.schema.features
    ]:
        return ()
    fields = _by_horizon(scored, data.times, splits)
    estimate = Estimate(column=data.schema.time_column, units=len(scored.y), **fields)
    return (estimate,) if estimate.errors.follow_the_line else ()


def can_cross_fit(method: Method, pool: Pool) -> bool:
    """Cross-fitting undoes what a selector has learnt from the rows, but not what a sweep has."""
    has_tuned = pool.is_swept and pool.keep == "best"
    return pool.validates_on_unseen_rows and not has_tuned and not method.selector.needs_features


def estimated_metrics(method: Method) -> tuple[str, ...]:
    goal = [method.goal.metric] if method.goal and method.goal.metric else []
    usual = ["rmse", "r2"] if method.recipe.is_regression else ["accuracy"]
    return tuple(dict.fromkeys([*usual, *goal, "sensitivity", "specificity"]))
