"""The one table of metrics. They are as Weka's Evaluation defines them, row weights included."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Self

import numpy as np
from pydantic import AfterValidator

from wekaens.core.arrays import Floats, Ints
from wekaens.core.errors import unknown
from wekaens.core.voting import Outcome

SMALLEST_PROBABILITY = 1e-15


@dataclass(frozen=True, eq=False)
class Scored:
    """Answers on some rows, beside the truth."""

    outcome: Outcome
    y: Ints
    weights: Floats

    def as_array(self) -> Floats:
        return np.column_stack([self.y, self.weights, self.outcome.predicted, self.outcome.proba])

    @cached_property
    def proba(self) -> Floats:
        """With a column of zeros for each class of `y` that the model does not know."""
        lacking = self.y.max(initial=0) + 1 - self.outcome.proba.shape[1]
        return (
            np.pad(self.outcome.proba, [(0, 0), (0, lacking)])
            if lacking > 0
            else self.outcome.proba
        )

    @classmethod
    def of_array(cls, rows: Floats) -> Self:
        outcome = Outcome(rows[:, 2].astype(int), rows[:, 3:])
        return cls(outcome, rows[:, 0].astype(int), rows[:, 1])

    @cached_property
    def support(self) -> Floats:
        """The weight of each true class."""
        return np.bincount(self.y, self.weights, self.proba.shape[1]).astype(float)

    @cached_property
    def confusion(self) -> Floats:
        """Weight by true class (down) and predicted class (across), without unclassified rows."""
        classes, predicted = len(self.support), self.outcome.predicted
        known = predicted >= 0
        cells = self.y[known] * classes + predicted[known]
        counts = np.bincount(cells, self.weights[known], classes**2)
        return counts.reshape(classes, classes).astype(float)

    @cached_property
    def on_truth(self) -> Floats:
        """The probability that each row's true class was given."""
        return self.proba[np.arange(len(self.y)), self.y]

    def mean(self, by_row: Floats) -> float:
        return float((by_row * self.weights).sum() / self.weights.sum())


def accuracy(scored: Scored) -> float:
    return float(scored.weights[scored.outcome.predicted == scored.y].sum() / scored.weights.sum())


def _recalls(scored: Scored) -> Floats:
    """Of the classes that occur."""
    present = scored.support > 0
    return scored.confusion.diagonal()[present] / scored.support[present]


def _f1_scores(scored: Scored) -> Floats:
    """Of the classes that occur."""
    present, matrix = scored.support > 0, scored.confusion
    return 2 * matrix.diagonal()[present] / (scored.support + matrix.sum(axis=0))[present]


def _weighted_f1(scored: Scored) -> float:
    return float(np.average(_f1_scores(scored), weights=scored.support[scored.support > 0]))


def _class_auc(scored: Scored, label: int) -> float:
    level = np.unique(scored.proba[:, label], return_inverse=True)[1]
    positive = np.bincount(level, scored.weights * (scored.y == label))
    negative = np.bincount(level, scored.weights * (scored.y != label))
    beaten = np.cumsum(negative) - negative / 2
    return float((positive * beaten).sum() / (positive.sum() * negative.sum()))


def _auc(scored: Scored) -> float:
    """Weka's weightedAreaUnderROC: each class against the rest, weighted by its share."""
    present = np.flatnonzero(scored.support)
    if len(present) < 2:
        return np.nan
    areas = [_class_auc(scored, label) for label in present.tolist()]
    return float(np.average(areas, weights=scored.support[present]))


def _log_loss(scored: Scored) -> float:
    return scored.mean(-np.log(np.maximum(scored.on_truth, SMALLEST_PROBABILITY)))


def _brier(scored: Scored) -> float:
    return scored.mean((scored.outcome.proba**2).sum(axis=1) - 2 * scored.on_truth + 1)


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    measure: Callable[[Scored], float]
    lower_is_better: bool = False
    # Tables show it in percent. Files hold fractions.
    percent: bool = True

    def loss(self, scored: Scored) -> float:
        """Lower is better, whatever the metric."""
        value = self.measure(scored)
        return value if self.lower_is_better else 1 - value


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", accuracy),
        Metric("macro_f1", "macro F1", lambda scored: float(_f1_scores(scored).mean())),
        Metric("auc", "AUC", _auc),
        Metric("weighted_f1", "weighted F1", _weighted_f1),
        Metric("balanced_accuracy", "balanced accuracy", lambda s: float(_recalls(s).mean())),
        Metric("log_loss", "log loss", _log_loss, lower_is_better=True, percent=False),
        Metric("brier", "Brier score", _brier, lower_is_better=True, percent=False),
    )
}


def _known(name: str) -> str:
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    return name


MetricName = Annotated[str, AfterValidator(_known)]


def evaluate(scored: Scored) -> dict[str, float]:
    """Every metric; none if the rows weigh nothing."""
    if not scored.weights.any():
        return {}
    return {name: metric.measure(scored) for name, metric in METRICS.items()}
