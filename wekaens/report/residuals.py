"""The plots of a regression model's errors."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from wekaens.core.scored import Scored
from wekaens.report.page import Content
from wekaens.report.style import GREY, Plot, colour

_MOST_POINTS = 3000


def residual_plots(scored: Scored) -> list[Content]:
    shown = scored.take(np.random.default_rng(0).permutation(len(scored.y))[:_MOST_POINTS])
    some = f" {_MOST_POINTS:,} rows are drawn at random." if len(scored.y) > _MOST_POINTS else ""
    return [
        Plot("predicted-true", f"Predicted against true.{some}", partial(_against_truth, shown)),
        Plot("residuals", f"The truth less the prediction.{some}", partial(_residuals, shown)),
    ]


def _against_truth(scored: Scored, figure: Figure) -> None:
    figure.set_size_inches(5, 4.6)
    axes, centre = figure.subplots(), scored.mean(scored.y)
    axes.axline((centre, centre), slope=1, color=GREY, linewidth=1, linestyle=":")
    axes.scatter(scored.y, scored.outcome.predicted, 10, colour(0), alpha=0.5, linewidths=0)
    ends = [*axes.get_xlim(), *axes.get_ylim()]
    span = min(ends), max(ends)
    axes.set(xlabel="True", ylabel="Predicted", xlim=span, ylim=span)
    axes.grid()


def _residuals(scored: Scored, figure: Figure) -> None:
    figure.set_size_inches(5, 3.6)
    axes = figure.subplots()
    axes.axhline(0, color=GREY, linewidth=1, linestyle=":")
    axes.scatter(scored.outcome.predicted, scored.residuals, 10, colour(0), alpha=0.5, linewidths=0)
    axes.set(xlabel="Predicted", ylabel="Residual")
    axes.grid()
