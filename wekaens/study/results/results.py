"""A run's stored records as tables: one row a fold, and one row a data set and method."""

from collections import Counter, defaultdict
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError
from wekaens.base.notices import Notice
from wekaens.base.parameters import given
from wekaens.core.left_out import left_out_notices
from wekaens.core.resampling import Resampling, in_time_order
from wekaens.metrics.catalogue import METRICS, Metric, headline, measure_all, metrics_for
from wekaens.metrics.scored import Scored, caveat
from wekaens.options.verbs import Focus
from wekaens.selection.insight import Insight
from wekaens.store.records import DataRecord, Entry, Manifest, SelectionRecord
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.given_folds import GivenFolds
from wekaens.study.job.job import check_focus, resampling_of
from wekaens.study.job.official_splits import OfficialSplits

COSTS = ("nodes", "model_bytes", "predict_seconds")
_MEANS = (
    "size",
    "seconds",
    "models",
    "pool_size",
    "oracle_bound",
    "members_per_row",
    *COSTS,
    "filled",
)
# Columns keep their places from release to release. Any metric that is not named here goes last.
_FIRST = ("accuracy", "macro_f1", "auc", "weighted_f1", "balanced_accuracy", "log_loss", "brier")
_SECOND = (
    *("mcc", "kappa", "g_mean", "auprc", "sensitivity", "specificity", "precision"),
    *("rmse", "mae", "r2", "correlation"),
)
_LATER = tuple(metric for metric in METRICS if metric not in (*_FIRST, *_SECOND))
_HEAD = (*_FIRST[:3], "size", "seconds", *_FIRST[3:], "models", "pool_size")
FOLD_COLUMNS = (
    *("dataset", "method", "repeat", "fold", *_HEAD),
    *("validation_accuracy", "evaluations", "select_seconds", "train_rows", "test_rows"),
    *("scored_on", "members", "weights", "left_out", "row_caps", *_SECOND),
    *("threshold", "vote", "oracle_bound", "members_per_row", "depends_on_machine"),
)
SUMMARY_COLUMNS = (
    *("dataset", "method", *_HEAD, *(f"{metric}_std" for metric in _FIRST)),
    *("best_accuracy", "repeats", "folds_done", "folds_planned", "scored_on"),
    *(*_SECOND, *(f"{metric}_std" for metric in _SECOND)),
    *("vote", "oracle_bound", "members_per_row"),
)

_NO_ERROR = 1e-9

Pair = tuple[str, str]


