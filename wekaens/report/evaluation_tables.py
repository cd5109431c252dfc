"""The tables on one model, for its page and for the terminal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from wekaens.base.errors import counted
from wekaens.base.voting import Outcome
from wekaens.metrics import calibration, counts
from wekaens.metrics.calibration import are_certain
from wekaens.metrics.catalogue import METRICS
from wekaens.metrics.scored import Scored, caveat
from wekaens.model.evaluation import CLASS_COLUMNS, LEVEL, Evaluation
from wekaens.model.predicting import RowNotes
from wekaens.report.tables import Cell, Number, Table, number
from wekaens.store.model_file import ModelInfo

MANY_CLASSES, _MOST_MISTAKES, _TERMINAL_WIDTH = 8, 15, 100
_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def main_tables(found: Evaluation, leading: Sequence[str] = ()) -> list[Table]:
    """With all metrics, or only the leading ones."""
    tables = [metrics_table(found, leading)]
    tables += [_differences_table(found, found.against, leading)] if found.against else []
    tables += [_coverage_table(found.coverage)] if found.coverage else []
    tables += [_subgroups_table(found)] if found.subgroups else []
    return [tables[0], *(_labelled(table, found) for table in tables[1:])]


def _labelled(table: Table, found: Evaluation) -> Table:
    return replace(table, title=table.title + caveat(found.scored_on))


def _differences_table(found: Evaluation, other: Evaluation, leading: Sequence[str]) -> Table:
    rows: list[list[Cell]] = []
    for name, differences in found.differences.items():
        if name in leading or not leading:
            metric, values = METRICS[name], (found.values[name], other.values[name], *differences)
            rows.append([metric.title, *(Number(value, metric.shown(value)) for value in values)])
    header = ["Metric", "This model", "The other", "Difference", f"{LEVEL:.0%} from", "to"]
    note = (
        "The difference is this model's figure less the other's. Both are scored on the same "
        "bootstrap samples. Where an interval holds 0, neither is shown to be better."
    )
    return Table("against", f"Against {other.about}", header, rows, note)


def metrics_table(evaluation: Evaluation, leading: Sequence[str] = ()) -> Table:
    rows: list[list[Cell]] = []
    for name in leading or evaluation.values:
        values = evaluation.estimates[name]
        rows.append([METRICS[name].title, *(Number(v, METRICS[name].shown(v)) for v in values)])
    unit = "rows" if evaluation.groups is None else "whole groups"
    note = f"Intervals are from bootstrap samples of {unit}. {evaluation.baseline}"
    if evaluation.positive is not None:
        note += f" The positive label is {evaluation.positive!r}."
    if evaluation.positive is not None and not leading:
        note += (
            " The Brier score sums over the classes, and the binary one is of the positive class "
            "alone. Calibration is best at a slope of 1 and an intercept of 0."
        )
    name, title = ("main-metrics", "Main figures") if leading else ("metrics", "Metrics")
    if evaluation.scored_on == "groups that may be known":
        note += " A model keeps no groups, so wekaens cannot tell whether it was trained on these."
    header = ["Metric", f"Value{caveat(evaluation.scored_on)}", f"{LEVEL:.0%} from", "to"]
    return Table(name, title, header, rows, note)


def class_tables(evaluation: Evaluation, must_fit: bool = False) -> list[Table]:
    if evaluation.scored.is_regression:
        return []
    by_class: list[list[Cell]] = [
        [name, *(number(value, 3) for value in values)] for name, values in evaluation.by_class
    ]
    details = Table("classes", "Detailed accuracy by class", ["Class", *CLASS_COLUMNS], by_class)
    return [_labelled(one, evaluation) for one in (details, confusion_table(evaluation, must_fit))]


def confusion_table(evaluation: Evaluation, must_fit: bool) -> Table:
    """Where the matrix would not fit a terminal, its largest mistakes do."""
    matrix = evaluation.scored.counts.matrix
    labels = evaluation.labels[: len(matrix)]
    cell = cache(lambda weight: Number(weight, f"{weight:.10g}"))
    header = ["true / predicted", *labels]
    width = sum(max(len(name), 3) + 2 for name in header)
    if not must_fit or len(labels) == 2 or width <= _TERMINAL_WIDTH:
        rows: list[list[Cell]] = [
            [name, *map(cell, row)] for name, row in zip(labels, matrix.tolist(), strict=True)
        ]
        return Table("confusion", "Confusion matrix", header, rows)
    wrong = [(i, j) for i, j in np.argwhere(matrix) if i != j]
    wrong.sort(key=lambda pair: -matrix[pair])
    rows = [[labels[i], labels[j], cell(float(matrix[i, j]))] for i, j in wrong[:_MOST_MISTAKES]]
    title = f"The commonest {len(rows)} of {counted(len(wrong), 'kind')} of mistake"
    return Table("confusion", title, ["True", "Predicted", "Rows"], rows)


def _coverage_table(parts: list[dict[str, float]]) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{part['from']:.4g} to {part['to']:.4g}" if place else "all",
            number(part["rows"], 0),
            number(100 * part["coverage"], 1),
            Number(part["width"], f"{part['width']:.4g}"),
        ]
        for place, part in enumerate(parts)
    ]
    note = "The share of rows whose true value lies inside its interval, by size of prediction."
    return Table(
        "coverage", "Intervals", ["Prediction", "Rows", "Covered (%)", "Mean width"], rows, note
    )


def _subgroups_table(found: Evaluation) -> Table:
    names = list(next(iter(found.subgroups.values())).values)
    rows: list[list[Cell]] = []
    for name, part in found.subgroups.items():
        sizes = [number(n, 0) for n in (len(part.scored.y), part.events) if n is not None]
        rows.append([name, *sizes, *(_with_interval(part, metric) for metric in names)])
    totals = ["Rows"] if found.events is None else ["Rows", "Events"]
    header = [str(found.by), *totals, *(METRICS[name].title for name in names)]
    return Table("subgroups", f"By {found.by}", header, rows, f"With {LEVEL:.0%} intervals.")


def _with_interval(evaluation: Evaluation, name: str) -> Number:
    value, (low, high) = evaluation.values[name], evaluation.ends[name]
    text, shown = METRICS[name].shown(value), METRICS[name].shown
    return Number(
        value, text, aside="" if np.isnan(value + low) else f"{shown(low)} to {shown(high)}"
    )


def counts_table(evaluation: Evaluation, info: ModelInfo, notes: RowNotes) -> Table:
    totals = {"Rows scored": evaluation.rows}
    if evaluation.positive is not None:
        totals[f"Events (rows of {evaluation.positive!r})"] = evaluation.events or 0
    if evaluation.groups is not None:
        totals["Groups"] = len(np.unique(evaluation.groups))
    totals["Rows that the model was trained on"] = info.rows
    if evaluation.positive and (certain := int(are_certain(evaluation.scored).sum())):
        totals["Risks of 0 or 1, left out of the calibration slope and intercept"] = certain
    totals["Missing values in all"] = notes.missing.total()
    totals |= {f"Missing in {name}": n for name, n in notes.missing.most_common(30) if n}
    rows: list[list[Cell]] = [[name, number(count, 0)] for name, count in totals.items()]
    return Table("counts", "Rows, events and missing values", ["What", "Count"], rows)


def thresholds_table(scored: Scored) -> Table:
    rows, (risk, event) = list[list[Cell]](), calibration.risks(scored)
    for threshold in _THRESHOLDS:
        acts = Outcome((risk >= threshold) * 1, np.column_stack([1 - risk, risk]))
        at = Scored(acts, event.astype(int), scored.weights, 1)
        rates: list[Any] = [
            scored.mean(acts.predicted * 1.0),
            counts.sensitivity(at.counts),
            counts.specificity(at.counts),
        ]
        rates += [
            counts.precision(at.counts) if acts.predicted.any() else np.nan,
            counts.npv(at.counts),
        ]
        benefits = (calibration.net_benefit(scored, threshold, of_all) for of_all in (False, True))
        rows.append(
            [
                number(threshold),
                *(number(100 * float(x), 1) for x in rates),
                *(number(x, 4) for x in benefits),
            ]
        )
    header = [
        "Threshold",
        "Flagged (%)",
        "Sensitivity (%)",
        "Specificity (%)",
        "PPV (%)",
        "NPV (%)",
    ]
    note = "A row is flagged from the threshold up. Confirm one that you pick here on new rows."
    return Table(
        "thresholds",
        "At each threshold",
        [*header, "Net benefit", "Net benefit of flagging all"],
        rows,
        note,
    )
