"""Making a trained model smaller, and measuring what that costs."""

import timeit
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, listing, option
from wekaens.base.parameters import given, nodes_within
from wekaens.base.voting import Outcome, combine
from wekaens.core.dataset import Dataset, dense_features, unlabelled
from wekaens.core.predictions import Predictions
from wekaens.core.row_digests import row_digests, share_with_a_twin
from wekaens.distilling.made_up import made_up_rows
from wekaens.distilling.teaching import teach
from wekaens.metrics.catalogue import headline
from wekaens.metrics.scored import Scored
from wekaens.model.evaluation import Evaluation
from wekaens.options.verbs import PruneOptions
from wekaens.pruning.choosing import Choice, choose_members, predictions_of
from wekaens.pruning.overlap import check_is_unseen
from wekaens.pruning.trained import TrainedEnsemble
from wekaens.selection.cross_fitting import cross_fitted

_HELD_BACK, _TIMED_ROWS, _RANDOM_DRAWS, _FEWEST_ROWS = 2000, 2000, 20, 10


@dataclass(frozen=True)
class Pruning:
    """What `prune` found. Each pair is before and after."""

    members: tuple[int, int]
    nodes: tuple[int | None, int | None]
    file_bytes: tuple[int, int]
    seconds_a_row: tuple[float, float]
    # The share of rows on which the two give the same class, or the RMSE between their numbers.
    agreement: float
    agreement_on: Literal["test rows", "made-up rows"]
    metric: str
    # The places of the members kept, from 0, with the votes that each has. Taught trees have none.
    votes: dict[int, int]
    # These are None, and 0, unless some rows are known to be unseen.
    score: tuple[float, float] | None = None
    # The ends of a 95% interval for the score after, less that before.
    interval: tuple[float, float] | None = None
    # Of whole members at random, at the same size.
    random_score: float | None = None
    rows: int = 0


def prune_in_place(ensemble: TrainedEnsemble, data: Dataset, asked: PruneOptions) -> None:
    """Only a selector needs the labels of `data`."""
    _check(ensemble, data, None, asked)
    _shrink(ensemble, data, asked)


def prune_and_measure(
    ensemble: TrainedEnsemble, data: Dataset, test: Dataset | None, asked: PruneOptions
) -> Pruning:
    """As `prune_in_place`, with what that cost."""
    is_unseen = _check(ensemble, data, test, asked)
    shown = _held_back(data, asked.seed) if test is None else test
    before, whole = _measure(ensemble, shown), None
    if test is not None and ensemble.member_count():
        whole = predictions_of(ensemble, test)
    choice = _shrink(ensemble, data, asked)
    after, metric = _measure(ensemble, shown), headline(data.schema.is_regression)
    votes = dict(Counter(choice.members.tolist())) if choice else {}
    found = Pruning(
        members=(before.members, len(votes) or after.members),
        nodes=(before.nodes, after.nodes),
        file_bytes=(before.size, after.size),
        seconds_a_row=(before.seconds, after.seconds),
        agreement=metric.measure(Scored(after.outcome, before.outcome.predicted, shown.weights)),
        agreement_on="made-up rows" if test is None else "test rows",
        metric=metric.name,
        votes=votes,
    )
    if test is not None:
        large, small = (Scored(one.outcome, test.y, test.weights) for one in (before, after))
        return _with_scores(found, large, small, whole)
    if choice and is_unseen:
        every = choice.predictions.scored(choice.predictions.choose(range(before.members)))
        return _with_scores(
            found, every, cross_fitted(choice.predictions, choice.choose), choice.predictions
        )
    return found


def _check(
    ensemble: TrainedEnsemble, data: Dataset, test: Dataset | None, asked: PruneOptions
) -> bool:
    """Returns whether the rows that a selector chooses by are known to be unseen."""
    if asked.teaches and asked.parameters:
        raise InputError(
            f"{listing(asked.parameters)} is for a selector. Name one with {option('method')}."
        )
    if test is not None:
        digests = row_digests(data)
        if np.isin(row_digests(test), digests).mean() > 0.5 + share_with_a_twin(digests) / 2:
            raise InputError(f"Most rows of {option('test')} are in the data too. Give other rows.")
        check_is_unseen(ensemble, test, "The test data")
    if not asked.teaches and len(data) < _FEWEST_ROWS:
        raise InputError(f"The data has under {_FEWEST_ROWS} rows to judge by. Add some.")
    return not asked.teaches and check_is_unseen(ensemble, data, "The data")


def _shrink(ensemble: TrainedEnsemble, data: Dataset, asked: PruneOptions) -> Choice | None:
    if asked.max_nodes is None or not asked.teaches:
        parameters = asked.parameters | given(max_size=asked.max_size, max_nodes=asked.max_nodes)
        choice = choose_members(ensemble, data, asked.method, parameters, asked.seed)
        ensemble.keep_only(choice.members)
        return choice
    nodes = nodes_within(asked.max_nodes, ensemble.nodes())

    def answer(X: Floats) -> Floats:
        return ensemble.outputs(unlabelled(data.schema, X))

    trees = teach(
        *dense_features(data), answer, nodes, asked.seed, asked.max_size, tells_progress=True
    )
    ensemble.take(trees, data.schema)
    return None


def _held_back(data: Dataset, seed: int) -> Dataset:
    """Made-up rows that no tree is taught on."""
    rng = np.random.default_rng([seed, 1])
    return unlabelled(data.schema, made_up_rows(*dense_features(data), _HELD_BACK, rng))


class _Measures(NamedTuple):
    outcome: Outcome
    members: int
    nodes: int | None
    size: int
    seconds: float


def _measure(ensemble: TrainedEnsemble, rows: Dataset) -> _Measures:
    outcome = combine([ensemble.outputs(rows)], np.ones(1))
    timed = partial(ensemble.outputs, rows.take(np.arange(_TIMED_ROWS) % len(rows)))
    seconds = min(timeit.repeat(timed, number=1, repeat=3)) / _TIMED_ROWS
    return _Measures(
        outcome,
        ensemble.member_count() or 1,
        ensemble.nodes(),
        ensemble.size_in_bytes(),
        seconds,
    )


def _with_scores(
    found: Pruning, before: Scored, after: Scored, whole: Predictions | None
) -> Pruning:
    large, small = (Evaluation(one, (), only=(found.metric,)) for one in (before, after))
    _, low, high = replace(small, against=large).differences[found.metric]
    return replace(
        found,
        score=(large.values[found.metric], small.values[found.metric]),
        interval=(low, high),
        random_score=None if whole is None else _at_random(whole, found),
        rows=len(before.y),
    )


def _at_random(whole: Predictions, found: Pruning) -> float | None:
    """The mean score of as many members as were chosen, or of as many nodes as were taught."""
    if not found.votes and None in whole.nodes:
        return None
    rng, scores = np.random.default_rng(0), []
    for order in (rng.permutation(len(whole)) for _ in range(_RANDOM_DRAWS)):
        count = len(found.votes) or int(
            (np.cumsum(np.array(whole.nodes)[order]) <= found.nodes[1]).sum()
        )
        scores.append(whole.choose(order[: max(count, 1)]).score)
    return float(np.mean(scores))
