"""The papers' tables and figures, with our results in them."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from wekaens.base.arrays import Floats
from wekaens.base.errors import counted, option
from wekaens.papers.comparison import published
from wekaens.report.figures import ensemble_sizes, finish, panels
from wekaens.report.page import Content, Section
from wekaens.report.provenance import data_table, row_caps_table
from wekaens.report.scores import describe_protocol
from wekaens.report.style import GREY, Palette, Plot, colour, marker
from wekaens.report.tables import Cell, Number, Table, mark_best, number
from wekaens.study.results.results import Results

_TABLE_1 = {
    "Single J48": ("j48", "accuracy"),
    "Bagging": ("bagging", "accuracy"),
    "ACOSSEN best": ("acossen", "best_accuracy"),
    "ACOSSEN mean": ("acossen", "accuracy"),
    "Random search mean": ("random-search", "accuracy"),
}
_WAYS = {"paper": "paper protocol (training accuracy)", "held-out": "held out"}
_DIFFERENCE = "paper protocol minus published"
_HSDU_TABLES = {"liver": 2, "ionosphere": 3, "pima-diabetes": 4, "letter": 5, "adult": 6}
_HSDU_METRICS = {"accuracy": "Accuracy", "macro_f1": "Macro F1", "auc": "AUC", "mean": "Mean"}


def _printed(paper: str) -> dict[tuple[str, str, str], float]:
    return published(paper).set_index(["dataset", "method", "metric"]).published.to_dict()


def acossen_section(runs: dict[str, Results]) -> Section:
    """`runs` has the paper's protocol, the held-out one, or both."""
    first = next(iter(runs.values()))
    parts: list[Content] = [
        "The paper's baseline figures come back when the models are scored on their own training "
        "rows. The held-out rows are from splits of our own, and estimate accuracy on new data.",
        _table_1(runs, first.datasets),
    ]
    names = {"paper": "ACOSSEN, paper protocol", "held-out": "ACOSSEN, held out"}
    kept, pool = (
        pd.DataFrame({names[way]: run.grid(column)["acossen"] for way, run in runs.items()})
        for column in ("size", "pool_size")
    )
    draw = partial(ensemble_sizes, kept=kept, pool=pool, whole="Bagging", palette=Palette(kept))
    parts.append(Plot("fig1", "Fig. 1. Trees that ACOSSEN keeps, beside Bagging's 20.", draw))
    traces = {
        dataset: {method: first.traces[dataset, method] for method in ("acossen", "random-search")}
        for dataset in first.datasets
        if (dataset, "acossen") in first.traces and (dataset, "random-search") in first.traces
    }
    if traces:
        caption = "The ants beside a random search with as many evaluations; means over the seeds."
        parts.append(Plot("convergence", caption, partial(_convergence, traces=traces)))
    return Section("ACOSSEN", [*parts, data_table(first, "acossen-data")])


def _table_1(runs: dict[str, Results], datasets: list[str]) -> Table:
    printed, values = _printed("acossen"), {}
    for dataset in datasets:
        cells = [printed.get((dataset, *cell), math.nan) for cell in _TABLE_1.values()]
        seconds = printed.get((dataset, "acossen", "seconds"), math.nan)
        values[dataset, "published"] = [*cells, math.nan, seconds]
        for way, run in runs.items():
            row = {
                column: run.grid(column).reindex([dataset]).iloc[0]
                for column in ("accuracy", "best_accuracy", "size", "seconds")
            }
            cells = [100 * row[metric][method] for method, metric in _TABLE_1.values()]
            values[dataset, _WAYS[way]] = [*cells, row["size"].acossen, row["seconds"].acossen]
            if way == "paper":
                values[dataset, _DIFFERENCE] = [
                    *(
                        ours - theirs
                        for ours, theirs in zip(cells, values[dataset, "published"], strict=False)
                    ),
                    *(math.nan, math.nan),
                ]
    for way in dict.fromkeys(source for _, source in list(values)):
        block = pd.DataFrame([values[dataset, way] for dataset in datasets])
        values["mean", way] = block.mean(skipna=False).tolist()
    decimals = (4, 4, 4, 4, 4, 1, 3)
    rows: list[list[Cell]] = [[*key, *map(number, row, decimals)] for key, row in values.items()]
    protocols = " ".join(
        f"{_WAYS[way].capitalize()}: {describe_protocol(run)}" for way, run in runs.items()
    )
    note = (
        f"{protocols} Best and mean range over the repeats, so a held-out best is the luckiest "
        "split and no estimate. Our times are CPU seconds for one run, the 20 trees included."
    )
    header = ["Data set", "Source", *_TABLE_1, "Trees kept", "Time (s)"]
    return Table(
        "acossen-table1", "ACOSSEN, Table 1: accuracy (%)", header, rows, note, is_main=True
    )


