"""Fitting one model."""

import re
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.notices import Notice, notice, warn
from wekaens.bridge import jvm
from wekaens.bridge.options import packages_in
from wekaens.bridge.queue import Runner
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset, Schema
from wekaens.core.predictions import Predictions
from wekaens.learners.weka_learner import WekaModel
from wekaens.metrics.catalogue import measure_all
from wekaens.metrics.scored import Scored
from wekaens.model.ensemble import Ensemble
from wekaens.model.estimating import (
    Chosen,
    can_cross_fit,
    estimate_from,
    estimated_metrics,
    other_estimates,
    widening_with_time,
)
from wekaens.model.evaluation import Evaluation
from wekaens.model.odds import odds_ratios
from wekaens.model.profiling import profile_of
from wekaens.options.recipe import Recipe
from wekaens.recipe.methods import Method
from wekaens.recipe.pool import Pool
from wekaens.store.model_details import Details
from wekaens.store.model_file import ModelInfo
from wekaens.training.checks import check_data, check_method
from wekaens.training.deriving import without_rare_labels
from wekaens.training.models_on_disk import ModelsOnDisk
from wekaens.training.pool_fitting import FittedPool
from wekaens.training.training import Training
from wekaens.training.validation import for_rows, inner_splits


def fit_ensemble(
    data: Dataset,
    method: Method,
    runner: Runner,
    estimates: bool = False,
    folds_follow: bool = False,
) -> Ensemble:
    """Fit the same ensemble that a run with a test file and this seed would score.

    With `estimates`, it also holds a cross-fitted estimate, if that is honest for this method.
    If nested folds follow, a lone learner leaves its validation to those.
    """
    recipe, pool, digest = method.recipe, method.pool, data.digest
    notices = [*method.notices, *data.notices, *check_data(data), *check_method(method, data)]
    if recipe.label_noise:
        notices.append(notice("label-noise", percent=recipe.label_noise))
    warn(*notices)
    if method.goal:
        method.goal.check(data.schema.positive)
    if (
        data.schema.is_regression and pool.validation == "none" and not folds_follow
    ):  # for intervals
        pool = pool.validated_out_of_fold()
    pool = pool.for_columns(data.schema)
    pool.check()
    data = without_rare_labels(data, data) if pool.forgets_rare_labels else data
    training = Training.of(pool, recipe.label_noise, recipe.seed)
    with ModelsOnDisk() as on_disk:
        fitted = training.fit(data, runner, on_disk.put, tells_progress=True)
        features = partial(training.features, data)
        combiner = method.choose(fitted.validation, training.selection_seed, features)
        places = [fitted.kept[index] for index in combiner.members]
        models = runner.map(on_disk.load, places)
        pairs = zip(chain(*models), chain(*places), strict=True)
        serialised = {one: on_disk.read(at) for (_, one), at in pairs if isinstance(one, WekaModel)}
    members = tuple(fitted.members[index] for index in combiner.members)
    if pool.time_limit:  # so that the recipe makes the same again, with no clock
        table = recipe.pool and recipe.pool | {"time_limit": None, "only": fitted.places}
        recipe = replace(recipe, time_limit=None, pool=table)
    unseen = None
    if pool.validates_on_unseen_rows and (estimates or data.schema.is_regression):
        unseen = _unseen_answers(method, fitted, combiner, data, training.selection_seed)
    details = _details(pool, data, fitted.validation, combiner, not recipe.no_digests)
    if unseen:
        splits = (
            inner_splits(pool, data.population, training.pool_seed)
            if data.times is not None
            else []
        )
        groups = None if data.groups is None else data.groups[fitted.rows]
        found = Evaluation(unseen, data.schema.labels, groups, estimated_metrics(method))
        is_honest = estimates and can_cross_fit(method, pool)
        own = estimate_from(
            found.beside_the_past(data, splits), data.schema, with_figures=is_honest
        )
        others = widening_with_time(unseen, data, splits)
        if is_honest:
            members_alone = replace(pool, only=tuple(fitted.places[at] for at in combiner.members))
            others += other_estimates(data, method, runner, Chosen(members_alone, combiner))
        details = replace(details, estimate=own, other_estimates=others)
    details = replace(details, odds_ratios=runner.call(lambda: odds_ratios(models, data.schema)))
    info = ModelInfo(
        method=method.name,
        parameters=method.identity or {},
        recipe=_with_names(recipe, data.schema),
        members=members,
        weights=tuple(combiner.weights.tolist()),
        vote=combiner.vote,
        filters=pool.filters,
        validation_accuracy=None if np.isnan(combiner.score) else combiner.score,
        left_out=fitted.left_out,
        block_rows=pool.block_rows,
        rows=len(data),
        data_digest=digest,
        versions=jvm.versions(),
        schema=replace(data.schema.without_texts(), key_values=_key_values(data)),
        classes=_numbers_of(data.schema),
        packages=packages_in([*pool.filters, *(member.options for member in members)]),
        details=details,
    )
    warn(*(more := _threshold_notices(info, combiner)))
    return Ensemble(info, models, combiner, (*notices, *more), dict(serialised.items()))


