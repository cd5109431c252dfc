"""The two votes, with the rules of weka.classifiers.meta.Vote.

A row of zeros is an abstention. Where every member abstains the prediction is -1, which Weka
calls unclassified and which never counts as right.

In regression a member's output has one column, the vote is the mean, and NaN is an abstention.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import chain
from typing import NamedTuple, get_args

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints, Targets
from wekaens.base.parameters import Vote

VOTES = get_args(Vote)

# Sums of weights that are this close are a tie.
TIE = 1e-9


class Outcome(NamedTuple):
    predicted: Targets
    proba: Floats


def are_numbers(outputs: Floats) -> bool:
    """Probabilities have at least two columns."""
    return outputs.shape[-1] == 1


def answers(outputs: Floats) -> Bools:
    """The rows on which a member does not abstain."""
    return ~np.isnan(outputs[..., 0]) if are_numbers(outputs) else highest(outputs) > 0


def abstention(columns: int) -> float:
    return np.nan if columns == 1 else 0.0


def highest(scores: Floats) -> Floats:
    """The maximum over classes; numpy's own is many times slower along so short an axis."""
    return reduce(np.maximum, scores.T).T


def total(scores: Floats) -> Floats:
    return reduce(np.add, scores.T).T


def most_probable(proba: Floats) -> Ints:
    return np.where(highest(proba) > 0, proba.argmax(axis=-1), -1)


def ballots(proba: Floats) -> Bools:
    """A member votes for each of its most probable classes."""
    top = highest(proba)[..., None]
    return (proba == top) & (top > 0)


def normalised(scores: Floats) -> Floats:
    sums = total(scores)[..., None]
    return scores / np.where(sums > 0, sums, 1)


def combine(members: Iterable[Floats], weights: Floats, vote: Vote = "average") -> Outcome:
    """Join the members' probabilities, each of shape (rows, classes).

    A tied majority goes to the highest averaged probability; its probabilities are vote shares.
    """
    # Equal weights become exactly 1, so that sums, and hence ties, are Weka's to the last bit.
    weights, rest = weights / weights.min(), iter(members)
    members = chain([first := next(rest)], rest)
    return _mean(members, weights) if are_numbers(first) else _vote(members, weights, vote)


def _mean(members: Iterable[Floats], weights: Floats) -> Outcome:
    summed: Floats = np.zeros(())
    voters: Floats = np.zeros(())
    for outputs, weight in zip(members, weights, strict=True):
        summed = summed + weight * np.nan_to_num(outputs)
        voters = voters + weight * ~np.isnan(outputs)
    mean = summed / np.where(voters > 0, voters, np.nan)
    return Outcome(mean[:, 0], mean)


def combine_by_row(members: Iterable[Floats], weights: Floats, vote: Vote) -> Outcome:
    """With `weights[member, row]`."""
    return _vote(members, weights[..., None], vote)


def _vote(members: Iterable[Floats], weights: Floats, vote: Vote) -> Outcome:
    summed: Floats = np.zeros(())
    votes: Floats = np.zeros(())
    for proba, weight in zip(members, weights, strict=True):
        summed = summed + weight * proba
        if vote == "majority":
            votes = votes + weight * ballots(proba)
    average = normalised(summed) if len(weights) > 1 else summed
    if vote == "average":
        return Outcome(most_probable(average), average)
    tied = (votes >= highest(votes)[:, None] - TIE).sum(axis=1) > 1
    return Outcome(np.where(tied, most_probable(average), votes.argmax(axis=1)), normalised(votes))
