"""The page on what a model looks at."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure

from wekaens.model.explaining import Feature
from wekaens.report.page import Content, Section, write_page
from wekaens.report.style import Plot, colour, label
from wekaens.report.tables import Table
from wekaens.store.output_folder import OutputFolder

_MOST_BARS = 20


def write_explanation(
    path: Path, title: str, features: Sequence[Feature], metric: str, tables: Sequence[Table]
) -> list[str]:
    """Returns notices."""
    top = [feature for feature in features[:_MOST_BARS] if feature.importance is not None]
    contents: list[Content] = list(tables)
    if top:
        caption = "Permutation importance. A line spans one standard deviation over the shuffles."
        contents.insert(0, Plot("importance", caption, partial(_bars, top, metric)))
    with (folder := OutputFolder(path)).for_one_page():
        return write_page(folder, title, [Section("Explanation", contents)], [f.name for f in top])


def _bars(features: Sequence[Feature], metric: str, figure: Figure) -> None:
    figure.set_size_inches(6, 0.9 + 0.24 * len(features))
    axes, places = figure.subplots(), range(len(features))
    means, spreads = [f.importance or 0 for f in features], [f.spread or 0 for f in features]
    axes.barh(places, means, xerr=spreads, color=colour(0), error_kw={"linewidth": 1})
    axes.set_yticks(places, [label(feature.name) for feature in features])
    axes.set(
        xlabel=f"How much worse the {metric} gets when shuffled", ylim=(len(places) - 0.4, -0.6)
    )
    axes.grid(axis="x")
