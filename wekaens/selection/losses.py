"""The loss of a growing average of members, were each candidate added to it next.

A margin is by how much a member prefers a row's true class to one of its rivals.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.base.voting import Outcome, most_probable, normalised, total
from wekaens.core.goal import unitless_loss
from wekaens.core.predictions import Predictions
from wekaens.metrics.catalogue import Metric
from wekaens.metrics.scored import Scored

_UNIT = 2**29


def rivals_of(y: Ints, classes: int) -> Ints:
    """`rivals[rival, row]`: the classes other than the true one, in order."""
    others = np.arange(classes - 1)[:, None]
    return others + (others >= y)


def margins_of(
    proba: Floats,
    y: Ints,
    rows: Ints,
    support: Callable[[Floats], NDArray[Any]] = np.asarray,
    dtype: DTypeLike = np.float32,
) -> NDArray[Any]:
    """`margins[member, rival, row]`, built member by member to spare memory."""
    members, _, classes = proba.shape
    true_cells = rows * classes + y[rows]
    rival_cells = rows * classes + rivals_of(y[rows], classes)
    margins = np.empty((members, classes - 1, len(rows)), dtype)
    for member, into in zip(proba, margins, strict=True):
        cells = support(member).ravel()
        np.subtract(cells.take(true_cells), cells.take(rival_cells), out=into, casting="unsafe")
    return margins


class RunningLoss(ABC):
    """The loss of a growing sum of members."""

    @abstractmethod
    def reset(self) -> None: ...

    @abstractmethod
    def add(self, member: int) -> None: ...

    @abstractmethod
    def losses(self) -> Floats:
        """The loss, were each candidate added next."""


class RunningAccuracy(RunningLoss):
    """The accuracy of a growing sum of members, were each candidate added to it next.

    Margins are whole numbers, so sums do not drift, and a row that no one member can turn
    costs nothing.
    """

    def __init__(
        self,
        predictions: Predictions,
        row_weights: Floats,
        support: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        proba, y = predictions.proba, predictions.y
        self._covered = predictions.covered if predictions.partial else None
        self._is_commonest = y == predictions.prior.argmax()
        by_member = margins_of(proba, y, np.arange(len(y)), lambda p: support(p) * _UNIT, np.int32)
        self._proba, self._by_member = proba, by_member
        self._margins = [np.ascontiguousarray(rival.T) for rival in by_member.swapaxes(0, 1)]
        self._best, self._worst = by_member.max(axis=0), by_member.min(axis=0)
        self._y, self._weights = y, row_weights / row_weights.sum()
        self._equal_weights = bool((row_weights == row_weights[0]).all())
        self.reset()

    def reset(self) -> None:
        # A tie goes to the first class, so the true class needs a lead only over earlier ones.
        self._needed = -(rivals_of(self._y, self._proba.shape[2]) > self._y).astype(np.int64)
        # Without this, the first class would win a row on which every member abstains.
        self._unsupported = np.flatnonzero(self._y == 0)
        self._uncovered = np.ones(len(self._y), dtype=bool)

    def add(self, member: int) -> None:
        self._needed -= self._by_member[member]
        rows = self._unsupported
        self._unsupported = rows[self._proba[member, rows, 0] == 0]
        if self._covered is not None:
            self._uncovered &= ~self._covered[member]

    def losses(self) -> Floats:
        """The error with each candidate added."""
        safe = (self._worst > self._needed).all(axis=0)
        safe[self._unsupported] = False
        rows = np.flatnonzero((self._best > self._needed).all(axis=0) & ~safe)
        needed = self._needed[:, rows].clip(-2 * _UNIT, 2 * _UNIT).astype(np.int32)
        right = self._margins[0].take(rows, axis=0) > needed[0][:, None]
        for margins, lead in zip(self._margins[1:], needed[1:], strict=True):
            right &= margins.take(rows, axis=0) > lead[:, None]
        if len(self._unsupported):
            silent = np.flatnonzero(np.isin(rows, self._unsupported))
            right[silent] &= np.array([member[rows[silent], 0] > 0 for member in self._proba]).T
        errors = 1 - self._weights[safe].sum() - self._weigh(right, rows)
        if self._covered is None:
            return errors
        guessed_right = self._uncovered & self._is_commonest
        return errors - ~self._covered[:, guessed_right] @ self._weights[guessed_right]

    def _weigh(self, right: Bools, rows: Ints) -> Floats:
        if self._equal_weights:
            counter = np.uint16 if len(rows) < 2**16 else np.int64
            return right.view(np.uint8).sum(axis=0, dtype=counter) * self._weights[0]
        return np.einsum("r,rm->m", self._weights[rows], right)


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
