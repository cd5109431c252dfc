"""A fitted ensemble: fitting one, and voting with it."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial

import numpy as np

from wekaens.bridge import jvm
from wekaens.bridge.packages import packages_in
from wekaens.bridge.queue import Lane
from wekaens.bridge.rows import Rows
from wekaens.core.combiner import Combiner, Thresholded
from wekaens.core.dataset import Dataset, Header
from wekaens.core.listener import Listener
from wekaens.core.metrics import evaluate
from wekaens.core.parameters import given
from wekaens.core.predictions import Predictions
from wekaens.core.seeds import stage_seeds
from wekaens.core.voting import Outcome
from wekaens.learners.estimator_tables import as_table
from wekaens.learners.python_learner import PythonLearner
from wekaens.model.bisection import Members, fresh_members, predict_members
from wekaens.model.intervals import residual_sizes
from wekaens.recipe.methods import Method
from wekaens.recipe.pool import Candidate
from wekaens.selection.catalogue import selector_parameters
from wekaens.store.model_file import Details, ModelInfo
from wekaens.training.pool_fitting import fit_pool
from wekaens.training.shelf import Shelf
from wekaens.training.validation import for_rows, validation_features


@dataclass(frozen=True, eq=False)
class Ensemble:
    info: ModelInfo
    # For each member, the models that it averages.
    members: Members
    combiner: Combiner

    @property
    def threshold_notices(self) -> list[str]:
        scores = self.info.details.validation_metrics
        rates = scores.get("sensitivity"), scores.get("specificity")
        if not isinstance(self.combiner, Thresholded) or 0 not in rates:
            return []
        return [
            f"At its threshold the model {'never' if rates[0] == 0 else 'always'} answers "
            f"{self.info.header.positive!r} on the validation rows. Ask for another sensitivity or "
            "cost, or use a method with finer probabilities, such as auto."
        ]

    def voter(self, lane: Lane) -> Callable[[Dataset], Outcome]:
        """A function that predicts one block of rows after another, as if they were one table."""
        members = lane.call(lambda: fresh_members(self.members))

        def vote(block: Dataset) -> Outcome:
            rows = lane.call(lambda: Rows.of(block).unlabelled())
            outputs = predict_members(members, rows, lane, self.info.block_rows)
            return self.combiner.combine(outputs, block.X)

        return vote


def fit_ensemble(
    data: Dataset, recipe: Method, seed: int, lane: Lane, listener: Listener | None = None
) -> Ensemble:
    """The same ensemble that a run with a test file and this seed would score."""
    method = recipe.for_data(data.header)
    method.pool.check()
    pool_seed, selection_seed = stage_seeds(seed)
    pool_seed = method.pool.seed_or(pool_seed)
    features = partial(validation_features, method.pool, data, pool_seed)
    with Shelf() as shelf:
        pool = fit_pool(method.pool, data, pool_seed, lane, shelf.put, listener)
        combiner = method.choose(pool.validation, selection_seed, features)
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
        header=data.header.without_texts(),
        classes=_numbers_of(data.header),
        packages=packages_in(
            [*method.pool.filters, *(pool.members[i].options for i in combiner.members)]
        )
        or None,
        details=_details(_with_no_clock(recipe, pool.places), data, pool.validation, combiner),
    )
    return Ensemble(info, members, combiner)


def _with_no_clock(method: Method, places: tuple[int, ...]) -> Method:
    if not method.pool.time_limit:
        return method
    return replace(method, pool=replace(method.pool, time_limit=None, only=places))


def _details(recipe: Method, data: Dataset, validation: Predictions, combiner: Combiner) -> Details:
    details = Details(
        recipe=_arguments(recipe, data.header),
        from_array=False,
        validation=for_rows(recipe.pool, len(data)).validation,
    )
    if labels := len(data.header.labels):
        shares = np.bincount(data.y, data.weights, labels) / data.weights.sum()
        details = replace(details, class_shares=tuple(shares.tolist()))
    if not len(validation.y):
        return details
    scored = validation.scored(combiner)
    gives_intervals = scored.is_regression and recipe.pool.validates_on_unseen_rows
    return replace(
        details,
        member_scores=tuple(validation.choose([member]).score for member in combiner.members),
        validation_metrics=evaluate(scored),
        residuals=residual_sizes(scored) if gives_intervals else (),
    )


def _numbers_of(header: Header) -> tuple[int, ...] | None:
    """The labels as pandas would read them from the same file, if that is as numbers."""
    if not header.numbered_class or not all(re.fullmatch(r"[+-]?\d+", x) for x in header.labels):
        return None
    numbers = tuple(map(int, header.labels))
    return numbers if len(set(numbers)) == len(numbers) else None


def _arguments(method: Method, header: Header) -> dict[str, object]:
    """The arguments with which an estimator would fit the same way."""
    recipe: dict[str, object] = {"method": method.use, "filters": method.pool.filters}
    recipe["text"] = [column.name for column in header.columns if column.kind == "string"]
    if method.goal:
        recipe |= given(**asdict(method.goal), positive=header.positive)
    if method.selector_identity is not None:
        learners = [_by_name(candidate) for candidate in method.pool.learners]
        recipe["pool"] = asdict(replace(method.pool, filters=())) | {"learners": learners}
        recipe["parameters"] = selector_parameters(method.selector) | given(vote=method.vote)
    return recipe


def _by_name(candidate: Candidate) -> dict[str, object]:
    """JSON cannot hold an estimator itself."""
    if isinstance(candidate.learner, PythonLearner) and not isinstance(candidate.python, str):
        return asdict(candidate) | as_table(candidate.learner.estimator)
    return asdict(candidate) | {"parameters": as_table(candidate.parameters)}
