"""The one table of metrics. They equal Weka's or scikit-learn's, row weights included."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from wekaens.base.arrays import Floats
from wekaens.base.errors import WrongTaskError, listing, unknown
from wekaens.metrics import calibration, counts
from wekaens.metrics.counts import Counts
from wekaens.metrics.scored import Scored

SMALLEST_PROBABILITY = 1e-15
_MOST_DECIMALS = 15


def accuracy(scored: Scored) -> float:
    return float(scored.weights[scored.outcome.predicted == scored.y].sum() / scored.weights.sum())


def weight_by_level(scored: Scored, label: int) -> tuple[Floats, Floats, Floats]:
    """A class's distinct probabilities, rising; and the weight at each, of it and of the rest."""
    levels, level = np.unique(scored.proba[:, label], return_inverse=True)
    own, rest = (
        np.bincount(level, scored.weights * r) for r in (scored.y == label, scored.y != label)
    )
    return levels, own.astype(float), rest.astype(float)


def class_auc(scored: Scored, label: int) -> float:
    _, own, rest = weight_by_level(scored, label)
    if not own.any() or not rest.any():
        return np.nan
    beaten = np.cumsum(rest) - rest / 2
    return float((own * beaten).sum() / (own.sum() * rest.sum()))


def class_auprc(scored: Scored, label: int) -> float:
    """The average precision."""
    _, own, rest = (part[::-1] for part in weight_by_level(scored, label))
    if not own.any():
        return np.nan
    precision = counts.share(np.cumsum(own), np.cumsum(own + rest))
    return float(own @ precision / own.sum())


def _weighted(of_class: Callable[[Scored, int], float], scored: Scored) -> float:
    """Each class against the rest, weighted by its share."""
    support = scored.counts.support
    present = np.flatnonzero(support).tolist()
    return float(
        np.average([of_class(scored, label) for label in present], weights=support[present])
    )


def _auprc(scored: Scored) -> float:
    if scored.positive is None:
        return _weighted(class_auprc, scored)
    return class_auprc(scored, scored.positive)


def _log_loss(scored: Scored) -> float:
    return scored.mean(-np.log(np.maximum(scored.on_truth, SMALLEST_PROBABILITY)))


def _brier(scored: Scored) -> float:
    return scored.mean((scored.proba**2).sum(axis=1) - 2 * scored.on_truth + 1)


def _rmse(scored: Scored) -> float:
    return float(np.sqrt(scored.mean(scored.residuals**2)))


def _mae(scored: Scored) -> float:
    return scored.mean(np.abs(scored.residuals))


def _r2(scored: Scored) -> float:
    return 1 - (_rmse(scored) / scored.spread) ** 2 if scored.spread else np.nan


def _correlation(scored: Scored) -> float:
    """Pearson's. As in Weka, it is 0 where the truth or the answer is constant."""
    rows = scored.take(scored.weights > 0)
    if not np.ptp(rows.y) or not np.ptp(rows.outcome.predicted):
        return 0.0
    spreads = np.cov(rows.y, rows.outcome.predicted, aweights=rows.weights, ddof=0)
    return float(spreads[0, 1] / np.sqrt(spreads.diagonal()).prod())


@dataclass(frozen=True, kw_only=True)
class Metric:
    """It is a function of the rows or, if it looks only at labels, of the confusion matrix."""

    name: str
    title: str
    of_rows: Callable[[Scored], float] | None = None
    of_counts: Callable[[Counts], Floats] | None = None
    lower_is_better: bool = False
    # The best value, where it is neither the highest nor the lowest.
    ideal: float | None = None
    needs_positive: bool = False
    # Tables show it in percent. Files hold fractions.
    percent: bool = True
    for_regression: bool = False
    # It is in the units of the target, so its values on two data sets cannot be compared.
    has_unit: bool = False
    # It needs a fit, so it is measured on pooled rows, and on each fold only on request.
    is_slow: bool = False

    def measure(self, scored: Scored) -> float:
        if self.of_rows:
            return self.of_rows(scored)
        assert self.of_counts
        return float(self.of_counts(scored.counts))

    def merit(self, values: Any) -> Any:
        """A value or an array of them, turned so that higher is better."""
        if self.ideal is not None:
            return -abs(values - self.ideal)
        return -values if self.lower_is_better else values

    def loss(self, value: float) -> float:
        """Lower is better, down to 0."""
        is_share = self.ideal is None and not self.lower_is_better
        return 1 - value if is_share else -self.merit(value)

    def shown(self, value: float) -> str:
        if np.isnan(value):
            return "n/a"
        return f"{value:.2%}" if self.percent else f"{value:.{self.decimals(value, 4)}f}"

    def decimals(self, value: float, usual: int) -> int:
        """More than usual where a small value in the target's unit needs them for three digits."""
        if not self.has_unit or not 0 < abs(value) < 1:
            return usual
        return int(np.clip(2 - np.floor(np.log10(abs(value))), usual, _MOST_DECIMALS))

    def check_suits(self, is_regression: bool) -> None:
        if self.for_regression != is_regression:
            problem = "regression" if is_regression else "classification"
            fitting = [metric.name for metric in _TABLE if metric.for_regression == is_regression]
            raise WrongTaskError(
                f"{self.name} is no metric for {problem}. Use {listing(fitting, 30)}."
            )