@dataclass
class Results:
    """Dictionaries are keyed by (data set, method)."""

    manifest: Manifest
    focus: Focus
    folds: pd.DataFrame = field(init=False)
    summary: pd.DataFrame = field(init=False)
    insights: dict[Entry, Insight] = field(default_factory=dict)
    chosen: dict[Pair, Counter[str]] = field(default_factory=dict)
    traces: dict[Pair, Floats] = field(default_factory=dict)
    row_caps: dict[Pair, dict[str, int]] = field(default_factory=dict)
    left_out: dict[Pair, Counter[Notice]] = field(default_factory=dict)
    # The name of its task, if it is one part of a run that has both.
    part: str = ""

    @property
    def datasets(self) -> list[str]:
        return [data.name for data in self.manifest.datasets]

    @cached_property
    def about(self) -> dict[str, DataRecord]:
        """What the manifest says of each data set."""
        return {data.name: data for data in self.manifest.datasets}

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(method.name for method in self.manifest.methods))

    @property
    def metric(self) -> Metric:
        """The one that tests, ranks and figures follow."""
        return METRICS[self.focus.metric] if self.focus.metric else headline(self.is_regression)

    @property
    def is_regression(self) -> bool:
        return self.tasks == ["regression"]

    @cached_property
    def tasks(self) -> list[str]:
        return sorted({data.task for data in self.manifest.datasets})

    @property
    def selective(self) -> list[str]:
        """The methods that chose from a pool, and so have a size."""
        pools = self.grid("pool_size").max()
        return list(pools.index[pools > 1])

    @property
    def filled(self) -> list[str]:
        """The methods that stopped short of their size in some fold, and were filled up."""
        return list(self.folds.method[self.folds.filled > 0].unique())

    @cached_property
    def time_limited(self) -> set[str]:
        return {method.name for method in self.manifest.methods if method.time_limit}

    @cached_property
    def varied_columns(self) -> dict[str, str]:
        """For each varied key, its column. That is its name, unless a result has that name."""
        keys = [key for method in self.manifest.methods for key in method.varied]
        taken = {*FOLD_COLUMNS, *SUMMARY_COLUMNS, *_LATER, *COSTS, "tuned", "filled"}
        return {key: f"varied.{key}" if key in taken else key for key in keys}

    def with_focus(self, focus: Focus) -> "Results":
        changed = copy(self)
        changed.focus = focus
        return changed

    def resampling(self, dataset: str) -> Resampling:
        folds = self.about[dataset].given_folds
        kind = OfficialSplits if self.about[dataset].given_repeats else GivenFolds
        resampling = kind(folds) if folds else resampling_of(self.manifest.protocol)
        return in_time_order(resampling) if self.about[dataset].time else resampling

    @property
    def on_training_rows(self) -> bool:
        return self.manifest.protocol.kind == "training"

    @property
    def scored_on(self) -> str:
        return "training rows" if self.on_training_rows else "test rows"

    def labelled(self, dataset: str) -> str:
        """Its name, with a warning if its figures are no plain test."""
        return dataset + ("" if self.on_training_rows else caveat(self.about[dataset].scored_on))

    def grid(self, column: str) -> pd.DataFrame:
        """Data sets down and methods across, with NaN where a pair is not complete."""
        down, across = (
            pd.Index(self.datasets, name="dataset"),
            pd.Index(self.methods, name="method"),
        )
        cells = np.full((len(down), len(across)), np.nan)
        # A pivot takes ten times as long, and a report asks for hundreds.
        places = down.get_indexer(self.summary.dataset), across.get_indexer(self.summary.method)
        cells[places] = self.summary[column].to_numpy(float)
        return pd.DataFrame(cells, down, across)

    def spreads(self, metric: str) -> pd.DataFrame:
        """The grid of standard deviations over repeats, with NaN where those are all alike."""
        spreads = self.grid(f"{metric}_std")
        return spreads.where(spreads > 1e-12 * self.grid(metric).abs())

    def comparable(self, column: str) -> pd.DataFrame:
        """The part of the grid in which every method has every fold of every data set."""
        is_known = ~np.isnan((grid := self.grid(column)).to_numpy())
        has_any = is_known.any(axis=0)
        return grid.iloc[is_known[:, has_any].all(axis=1), has_any]

    def merits(self, metric: Metric) -> pd.DataFrame:
        """The comparable grid, turned so that higher is better."""
        scores = self.comparable(metric.name)
        if metric.has_unit:  # a gap between two methods is then the log of their ratio
            scores = np.log(self._relative(scores))
        return metric.merit(scores)

    def baseline(self, column: str) -> str | None:
        """The method that means are relative to, where data sets have their own units."""
        scores = self.comparable(column)
        if column not in METRICS or not METRICS[column].has_unit or len(scores) < 2:
            return None
        return self.control_among(scores)

    def means(self, column: str) -> pd.Series:
        """Over the comparable data sets. With a baseline, geometric means of ratios to it.

        Those leave out a data set on which some method has no error, and so no ratio.
        """
        scores = self.comparable(column)
        if self.baseline(column) is None:
            return scores.mean()
        has_ratios = scores.min(axis=1) > _NO_ERROR * scores.max(axis=1)
        return np.exp(
            np.log(self._relative(scores[has_ratios] if has_ratios.any() else scores)).mean()
        )

    def control_among(self, scores: pd.DataFrame) -> str:
        return str(self.focus.control if self.focus.control in scores else scores.columns[0])

    def _relative(self, errors: pd.DataFrame) -> pd.DataFrame:
        if not errors.size:
            return errors
        # An error of 0 has no ratio, so it counts as a billionth of the data set's largest.
        errors = errors.clip(lower=errors.max(axis=1) * _NO_ERROR + 1e-300, axis=0)
        return errors.div(errors[self.control_among(errors)], axis=0)


