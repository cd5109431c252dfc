"""The loss of a growing average of members, were each candidate added to it next."""

from collections.abc import Callable
from typing import Literal, Protocol

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.metrics import SMALLEST_PROBABILITY, auc
from wekaens.core.predictions import Predictions
from wekaens.core.voting import normalised
from wekaens.selection.margins import RunningAccuracy

Metric = Literal["accuracy", "balanced_accuracy", "auc", "brier", "log_loss"]


class RunningLoss(Protocol):
    def reset(self) -> None: ...
    def add(self, member: int) -> None: ...
    def losses(self) -> Floats: ...


def running_loss(predictions: Predictions, metric: Metric) -> RunningLoss:
    proba, y = predictions.proba, predictions.y
    weights = predictions.row_weights / predictions.row_weights.sum()
    if metric == "accuracy":
        return RunningAccuracy(proba, y, weights)
    if metric == "balanced_accuracy":
        return RunningAccuracy(proba, y, weights / np.bincount(y, weights)[y].clip(min=1e-300))
    truth = np.arange(len(y)), y
    ones = np.ones(proba.shape[2])
    if metric == "brier" and all(np.allclose(member @ ones, 1, atol=1e-4) for member in proba):
        return _RunningBrier(predictions, weights)
    measures: dict[str, Callable[[Floats], float]] = {
        "auc": lambda p: 1 - np.nan_to_num(auc(p, y, weights), nan=0.5),
        "brier": lambda p: weights @ (p**2 @ ones - 2 * p[truth] + 1),
        "log_loss": lambda p: -weights @ np.log(np.maximum(p[truth], SMALLEST_PROBABILITY)),
    }
    return _Recomputed(proba, measures[metric])


class _RunningBrier:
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


class _Recomputed:
    def __init__(self, proba: Floats, measure: Callable[[Floats], float]) -> None:
        self._proba, self._measure = proba, measure
        self.reset()

    def reset(self) -> None:
        self._total = np.zeros(self._proba.shape[1:])

    def add(self, member: int) -> None:
        self._total += self._proba[member]

    def losses(self) -> Floats:
        return np.array([self._measure(normalised(self._total + p)) for p in self._proba])