_of_numbers = partial(Metric, percent=False, for_regression=True)
_of_risks = partial(Metric, percent=False, needs_positive=True)
_TABLE = (
    Metric(name="accuracy", title="accuracy", of_rows=accuracy, of_counts=counts.accuracy),
    Metric(name="macro_f1", title="macro F1", of_counts=counts.macro_f1),
    Metric(name="auc", title="AUC", of_rows=partial(_weighted, class_auc)),
    Metric(name="weighted_f1", title="weighted F1", of_counts=counts.weighted_f1),
    Metric(name="balanced_accuracy", title="balanced accuracy", of_counts=counts.mean_recall),
    Metric(
        name="log_loss", title="log loss", of_rows=_log_loss, lower_is_better=True, percent=False
    ),
    Metric(name="brier", title="Brier score", of_rows=_brier, lower_is_better=True, percent=False),
    Metric(name="mcc", title="MCC", of_counts=counts.mcc, percent=False),
    Metric(name="kappa", title="kappa", of_counts=counts.kappa, percent=False),
    Metric(name="g_mean", title="G-mean", of_counts=counts.g_mean),
    Metric(name="auprc", title="AUPRC", of_rows=_auprc),
    Metric(
        name="sensitivity", title="sensitivity", of_counts=counts.sensitivity, needs_positive=True
    ),
    Metric(
        name="specificity", title="specificity", of_counts=counts.specificity, needs_positive=True
    ),
    Metric(name="precision", title="precision", of_counts=counts.precision, needs_positive=True),
    _of_numbers(name="rmse", title="RMSE", of_rows=_rmse, lower_is_better=True, has_unit=True),
    _of_numbers(name="mae", title="MAE", of_rows=_mae, lower_is_better=True, has_unit=True),
    _of_numbers(name="r2", title="R²", of_rows=_r2),
    _of_numbers(name="correlation", title="correlation", of_rows=_correlation),
    _of_risks(
        name="binary_brier",
        title="binary Brier score",
        of_rows=calibration.binary_brier,
        lower_is_better=True,
    ),
    Metric(name="npv", title="NPV", of_counts=counts.npv, needs_positive=True),
    _of_risks(
        name="calibration_slope",
        title="calibration slope",
        of_rows=calibration.slope,
        ideal=1,
        is_slow=True,
    ),
    _of_risks(
        name="calibration_intercept",
        title="calibration intercept",
        of_rows=calibration.intercept,
        ideal=0,
        is_slow=True,
    ),
)
METRICS = {metric.name: metric for metric in _TABLE}


def headline(is_regression: bool) -> Metric:
    """The metric that is meant where none is named."""
    return METRICS["rmse" if is_regression else "accuracy"]


def metric_named(name: str) -> Metric:
    if name not in METRICS:
        raise unknown("metric", name, METRICS)
    return METRICS[name]


MetricName = Annotated[str, AfterValidator(lambda name: metric_named(name).name)]


def metrics_for(scored: Scored) -> list[Metric]:
    """Those that can be measured on these rows; none if the rows weigh nothing."""
    if not scored.weights.any():
        return []
    fitting = [metric for metric in _TABLE if metric.for_regression == scored.is_regression]
    return [
        metric for metric in fitting if scored.positive is not None or not metric.needs_positive
    ]


def measure_all(scored: Scored, with_slow: bool = False) -> dict[str, float]:
    wanted = (metric for metric in metrics_for(scored) if with_slow or not metric.is_slow)
    return {metric.name: metric.measure(scored) for metric in wanted}
