"""Curves and diversity: what a pool's test predictions tell of a selection from it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from wekaens.base.arrays import Matrix
from wekaens.base.parameters import Vote
from wekaens.core.combiner import Combiner
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.diversity import pairwise_diversity, pairwise_kappa

_LONGEST_CURVE, _MOST_TO_PAIR = 100, 100


@dataclass(frozen=True, kw_only=True)
class Insight:
    """What the test rows tell of a selection, beyond its score."""

    threshold: float | None = None
    # The test error of the whole pool, and of the first 1, 2, ... members in the method's order.
    pool_error: float | None = None
    curve: list[float] = field(default_factory=list)
    # The share of test rows on which any member is right.
    oracle: float | None = None
    # The average number of members that voted on each test row, if that is not all of them.
    members_per_row: float | None = None
    # Of the test rows, for "pool" and for "selection".
    diversity: dict[str, dict[str, float]] = field(default_factory=dict)
    # For each pair of members, in a first fold: kappa, mean error, and whether both were chosen.
    pairs: list[tuple[float, float, bool]] = field(default_factory=list)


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
