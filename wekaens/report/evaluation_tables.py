"""The tables on one model, for its page and for the terminal."""

from typing import Any

import numpy as np

from wekaens.base.voting import Outcome
from wekaens.metrics import calibration, counts
from wekaens.metrics.calibration import are_certain
from wekaens.metrics.catalogue import METRICS
from wekaens.metrics.scored import Scored
from wekaens.model.evaluation import CLASS_COLUMNS, LEVEL, Evaluation
from wekaens.model.predicting import RowNotes
from wekaens.report.tables import Cell, Number, Table, number
from wekaens.store.model_file import ModelInfo

_THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)


def main_tables(found: Evaluation) -> list[Table]:
    tables = [_metrics_table(found)]
    tables += [_coverage_table(found.coverage)] if found.coverage else []
    return tables + ([_subgroups_table(found)] if found.subgroups else [])


def _metrics_table(evaluation: Evaluation) -> Table:
    rows: list[list[Cell]] = []
    for name, value in evaluation.values.items():
        values = (value, *evaluation.ends[name])
        rows.append([METRICS[name].title, *(Number(v, METRICS[name].shown(v)) for v in values)])
    unit = "rows" if evaluation.groups is None else "whole groups"
    note = f"Intervals are from bootstrap samples of {unit}. {evaluation.baseline}"
    if evaluation.positive is not None:
        note += f" The positive label is {evaluation.positive!r}."
        note += (
            " The Brier score sums over the classes, and the binary one is of the positive class "
            "alone. Calibration is best at a slope of 1 and an intercept of 0."
        )
    return Table("metrics", "Metrics", ["Metric", "Value", f"{LEVEL:.0%} from", "to"], rows, note)


def class_tables(evaluation: Evaluation) -> list[Table]:
    if evaluation.scored.is_regression:
        return []
    matrix = evaluation.scored.counts.matrix
    labels = evaluation.labels[: len(matrix)]
    by_class: list[list[Cell]] = [
        [name, *(number(value, 3) for value in values)] for name, values in evaluation.by_class
    ]
    confusion: list[list[Cell]] = [
        [name, *(Number(cell, f"{cell:.10g}") for cell in row)]
        for name, row in zip(labels, matrix.tolist(), strict=True)
    ]
    return [
        Table("classes", "Detailed accuracy by class", ["Class", *CLASS_COLUMNS], by_class),
        Table("confusion", "Confusion matrix", ["true / predicted", *labels], confusion),
    ]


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
    counted = ["Rows"] if found.events is None else ["Rows", "Events"]
    header = [str(found.by), *counted, *(METRICS[name].title for name in names)]
    return Table("subgroups", f"By {found.by}", header, rows, f"With {LEVEL:.0%} intervals.")


def _with_interval(evaluation: Evaluation, name: str) -> Number:
    value, (low, high) = evaluation.values[name], evaluation.ends[name]
    text, shown = METRICS[name].shown(value), METRICS[name].shown
    return Number(
        value, text if np.isnan(value + low) else f"{text} ({shown(low)} to {shown(high)})"
    )


def counts_table(evaluation: Evaluation, info: ModelInfo, notes: RowNotes) -> Table:
    counted = {"Rows scored": evaluation.rows}
    if evaluation.positive is not None:
        counted[f"Events (rows of {evaluation.positive!r})"] = evaluation.events or 0
    if evaluation.groups is not None:
        counted["Groups"] = len(np.unique(evaluation.groups))
    counted["Rows that the model was trained on"] = info.rows
    if evaluation.positive and (certain := int(are_certain(evaluation.scored).sum())):
        counted["Risks of 0 or 1, left out of the calibration slope and intercept"] = certain
    counted["Missing values in all"] = notes.missing.total()
    counted |= {f"Missing in {name}": n for name, n in notes.missing.most_common(30) if n}
    rows: list[list[Cell]] = [[name, number(count, 0)] for name, count in counted.items()]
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
