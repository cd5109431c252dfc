"""The scored rows, column by column and by outcome: a paper's Table 1."""

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.core.dataset import Column, Schema
from wekaens.model.evaluation import Evaluation
from wekaens.model.predicting import RowNotes
from wekaens.report.tables import Cell, Number, Table

_MOST_OUTCOMES, _MOST_LABELS = 6, 8
# Among many labels, a rarer one may name a person, and a page is passed around.
_FEWEST_ROWS_OF_A_LABEL = 5


def rows_table(evaluation: Evaluation, schema: Schema, notes: RowNotes) -> Table:
    outcomes, rows = _outcomes(evaluation), list[list[Cell]]()
    for place, cells in zip(notes.described, np.hstack(notes.features), strict=True):
        column = schema.columns[place]
        shares = _labels(column, cells) if column.kind == "nominal" else {}
        if column.kind != "nominal":
            rows.append([column.name, *(_middle(column, cells[own]) for own in outcomes.values())])
        if np.isnan(cells).any():
            shares["missing"] = np.isnan(cells)
        for label, has_it in shares.items():
            counts = (_count(has_it[own]) for own in outcomes.values())
            rows.append([f"{column.name}: {label}", *counts])
    note = "A number has its median and quartiles, and a label its count and share."
    if len(notes.described) < len(schema.plain_features):
        note += f" Only {len(notes.described)} of the features are shown."
    header = ["Column", *(f"{name} ({own.sum():,})" for name, own in outcomes.items())]
    return Table("columns", f"The rows, by {schema.target.name}", header, rows, note)


def _outcomes(evaluation: Evaluation) -> dict[str, Bools]:
    y = evaluation.scored.y
    everyone = {"All rows": np.ones(len(y), dtype=bool)}
    if evaluation.scored.is_regression:
        median = np.median(y)
        parts = {f"Up to {median:.4g}": y <= median, f"Over {median:.4g}": y > median}
    else:
        commonest = np.argsort(-np.bincount(y), kind="stable")[:_MOST_OUTCOMES]
        parts = {evaluation.labels[code]: y == code for code in sorted(commonest)}
        parts["Other classes"] = ~np.isin(y, commonest)
    return everyone | {name: own for name, own in parts.items() if own.any()}


def _labels(column: Column, cells: Floats) -> dict[str, Bools]:
    counts = np.bincount(cells[~np.isnan(cells)].astype(int), minlength=len(column.labels))
    shown = np.flatnonzero(counts)
    if len(shown) > _MOST_LABELS:
        commonest = np.argsort(-counts, kind="stable")[:_MOST_LABELS]
        shown = commonest[counts[commonest] >= _FEWEST_ROWS_OF_A_LABEL]
    found = {column.labels[code]: cells == code for code in shown}
    others = ~np.isnan(cells) & ~np.isin(cells, shown)
    return found | ({"other labels": others} if others.any() else {})


def _count(has_it: Bools) -> Number:
    return Number(float(has_it.sum()), f"{has_it.sum():,}", aside=f"{has_it.mean():.0%}")


def _middle(column: Column, cells: Floats) -> Number:
    if np.isnan(cells).all():
        return Number(np.nan, "n/a")
    quartiles = np.nanquantile(cells, [0.5, 0.25, 0.75])
    if column.kind == "date":
        median, low, high = quartiles.astype("datetime64[ms]").astype("datetime64[D]")
    else:
        median, low, high = (f"{x:,.0f}" if abs(x) >= 1000 else f"{x:.4g}" for x in quartiles)
    return Number(float(quartiles[0]), str(median), aside=f"{low} to {high}")
