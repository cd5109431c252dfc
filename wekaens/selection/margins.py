"""Margins: by how much each member prefers a row's true class to each of its rivals."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wekaens.core.arrays import Bools, Floats, Ints
from wekaens.core.predictions import Predictions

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
