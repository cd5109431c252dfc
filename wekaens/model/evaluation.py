"""How good a model's answers are: overall, for each class, and how sure those figures are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from wekaens.base.arrays import Ints, Strings
from wekaens.base.errors import InputError, option
from wekaens.metrics import counts
from wekaens.metrics.catalogue import class_auc, class_auprc, metrics_for
from wekaens.metrics.scored import Scored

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


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How a model did on some rows, as in `wekaens evaluate --json`.

    In `metrics` and `intervals`, a figure with no value is None.
    """

    scored: Scored
    labels: tuple[str, ...]
    # The name of each row's group, where rows are not independent.
    groups: Strings | None = None
    # The metrics to measure, if not all.
    only: tuple[str, ...] = ()
    # What was measured on which rows, in words.
    about: str = ""
    # The column that `subgroups` go by, and the main metrics for each of its values.
    by: str | None = None
    subgroups: dict[str, "Evaluation"] = field(default_factory=dict)
    # Of intervals: for all rows, and then for each quarter by the size of the prediction.
    coverage: list[dict[str, float]] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return len(self.scored.y)

    @property
    def positive(self) -> str | None:
        return None if self.scored.positive is None else self.labels[self.scored.positive]

    @property
    def metrics(self) -> dict[str, float | None]:
        return {name: _plain(value) for name, value in self.values.items()}

    @property
    def intervals(self) -> dict[str, list[float | None]]:
        return {name: list(map(_plain, ends)) for name, ends in self.ends.items()}

    @property
    def estimates(self) -> dict[str, tuple[float, float, float]]:
        """Each figure, with the ends of its interval."""
        return {name: (value, *self.ends[name]) for name, value in self.values.items()}

    def as_json(self) -> dict[str, object]:
        names = ("rows", "metrics", "intervals", "positive", "coverage")
        subgroups = {name: part.as_json() for name, part in self.subgroups.items()}
        return {name: getattr(self, name) for name in names} | {"subgroups": subgroups}

    def __repr__(self) -> str:
        return f"Evaluation(rows={self.rows}, metrics={self.metrics})"

    @cached_property
    def values(self) -> dict[str, float]:
        measured = (
            metric
            for metric in metrics_for(self.scored)
            if not self.only or metric.name in self.only
        )
        return {metric.name: metric.measure(self.scored) for metric in measured}

    @cached_property
    def ends(self) -> dict[str, tuple[float, float]]:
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
                    metric.name: metric.measure(drawn)
                    for metric in metrics_for(drawn)
                    if metric.name in self.values
                }
            )
        found = {}
        for name in self.values:
            values = [
                value for sample in samples if not np.isnan(value := sample.get(name, np.nan))
            ]
            ends = np.quantile(values or [np.nan], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])
            if ends[0] == ends[1] and ends[0] in (0, 1) and (units := self._units_of(name, unit)):
                far = ((1 - LEVEL) / 2) ** (1 / units)  # Clopper and Pearson's, for all or none
                ends[:] = (far, 1) if ends[0] else (0, 1 - far)
            elif math.isclose(ends[0], ends[1]) and len(distinct) < _FEWEST_FOR_NO_WIDTH:
                ends[:] = np.nan
            found[name] = float(ends[0]), float(ends[1])
        return found

    def _units_of(self, metric: str, unit: Ints) -> int:
        """The rows or groups that a proportion is of; or 0, if the metric is none."""
        y, answer, positive = self.scored.y, self.scored.outcome.predicted, self.scored.positive
        among = {"accuracy": np.ones(len(y), bool)} | (
            {}
            if positive is None
            else {
                "sensitivity": y == positive,
                "specificity": y != positive,
                "precision": answer == positive,
                "npv": answer != positive,
            }
        )
        return (
            len(np.unique(unit[among[metric] & (self.scored.weights > 0)]))
            if metric in among
            else 0
        )

    def with_subgroups(self, by: str, values: Sequence[str | None]) -> "Evaluation":
        """`values` has each row's value in the column `by`."""
        names, found = (
            np.array(["missing" if name is None else name for name in values], object),
            {},
        )
        if len(distinct := np.unique(names)) > _MOST_SUBGROUPS:
            raise InputError(
                f"{option('by')} has {len(distinct):,} values, and at most {_MOST_SUBGROUPS} make "
                "a table. Give it a column of bands or labels."
            )
        main = _MAIN_OF_TWO if self.scored.positive is not None else _MAIN
        for name in distinct.tolist():
            groups = None if self.groups is None else self.groups[names == name]
            found[name] = Evaluation(self.scored.take(names == name), self.labels, groups, main)
        return replace(self, by=by, subgroups=found)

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


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else value  # JSON has no NaN