def load_results(folder: RunFolder, focus: Focus | None = None) -> Results:
    """What `focus` says takes the place of the job's own."""
    manifest = folder.read_manifest()
    results = Results(manifest, replace(manifest.focus, **given(**vars(focus or Focus()))))
    check_focus(results.focus, manifest.methods, results.tasks)
    groups: defaultdict[Pair, list[Entry]] = defaultdict(list)
    for entry in manifest.entries:
        groups[entry.dataset, entry.method].append(entry)
    folds, summary = [], []
    for pair, entries in groups.items():
        found = {entry: both for entry in entries if (both := folder.finished(manifest, entry))}
        results.insights |= {entry: insight for entry, (_, insight) in found.items()}
        done = [(entry, record) for entry, (record, _) in found.items()]
        positive = results.about[pair[0]].positive_index
        rows = [
            _fold_row(*entry, results) | _metrics(entry[1], positive, results.metric)
            for entry in done
        ]
        folds += rows
        row = {"dataset": pair[0], "method": pair[1], "folds_done": len(done)}
        # A mean over some of the folds would not be comparable with the others.
        whole = _pooled(done, rows, positive) if len(done) == len(entries) else {}
        vote = "; ".join(sorted({record.vote for _, record in done}))
        summary.append(row | whole | {"folds_planned": len(entries), "vote": vote})
        _note_details(results, pair, [record for _, record in done])
    quick = tuple(
        name for name in _LATER if name == results.metric.name or not METRICS[name].is_slow
    )
    results.folds = _table(folds, FOLD_COLUMNS, (*quick, *COSTS, "tuned", "filled"), results)
    later = (*_LATER, *(f"{metric}_std" for metric in _LATER), *COSTS, "filled")
    results.summary = _table(summary, SUMMARY_COLUMNS, later, results)
    asked = results.focus.metric
    if asked and results.summary.folds_done.any() and results.folds[asked].isna().all():
        raise InputError(f"No result of this run has a value for {asked}. Choose another metric.")
    return results


def _table(
    rows: list[Any], first: tuple[str, ...], last: tuple[str, ...], results: Results
) -> pd.DataFrame:
    """With only the columns that belong to the run's task, and one for each varied key."""
    columns = [*first, *results.varied_columns.values(), *last]
    table = pd.DataFrame(rows, columns=columns)
    own = table.dataset.map(lambda name: results.about[name].scored_on)
    table["scored_on"] = results.scored_on if results.on_training_rows else own
    for key, column in results.varied_columns.items():
        values = {method.name: method.varied.get(key) for method in results.manifest.methods}
        table[column] = pd.Series(map(values.get, table.method), dtype=object).infer_objects()
    if "validation_accuracy" in table:  # a record has either score under this one name
        of_numbers = table.dataset.map(lambda name: not results.about[name].labels).astype(bool)
        scores = table.validation_accuracy.astype(float)
        table["validation_accuracy"] = scores.mask(of_numbers)
        place = len(columns) if len(results.tasks) > 1 else columns.index("validation_accuracy")
        table.insert(place, "validation_rmse", scores.where(of_numbers))
    return table if len(results.tasks) > 1 else columns_of_task(table, results.is_regression)


