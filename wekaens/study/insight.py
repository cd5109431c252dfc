"""Curves and diversity: what a pool's test predictions tell of a selection from it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from wekaens.core.combiner import Combiner
from wekaens.core.diversity import pairwise_diversity, pairwise_kappa
from wekaens.core.goal import Goal
from wekaens.core.matrices import Matrix
from wekaens.core.predictions import Predictions, Selection
from wekaens.core.voting import Vote
from wekaens.store.records import Insight, SelectionRecord

_LONGEST_CURVE, _MOST_TO_PAIR = 100, 100


def needs_insight(record: SelectionRecord, goal: Goal | None) -> bool:
    """Of one learner with no threshold there is nothing more to tell."""
    return record.pool_size > 1 or bool(goal and goal.may_set_threshold)


def insight_of(
    combiner: Combiner, test: Predictions, with_pairs: bool, X: Matrix | None = None
) -> Insight:
    threshold = combiner.cut()
    if len(test) == 1 or not test.row_weights.any():
        return Insight(threshold=threshold)
    curves = Insight(
        pool_error=_error(test, range(len(test)), None, combiner.vote),
        curve=list(_curve(combiner, test)) if isinstance(combiner, Selection) else [],
    )
    if test.is_regression:
        return curves
    correct, weights = test.correct, test.row_weights
    return replace(
        curves,
        threshold=threshold,
        oracle=float(np.average(correct.any(axis=0), weights=weights)),
        members_per_row=combiner.members_per_row(test.proba, X),
        diversity={
            "pool": pairwise_diversity(correct, weights),
            "selection": pairwise_diversity(correct[combiner.members], weights),
        },
        pairs=_pairs(combiner, test) if with_pairs and len(test) <= _MOST_TO_PAIR else [],
    )


def _error(test: Predictions, members: ArrayLike, weights: ArrayLike | None, vote: Vote) -> float:
    score = test.choose(members, weights, vote).score
    return test.headline.loss(score)


def _curve(selection: Selection, test: Predictions) -> Iterator[float]:
    """Where a member can come twice, a size has many prefixes: the kept one, or else the last."""
    order = selection.order
    prefix_of_size = {len(set(order[:end])): order[:end] for end in range(1, len(order) + 1)}
    for prefix in list(prefix_of_size.values())[:_LONGEST_CURVE]:
        if set(prefix) == set(selection.members.tolist()):
            yield _error(test, selection.members, selection.weights, selection.vote)
        else:
            yield _error(test, prefix, None, selection.vote)


def _pairs(combiner: Combiner, test: Predictions) -> list[tuple[float, float, bool]]:
    first, second = np.triu_indices(len(test), k=1)
    kappas = pairwise_kappa(test.proba, test.row_weights)[first, second]
    errors = 1 - (test.accuracies[first] + test.accuracies[second]) / 2
    chosen = np.isin(first, combiner.members) & np.isin(second, combiner.members)
    return list(zip(kappas.tolist(), errors.tolist(), chosen.tolist(), strict=True))
