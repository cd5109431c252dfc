"""How good a model's answers are: overall, for each class, and how sure those figures are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from wekaens.base.arrays import Floats, Ints, Strings, column_values
from wekaens.base.errors import InputError, option
from wekaens.base.notices import Notice, notice
from wekaens.base.parameters import only
from wekaens.core.dataset import Dataset
from wekaens.core.goal import Goal
from wekaens.core.resampling import Split
from wekaens.metrics import counts
from wekaens.metrics.catalogue import METRICS, class_auc, class_auprc, headline, metrics_for
from wekaens.metrics.persistence import last_known, series_of
from wekaens.metrics.scored import Scored, ScoredOn, caveat

LEVEL = 0.95
_MOST_SUBGROUPS, _FEW_CLASSES = 40, 5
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
    # With a time column: for each row, the last value known when it was forecast, or NaN.
    last_known: Floats | None = None
    # Another model's, on the same rows.
    against: "Evaluation | None" = None
    scored_on: ScoredOn = "test rows"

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
        names = ("rows", "metrics", "intervals", "positive", "coverage", "scored_on")
        subgroups = {name: part.as_json() for name, part in self.subgroups.items()}
        found = {name: getattr(self, name) for name in names} | {"subgroups": subgroups}
        if not self.against:
            return found
        differences = {name: list(map(_plain, row)) for name, row in self.differences.items()}
        return found | {"against": self.against.metrics, "differences": differences}

    def _repr_html_(self) -> str:
        import pandas as pd

        rows = {
            METRICS[name].title: map(METRICS[name].shown, self.estimates[name])
            for name in self.leading()
        }
        columns = [f"value{caveat(self.scored_on)}", f"{LEVEL:.0%} from", "to"]
        return pd.DataFrame(map(list, rows.values()), list(rows), columns).to_html()

    def leading(self, goal: Goal | None = None) -> list[str]:
        """The few metrics that suit the goal."""
        names = [goal.metric] if goal and goal.metric else []
        if goal and goal.needs_positive:
            names += ["sensitivity", "specificity", "precision", "npv", "auc"]
        elif self.positive is not None:
            names += ["accuracy", "auc", "sensitivity", "specificity"]
        else:
            names += ["accuracy", "macro_f1", "auc", "rmse", "mae", "r2"]
        return [name for name in dict.fromkeys(names) if name in self.values]

    def __repr__(self) -> str:
        return f"Evaluation(rows={self.rows}, scored_on={self.scored_on!r}, metrics={self.metrics})"

    @cached_property
    def values(self) -> dict[str, float]:
        measured = (
            metric
            for metric in metrics_for(self.scored)
            if not self.only or metric.name in self.only
        )
        return {metric.name: metric.measure(self.scored) for metric in measured}

    @cached_property
    def _unit_of_row(self) -> Ints:
        names = np.arange(self.rows) if self.groups is None else self.groups
        return np.unique(names, return_inverse=True)[1]

    @cached_property
    def _samples(self) -> dict[str, Floats]:
        """Each metric on bootstrap samples of rows or groups. Equal rows give equal samples."""
        scored, rng, unit = self.scored, np.random.default_rng(0), self._unit_of_row
        units, affordable = unit.max() + 1, _CELLS_TO_SAMPLE // scored.outcome.proba.size
        count = np.clip(affordable, _FEWEST_SAMPLES, _MOST_SAMPLES)
        samples = {name: np.full(count, np.nan) for name in self.values}
        known = [name for name, value in self.values.items() if not np.isnan(value)]
        step = max(_CELLS_TO_SAMPLE // 2 // self.rows, 1)
        for start in range(0, count, step):
            draws = (rng.integers(units, size=units) for _ in range(min(step, count - start)))
            weights = [scored.weights * np.bincount(one, minlength=units)[unit] for one in draws]
            for name, values in _measured(scored, known, weights).items():
                samples[name][start : start + step] = values
        return samples

    @cached_property
    def differences(self) -> dict[str, tuple[float, float, float]]:
        """This model less the other, with the ends of a paired bootstrap interval."""
        if not (other := self.against):
            return {}
        found = {}
        for name in filter(other.values.__contains__, self.values):
            ours, theirs = self._samples[name], other._samples[name]
            low, high = _middle(ours[: len(theirs)] - theirs[: len(ours)]).tolist()
            found[name] = self.values[name] - other.values[name], low, high
        return found

    @cached_property
    def ends(self) -> dict[str, tuple[float, float]]:
        """Percentile bootstrap intervals."""
        found, unit = {}, self._unit_of_row
        for name, values in self._samples.items():
            ends = _middle(values)
            if ends[0] == ends[1] and ends[0] in (0, 1) and (units := self._units_of(name, unit)):
                far = ((1 - LEVEL) / 2) ** (1 / units)  # Clopper and Pearson's, for all or none
                ends[:] = (far, 1) if ends[0] else (0, 1 - far)
            elif math.isclose(ends[0], ends[1], abs_tol=1e-12):
                ends[:] = np.nan  # no width shows only that there was little to draw from
            found[name] = float(ends[0]), float(ends[1])
        return found

    def _units_of(self, metric: str, unit: Ints) -> int:
        """The rows or groups that a proportion is of; or 0, if the metric is none."""
        y, answer, positive = self.scored.y, self.scored.outcome.predicted, self.scored.positive
        among = {"accuracy": np.ones(len(y), bool)}
        if positive is not None:
            among |= {
                "sensitivity": y == positive,
                "specificity": y != positive,
                "precision": answer == positive,
                "npv": answer != positive,
            }
        if metric not in among:
            return 0
        return len(np.unique(unit[among[metric] & (self.scored.weights > 0)]))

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

    def beside_the_past(self, data: Dataset, splits: Sequence[Split]) -> "Evaluation":
        """Where its rows are those that these splits of a table with times have tested."""
        if data.times is None:
            return self
        origins = np.full(len(data), np.nan)
        for _, test in splits:
            origins[test] = data.times[test].min()
        series = series_of(data.times, data.groups, series_cells(data))
        past = last_known(data.y, data.times, series, origins)
        return replace(self, last_known=past[~np.isnan(origins)])

    @cached_property
    def scores_beside_last_known(self) -> tuple[float, float] | None:
        """That of the last known value, and the model's, on the rows that have such a value."""
        if self.last_known is None or not (rows := ~np.isnan(self.last_known)).any():
            return None
        model, metric = self.scored.take(rows), headline(self.scored.is_regression)
        answers = self.last_known[rows].astype(model.y.dtype)
        repeated = replace(model, outcome=model.outcome._replace(predicted=answers))
        return metric.measure(repeated), metric.measure(model)

    @property
    def notices(self) -> list[Notice]:
        scores, metric = self.scores_beside_last_known, headline(self.scored.is_regression)
        if not scores or metric.merit(scores[0]) <= metric.merit(scores[1]):
            return []
        baseline, model = map(metric.shown, scores)
        return [notice("last-value-wins", metric=metric.title, baseline=baseline, model=model)]

    @property
    def baseline(self) -> str:
        if scores := self.scores_beside_last_known:
            metric = headline(self.scored.is_regression)
            return (
                f"Repeating the last known value has an {metric.title} of "
                f"{metric.shown(scores[0])}, and the model {metric.shown(scores[1])} on those rows."
            )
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


def _measured(scored: Scored, names: list[str], weights: list[Floats]) -> dict[str, Floats]:
    """These metrics under each of these weightings of the rows."""
    at_once = {}
    if scored.outcome.proba.shape[1] > _FEW_CLASSES and {"auc", "auprc"} & set(names):
        from wekaens.metrics.many_classes import under_weightings  # scipy is slow to import

        at_once = only(under_weightings(scored, np.column_stack(weights)), names)
    found = {name: np.full(len(weights), np.nan) for name in names if name not in at_once}
    for index, drawn in enumerate(replace(scored, weights=one) for one in weights):
        for name in found if drawn.weights.any() else []:
            found[name][index] = METRICS[name].measure(drawn)
    return found | at_once


def _middle(samples: Floats) -> Floats:
    known = samples[~np.isnan(samples)]
    return np.quantile(known if len(known) else [np.nan], [(1 - LEVEL) / 2, (1 + LEVEL) / 2])


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else value  # JSON has no NaN


def series_cells(data: Dataset) -> Floats:
    """The columns that may tell one series from another, labels first."""
    places = sorted(data.schema.plain_features, key=lambda at: not data.schema.columns[at].is_text)
    return np.reshape([column_values(data.values, at) for at in places[:10]], (-1, len(data))).T
