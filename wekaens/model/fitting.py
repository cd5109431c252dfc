"""The one function that fits a recipe, whichever way it was asked for."""

import re
from dataclasses import replace
from functools import partial

import numpy as np

from wekaens.bridge import jvm
from wekaens.bridge.options import packages_in
from wekaens.bridge.queue import Lane
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset, Header
from wekaens.core.listener import Listener
from wekaens.core.metrics import evaluate
from wekaens.core.predictions import Predictions
from wekaens.core.seeds import stage_seeds
from wekaens.model.ensemble import Ensemble
from wekaens.model.intervals import with_residuals
from wekaens.model.profiling import profile_of
from wekaens.recipe.recipe import Recipe
from wekaens.store.model_file import Details, ModelInfo
from wekaens.training.checks import check_data, check_recipe
from wekaens.training.label_noise import LabelNoise
from wekaens.training.pool_fitting import fit_pool
from wekaens.training.shelf import Shelf
from wekaens.training.validation import for_rows, validation_features


def fit_ensemble(
    data: Dataset, recipe: Recipe, lane: Lane, listener: Listener | None = None
) -> Ensemble:
    """The same ensemble that a run with a test file and this seed would score."""
    listener = listener or Listener()
    recipe = _suited(recipe, data, listener)
    pool = recipe.pool.for_columns(data.header)
    pool.check()
    pool_seed, selection_seed = stage_seeds(recipe.seed)
    noise, pool_seed = LabelNoise.of(recipe.label_noise, pool_seed), pool.seed_or(pool_seed)
    rows = noise.applied(data) if noise else data
    features = partial(validation_features, pool, rows, pool_seed)
    with Shelf() as shelf:
        fitted = fit_pool(pool, rows, pool_seed, lane, shelf.put, listener)
        combiner = recipe.choose(fitted.validation, selection_seed, features)
        models = lane.map(shelf.load, [fitted.kept[index] for index in combiner.members])
    members = tuple(fitted.members[index] for index in combiner.members)
    if pool.time_limit:  # so that the recipe makes the same again, with no clock
        recipe = replace(recipe, pool=replace(recipe.pool, time_limit=None, only=fitted.places))
    info = ModelInfo(
        method=recipe.name,
        parameters=recipe.selector_identity or {},
        members=members,
        weights=tuple(combiner.weights.tolist()),
        vote=combiner.vote,
        filters=pool.filters,
        validation_accuracy=None if np.isnan(combiner.score) else combiner.score,
        left_out=fitted.left_out,
        block_rows=pool.block_rows,
        seed=recipe.seed,
        rows=len(data),
        data_digest=data.digest,
        versions=jvm.versions(),
        header=data.header.without_texts(),
        classes=_numbers_of(data.header),
        packages=packages_in([*pool.filters, *(member.options for member in members)]) or None,
        details=_details(recipe, data, fitted.validation, combiner),
    )
    for notice in _threshold_notices(info, combiner):
        listener.notice(notice)
    return Ensemble(info, models, combiner)


def _suited(recipe: Recipe, data: Dataset, listener: Listener) -> Recipe:
    for notice in (*recipe.notices, *data.notices, *check_data(data), *check_recipe(recipe, data)):
        listener.notice(notice)
    if recipe.label_noise:
        listener.notice(
            f"As label_noise asks, {recipe.label_noise:g}% of the labels are made wrong."
        )
    if recipe.goal:
        recipe.goal.check(data.header.positive)
    if data.header.is_regression and recipe.pool.validation == "none":  # for intervals
        return replace(recipe, pool=recipe.pool.validated_out_of_fold())
    return recipe


def _threshold_notices(info: ModelInfo, combiner: Combiner) -> list[str]:
    scores = info.details.validation_metrics
    rates = scores.get("sensitivity"), scores.get("specificity")
    if combiner.cut() is None or 0 not in rates:
        return []
    return [
        f"At its threshold the model {'never' if rates[0] == 0 else 'always'} answers "
        f"{info.header.positive!r} on the validation rows. Ask for another sensitivity or "
        "cost, or use a method with finer probabilities, such as auto."
    ]


def _details(recipe: Recipe, data: Dataset, validation: Predictions, combiner: Combiner) -> Details:
    pool = recipe.pool.for_columns(data.header)
    details = Details(
        recipe=recipe.as_arguments(data.header),
        from_array=False,
        profile=profile_of(data, with_digests=not recipe.no_digests),
        validation=for_rows(pool, len(data)).validation,
    )
    if labels := len(data.header.labels):
        shares = np.bincount(data.y, data.weights, labels) / data.weights.sum()
        details = replace(details, class_shares=tuple(shares.tolist()))
    if not len(validation.y):
        return details
    scored = validation.scored(combiner)
    if scored.is_regression and pool.validates_on_unseen_rows:
        details = with_residuals(details, scored)
    return replace(
        details,
        member_scores=tuple(map(validation.own_score, combiner.members)),
        validation_metrics=evaluate(scored),
    )


def _numbers_of(header: Header) -> tuple[int, ...] | None:
    """The labels as pandas would read them from the same file, if that is as numbers."""
    if not header.numbered_class or not all(re.fullmatch(r"[+-]?\d+", x) for x in header.labels):
        return None
    numbers = tuple(map(int, header.labels))
    return numbers if len(set(numbers)) == len(numbers) else None
