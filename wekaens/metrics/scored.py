"""Answers beside the truth, which is what every metric measures."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints, Targets
from wekaens.base.voting import Outcome, are_numbers
from wekaens.metrics.counts import Counts


@dataclass(frozen=True, eq=False)
class Scored:
    outcome: Outcome
    y: Targets
    weights: Floats
    # The class that sensitivity and precision are about.
    positive: int | None = None

    def as_array(self) -> Floats:
        return np.column_stack([self.y, self.weights, self.outcome.predicted, self.outcome.proba])

    @classmethod
    def of_array(cls, rows: Floats, positive: int | None = None) -> Self:
        kind = float if are_numbers(rows[:, 3:]) else int
        outcome = Outcome(rows[:, 2].astype(kind), rows[:, 3:])
        return cls(outcome, rows[:, 0].astype(kind), rows[:, 1], positive)

    @property
    def is_regression(self) -> bool:
        return are_numbers(self.outcome.proba)

    @cached_property
    def residuals(self) -> Floats:
        """The truth less the answer; 0 on a row that has no weight, and may have no answer."""
        return np.where(self.weights > 0, self.y - self.outcome.predicted, 0)

    @cached_property
    def spread(self) -> float:
        """The RMSE of always answering the mean."""
        return float(np.sqrt(self.mean((self.y - self.mean(self.y)) ** 2)))

    def take(self, rows: Ints | Bools) -> Self:
        outcome = Outcome(self.outcome.predicted[rows], self.outcome.proba[rows])
        return replace(self, outcome=outcome, y=self.y[rows], weights=self.weights[rows])

    @cached_property
    def proba(self) -> Floats:
        """With a column of zeros for each class of `y` that the model does not know."""
        proba = self.outcome.proba
        lacking = self.y.max(initial=0) + 1 - proba.shape[1]
        return np.pad(proba, [(0, 0), (0, lacking)]) if lacking > 0 else proba

    @cached_property
    def counts(self) -> Counts:
        classes, predicted = self.proba.shape[1], self.outcome.predicted
        known = predicted >= 0
        cells = np.bincount(
            self.y[known] * classes + predicted[known], self.weights[known], classes**2
        )
        support = np.bincount(self.y, self.weights, classes)
        matrix = cells.reshape(classes, classes)
        return Counts(matrix.astype(float, copy=False), support.astype(float), self.positive)

    @cached_property
    def on_truth(self) -> Floats:
        """The probability that each row's true class was given."""
        return self.proba[np.arange(len(self.y)), self.y]

    def mean(self, by_row: Floats) -> float:
        return float((by_row * self.weights).sum() / self.weights.sum())


ScoredOn = Literal["test rows", "training rows", "known groups", "groups that may be known"]


def caveat(scored_on: ScoredOn) -> str:
    """For after a figure that is no plain test."""
    word = "on" if scored_on == "training rows" else "for"
    return "" if scored_on == "test rows" else f" ({word} {scored_on})"
