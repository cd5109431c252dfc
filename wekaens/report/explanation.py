"""The page on what a model looks at."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from wekaens.base.arrays import Floats, column_values, ranks_of
from wekaens.base.errors import counted, log
from wekaens.core.dataset import Column
from wekaens.metrics.catalogue import headline
from wekaens.model.contributions import Contributions
from wekaens.model.explaining import Explanation, Feature
from wekaens.model.words import Word
from wekaens.report.figures import panels, width_of
from wekaens.report.page import Content, Section, write_page
from wekaens.report.style import GREY, Plot, colour, label
from wekaens.report.tables import Cell, Number, Table, frame_csv, number
from wekaens.store.model_file import ModelInfo
from wekaens.store.output_folder import OutputFolder

_MOST_BARS, _MOST_FEATURES_SHOWN = 20, 100


def explanation_tables(found: Explanation) -> list[Table]:
    words = [_words_table(found.words)] if found.words else []
    return [_features_table(found), *words, _members_table(found.info)]


def _words_table(words: list[Word]) -> Table:
    rows: list[list[Cell]] = [
        [
            word.column,
            word.text,
            number(word.rows, 0),
            word.raises,
            Number(word.effect, f"{word.effect:+.3g}"),
        ]
        for word in words
    ]
    note = (
        "The effect is how much the word adds to that answer, on average, in the rows that have it."
    )
    header = ["Column", "Word", "Rows", "Answer", "Effect"]
    return Table("words", "The words that matter", header, rows, note)


def write_explanation(folder: OutputFolder, name: str, found: Explanation) -> None:
    top = [feature for feature in found.ranked[:_MOST_BARS] if feature.importance is not None]
    contents: list[Content] = [*explanation_tables(found)]
    names, labels = [feature.name for feature in top], []
    if found.each_row:
        contents[:0] = contribution_parts(found.each_row, names)
        shown = [column for column in found.info.schema.features if column.name in names]
        labels = [text for feature in shown for text in feature.labels[:50]]
    elif top:
        caption = "Permutation importance. A line spans one standard deviation over the shuffles."
        contents.insert(0, Plot("importance", caption, partial(_bars, top, found.metric.title)))
    with folder.for_one_page():
        if found.each_row:
            folder.write_all({"contributions.csv": frame_csv(found.contributions)})
        sections = [Section("Explanation", contents)]
        write_page(folder, f"wekaens: {name}", sections, names + labels)
    beside = " Beside it is contributions.csv." if found.each_row else ""
    log.info(f"Open {folder.path / 'report.html'}.{beside}")


def _features_table(found: Explanation) -> Table:
    features, info, metric = found.ranked, found.info, found.metric
    shown = features[:_MOST_FEATURES_SHOWN]
    header = ["Feature", "Share of the vote that sees it (%)"]
    rows: list[list[Cell]] = [[feature.name, number(100 * feature.share, 0)] for feature in shown]
    note = "--json lists them all. " if len(shown) < len(features) else ""
    if shown and shown[0].importance is not None:
        header.append("Importance")
        decimals = metric.decimals(shown[0].importance, 4)
        for row, feature in zip(rows, shown, strict=True):
            row.append(
                number(
                    feature.importance or 0,
                    decimals,
                    math.nan if found.each_row else feature.spread or 0,
                )
            )
        shuffled = f"how much worse the {metric.title} gets when the feature is shuffled"
        note += (
            f"Importance is {'the mean size of its contribution' if found.each_row else shuffled}."
        )
    title = f"The model uses {len(features):,} of {counted(len(info.schema.features), 'feature')}"
    return Table("features", title, header, rows, note)


def _members_table(info: ModelInfo) -> Table:
    metric = headline(info.schema.is_regression)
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


_MOST_POINTS, _MOST_SHAPES, _MOST_LABELS = 1000, 6, 10


def contribution_parts(each: Contributions, names: list[str]) -> list[Content]:
    """`names` are the leading features, in order."""
    header = each.data.schema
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
    public = (name for name in names if name not in header.label_keys)
    shaped = [name for name in public if _feature(each, name)[0].kind != "string"][:_MOST_SHAPES]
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
    caption = f"The shape of each leading feature's effect, for up to {_MOST_LABELS} of its labels."
    return parts + ([Plot("effects", caption, partial(_shapes, each, shaped))] if shaped else [])


def _feature(each: Contributions, name: str) -> tuple[Column, Floats, Floats]:
    """Its column, and its values and contributions on the rows that are drawn."""
    header, drawn = each.data.schema, slice(None, None, len(each.data) // _MOST_POINTS + 1)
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
            ranks = ranks_of(values[ranked])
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