def columns_of_task(table: pd.DataFrame, is_regression: bool) -> pd.DataFrame:
    alien = [name for name, metric in METRICS.items() if metric.for_regression != is_regression]
    alien += [f"{name}_std" for name in alien]
    of_classes = ["best_accuracy", "threshold", "oracle_bound", "validation_accuracy"]
    alien += of_classes if is_regression else ["validation_rmse"]
    return table.drop(columns=alien, errors="ignore")


def _metrics(record: SelectionRecord, positive: int | None, main: Metric) -> dict[str, object]:
    """A record holds the metrics of its day, as they are with no positive label."""
    scored = Scored.of_array(record.scored_rows(), positive)
    stored = dict(record.metrics)
    if positive is not None:
        stored.pop("auprc", None)
    return {
        metric.name: stored[metric.name] if metric.name in stored else metric.measure(scored)
        for metric in metrics_for(scored)
        if metric is main or not metric.is_slow
    }


def _fold_row(entry: Entry, record: SelectionRecord, results: Results) -> dict[str, object]:
    insight = results.insights[entry]
    return {
        **entry._asdict(),
        "threshold": insight.threshold,
        "vote": record.vote,
        "depends_on_machine": entry.method in results.time_limited,
        "oracle_bound": insight.oracle,
        "members_per_row": insight.members_per_row or len(record.members),
        "size": len(record.members),
        "seconds": record.train_seconds + record.select_seconds,
        "models": sum(member.models for member in record.members),
        **{cost: _total([getattr(one, cost) for one in record.members]) for cost in COSTS},
        "pool_size": record.pool_size,
        "filled": record.filled,
        "validation_accuracy": record.validation_accuracy,
        "evaluations": record.evaluations,
        "select_seconds": record.select_seconds,
        "train_rows": record.train_rows,
        "test_rows": record.test_rows,
        "members": "; ".join(member.name for member in record.members),
        "weights": "; ".join(f"{weight:.6g}" for weight in record.weights),
        "tuned": "; ".join(f"{key}={value}" for key, value in record.tuned.items()),
        "left_out": " ".join(map(str, left_out_notices(record.left_out))),
        "row_caps": "; ".join(f"{name}: {cap}" for name, cap in record.row_caps.items()),
    }


def _total(costs: list[Any]) -> float:
    return np.nan if None in costs else sum(costs)


def _pooled(
    done: list[tuple[Entry, SelectionRecord]], rows: list[dict[str, object]], positive: int | None
) -> dict[str, float]:
    """Pool the folds of a repeat, as Weka does; then take mean and spread over the repeats."""
    by_repeat: defaultdict[int, list[Floats]] = defaultdict(list)
    for entry, record in done:
        by_repeat[entry.repeat].append(record.scored_rows())
    scores = [
        measure_all(Scored.of_array(np.concatenate(parts), positive), with_slow=True)
        for parts in by_repeat.values()
    ]
    pooled = {
        name: float(np.array([row[name] for row in rows], dtype=float).mean()) for name in _MEANS
    }
    for metric in METRICS:
        values = np.array([score.get(metric, np.nan) for score in scores])
        pooled[metric] = float(values.mean())
        pooled[f"{metric}_std"] = float(values.std(ddof=1)) if len(values) > 1 else np.nan
    best = max(score.get("accuracy", np.nan) for score in scores)
    return pooled | {"best_accuracy": best, "repeats": len(scores)}


def _note_details(results: Results, pair: Pair, records: list[SelectionRecord]) -> None:
    results.chosen[pair] = Counter(
        name for record in records for name in {member.learner for member in record.members}
    )
    results.left_out[pair] = Counter(
        one for record in records for one in left_out_notices(record.left_out)
    )
    results.row_caps[pair] = {k: cap for record in records for k, cap in record.row_caps.items()}
    if traces := [record.trace for record in records if record.trace]:
        longest = max(map(len, traces))  # a search that stopped early keeps its last value
        padded = [trace + trace[-1:] * (longest - len(trace)) for trace in traces]
        results.traces[pair] = np.mean(padded, axis=0)
