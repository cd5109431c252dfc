"""The figures. Each function draws on the empty figure that it is given."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator
from matplotlib.transforms import offset_copy

from wekaens.report.style import GREY, Palette, label
from wekaens.report.tables import broken_into_lines

_MOST_BARS, _TALLEST_IN_PRINT = 100, 6.6


def ensemble_sizes(
    figure: Figure, kept: pd.DataFrame, pool: pd.DataFrame, whole: str, palette: Palette
) -> None:
    """Members kept, in front of the whole pool. Data sets are down and methods across."""
    if kept.size > _MOST_BARS:
        kept, pool = (part.mean().to_frame("mean over data sets").T for part in (kept, pool))
    groups, series = kept.shape
    figure.set_size_inches(
        6.5, 1.2 + 0.2 * (series // legend_columns(kept)) + groups * (0.18 * series + 0.1)
    )
    axes, height, handles = figure.subplots(), 0.84 / series, []
    for index, name in enumerate(kept):
        places = np.arange(groups) + (index - (series - 1) / 2) * height
        behind = axes.barh(places, pool[name], 0.9 * height, color="#dddddd")
        style: Any = {"color": palette.colour(name), "hatch": palette.hatch(name), "ec": "white"}
        handles.append(axes.barh(places, kept[name], 0.9 * height, linewidth=0, **style))
        axes.bar_label(handles[-1], fmt="%.1f", padding=3, fontsize=8)
    axes.set_yticks(range(groups), [label(name) for name in kept.index])
    axes.set_ylim(groups - 0.5, -0.5)
    axes.set_xlabel("Members kept (mean count)")
    axes.set_ylabel("Data set")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    names = [*map(label, kept), whole]
    bars = [bars[0] for bars in (*handles, behind)]
    figure.legend(bars, names, loc="outside upper center", ncols=legend_columns(names))


def gaps_to_leader(
    figure: Figure, gaps: Mapping[str, pd.DataFrame], across: str, palette: Palette
) -> None:
    """A panel for each condition, in which each method has a row."""
    rows = [table.shape[1] + 1 for table in gaps.values()]
    widest = max(width_of(label(name)) for table in gaps.values() for name in table)
    figure.set_size_inches(5.5 + 0.075 * widest, 0.6 + 0.27 * sum(rows))
    grid = figure.subplots(len(gaps), sharex=True, squeeze=False, height_ratios=rows)[:, 0]
    for axes, (title, table) in zip(grid, gaps.items(), strict=True):
        axes.axvline(0, color=GREY, linewidth=1)
        for row, name in enumerate(table):
            heights = row + np.linspace(-0.2, 0.2, len(table))
            axes.scatter(table[name], heights, 9, GREY, alpha=0.7, linewidths=0)
            axes.plot(table[name].mean(), row, markersize=8, **palette.style(name))
        axes.set_yticks(range(table.shape[1]), map(label, table))
        axes.set(ylim=(table.shape[1] - 0.4, -0.6), title=title)
        axes.grid(axis="x")
    grid[-1].set_xlabel(across)


def width_of(name: str) -> int:
    """In narrow characters, as it is shown, and with any short remark after it."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in name[:55])


def legend_columns(names: Iterable[str], inches: float = 6.5) -> int:
    widest = max(map(width_of, names))
    return max(min(int(inches / (0.6 + 0.075 * widest)), 5), 1)


def metric_against_size(
    figure: Figure, scores: pd.Series, sizes: pd.Series, across: str, what: str, palette: Palette
) -> None:
    """A method with no size, which is one learner, is a level line."""
    figure.set_size_inches(7, max(3.4, 0.6 + 0.2 * len(scores)))
    axes, order, marks = figure.subplots(), scores.sort_values(ascending=False).index, []
    for name in order:
        style = palette.style(name)
        if name in sizes:
            marks.append(point(axes, sizes, scores[order], name, style))
        else:
            marks.append(_level(axes, scores.drop(sizes.index, errors="ignore"), name, palette))
    size_axis(axes, sizes)
    axes.set(xlabel=across, ylabel=what)
    axes.margins(y=0.12)
    axes.grid()
    figure.legend(marks, [label(name) for name in order], loc="outside right upper")


def point(axes: Axes, sizes: pd.Series, scores: pd.Series, name: str, style: Any) -> Artist:
    """Of points that lie on one another, each is drawn larger than the next, and so shows."""
    later = scores[scores.index.isin(sizes.index)].loc[name:].index[1:]
    is_level = (scores[later] - scores[name]).abs() <= 0.02 * np.ptp(scores)
    covering = (is_level & np.isclose(sizes[later], sizes[name], rtol=0.03)).sum()
    size = 6.5 + 3 * min(covering, 3)
    return axes.plot(sizes[name], scores[name], linestyle="", markersize=size, **style)[0]


