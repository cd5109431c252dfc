"""The sections of a run's report on curves, diversity and varied keys."""

from functools import partial

import pandas as pd

from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.scores import axis_title
from wekaens.report.style import Palette, Plot
from wekaens.report.tables import Cell, Table, in_words, number
from wekaens.store.keys import file_name
from wekaens.study.job.varying import BUDGETS
from wekaens.study.results import frames
from wekaens.study.results.results import Results

_MOST_PANELS = 12


def _first(table: pd.DataFrame, column: str) -> tuple[pd.DataFrame, str]:
    """The rows that fit one figure, and a remark if those are not all."""
    names = table[column].unique()
    remark = f" Only the first {_MOST_PANELS} are shown." if len(names) > _MOST_PANELS else ""
    return table[table[column].isin(names[:_MOST_PANELS])], remark


def size_curves(results: Results, palette: Palette, inches: float | None = None) -> list[Plot]:
    curves, remark = _first(frames.curves(results), "dataset")
    if not len(curves):
        return []
    what = f"RMSE on {results.scored_on}"
    if not results.is_regression:
        curves = curves.assign(error=100 * curves.error, pool_error=100 * curves.pool_error)
        what = f"Error on {results.scored_on} (%)"
    draw = partial(figures.size_curves, curves=curves, what=what, palette=palette, inches=inches)
    caption = (
        "Error of the first members in each method's order, as a mean over the folds. A dashed "
        f"line is a whole pool, by a method's vote.{remark}"
    )
    return [Plot("size-curves", caption, draw)]


def curves_section(results: Results, palette: Palette) -> Section:
    contents: list[Content] = [*size_curves(results, palette)]
    traces, remark = _first(frames.traces(results), "method")
    if len(traces):
        caption = f"Each search on validation rows: a thin line a data set, and their mean.{remark}"
        draw = partial(figures.convergence, traces=traces, palette=palette)
        contents.append(Plot("convergence", caption, draw))
    return Section("Curves", contents)


def diversity_section(results: Results, palette: Palette) -> Section:
    measures, contents = frames.diversity(results), list[Content]()
    if len(measures):
        by_set = measures.groupby(["method", "of", "dataset"], sort=False)[frames.DIVERSITY].mean()
        means = by_set.groupby(["method", "of"], sort=False).mean()
        sides = [(name, of) for name in frames.DIVERSITY for of in ("pool", "selection")]
        rows: list[list[Cell]] = [
            [method, *(number(means.at[(method, of), name], 3) for name, of in sides)]
            for method in measures.method.unique()
        ]
        header = ["Method", *(f"{name.replace('_', ' ').capitalize()}, {of}" for name, of in sides)]
        note = (
            f"Means over pairs of members, folds and data sets, on {results.scored_on}. Members "
            "are more diverse with a lower Q, more disagreement and fewer double faults."
        )
        contents.append(Table("diversity", "Diversity", header, rows, note))
    pairs = frames.kappa_error(results)
    if len(pairs):
        dataset = pairs.dataset[0]
        shown, remark = _first(pairs[pairs.dataset == dataset], "method")
        caption = (
            f"Kappa-error diagrams of the first fold of {dataset}. A point is a pair of members, "
            f"in colour if both were chosen.{remark}"
        )
        draw = partial(figures.kappa_error, pairs=shown, palette=palette)
        contents.append(Plot("kappa-error", caption, draw))
    return Section("Diversity", contents)


def varied_section(results: Results, palette: Palette, inches: float | None = None) -> Section:
    contents: list[Content] = []
    scale, usual = (100, 2) if results.metric.percent else (1, 3)
    what = axis_title(results)
    for key in results.varied_columns:
        table = frames.along_key(results, key)
        if not len(table):
            continue
        table[["mean", "margin"]] *= scale
        decimals = results.metric.decimals(table["mean"].min(), usual)
        name = "vary-" + ".".join(map(file_name, key.split(".")))
        note = "With 95% intervals from the spread over the folds, corrected as in the t-test."
        title, shown, across = f"{what}, by {in_words(key).lower()}", table, in_words(key)
        caption, levels = f"{title}. {note}", _without_a_budget(results, key) * scale
        if key == "max_nodes":
            shown, across = table.assign(value=table.nodes), "Nodes"
            caption = f"{what}, against the mean number of nodes. {note}"
        if len(levels):
            caption += " A dashed line is a method that has no such budget."
        draw = partial(
            figures.along_key, table=shown, levels=levels, across=across, what=what,
            palette=palette, inches=inches, are_measured=key == "max_nodes",
        )  # fmt: skip
        rows: list[list[Cell]] = [
            [
                line,
                str(value),
                *(number(end, decimals) for end in (mean, mean - margin, mean + margin)),
            ]
            for line, value, mean, margin, _ in table.itertuples(index=False)
        ]
        header, keys = (["Method", one, "Mean", "From", "To"] for one in (in_words(key), key))
        contents += [Plot(name, caption, draw), Table(name, title, header, rows, note, keys=keys)]
    return Section("Varied", contents)


def _without_a_budget(results: Results, key: str) -> pd.Series:
    """The scores of the methods, such as the whole pool, that this budget does not bind."""
    means = results.means(results.metric.name)
    free = [
        one.name for one in results.manifest.methods if key in BUDGETS and key not in one.varied
    ]
    return means[means.index.isin(free)]
