"""The figures. Each function draws on the empty figure that it is given."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from wekaens.core.arrays import Floats
from wekaens.report.style import GREY, colour, label, marker

_MOST_BARS = 100


def ensemble_sizes(figure: Figure, kept: pd.DataFrame, pool: pd.DataFrame, whole: str) -> None:
    """Members kept, in front of the whole pool. Data sets are down and methods across."""
    if kept.size > _MOST_BARS:
        kept, pool = (part.mean().to_frame("mean over data sets") for part in (kept, pool))
    groups, series = kept.shape
    figure.set_size_inches(6.5, 1.2 + 0.2 * (series // 4) + groups * (0.18 * series + 0.1))
    axes, height, handles = figure.subplots(), 0.84 / series, []
    for index, name in enumerate(kept):
        places = np.arange(groups) + (index - (series - 1) / 2) * height
        behind = axes.barh(places, pool[name], 0.9 * height, color="#dddddd")
        handles.append(axes.barh(places, kept[name], 0.9 * height, color=colour(index)))
        axes.bar_label(handles[-1], fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(groups), [label(name) for name in kept.index])
    axes.set_ylim(groups - 0.5, -0.5)
    axes.set_xlabel("Members kept (mean count)")
    axes.set_ylabel("Data set")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    names = [*map(label, kept), whole]
    bars = [one[0] for one in (*handles, behind)]
    figure.legend(bars, names, loc="outside upper center", ncols=min(series + 1, 4))


def accuracy_against_size(figure: Figure, accuracy: pd.Series, size: pd.Series, what: str) -> None:
    figure.set_size_inches(6.5, max(3.4, 0.6 + 0.2 * len(accuracy)))
    axes, order = figure.subplots(), accuracy.sort_values(ascending=False).index
    style = {name: index for index, name in enumerate(accuracy.index)}
    points = [
        axes.scatter(size[n], 100 * accuracy[n], 55, colour(style[n]), marker=marker(style[n]))
        for n in order
    ]
    axes.set_xlim(0, 1.08 * size.max() + 0.5)
    axes.set_xlabel("Members kept (mean count)")
    axes.set_ylabel(f"Mean {what} (%)")
    axes.margins(y=0.12)
    axes.grid()
    figure.legend(points, [label(name) for name in order], loc="outside right upper")


def critical_difference(figure: Figure, ranks: Mapping[str, float], difference: float) -> None:
    """Demsar's diagram. `ranks` is sorted, best first."""
    values, count = list(ranks.values()), len(ranks)
    reach = [max(j for j in range(count) if values[j] - rank < difference) for rank in values]
    groups = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    first_row, half = 1 + 0.45 * len(groups), (count + 1) // 2
    figure.set_size_inches(7, 1.1 + 0.22 * (first_row + half))
    axes, right = figure.subplots(), max(count, 1 + difference)
    for index, (name, rank) in enumerate(ranks.items()):
        on_left = index < half
        row, end = first_row + (index if on_left else count - 1 - index), 1 if on_left else right
        axes.plot([rank, rank, end], [0, row, row], color=GREY, linewidth=1, clip_on=False)
        text = f"{label(name)} ({rank:.2f})  " if on_left else f"  ({rank:.2f}) {label(name)}"
        axes.text(end, row, text, ha="right" if on_left else "left", va="center")
    for row, (first, last) in enumerate(groups, start=1):
        span = [values[first], values[last]]
        axes.plot(span, [0.45 * row] * 2, color=colour(0), linewidth=3, clip_on=False)
    bottom = first_row + half + 0.6
    axes.plot([1, 1 + difference], [bottom] * 2, color="black", marker="|", clip_on=False)
    axes.text(1, bottom - 0.3, f"Critical difference {difference:.2f}")
    axes.set(xlim=(1, right), ylim=(bottom + 0.3, 0), yticks=[], xticks=range(1, count + 1))
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.set_xlabel("Mean rank (1 is best)")


def convergence(figure: Figure, traces: Mapping[str, Mapping[str, Floats]]) -> None:
    """A panel for each data set, with a line for each method."""
    columns = min(len(traces), 5)
    rows = -(-len(traces) // columns)
    figure.set_size_inches(max(2 * columns, 4.5), 1 + 1.9 * rows)
    for place, (dataset, lines) in enumerate(traces.items(), start=1):
        axes = figure.add_subplot(rows, columns, place, title=label(dataset))
        for index, trace in enumerate(lines.values()):
            dashes = "--" if index else "-"
            axes.plot(np.arange(1, len(trace) + 1), 100 * trace, dashes, color=colour(index))
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid()
    figure.supxlabel("Iteration (20 subsets each)", fontsize=9)
    figure.supylabel("Best training accuracy so far (%)", fontsize=9)
    figure.legend(axes.lines, list(lines), loc="outside upper center", ncols=len(lines))


def timings(figure: Figure, table: pd.DataFrame, across: str, meaning: str) -> None:
    """Our serial and parallel times, and beside them our speed-up with the published one."""
    figure.set_size_inches(8, 3.3)
    times, ratios = figure.subplots(1, 2)
    threads = table.threads.iloc[0]
    for index, (side, name) in enumerate(
        (("serial", "Serial"), ("parallel", f"Bisection, {threads} threads"))
    ):
        middle, low, high = (1000 * table[f"{side}_{part}"] for part in ("s", "min_s", "max_s"))
        style = {"color": colour(index), "marker": marker(index)}
        times.errorbar(table[across], middle, [middle - low, high - middle], label=name, **style)
    for index, (column, name) in enumerate(
        (
            ("speedup", f"Measured, {threads} threads"),
            ("published_speedup", "Published, 8 threads"),
        ),
        start=2,
    ):
        ratios.plot(table[across], table[column], marker=marker(index), c=colour(index), label=name)
    ratios.axhline(1, color=GREY, linewidth=1)
    for axes, unit in ((times, "Vote time (ms)"), (ratios, "Speed-up (serial / parallel)")):
        axes.set(xlabel=meaning, ylabel=unit, xticks=table[across])
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.grid()
    times.legend(loc="upper left")
    ratios.legend(loc="lower right")
