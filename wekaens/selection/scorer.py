"""The validation accuracy of many subsets at once, shared by the searching selectors.

Take a row of true class t, and a subset that gives member m the weight w[m].

The average vote is right if sum(w[m] * p[m, t]) > sum(w[m] * p[m, r]) for every rival class r.
With margin[m, r] = p[m, t] - p[m, r], that is min over r of (w @ margin)[r] > 0: one matrix product
for all subsets, rivals and rows. A row where every margin is positive is right for any subset, and
one where all members prefer the same rival is wrong for any. Only the rest are contested.

The majority vote is the same with ballots (0 or 1) in the place of p, which gives each rival's
`lead`. A lead of zero is a tie, and so is one between two rivals that are both ahead. Weka gives a
tie to the highest averaged probability, so there the margins decide.

The product is taken in float32, whose relative error is 1.2e-7. A sum of n terms is thus off by
less than 2e-7 * (n + 8) * sum(w), the `slack`. A row whose margin is within the slack is too close
to call, and goes to the plain vote in float64. So every score is exactly the plain vote's.

Out of bag a member's probabilities are zero where it does not cover a row, so it adds nothing
there. A row that the whole subset does not cover is right if it has the commonest class.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekaens.base.arrays import Bools, Floats
from wekaens.base.parameters import Vote
from wekaens.base.voting import ballots, combine, normalised
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.losses import margins_of

_CELLS_AT_ONCE = 2**18
_FEWEST_AT_ONCE = 16
DECIMALS = 12  # scores that agree this far are equal

# One subset a row: True or False for each member, or its weight.
Subsets = NDArray[Any]


class Scorer:
    """The merit of subsets for any goal, one vote at a time."""

    batch = 1024

    def __init__(self, predictions: Predictions, vote: Vote) -> None:
        self._predictions, self._vote = predictions, vote
        self._seen: dict[bytes, float] = {}

    def merits(self, subsets: Subsets) -> Floats:
        """Exactly those of what `Predictions.choose` would make; 0 for an empty subset."""
        keys = [subset.tobytes() for subset in subsets]
        new = list({key: i for i, key in enumerate(keys) if key not in self._seen}.values())
        for start in range(0, len(new), self.batch):
            batch = new[start : start + self.batch]
            for index, merit in zip(batch, self._measure(subsets[batch]), strict=True):
                self._seen[keys[index]] = round(float(merit), DECIMALS)
        return np.array([self._seen[key] for key in keys])

    def upper_bound(self, subsets: Subsets) -> Floats:
        """No subset's merit is above this. For at most `batch` subsets."""
        return np.round(self._measure(subsets), DECIMALS)

    def _measure(self, subsets: Subsets) -> list[float]:
        pool = self._predictions
        return [
            pool.merit(pool.choose(subset > 0, subset, self._vote)) if subset.any() else 0.0
            for subset in subsets
        ]


def scorer_for(predictions: Predictions, vote: Vote) -> Scorer:
    if predictions.goal == Goal(metric="rmse") and not predictions.partial:
        return RmseScorer(predictions, vote)
    return (Scorer if predictions.goal else AccuracyScorer)(predictions, vote)


class RmseScorer(Scorer):
    """The squared error of a mean is w @ C @ w, where C holds the products of members' errors."""

    def __init__(self, predictions: Predictions, vote: Vote) -> None:
        super().__init__(predictions, vote)
        spread = predictions.scored(predictions.choose([0])).spread or 1
        errors = (predictions.proba[..., 0] - predictions.y) / spread
        self._products = errors * predictions.row_weights @ errors.T / predictions.row_weights.sum()

    def _measure(self, subsets: Subsets) -> list[float]:
        shares = normalised(subsets.astype(float))
        squares = (shares @ self._products * shares).sum(axis=1).clip(min=0)
        return list(np.where(shares.any(axis=1), 1 / (1 + np.sqrt(squares)), 0))


