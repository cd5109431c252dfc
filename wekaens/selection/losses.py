"""The loss of a growing average of members, were each candidate added to it next."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.goal import unitless_loss
from wekaens.core.metrics import Metric
from wekaens.core.predictions import Predictions
from wekaens.core.scored import Scored
from wekaens.core.voting import Outcome, most_probable, normalised, total
from wekaens.selection.margins import RunningAccuracy, RunningLoss


def running_loss(predictions: Predictions, metric: Metric) -> RunningLoss:
    """Three metrics have a short cut. Any other is measured again for each candidate."""
    if metric.for_regression:
        return _RunningMean(predictions, metric)
    if predictions.goal and metric.of_counts:  # at the threshold that suits each candidate
        return _Recomputed(predictions, lambda scored: 1 - predictions.merit_of(scored))
    y, weights = predictions.y, predictions.row_weights / predictions.row_weights.sum()
    if metric.name == "accuracy":
        return RunningAccuracy(predictions, weights)
    if metric.name == "balanced_accuracy":
        return RunningAccuracy(predictions, weights / np.bincount(y, weights)[y].clip(min=1e-300))
    if metric.name == "brier" and all(
        np.allclose(total(p), 1, atol=1e-4) for p in predictions.proba
    ):
        return _RunningBrier(predictions, weights)
    return _Recomputed(predictions, partial(unitless_loss, metric))


class _RunningMean(RunningLoss):
    def __init__(self, predictions: Predictions, metric: Metric) -> None:
        self._predictions, self._metric = predictions, metric
        self._numbers = np.nan_to_num(predictions.proba[..., 0])
        self.reset()

    def reset(self) -> None:
        self._total, self._voters = np.zeros((2, len(self._predictions.y)))

    def add(self, member: int) -> None:
        self._total += self._numbers[member]
        self._voters += self._predictions.covered[member]

    def losses(self) -> Floats:
        return np.array([self._with(member) for member in range(len(self._numbers))])

    def _with(self, member: int) -> float:
        voters = self._voters + self._predictions.covered[member]
        mean = (self._total + self._numbers[member]) / np.where(voters > 0, voters, np.nan)
        return unitless_loss(
            self._metric, self._predictions.on_all_rows(Outcome(mean, mean[:, None]))
        )


class _RunningBrier(RunningLoss):
    """Brier score from the members' Gram matrix, of which only the chosen columns are made."""

    def __init__(self, predictions: Predictions, weights: Floats) -> None:
        proba, y = predictions.proba, predictions.y
        self._flat = proba.reshape(len(proba), -1)
        self._cell_weights = np.repeat(weights, proba.shape[2])
        self._squares = np.array([self._cell_weights @ member**2 for member in self._flat])
        self._on_truth = self._flat @ (np.eye(proba.shape[2])[y].ravel() * self._cell_weights)
        self._columns: dict[int, Floats] = {}
        self.reset()

    def reset(self) -> None:
        self._count, self._square, self._truth = 0, 0.0, 0.0
        self._cross = np.zeros(len(self._flat))

    def add(self, member: int) -> None:
        if member not in self._columns:
            self._columns[member] = self._flat @ (self._flat[member] * self._cell_weights)
        self._square += 2 * self._cross[member] + self._squares[member]
        self._truth += self._on_truth[member]
        self._cross += self._columns[member]
        self._count += 1

    def losses(self) -> Floats:
        count = self._count + 1
        square = self._square + 2 * self._cross + self._squares
        return square / count**2 - 2 * (self._truth + self._on_truth) / count + 1


class _Recomputed(RunningLoss):
    def __init__(self, predictions: Predictions, loss: Callable[[Scored], float]) -> None:
        self._predictions, self._loss_of = predictions, loss
        self.reset()

    def reset(self) -> None:
        self._total = np.zeros(self._predictions.proba.shape[1:])

    def add(self, member: int) -> None:
        self._total += self._predictions.proba[member]

    def losses(self) -> Floats:
        return np.array([self._loss(normalised(self._total + p)) for p in self._predictions.proba])

    def _loss(self, proba: Floats) -> float:
        return self._loss_of(self._predictions.on_all_rows(Outcome(most_probable(proba), proba)))
