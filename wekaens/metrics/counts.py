"""Metrics of a confusion matrix. Each takes a stack of them too, one for each threshold."""

from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Floats


class Counts(NamedTuple):
    # Weight by [..., true class, predicted class], without unclassified rows.
    matrix: Floats
    # The weight of each true class, with them.
    support: Floats
    positive: int | None

    @property
    def hits(self) -> Floats:
        return np.diagonal(self.matrix, axis1=-2, axis2=-1)

    @property
    def predicted(self) -> Floats:
        return self.matrix.sum(axis=-2)

    def against_rest(self, label: int) -> "Counts":
        """Two classes: all the others, and then this one, which is positive."""
        sides = np.eye(2)[(np.arange(len(self.support)) == label).astype(int)]
        return Counts(sides.T @ self.matrix @ sides, self.support @ sides, 1)


def share(part: Floats, whole: Floats, if_none: float = 0.0) -> Floats:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), if_none)


def accuracy(counts: Counts) -> Floats:
    return counts.hits.sum(axis=-1) / counts.support.sum()


def _recalls(counts: Counts) -> Floats:
    """Of the classes that occur."""
    return share(counts.hits, counts.support)[..., counts.support > 0]


def mean_recall(counts: Counts) -> Floats:
    return _recalls(counts).mean(axis=-1)


def g_mean(counts: Counts) -> Floats:
    recalls = _recalls(counts)
    return (recalls ** (1 / recalls.shape[-1])).prod(axis=-1)


def f1_scores(counts: Counts) -> Floats:
    return share(2 * counts.hits, counts.support + counts.predicted)


def macro_f1(counts: Counts) -> Floats:
    return f1_scores(counts)[..., counts.support > 0].mean(axis=-1)


def weighted_f1(counts: Counts) -> Floats:
    return f1_scores(counts) @ counts.support / counts.support.sum()


def _shares(counts: Counts) -> tuple[Floats, Floats]:
    """Of the true and of the predicted classes."""
    return counts.support / counts.support.sum(), counts.predicted / counts.support.sum()


def kappa(counts: Counts) -> Floats:
    true, predicted = _shares(counts)
    chance = predicted @ true
    return share(accuracy(counts) - chance, np.round(1 - chance, 15), if_none=1)


def mcc(counts: Counts) -> Floats:
    """Gorodkin's form for any number of classes. No answer counts as one more label."""
    true, predicted = _shares(counts)
    unclassified = 1 - predicted.sum(axis=-1)
    spreads = (1 - true @ true) * (1 - (predicted**2).sum(axis=-1) - unclassified**2)
    return share(
        accuracy(counts) - predicted @ true, np.sqrt(np.where(spreads > 1e-15, spreads, 0))
    )


def _positive_and_rest(counts: Counts) -> Counts:
    assert counts.positive is not None
    return counts.against_rest(counts.positive)


def sensitivity(counts: Counts) -> Floats:
    two = _positive_and_rest(counts)
    return share(two.hits[..., 1], two.support[1], if_none=np.nan)


def specificity(counts: Counts) -> Floats:
    two = _positive_and_rest(counts)
    return share(two.hits[..., 0], two.support[0], if_none=np.nan)


def precision(counts: Counts) -> Floats:
    two = _positive_and_rest(counts)
    return share(two.hits[..., 1], two.predicted[..., 1])


def npv(counts: Counts) -> Floats:
    two = _positive_and_rest(counts)
    return share(two.hits[..., 0], two.predicted[..., 0], if_none=np.nan)