class AccuracyScorer(Scorer):
    """Scores by a float32 matrix product, and leaves rows too close to call to the plain vote."""

    def __init__(self, predictions: Predictions, vote: Vote) -> None:
        super().__init__(predictions, vote)
        proba, y = predictions.proba, predictions.y
        weights = predictions.row_weights / predictions.row_weights.sum()
        margins = margins_of(proba, y, np.arange(len(y)))
        always = margins.min(axis=(0, 1)) > 1e-6
        never = (margins.max(axis=0) < -1e-6).any(axis=0)
        self._rows = np.flatnonzero(~always & ~never)
        self._of_commonest = weights * (y == predictions.prior.argmax())
        self._settled, self._weights = weights[always].sum(), weights[self._rows]
        self._margins = margins.take(self._rows, axis=2)
        del margins
        if predictions.partial:
            self._covered = predictions.covered.astype(np.float32)
        if vote == "majority":
            self._leads = margins_of(proba, y, self._rows, lambda p: ballots(p).view(np.int8))
        self.batch = max(_CELLS_AT_ONCE // max(self._margins[0].size, 1), _FEWEST_AT_ONCE)

    def _measure(self, subsets: Subsets) -> list[float]:
        judged = zip(subsets, *self._judge(subsets), self._guessed(subsets), strict=True)
        return [
            self._settle(subset, right, unsure) + guessed
            for subset, right, unsure, guessed in judged
        ]

    def upper_bound(self, subsets: Subsets) -> Floats:
        right, unsure = self._judge(subsets)
        at_most = self._settled + (right | unsure) @ self._weights
        return np.round(at_most + self._guessed(subsets), DECIMALS)

    def _covers(self, subsets: Subsets) -> Bools:
        return (subsets > 0).astype(np.float32) @ self._covered > 0

    def _guessed(self, subsets: Subsets) -> Floats:
        """The weight of the rows that each subset does not cover, and that the prior gets right."""
        if not self._predictions.partial:
            return np.zeros(len(subsets))
        return ~self._covers(subsets) @ self._of_commonest * subsets.any(axis=1)

    def _judge(self, subsets: Subsets) -> tuple[Bools, Bools]:
        """For each subset and contested row: is it surely right, and is it too close to call?"""
        weights = subsets.astype(np.float32)
        slack = 2e-7 * (subsets.shape[1] + 8) * weights.sum(axis=1, keepdims=True)
        margin = np.tensordot(weights, self._margins, 1).min(axis=1)
        right, unsure = margin > slack, np.abs(margin) <= slack
        if self._predictions.partial:  # a row with no vote at all is no close call
            unsure &= self._covers(subsets)[:, self._rows]
        if self._vote == "average":
            return right, unsure
        counted = subsets.dtype == bool  # whole votes add up exactly, so a tie is a tie
        slack = np.zeros_like(slack) if counted else slack
        leads = np.tensordot(weights, self._leads, 1)
        lead = leads.min(axis=1)
        tied = np.abs(lead) <= slack
        if leads.shape[1] > 1:  # a tie between two rivals goes to the average as well
            leaders = (leads <= (lead + slack)[:, None]).sum(axis=1, dtype=np.int16)
            tied |= (lead < 0) & (leaders > 1)
        wins = ~tied & (lead > 0)
        return (wins | (tied & right), tied & unsure) if counted else (wins, tied)

    def _settle(self, subset: NDArray[Any], right: Bools, unsure: Bools) -> float:
        members = np.flatnonzero(subset)
        if not len(members):
            return 0.0
        if unsure.any():
            rows, proba = self._rows[unsure], self._predictions.proba
            weights = subset[members] / subset[members].sum()
            outcome = combine(proba[members[:, None], rows], weights, self._vote)
            right[unsure] = outcome.predicted == self._predictions.y[rows]
        return float(self._settled + self._weights @ right)


class BestSoFar:
    """Keeps the best subset offered. Equal scores go to the smaller, then to the earlier."""

    def __init__(self) -> None:
        self.subset: Bools | None = None
        self.score = -np.inf
        self.size = 0

    def offer(self, subsets: Bools, scores: Floats) -> None:
        for subset, score, size in zip(subsets, scores, subsets.sum(axis=1), strict=True):
            if size and (score, -size) > (self.score, -self.size):
                self.subset, self.score, self.size = subset.copy(), float(score), int(size)

    def members(self, predictions: Predictions) -> NDArray[np.intp]:
        """The best subset; the best single member if every subset offered was empty."""
        if self.subset is None:
            return np.array([predictions.merits.argmax()])
        return np.flatnonzero(self.subset)


class BestWeights:
    """Scores weighted averages, and keeps the best. Of equals it keeps the earlier."""

    def __init__(self, predictions: Predictions) -> None:
        self._predictions, self._scorer = predictions, scorer_for(predictions, "average")
        self._weights, self._trace = np.ones(len(predictions)), list[float]()
        self.evaluations = 0

    def offer(self, candidates: Subsets) -> Floats:
        merits, record = self._scorer.merits(candidates), max(self._trace[-1:], default=-np.inf)
        if merits.max() > record:
            self._weights = candidates[merits.argmax()]
        self._trace.append(max(merits.max(), record))
        self.evaluations += len(candidates)
        return merits

    def selection(self) -> Selection:
        found: dict[str, Any] = {"evaluations": self.evaluations, "trace": self._trace}
        return self._predictions.choose(self._weights > 0, self._weights, "average", **found)


def heaviest(candidates: Subsets, most: int) -> Subsets:
    """With all but the `most` largest weights of each set to zero."""
    if most >= candidates.shape[1]:
        return candidates
    return candidates * (np.argsort(np.argsort(-candidates, kind="stable")) < most)


def trim(subsets: Bools, most: int, rng: np.random.Generator) -> Bools:
    """Drop members at random from each subset that has more than `most`."""
    for subset in subsets:
        if (surplus := subset.sum() - most) > 0:
            subset[rng.choice(np.flatnonzero(subset), surplus, replace=False)] = False
    return subsets
