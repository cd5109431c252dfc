"""The page on what a model looks at."""

import math
from collections.abc import Sequence
from functools import partial

from matplotlib.figure import Figure

from wekaens.core.errors import counted
from wekaens.core.listener import Listener
from wekaens.core.metrics import headline
from wekaens.model.explaining import Explanation, Feature
from wekaens.report.contribution_plots import contribution_parts
from wekaens.report.figures import width_of
from wekaens.report.page import Content, Section, write_page
from wekaens.report.style import Plot, colour, label
from wekaens.report.tables import Cell, Number, Table, frame_csv, number
from wekaens.store.model_file import ModelInfo
from wekaens.store.output_folder import OutputFolder

_MOST_BARS, _MOST_FEATURES_SHOWN = 20, 100


def explanation_tables(found: Explanation) -> list[Table]:
    return [_features_table(found), _members_table(found.info)]


def write_explanation(
    folder: OutputFolder, name: str, found: Explanation, listener: Listener
) -> None:
    top = [feature for feature in found.ranked[:_MOST_BARS] if feature.importance is not None]
    contents: list[Content] = [*explanation_tables(found)]
    names, labels = [one.name for one in top], []
    if found.each_row:
        contents[:0] = contribution_parts(found.each_row, names)
        shown = [one for one in found.info.header.features if one.name in names]
        labels = [text for one in shown for text in one.labels[:50]]
    elif top:
        caption = "Permutation importance. A line spans one standard deviation over the shuffles."
        contents.insert(0, Plot("importance", caption, partial(_bars, top, found.metric.title)))
    with folder.for_one_page():
        if found.each_row:
            folder.write_all({"contributions.csv": frame_csv(found.contributions)})
        sections = [Section("Explanation", contents)]
        write_page(folder, f"wekaens: {name}", sections, names + labels, listener)
    beside = " Beside it is contributions.csv." if found.each_row else ""
    listener.status(f"Open {folder.path / 'report.html'}.{beside}")


def _features_table(found: Explanation) -> Table:
    features, info, metric = found.ranked, found.info, found.metric
    shown = features[:_MOST_FEATURES_SHOWN]
    header = ["Feature", "Share of the vote that sees it (%)"]
    rows: list[list[Cell]] = [[one.name, number(100 * one.share, 0)] for one in shown]
    note = "--json lists them all. " if len(shown) < len(features) else ""
    if shown and shown[0].importance is not None:
        header.append("Importance")
        decimals = metric.decimals(shown[0].importance, 4)
        for row, one in zip(rows, shown, strict=True):
            row.append(
                number(
                    one.importance or 0, decimals, math.nan if found.each_row else one.spread or 0
                )
            )
        shuffled = f"how much worse the {metric.title} gets when the feature is shuffled"
        note += (
            f"Importance is {'the mean size of its contribution' if found.each_row else shuffled}."
        )
    title = f"The model uses {len(features):,} of {counted(len(info.header.features), 'feature')}"
    return Table("features", title, header, rows, note)


def _members_table(info: ModelInfo) -> Table:
    metric = headline(info.header.is_regression)
    scores = info.details.member_scores or [float("nan")] * len(info.members)
    rows: list[list[Cell]] = [
        [member.name, number(weight, 4), Number(score, metric.shown(score))]
        for member, weight, score in zip(info.members, info.weights, scores, strict=True)
    ]
    return Table("members", "Members", ["Member", "Weight", f"Own validation {metric.title}"], rows)


def _bars(features: Sequence[Feature], metric: str, figure: Figure) -> None:
    figure.set_size_inches(
        4.6 + 0.075 * max(width_of(label(f.name)) for f in features), 0.9 + 0.24 * len(features)
    )
    axes, places = figure.subplots(), range(len(features))
    means, spreads = [f.importance or 0 for f in features], [f.spread or 0 for f in features]
    axes.barh(places, means, xerr=spreads, color=colour(0), error_kw={"linewidth": 1})
    axes.set_yticks(places, [label(feature.name) for feature in features])
    axes.set(
        xlabel=f"How much worse the {metric} gets when shuffled", ylim=(len(places) - 0.4, -0.6)
    )
    axes.grid(axis="x")
