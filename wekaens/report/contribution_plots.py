"""The figures of what each feature contributes to each row's answer."""

from functools import partial

import numpy as np
from matplotlib.figure import Figure

from wekaens.core.arrays import Floats
from wekaens.core.dataset import Column
from wekaens.core.matrices import column_values
from wekaens.model.contributions import Contributions
from wekaens.report.figures import panels, width_of
from wekaens.report.page import Content
from wekaens.report.style import GREY, Plot, colour, label

_MOST_POINTS, _MOST_SHAPES, _MOST_LABELS = 1000, 6, 10


def contribution_parts(each: Contributions, names: list[str]) -> list[Content]:
    """`names` are the leading features, in order."""
    header = each.data.header
    what = "the probability of its own predicted label"
    if header.is_regression or header.positive is not None:
        what = (
            repr(header.target.name)
            if header.is_regression
            else f"the probability of {header.positive!r}"
        )
    how = (
        "exact Shapley values"
        if each.is_exact
        else "Shapley values, estimated from a seeded sample"
    )
    shaped = [name for name in names if _feature(each, name)[0].kind != "string"][:_MOST_SHAPES]
    parts: list[Content] = [
        f"For each row, the base and the contributions add up to {what}. The base is the mean over "
        f"a sample of the background rows. The contributions are {how}. They tell what the model "
        "does, and not what causes the outcome.",
        Plot(
            "contributions",
            "A point is a row. A number's colour shows its rank.",
            partial(_summary, each, names),
        ),
    ]
    caption = "The shape of each leading feature's effect."
    return parts + ([Plot("effects", caption, partial(_shapes, each, shaped))] if shaped else [])


def _feature(each: Contributions, name: str) -> tuple[Column, Floats, Floats]:
    """Its column, and its values and contributions on the rows that are drawn."""
    header, drawn = each.data.header, slice(None, None, len(each.data) // _MOST_POINTS + 1)
    place = [column.name for column in header.columns].index(name)
    own = each.values[:, place - (place > header.class_index)]
    return header.columns[place], column_values(each.data.values, place)[drawn], own[drawn]


def _summary(each: Contributions, names: list[str], figure: Figure) -> None:
    figure.set_size_inches(
        5.2 + 0.075 * max(width_of(label(x)) for x in names), 1.3 + 0.28 * len(names)
    )
    axes, rng, dots = figure.subplots(), np.random.default_rng(0), None
    for row, name in enumerate(names):
        column, values, own = _feature(each, name)
        heights = row + rng.uniform(-0.28, 0.28, len(own))
        ranked = ~np.isnan(values) & (not column.is_text)
        axes.scatter(own[~ranked], heights[~ranked], 9, GREY, linewidths=0)
        if ranked.any():
            ranks = np.searchsorted(np.sort(values[ranked]), values[ranked])
            shades = ranks / max(ranks.max(), 1)
            dots = axes.scatter(
                own[ranked], heights[ranked], 9, shades, vmin=0, vmax=1, linewidths=0
            )
    axes.axvline(0, color=GREY, linewidth=1)
    axes.set_yticks(range(len(names)), map(label, names))
    axes.set(xlabel="Contribution", ylim=(len(names) - 0.4, -0.6))
    if dots:
        figure.colorbar(dots, aspect=40).set_ticks([0, 1], labels=["low", "high"])


def _shapes(each: Contributions, names: list[str], figure: Figure) -> None:
    for axes, name in zip(panels(figure, names, 3), names, strict=True):
        column, values, own = _feature(each, name)
        values, own = values[~np.isnan(values)], own[~np.isnan(values)]
        if column.is_text:
            codes, counts = np.unique(values, return_counts=True)
            shown = np.sort(codes[np.argsort(-counts, kind="stable")[:_MOST_LABELS]])
            is_shown = np.isin(values, shown)
            values, own = np.searchsorted(shown, values[is_shown]).astype(float), own[is_shown]
            texts = [label(column.labels[int(code)], 14) for code in shown]
            axes.set_xticks(range(len(shown)), texts, rotation=45, ha="right")
            axes.margins(x=0.15)
        elif column.kind == "date":
            values = values.astype("datetime64[ms]")
            axes.tick_params(axis="x", labelrotation=45)
        axes.scatter(values, own, 9, colour(0), alpha=0.6, linewidths=0)
    figure.set_figheight(figure.get_figheight() + 0.5)
    figure.supylabel("Contribution", fontsize=9)
