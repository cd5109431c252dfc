"""What a model is made for, where that is not plain accuracy; and the threshold that serves it."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, WrongTaskError, option
from wekaens.base.parameters import Positive, Share
from wekaens.metrics import counts
from wekaens.metrics.catalogue import METRICS, Metric, MetricName, weight_by_level
from wekaens.metrics.counts import Counts
from wekaens.metrics.scored import Scored


@dataclass(frozen=True, kw_only=True)
class Cost:
    """Of a false negative, and of a false positive."""

    fn: Positive = 1.0
    fp: Positive = 1.0


@dataclass(frozen=True, kw_only=True)
class Goal:
    """The metric chooses members. The threshold serves the sensitivity, the cost or the metric."""

    metric: MetricName | None = None
    min_sensitivity: Share | None = None
    cost: Cost | None = None

    def __post_init__(self) -> None:
        if self.min_sensitivity and self.cost:
            raise ValueError("min_sensitivity and cost each set the threshold. Give one.")
        if self.metric and METRICS[self.metric].needs_positive and METRICS[self.metric].of_rows:
            raise ValueError(f"{self.metric} is for reports. For good probabilities, aim at brier.")
        if self.metric and METRICS[self.metric].needs_positive:
            raise ValueError(
                f"A model that hardly ever gives one of the answers has the best {self.metric}. "
                f"Use {option('min_sensitivity')} or {option('cost')}, or the metric g_mean or "
                "mcc."
            )

    @property
    def needs_positive(self) -> bool:
        return bool(self.min_sensitivity or self.cost)

    @property
    def may_set_threshold(self) -> bool:
        return self.needs_positive or bool(self.metric and METRICS[self.metric].of_counts)

    def check_suits(self, is_regression: bool) -> None:
        if self.metric:
            METRICS[self.metric].check_suits(is_regression)
        if self.needs_positive and is_regression:
            raise WrongTaskError("Regression has no threshold. Remove min_sensitivity and cost.")

    def check(self, positive: str | None) -> None:
        if self.needs_positive and positive is None:
            raise InputError(
                f"With more than two classes, a threshold needs {option('positive')} LABEL."
            )

    def sets_threshold(self, scored: Scored) -> bool:
        return self.needs_positive or (self.may_set_threshold and _has_two_classes(scored))

    def threshold(self, scored: Scored) -> float:
        """Answering `positive` from this probability up serves the goal best on these rows."""
        thresholds, at_each = sweep(scored)
        if not at_each.support.all():
            raise InputError(
                "The validation rows lack a class, so no threshold can be set. Add rows of the "
                "rarer class, or validate out of fold."
            )
        if self.min_sensitivity:
            enough = counts.sensitivity(at_each) >= self.min_sensitivity - 1e-12
            return float(thresholds[enough].max())
        if self.cost:
            missed, alarmed = at_each.matrix[:, 1, 0], at_each.matrix[:, 0, 1]
            merits = -(self.cost.fn * missed + self.cost.fp * alarmed)
        else:
            merits = self._by_metric(at_each)
        best = thresholds[np.isclose(merits, merits.max(), rtol=1e-12, atol=0)]
        return float(best[len(best) // 2])

    def merit(self, scored: Scored) -> float:
        """Higher is better, up to 1. A metric of labels is taken at its best threshold."""
        metric = METRICS[self.metric or "accuracy"]
        if self.metric and metric.of_counts and _has_two_classes(scored):
            return float(self._by_metric(sweep(scored)[1]).max())
        if metric.for_regression or metric.lower_is_better or metric.ideal is not None:
            return 1 / (1 + unitless_loss(metric, scored))
        value = metric.measure(scored)
        return 0.5 if np.isnan(value) else value

    def _by_metric(self, at_each: Counts) -> Floats:
        metric = METRICS[self.metric or "accuracy"]
        assert metric.of_counts
        return metric.merit(metric.of_counts(at_each))


def unitless_loss(metric: Metric, scored: Scored) -> float:
    """Lower is better, down to 0. An error is relative to that of always answering the mean."""
    value = metric.measure(scored)
    if np.isnan(value):  # as the AUC of rows that have one class
        return 0.5
    return value / (scored.spread or 1) if metric.has_unit else metric.loss(value)


def _has_two_classes(scored: Scored) -> bool:
    return scored.positive is not None and np.count_nonzero(scored.counts.support) == 2


def sweep(scored: Scored) -> tuple[Floats, Counts]:
    """Every threshold that gives other answers, rising, and the counts of rest and positive."""
    assert scored.positive is not None
    levels, positive, rest = weight_by_level(scored, scored.positive)
    # A threshold lies halfway between two levels, so that rounding cannot move a row across it.
    # The first is below them all, and the last above them all, where there is room under 1.
    thresholds = np.concatenate([[0], (levels[1:] + levels[:-1]) / 2, [(levels[-1] + 1) / 2]])
    count = len(thresholds) if levels[-1] < 1 else len(thresholds) - 1
    # By [threshold, true class]: the weight of the rows on each side.
    below = np.cumsum(np.vstack([[0, 0], np.column_stack([rest, positive])]), axis=0)
    support = below[-1]
    above = support - below
    matrices = np.stack([below, above], axis=2)
    return thresholds[:count], Counts(matrices[:count], support, positive=1)
