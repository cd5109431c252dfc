"""Figures as wide as a column of a paper, which can be read in grey."""

import pandas as pd
from matplotlib.figure import Figure

from wekaens.report.figures import legend_columns, point, rank_diagram, size_axis
from wekaens.report.style import Palette, label
from wekaens.study.results.significance import Ranking

_COLUMN_INCHES, _POINTS = 3.3, 8


def _title(words: str) -> str:
    return words.removeprefix(", ").capitalize()


def critical_differences(figure: Figure, diagrams: list[tuple[str, Ranking]]) -> None:
    """One for each condition."""
    rows = 0.0
    for axes, (words, ranking) in zip(
        figure.subplots(len(diagrams), squeeze=False)[:, 0], diagrams, strict=True
    ):
        assert ranking.friedman
        difference = ranking.friedman.critical_difference
        rows += rank_diagram(axes, ranking.mean_ranks, difference, None, _POINTS)
        axes.set_xlabel(f"Mean rank{words}", fontsize=_POINTS)
    figure.set_size_inches(_COLUMN_INCHES, min(0.55 * len(diagrams) + 0.19 * rows, 6.5))


def against_size(
    figure: Figure, points: list[tuple[str, pd.DataFrame]], across: str, what: str, palette: Palette
) -> None:
    """A panel for each condition. A method is known by its marker."""
    marks, panels = {}, figure.subplots(len(points), sharex=True, squeeze=False)[:, 0]
    for axes, (words, table) in zip(panels, points, strict=True):
        for name in table.index:
            style = palette.style(name, in_print=True)
            marks[label(name, 30)] = point(axes, table["size"], table.score, name, style)
        axes.set_title(_title(words), fontsize=_POINTS)
        axes.margins(0.12)
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.tick_params(labelsize=_POINTS)
        axes.grid()
    size_axis(panels[-1], pd.concat([table["size"] for _, table in points]))
    panels[-1].set_xlabel(across, fontsize=_POINTS)
    figure.supylabel(what.replace(", ", ",\n"), fontsize=_POINTS, multialignment="center")
    columns = legend_columns(marks, 1.45 * _COLUMN_INCHES)
    figure.legend(
        marks.values(), marks, loc="outside lower center", ncols=columns, fontsize=_POINTS,
        handletextpad=0.1, columnspacing=0.8,
    )  # fmt: skip
    height = 0.6 + 1.6 * len(points) + 0.17 * -(-len(marks) // columns)
    figure.set_size_inches(_COLUMN_INCHES, min(height, 6.5))
