"""The hinge between Weka and selection, and what a selector answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from wekaens.core.arrays import Bools, Floats, Ints
from wekaens.core.metrics import accuracy
from wekaens.core.voting import Outcome, Vote, combine, most_probable


@dataclass(frozen=True)
class Member:
    """One place in a pool. It averages several Weka models if it was trained fold by fold."""

    name: str
    options: str
    models: int = 1
    row_cap: int | None = None

    @property
    def learner(self) -> str:
        """The name without the swept setting, which differs from fold to fold."""
        return self.name.partition(" -")[0]


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen members, in pool order, and how they vote.

    `score` is always the validation accuracy of that vote. `trace` is the best value of the
    selector's own objective after each step, and `front` holds (size, error) pairs.
    """

    members: Ints
    weights: Floats
    vote: Vote
    score: float
    evaluations: int = 0
    trace: tuple[float, ...] = ()
    front: tuple[tuple[int, float], ...] = ()

    def apply(self, proba: Floats) -> Outcome:
        """Vote with the chosen members of `proba[member, row, class]`."""
        return combine((proba[member] for member in self.members), self.weights, self.vote)


@dataclass(frozen=True, eq=False)
class Predictions:
    """`proba[member, row, class]` of a pool, with each row's true class and weight."""

    proba: Floats
    y: Ints
    labels: tuple[str, ...]
    names: tuple[str, ...]
    row_weights: Floats

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def correct(self) -> Bools:
        """`correct[member, row]`: is that member alone right on that row?"""
        return np.array([most_probable(member) == self.y for member in self.proba])

    @cached_property
    def accuracies(self) -> Floats:
        weights = self.row_weights
        return np.array([weights[right].sum() for right in self.correct]) / weights.sum()

    def choose(
        self,
        members: ArrayLike,
        weights: ArrayLike | None = None,
        vote: Vote = "average",
        *,
        evaluations: int = 0,
        trace: Iterable[float] = (),
        front: Iterable[tuple[int, float]] = (),
    ) -> Selection:
        """Make a scored Selection. A member named twice counts twice."""
        members = np.asarray(members, dtype=np.int64)
        given = None if weights is None else np.asarray(weights, dtype=float)
        shares = np.bincount(members, given)
        members = np.flatnonzero(shares)
        shares = shares[members] / shares[members].sum()
        outcome = combine((self.proba[member] for member in members), shares, vote)
        score = accuracy(outcome.predicted, self.y, self.row_weights)
        steps = tuple(float(value) for value in trace)
        return Selection(members, shares, vote, score, evaluations, steps, tuple(front))
