"""How good a model's answers are: overall, for each class, and how sure those figures are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wekaens.core import counts
from wekaens.core.errors import InputError
from wekaens.core.metrics import class_auc, class_auprc, metrics_for
from wekaens.core.scored import Scored

LEVEL = 0.95
_MOST_SUBGROUPS = 40
_MAIN = ("accuracy", "auc", "log_loss", "rmse", "mae", "r2")
_MAIN_OF_TWO = (
    "accuracy",
    "auc",
    "sensitivity",
    "specificity",
    "binary_brier",
    "calibration_intercept",
)
CLASS_COLUMNS = (
    *("TP Rate", "FP Rate", "Precision", "Recall", "F-Measure", "MCC", "ROC Area", "PRC Area"),
)
_MOST_SAMPLES, _FEWEST_SAMPLES, _CELLS_TO_SAMPLE = 1000, 200, 10**7
# With fewer rows or groups, an interval of no width shows only that there was little to draw from.
_FEWEST_FOR_NO_WIDTH = 30


@dataclass(frozen=True, eq=False)
class Assessment:
    scored: Scored
    labels: tuple[str, ...]
    # The name of each row's group, where rows are not independent.
    groups: NDArray[np.str_] | None = None
    # The metrics to measure, if not all.
    only: tuple[str, ...] = ()

    @cached_property
    def metrics(self) -> dict[str, float]:
        measured = (
            one for one in metrics_for(self.scored) if not self.only or one.name in self.only
        )
        return {metric.name: metric.measure(self.scored) for metric in measured}

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """Percentile bootstrap intervals, drawing whole groups if there are any."""
        scored, rng = self.scored, np.random.default_rng(0)
        names = np.arange(len(scored.y)) if self.groups is None else self.groups
        distinct, unit = np.unique(names, return_inverse=True)
        samples = []
        affordable = _CELLS_TO_SAMPLE // scored.outcome.proba.size
        for _ in range(np.clip(affordable, _FEWEST_SAMPLES, _MOST_SAMPLES)):
            times = np.bincount(
                rng.integers(len(distinct), size=len(distinct)), minlength=len(distinct)
            )
            drawn = replace(scored, weights=scored.weights * times[unit])
            samples.append(
                {
                    one.name: one.measure(drawn)
                    for one in metrics_for(drawn)
                    if one.name in self.metrics
                }
            )
        found = {}
        for name in self.metrics:
            values = [value for one in samples if not np.isnan(value := one.get(name, np.nan))]
            ends = np.quantile(values or [np.nan], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
            if math.isclose(ends[0], ends[1]) and len(distinct) < _FEWEST_FOR_NO_WIDTH:
                ends[:] = np.nan
            found[name] = float(ends[0]), float(ends[1])
        return found

    def by_subgroup(self, values: Sequence[str | None]) -> dict[str, "Assessment"]:
        """`values` has each row's. The main metrics are measured."""
        names, found = np.array(["missing" if one is None else one for one in values]), {}
        if len(distinct := np.unique(names)) > _MOST_SUBGROUPS:
            raise InputError(
                f"--by has {len(distinct):,} values, and at most {_MOST_SUBGROUPS} make a table. "
                "Give it a column of bands or labels."
            )
        main = _MAIN_OF_TWO if self.scored.positive is not None else _MAIN
        for name in distinct.tolist():
            groups = None if self.groups is None else self.groups[names == name]
            found[name] = Assessment(self.scored.take(names == name), self.labels, groups, main)
        return found

    @property
    def events(self) -> int | None:
        positive = self.scored.positive
        return None if positive is None else int(np.count_nonzero(self.scored.y == positive))

    @property
    def baseline(self) -> str:
        if self.scored.is_regression:
            return (
                f"Always answering the mean of these rows has an RMSE of {self.scored.spread:.5g}."
            )
        support = self.scored.counts.support
        commonest, share = self.labels[support.argmax()], support.max() / support.sum()
        return f"Always answering {commonest!r} scores an accuracy of {share:.2%}."

    @property
    def by_class(self) -> list[tuple[str, list[float]]]:
        """Weka's table of CLASS_COLUMNS, with its last row of weighted averages."""
        support = self.scored.counts.support
        rows = np.array([self._of_class(label) for label in range(len(support))])
        average = np.average(rows[support > 0], axis=0, weights=support[support > 0])
        return [*zip(self.labels, rows.tolist(), strict=False), ("Weighted Avg.", average.tolist())]

    def _of_class(self, label: int) -> list[float]:
        two = self.scored.counts.against_rest(label)
        recall, alarms = counts.sensitivity(two), counts.share(two.matrix[0, 1], two.support[0])
        of_labels = recall, alarms, counts.precision(two), recall, counts.f1_scores(two)[1]
        areas = class_auc(self.scored, label), class_auprc(self.scored, label)
        return [*map(float, of_labels), float(counts.mcc(two)), *areas]
