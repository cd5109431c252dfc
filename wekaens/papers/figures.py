"""The figures that are particular to the two papers."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from wekaens.core.arrays import Floats
from wekaens.report.figures import finish, panels
from wekaens.report.style import GREY, colour, marker


def convergence(figure: Any, traces: Mapping[str, Mapping[str, Floats]]) -> None:
    """A panel for each data set, with a line for each method."""
    legend = {}
    for axes, lines in zip(
        panels(figure, list(traces), 4, ["a legend"]), traces.values(), strict=True
    ):
        for index, (method, trace) in enumerate(lines.items()):
            steps, dashes = np.arange(1, len(trace) + 1), "--" if index else "-"
            [legend[method]] = axes.plot(steps, 100 * trace, dashes, color=colour(index))
    finish(figure, "Iteration (20 subsets each)", "Best training accuracy so far (%)", legend)


def timings(figure: Any, table: pd.DataFrame, across: str, meaning: str) -> None:
    """Our serial and parallel times, and beside them our speed-up with the published one."""
    figure.set_size_inches(8, 3.3)
    times, ratios = figure.subplots(1, 2)
    threads = table.threads.iloc[0]
    sides = {"serial": "Serial", "parallel": f"Bisection, {threads} threads"}
    for index, (side, name) in enumerate(sides.items()):
        middle, low, high = (1000 * table[f"{side}_{part}"] for part in ("s", "min_s", "max_s"))
        style = {"color": colour(index), "marker": marker(index)}
        times.errorbar(table[across], middle, [middle - low, high - middle], label=name, **style)
    speedups = {
        "speedup": f"Measured, {threads} threads",
        "published_speedup": "Published, 8 threads",
    }
    for index, (column, name) in enumerate(speedups.items(), start=2):
        ratios.plot(table[across], table[column], marker=marker(index), c=colour(index), label=name)
    ratios.axhline(1, color=GREY, linewidth=1)
    for axes, unit in ((times, "Vote time (ms)"), (ratios, "Speed-up (serial / parallel)")):
        axes.set(xlabel=meaning, ylabel=unit, xticks=table[across])
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.grid()
    times.legend(loc="upper left")
    ratios.legend(loc="lower right")
