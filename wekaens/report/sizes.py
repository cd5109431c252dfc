"""The section of a run's report on what each method keeps, and what that costs."""

from functools import partial

import pandas as pd

from wekaens.base.errors import counted
from wekaens.report import figures
from wekaens.report.page import Content, Section
from wekaens.report.scores import MEASURES, axis_title, filled_table, measure_table, scale_of
from wekaens.report.style import Palette, Plot
from wekaens.report.tables import Cell, Table, number
from wekaens.study.results.results import COSTS, Results

_COST_TITLES = {
    "nodes": "Nodes",
    "model_bytes": "Size (kB)",
    "predict_seconds": "Time to predict a fold (ms)",
    "seconds": "CPU time of a fold (s)",
}


def mean_costs(results: Results) -> pd.DataFrame:
    """Methods down, in the units of the titles, over the data sets that all have finished."""
    sets = results.comparable("size").index
    means = {
        cost: results.grid(cost).loc[sets].mean(skipna=False) * MEASURES[cost][1]
        for cost in _COST_TITLES
    }
    return pd.DataFrame(means).dropna(axis=1, how="all")


def costs_table(results: Results) -> Table:
    costs, sets = mean_costs(results), counted(len(results.comparable("size")), "data set")
    rows: list[list[Cell]] = [
        [method, *(number(value, MEASURES[cost][2]) for cost, value in row.items())]
        for method, row in costs.iterrows()
    ]
    header = ["Method", *(_COST_TITLES[cost] for cost in costs)]
    note = "Nodes and size are of the models kept. A fold's time includes training the whole pool."
    return Table("costs", f"Mean costs over {sets}", header, rows, note)


def size_section(results: Results, palette: Palette) -> Section:
    contents: list[Content] = [costs_table(results)]
    if selective := results.selective:
        kept, pool = results.grid("size")[selective], results.grid("pool_size")[selective]
        draw = partial(
            figures.ensemble_sizes, kept=kept, pool=pool, whole="Whole pool", palette=palette
        )
        caption = "Members kept, in front of the whole pool."
        contents += [
            measure_table(results, "size"),
            *filled_table(results),
            Plot("ensemble-size", caption, draw),
        ]
    return Section("Size and cost", [*contents, *_against_costs(results, palette)])


def _against_costs(results: Results, palette: Palette) -> list[Plot]:
    scores, plots = results.comparable(results.metric.name), []
    if not scores.size or scores.shape[1] < 2:
        return []
    means, what = results.means(results.metric.name) * scale_of(results.metric), axis_title(results)
    sets, draw = (
        counted(len(scores), "data set"),
        partial(figures.metric_against_size, palette=palette),
    )
    if results.selective:
        sizes = results.grid("size").loc[scores.index, results.selective].mean()
        plot = partial(
            draw, scores=means, what=what, sizes=sizes, across="Members kept (mean count)"
        )
        caption = f"{what} against size, over {sets}. A single learner has none, and is a line."
        plots.append(Plot("accuracy-size", caption, plot))
    if results.metric.name == "accuracy":
        means, what = 100 - means, what.replace("accuracy", "error")
    costs = mean_costs(results).reindex(index=scores.columns, columns=COSTS)
    for cost in COSTS:
        if len(sizes := costs[cost][costs[cost] > 0]) > 1:
            across = _COST_TITLES[cost]
            plot = partial(draw, scores=means[sizes.index], what=what, sizes=sizes, across=across)
            caption = f"{what} against the {MEASURES[cost][0]}, over {sets}."
            plots.append(Plot(f"error-{cost.replace('_', '-')}", caption, plot))
    return plots