def size_axis(axes: Axes, sizes: pd.Series, widest_plain_ratio: float = 30) -> None:
    """Logarithmic, where the small would otherwise lie on one another."""
    if sizes.max() > widest_plain_ratio * sizes.min():
        axes.set(xscale="log", xlim=(sizes.min() / 1.5, 1.5 * sizes.max()))
        steps = (1, 2, 5) if sizes.max() < 50 * sizes.min() else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=steps))
        # The usual formatter writes markup, which is off here.
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.xaxis.set_minor_formatter("")
    else:
        axes.set_xlim(0, 1.08 * sizes.max() + 0.5)


def critical_difference(
    figure: Figure, ranks: Mapping[str, float], difference: float, palette: Palette
) -> None:
    rows = rank_diagram(axes := figure.subplots(), ranks, difference, palette, points=9)
    names_inches = 0.15 * max(len(label(name)) for name in ranks)
    figure.set_size_inches(max(7, 4.5 + names_inches), 1.1 + 0.22 * rows)
    axes.set_xlabel("Mean rank (1 is best)")


def rank_diagram(
    axes: Axes, ranks: Mapping[str, float], difference: float, palette: Palette | None, points: int
) -> float:
    """Demsar's diagram, and its height in rows. `ranks` is sorted, best first.

    With no palette it is for a narrow column: in black, and with all names on the right.
    """
    values, count = list(ranks.values()), len(ranks)
    reach = [max(j for j in range(count) if values[j] - rank < difference) for rank in values]
    groups = [(i, j) for i, j in enumerate(reach) if j > i and (i == 0 or j > reach[i - 1])]
    first_row, lefts = 1 + 0.45 * len(groups), (count + 1) // 2 if palette else 0
    right = max(count, 1 + difference)
    for index, (name, rank) in enumerate(ranks.items()):
        on_left, shown = index < lefts, label(name, 40 if palette else 24)
        row, end = first_row + (index if on_left else count - 1 - index), 1 if on_left else right
        style = palette.style(name) if palette else {"color": "black"}
        axes.plot(
            [rank, rank, end], [0, row, row],
            linewidth=0.8, markevery=[2], markersize=4, clip_on=False, **style,
        )  # fmt: skip
        text = f"{shown} ({rank:.2f})  " if on_left else f"  ({rank:.2f}) {shown}"
        axes.text(end, row, text, ha="right" if on_left else "left", va="center", fontsize=points)
    for row, (first, last) in enumerate(groups, start=1):
        span = [values[first], values[last]]
        axes.plot(span, [0.45 * row] * 2, color="black", linewidth=3, clip_on=False)
    bottom = first_row + (lefts or count) + 0.6
    axes.plot([1, 1 + difference], [bottom] * 2, color="black", marker="|", clip_on=False)
    axes.text(1, bottom - 0.3, f" Critical difference {difference:.2f}", fontsize=points)
    axes.set(xlim=(1, right), ylim=(bottom + 0.3, 0), yticks=[])
    axes.set_xticks(range(1, count + 1, 1 if palette else 1 + count // 9))
    axes.tick_params(labelsize=points)
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    return bottom


def panels(
    figure: Figure,
    titles: Sequence[str],
    most_columns: int,
    legend: Sequence[str] = (),
    inches: float | None = None,
) -> list[Any]:
    """A grid of axes, with room above it for a legend of these names."""
    columns = min(len(titles), most_columns)
    rows, width = -(-len(titles) // columns), inches or max(2.6 * columns, 5.5)
    height = min(2.1 if columns > 1 else 2.8, 0.85 * width / columns)
    legend_rows = -(-len(legend) // legend_columns(legend, width)) if legend else 0
    tall = 0.6 + 0.2 * legend_rows + height * rows
    figure.set_size_inches(width, min(tall, _TALLEST_IN_PRINT) if inches else tall)
    made = []
    for place, title in enumerate(titles, start=1):
        made.append(figure.add_subplot(rows, columns, place))
        made[-1].set_title("\n".join(broken_into_lines(label(title), 24)), fontsize=9)
        made[-1].ticklabel_format(axis="y", useOffset=False)
        made[-1].grid()
    return made


def finish(figure: Figure, across: str, up: str, legend: Mapping[str, Artist]) -> None:
    """Name the axes that panels share, and add the legend."""
    figure.supxlabel(across, fontsize=9)
    letters = int(13 * (figure.get_figheight() - 0.3))
    figure.supylabel("\n".join(broken_into_lines(up, letters)), fontsize=9, ma="center")
    if legend:
        columns = legend_columns(legend, figure.get_figwidth())
        names = [label(name) for name in legend]
        figure.legend(legend.values(), names, loc="outside upper center", ncols=columns)


def size_curves(
    figure: Figure, curves: pd.DataFrame, what: str, palette: Palette, inches: float | None
) -> None:
    """`curves` has a row for each fold and size. A fold that ends early keeps its last error."""
    legend, whole = {}, {}
    names = [*curves.method.unique(), "whole pool"]
    for axes, (_, of_set) in zip(
        panels(figure, curves.dataset.unique(), 3, names, inches),
        curves.groupby("dataset", sort=False),
        strict=True,
    ):
        curves_of_set = of_set.groupby("method", sort=False)
        for index, (method, rows) in enumerate(curves_of_set):
            wide = rows.pivot(index="size", columns=["repeat", "fold"], values="error")
            mean, style = wide.ffill().mean(axis=1), palette.style(method)
            # Later curves are thinner, and markers take turns, so that equal curves all show.
            every, share = max(len(mean) // 5, 1), index / len(curves_of_set)
            style |= {"linewidth": 2 - 1.4 * share, "markevery": (int(share * every), every)}
            [legend[method]] = axes.plot(mean, markersize=5 - 2 * share, **style)
            level = rows[rows["size"] == 1].pool_error.mean()
            whole["whole pool"] = axes.axhline(level, color=GREY, linestyle="--", linewidth=1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    finish(figure, "Members", what, legend | whole)


def convergence(figure: Figure, traces: pd.DataFrame, palette: Palette) -> None:
    """A panel for each method, since each has an objective of its own."""
    for axes, (method, rows) in zip(
        panels(figure, traces.method.unique(), 3), traces.groupby("method", sort=False), strict=True
    ):
        wide = rows.pivot(index="step", columns="dataset", values="value").ffill()
        axes.plot(
            wide.index, wide.to_numpy(), color=palette.colour(method), linewidth=0.6, alpha=0.4
        )
        every = max(len(wide) // 6, 1)
        axes.plot(wide.mean(axis=1), markersize=4, markevery=every, **palette.style(method))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    finish(figure, "Step", "The selector's own objective, at its best so far", {})


def kappa_error(figure: Figure, pairs: pd.DataFrame, palette: Palette) -> None:
    for axes, (method, rows) in zip(
        panels(figure, pairs.method.unique(), 3), pairs.groupby("method", sort=False), strict=True
    ):
        axes.scatter(rows.kappa, 100 * rows.error, 8, "#cccccc")
        chosen = rows[rows.chosen]
        axes.plot(
            chosen.kappa, 100 * chosen.error, linestyle="", markersize=4, **palette.style(method)
        )
    finish(figure, "Kappa between two members", "Their mean test error (%)", {})


def along_key(
    figure: Figure,
    table: pd.DataFrame,
    levels: pd.Series,
    across: str,
    what: str,
    palette: Palette,
    inches: float | None,
    are_measured: bool,
) -> None:
    """With `are_measured`, each line has its own values across, and not those of a shared grid."""
    [axes], legend = panels(figure, [""], 1, [*table.line.unique(), *levels.index], inches), {}
    values, lines = list(dict.fromkeys(table.value)), table.groupby("line", sort=False)
    are_numbers = all(isinstance(v, int | float) and not isinstance(v, bool) for v in values)
    place = {value: value if are_numbers else index for index, value in enumerate(values)}
    for index, (name, rows) in enumerate(lines):
        rows, style = rows.assign(x=rows.value.map(place)).sort_values("x"), palette.style(name)
        # Lines stand a little apart, so that neither they nor their intervals hide one another.
        aside = 0 if are_measured else (index - (len(lines) - 1) / 2) * min(3, 24 / len(lines))
        legend[name] = bars = axes.errorbar(
            rows.x, rows["mean"], rows.margin, elinewidth=0.7, markersize=5, **style
        )
        for artist in bars.get_children():
            artist.set_transform(offset_copy(axes.transData, figure, aside, units="points"))
    legend |= {name: _level(axes, levels, name, palette) for name in levels.index}
    if are_measured:
        size_axis(axes, table.value, 3)
    elif not are_numbers or len(values) <= 8:
        axes.set_xticks(list(place.values()), [label(str(value)) for value in values])
    finish(figure, across, what, legend)


def _level(axes: Axes, scores: pd.Series, name: str, palette: Palette) -> Artist:
    """Lines of equal height take turns with their dashes."""
    close = list(scores.index[np.isclose(scores, scores[name], rtol=1e-3)])
    dashes = (5 * close.index(name), (4, 5 * len(close) - 4))
    style: Any = palette.style(name) | {"markevery": [1], "markersize": 5, "clip_on": False}
    return axes.axhline(scores[name], linestyle=dashes, **style)
