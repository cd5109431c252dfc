"""The hinge between Weka and selection, and what a selector answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from wekaens.base.arrays import Bools, Floats, Ints, Matrix, Targets, read_only
from wekaens.base.errors import InputError, option
from wekaens.base.parameters import Vote, nodes_within
from wekaens.base.voting import (
    VOTES,
    Outcome,
    abstention,
    answers,
    are_numbers,
    combine,
    most_probable,
    normalised,
)
from wekaens.core.combiner import OWN_ROWS, Combiner
from wekaens.core.features import Features
from wekaens.core.goal import Goal
from wekaens.metrics.catalogue import Metric, headline
from wekaens.metrics.scored import Scored


@dataclass(frozen=True)
class Member:
    """One place in a pool. It averages several Weka models if it was trained fold by fold."""

    name: str
    options: str
    models: int = 1
    row_cap: int | None = None
    # In all its models, if they are trees.
    nodes: int | None = None
    # Of all its models, serialised and not compressed.
    model_bytes: int | None = field(default=None, compare=False)
    # In a run: the CPU time that its models took on the test rows.
    predict_seconds: float | None = field(default=None, compare=False)
    # Its name without the swept setting, which differs from fold to fold.
    learner: str = ""


@dataclass(frozen=True, eq=False)
class Selection(Combiner):
    """Chosen members that vote with fixed weights.

    Attributes
    ----------
    members : array of int
        Places in the pool, in its order.
    weights : array of float
        One for each of `members`. They sum to 1.
    vote : {"average", "majority"}
    score : float
        The validation accuracy of that vote, or in regression its RMSE. Out of bag, a row that
        none of them covers is answered with the classes' shares, or the mean.
    evaluations : int
        How many candidates the selector scored.
    trace : tuple of float
        The best value of the selector's own objective after each step.
    front : tuple of (size, error)
        The best error found for each size, if the selector keeps that.
    order : tuple of int
        Members as the selector ranks them, if it does. Reports draw the error of each prefix.

    Examples
    --------
    >>> import wekaens
    >>> proba = [[[0.9, 0.1], [0.6, 0.4]], [[0.4, 0.6], [0.1, 0.9]]]
    >>> selection = wekaens.select(proba, [0, 1], "all")
    >>> selection.apply(proba).predicted.tolist()
    [0, 1]
    """

    kind = "selection"

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        return combine(outputs, self.weights, self.vote)


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a selector chooses from: a pool's answers on validation rows. Every array is read-only.

    Attributes
    ----------
    proba : array of shape (members, rows, classes)
        In regression it has one column, of the predicted numbers.
    y : array of shape (rows,)
        The column of each row's true class, or the true number.
    labels, names : tuple of str
        Of the classes, and of the members.
    row_weights : array of shape (rows,)
    partial : bool
        Whether a row of zeros means that the member does not cover the row, as out of bag.
    positive : int or None
        The column of the positive class.
    goal : Goal or None
        What the user asked to choose members for, in the place of accuracy.

    Examples
    --------
    >>> import numpy as np, wekaens
    >>> proba = np.array([[[0.9, 0.1], [0.6, 0.4]], [[0.4, 0.6], [0.1, 0.9]]])
    >>> pool = wekaens.Predictions(proba, np.array([0, 1]), ("a", "b"), ("x", "y"), np.ones(2))
    >>> pool.accuracies.tolist(), pool.choose([True, True]).score
    ([0.5, 0.5], 1.0)
    """

    proba: Floats
    y: Targets
    labels: tuple[str, ...]
    names: tuple[str, ...]
    row_weights: Floats
    partial: bool = False
    positive: int | None = None
    goal: Goal | None = None
    vote: Vote = "average"
    # The rows' features, for a selector that asks for them.
    features: Features | None = None
    # Of each member, where there are models.
    model_bytes: tuple[int | None, ...] = ()
    nodes: tuple[int | None, ...] = ()

    def __post_init__(self) -> None:
        for name in ("proba", "y", "row_weights"):  # every method selects from the same arrays
            object.__setattr__(self, name, read_only(getattr(self, name)))
        if self.is_regression and self.goal is None:
            object.__setattr__(self, "goal", Goal(metric=self.headline.name))

    def __len__(self) -> int:
        return len(self.names)

    @property
    def is_regression(self) -> bool:
        return are_numbers(self.proba)

    @property
    def headline(self) -> Metric:
        """What a selection's `score` measures."""
        return headline(self.is_regression)

    @cached_property
    def covered(self) -> Bools:
        """`covered[member, row]`: is that member judged on that row?"""
        if not self.partial:
            return np.broadcast_to(True, self.proba.shape[:2])
        return read_only(np.array([answers(member) for member in self.proba]))

    @cached_property
    def correct(self) -> Bools:
        """`correct[member, row]`: is that member alone right on that row?"""
        if self.is_regression:
            raise InputError("In regression no answer is right or wrong. Go by `merits`.")
        return read_only(np.array([most_probable(member) == self.y for member in self.proba]))

    @cached_property
    def accuracies(self) -> Floats:
        """Of each member alone, on the rows that it covers."""
        right = np.array([self.row_weights[rows].sum() for rows in self.correct])
        judged = np.array([self.weights_for([member]).sum() for member in range(len(self))])
        return read_only(np.divide(right, judged, out=np.zeros(len(self)), where=judged > 0))

    @cached_property
    def merits(self) -> Floats:
        """Of each member alone: its accuracy, unless there is another goal. Higher is better."""
        if self.goal is None:
            return self.accuracies
        alone = (self.scored(self.choose([member])) for member in range(len(self)))
        return read_only(np.array([self.merit_of(scored) for scored in alone]))

    def own_score(self, member: int) -> float:
        """Its accuracy or RMSE, on the rows that it covers."""
        scored = self.scored(self.choose([member]))
        return self.headline.measure(scored) if scored.weights.any() else 0.0

    def merit(self, combiner: Combiner) -> float:
        """The validation accuracy, unless there is another goal. Higher is better, up to 1."""
        return self.merit_of(self.judged(combiner))

    def merit_of(self, scored: Scored) -> float:
        return (self.goal or Goal()).merit(scored) if scored.weights.any() else 0.0

    def scored(self, combiner: Combiner) -> Scored:
        """Its answers on the rows that it covers."""
        weights = self.weights_for(combiner.members)
        return Scored(combiner.apply(self.proba, OWN_ROWS), self.y, weights, self.positive)

    def judged(self, combiner: Combiner) -> Scored:
        """Its answers on all rows, by which it is compared with others."""
        predicted, proba = combiner.apply(self.proba, OWN_ROWS)
        if self.partial:  # stacking has an answer even where no member has
            covered = self.weights_for(combiner.members) > 0
            proba = np.where(covered[:, None], proba, abstention(proba.shape[1]))
        return self.on_all_rows(Outcome(predicted, proba))

    @cached_property
    def prior(self) -> Floats:
        """The answer that knows nothing of a row: the classes' shares, or the mean."""
        if self.is_regression:
            return np.average(self.y, weights=self.row_weights, keepdims=True)
        return normalised(np.bincount(self.y, self.row_weights, self.proba.shape[2]).astype(float))

    def on_all_rows(self, outcome: Outcome) -> Scored:
        """A row that a subset does not cover gets the prior, so that all meet the same rows."""
        if self.partial:
            covered = answers(outcome.proba)
            guess = self.prior[0] if self.is_regression else self.prior.argmax()
            proba = np.where(covered[:, None], outcome.proba, self.prior)
            outcome = Outcome(np.where(covered, outcome.predicted, guess), proba)
        return Scored(outcome, self.y, self.row_weights, self.positive)

    def bytes_within(self, most: int | None) -> Floats:
        """Each member's size as a share of this bound, or 0 if there is none."""
        if most is None:
            return np.zeros(len(self))
        if not self.model_bytes or None in self.model_bytes:
            raise InputError(
                "max_bytes needs the members' sizes, which these predictions lack. Remove it, or "
                f"train the pool again with {option('redo')}."
            )
        return _shares_of(most, np.array(self.model_bytes, dtype=float), "bytes")

    def nodes_within(self, budget: float | None) -> Floats:
        """Each member's nodes as a share of this budget, or 0 if there is none."""
        if budget is None:
            return np.zeros(len(self))
        if not self.nodes or None in self.nodes:
            raise InputError(
                "max_nodes needs a pool of trees, such as forest. Remove it, or use one."
            )
        nodes = np.array(self.nodes, dtype=float)
        return _shares_of(nodes_within(budget, int(nodes.sum())), nodes, "nodes")

    def without_rows(self) -> "Predictions":
        return replace(
            self, proba=self.proba[:, :0], y=self.y[:0], row_weights=self.row_weights[:0]
        )

    def weights_for(self, members: Ints | list[int]) -> Floats:
        """The row weights by which these members are judged: 0 where none of them covers a row."""
        if not self.partial:
            return self.row_weights
        return self.row_weights * self.covered[members].any(axis=0)

    def choose(
        self,
        members: ArrayLike,
        weights: ArrayLike | None = None,
        vote: Vote | None = None,
        *,
        evaluations: int = 0,
        trace: Iterable[float] = (),
        front: Iterable[tuple[int, float]] = (),
        order: Iterable[int] = (),
    ) -> Selection:
        """Make a scored `Selection`.

        Parameters
        ----------
        members : array of int, or of bool
            Places in the pool, where one named twice counts twice; or a mask over the pool.
        weights : array of float, optional
            One for each member named. With a mask, one for each member of the pool will also do.
        vote : {"average", "majority"}, optional
            By default the job's `vote`, or else the average.
        evaluations, trace, front, order
            What the search has to tell, as in `Selection`.
        """
        vote = "average" if self.is_regression else vote or self.vote
        ranked = np.array(list(order))
        if len(ranked):
            self._shares(ranked, None)
        if vote not in VOTES:
            raise InputError(f"vote is {vote!r}. Give 'average' or 'majority'.")
        shares = self._shares(np.asarray(members), weights)
        chosen = np.flatnonzero(shares)
        shares = shares[chosen] / shares[chosen].sum()
        outcome = combine((self.proba[member] for member in chosen), shares, vote)
        score = self.headline.measure(self.on_all_rows(outcome)) if self.row_weights.any() else 0.0
        steps = tuple(float(value) for value in trace)
        return Selection(
            chosen,
            shares,
            vote,
            score,
            evaluations,
            steps,
            tuple(front),
            tuple(ranked.astype(int).tolist()),
        )

    def _shares(self, named: np.ndarray, weights: ArrayLike | None) -> Floats:
        """The weight of every member of the pool."""
        given = None if weights is None else np.asarray(weights, dtype=float)
        if named.dtype == bool:
            if named.shape != (len(self),):
                raise InputError(f"The mask has shape {named.shape}. Give {len(self)} booleans.")
            if given is not None and given.shape == named.shape:
                given = given[named]
            named = np.flatnonzero(named)
        if named.ndim != 1 or not len(named) or not np.isin(named, np.arange(len(self))).all():
            raise InputError(
                f"The members are {named.tolist()}. Give one or more whole numbers from 0 to "
                f"{len(self) - 1}, or a mask of booleans."
            )
        if given is None:
            given = np.ones(len(named))
        if given.shape != named.shape or (given < 0).any() or not 0 < given.sum() < np.inf:
            raise InputError(
                f"The weights are {given.tolist()}. Give {len(named)} finite numbers, "
                "none negative and not all zero."
            )
        return np.bincount(named.astype(np.int64), given).astype(float)


def _shares_of(most: int, sizes: Floats, unit: str) -> Floats:
    if sizes.min() > most:
        raise InputError(f"The smallest member has {sizes.min():,.0f} {unit}. Raise max_{unit}.")
    return sizes / most