def _unseen_answers(
    method: Method, fitted: FittedPool[Any], combiner: Combiner, data: Dataset, seed: int
) -> Scored:
    """On each validation row, the answer of members that were chosen without it."""
    if method.selector.needs_features:  # it leaves each row out by itself
        return fitted.validation.scored(combiner)

    def cross_fitted(predictions: Predictions, rows: Ints) -> Floats:
        groups = None if data.group_codes is None else data.group_codes[rows]
        return method.cross_fitted(predictions, seed, groups).as_array()

    race = fitted.race
    if race and len(race.rows) == len(fitted.rows):
        return Scored.of_array(cross_fitted(*race), fitted.validation.positive)
    answers = cross_fitted(fitted.validation, fitted.rows)
    if race:  # its rows picked the winners, so they are answered by a choice among all starters
        answers[np.searchsorted(fitted.rows, race.rows)] = cross_fitted(*race)
    return Scored.of_array(answers, fitted.validation.positive)


def _with_names(recipe: Recipe, schema: Schema) -> Recipe:
    """Name each column that was given by its place, which may differ in another table."""
    return replace(
        recipe,
        text=tuple(column.name for column in schema.columns if column.kind == "string"),
        nominal=schema.made_nominal,
        ignore=schema.ignored,
        time_column=schema.time_column,
        group=schema.group_column or recipe.group,
    )


def _threshold_notices(info: ModelInfo, combiner: Combiner) -> list[Notice]:
    scores = info.details.validation_metrics
    rates = scores.get("sensitivity"), scores.get("specificity")
    if combiner.cut() is None or 0 not in rates:
        return []
    how_often = "never" if rates[0] == 0 else "always"
    return [notice("threshold-at-an-end", how_often=how_often, label=info.schema.positive)]


def _details(
    pool: Pool, data: Dataset, validation: Predictions, combiner: Combiner, with_digests: bool
) -> Details:
    scheme = for_rows(pool, len(data)).validation
    details = Details(
        profile=profile_of(data) if with_digests else profile_of(data, 0), validation=scheme
    )
    if labels := len(data.schema.labels):
        shares = np.bincount(data.y, data.weights, labels) / data.weights.sum()
        details = replace(details, class_shares=tuple(shares.tolist()))
    if not len(validation.y):
        return details
    scored = validation.scored(combiner)
    return replace(
        details,
        member_scores=tuple(map(validation.own_score, combiner.members)),
        validation_metrics=measure_all(scored),
        tuned=dict(combiner.tuned),
    )


def _numbers_of(schema: Schema) -> tuple[int, ...] | None:
    """The labels as pandas would read them from the same file, if that is as numbers."""
    if not schema.numbered_class or not all(re.fullmatch(r"[+-]?\d+", x) for x in schema.labels):
        return None
    numbers = tuple(map(int, schema.labels))
    return numbers if len(set(numbers)) == len(numbers) else None


def _key_values(data: Dataset) -> tuple[float, ...]:
    """A line through the numbers of known stores would say anything of a new one."""
    key = data.schema.key_column
    if key is None or data.schema.columns[place := data.schema.place_of(key)].is_text:
        return ()
    return tuple(np.unique(data.values[~np.isnan(data.values[:, place]), place]).tolist())