def hsdu_section(run: Results, comparison: pd.DataFrame) -> Section:
    printed = _printed("hsdu")
    ours = comparison[comparison.paper == "hsdu"].set_index(["dataset", "method", "metric"])
    measured = ours.measured.to_dict()
    beside = (
        "Each measured value has beside it the published one, and ours minus that. SMO on adult "
        f"runs only with {option('slow', True)}. "
    )
    parts: list[Content] = [
        f"{describe_protocol(run)} {'' if run.manifest.is_quick else beside}Mean is that of "
        "accuracy, macro F1 and AUC."
    ]
    for dataset in run.datasets:
        columns: list[list[Number]] = []
        for metric in (*_HSDU_METRICS, "weighted_f1"):
            keys = [(dataset, method, metric) for method in run.methods]
            columns.append(mark_best(number(measured.get(key, math.nan)) for key in keys))
            if metric in _HSDU_METRICS:
                theirs = [printed.get(key, math.nan) for key in keys]
                gaps = [cell.value - one for cell, one in zip(columns[-1], theirs, strict=True)]
                columns += [list(map(number, theirs)), list(map(_signed, gaps))]
        pairs = [
            name
            for title in _HSDU_METRICS.values()
            for name in (title, f"{title}, published", f"{title}, difference")
        ]
        rows: list[list[Cell]] = [list(row) for row in zip(run.methods, *columns, strict=True)]
        place = _HSDU_TABLES.get(dataset, dataset)
        note = "UCI describes this class column as a train/test flag." if dataset == "liver" else ""
        title, header = f"HSDU, Table {place}: {dataset} (%)", ["Method", *pairs, "Weighted F1"]
        parts.append(Table(f"hsdu-table{place}", title, header, rows, note, is_main=True))
    return Section("HSDU", [*parts, *row_caps_table(run), data_table(run, "hsdu-data")])


def _signed(value: float) -> Number:
    return number(value) if math.isnan(value) else Number(value, f"{round(value, 2) + 0.0:+.2f}")


def timing_section(timings: pd.DataFrame) -> Section:
    first = timings.iloc[0]
    parts: list[Content] = [
        f"Wall time with a warm JVM: 1 thread against {first.threads}, on "
        f"{counted(first.cores, 'core')}. The two sides take turns, share the same code, and gave "
        "equal outputs in every round. The paper gives 8 threads for its sweep, and no number "
        "for its vote."
    ]
    titles = {7: "the sweep", 8: "the vote, by members", 9: "the vote, by rows"}
    plots = {8: ("fig4", "members", "Members (count)"), 9: ("fig5", "rows", "Rows (count)")}
    for place, table in timings.groupby("table"):
        scale, unit = (1, "s") if place == 7 else (1000, "ms")
        rows: list[list[Cell]] = [
            [
                *(row.dataset, number(row.members, 0), number(row.rows, 0)),
                _ranged(scale, row.serial_s, row.serial_min_s, row.serial_max_s),
                _ranged(scale, row.parallel_s, row.parallel_min_s, row.parallel_max_s),
                *(number(row.speedup), number(row.published_speedup)),
                _signed(row.speedup - row.published_speedup),
            ]
            for row in table.itertuples()
        ]
        header = ["Data set", "Members", "Rows", f"Serial ({unit})", f"Parallel ({unit})"]
        header += ["Speed-up", "Speed-up, published", "Speed-up, difference"]
        note = f"Median of {counted(table.rounds.iloc[0], 'round')}, with the least and the most."
        title = f"HSDU, Table {place}: {titles[place]}"
        parts.append(Table(f"hsdu-table{place}", title, header, rows, note, is_main=True))
        if place in plots:
            name, across, meaning = plots[place]
            draw = partial(_timings, table=table, across=across, meaning=meaning)
            caption = f"Fig. {name[-1]}. Time of {titles[place]}, on adult. Bars span all rounds."
            parts.append(Plot(name, caption, draw))
    return Section("Timing", parts)


def _ranged(scale: int, middle: float, low: float, high: float) -> Number:
    a, b, c = (f"{scale * value:.{2 if scale == 1 else 0}f}" for value in (middle, low, high))
    return Number(scale * middle, a, aside=f"{b} to {c}")


def _convergence(figure: Any, traces: Mapping[str, Mapping[str, Floats]]) -> None:
    """A panel for each data set, with a line for each method."""
    legend = {}
    for axes, lines in zip(
        panels(figure, list(traces), 4, ["a legend"]), traces.values(), strict=True
    ):
        for index, (method, trace) in enumerate(lines.items()):
            steps, dashes = np.arange(1, len(trace) + 1), "--" if index else "-"
            [legend[method]] = axes.plot(steps, 100 * trace, dashes, color=colour(index))
    finish(figure, "Iteration (20 subsets each)", "Best training accuracy so far (%)", legend)


def _timings(figure: Any, table: pd.DataFrame, across: str, meaning: str) -> None:
    """Our serial and parallel times, and beside them our speed-up with the published one."""
    figure.set_size_inches(8, 3.3)
    times, ratios = figure.subplots(1, 2)
    threads = counted(table.threads.iloc[0], "thread")
    sides = {"serial": "Serial", "parallel": f"Bisection, {threads}"}
    for index, (side, name) in enumerate(sides.items()):
        middle, low, high = (1000 * table[f"{side}_{part}"] for part in ("s", "min_s", "max_s"))
        style = {"color": colour(index), "marker": marker(index)}
        times.errorbar(table[across], middle, [middle - low, high - middle], label=name, **style)
    speedups = {
        "speedup": f"Measured, {threads}",
        "published_speedup": "Published",
    }
    for index, (column, name) in enumerate(speedups.items(), start=2):
        if table[column].notna().any():
            style = {"color": colour(index), "marker": marker(index)}
            ratios.plot(table[across], table[column], label=name, **style)
    ratios.axhline(1, color=GREY, linewidth=1)
    for axes, unit in ((times, "Vote time (ms)"), (ratios, "Speed-up (serial / parallel)")):
        axes.set(xlabel=meaning, ylabel=unit, xticks=table[across])
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.grid()
    times.legend(loc="upper left")
    ratios.legend(loc="lower right")
