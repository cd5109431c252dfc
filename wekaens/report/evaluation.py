"""The page on one model: its metrics, its classes, its curves and each row's prediction."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from wekaens.base.errors import counted, listing, log
from wekaens.base.notices import Notice
from wekaens.base.text import joined_by_and
from wekaens.core.goal import Goal
from wekaens.metrics import calibration, counts
from wekaens.metrics.catalogue import METRICS, class_auc, class_auprc, weight_by_level
from wekaens.metrics.scored import Scored
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.predicting import RowNotes
from wekaens.recipe.methods import goal_of
from wekaens.report.estimates import estimate_sentences
from wekaens.report.evaluation_tables import (
    MANY_CLASSES,
    class_tables,
    counts_table,
    main_tables,
    metrics_table,
    thresholds_table,
)
from wekaens.report.figures import legend_columns
from wekaens.report.page import Content, Section, write_page
from wekaens.report.rows_table import rows_table
from wekaens.report.style import GREY, Plot, colour, label
from wekaens.report.tables import Cell, Number, Table
from wekaens.store.model_file import ModelInfo
from wekaens.store.output_folder import OutputFolder
from wekaens.store.text_tables import csv_lines

_MOST_ROWS_SHOWN, _MOST_CURVES, _BINS = 2000, 10, 10


_MOST_NAMED_CLASSES = 80
_VALIDATION = {
    "out-of-fold": "predictions made out of fold",
    "holdout": "a held-out part of the training rows",
    "out-of-bag": "predictions made out of bag",
}


def write_evaluation(
    folder: OutputFolder,
    name: str,
    evaluation: Evaluation,
    ensemble: Ensemble,
    notes: RowNotes,
    notices: Sequence[Notice],
) -> None:
    names, columns = notes.beside(evaluation)
    every_row = list(zip(*columns, strict=True))
    # A page is passed around, so it has the row's number and none of its IDs.
    public = [0, *range(1 + len(notes.names), len(names))]
    shown = [[_cell(row[at]) for at in public] for row in every_row[:_MOST_ROWS_SHOWN]]
    note = f"predictions.csv has all {counted(len(every_row), 'row')}, with their IDs."
    warnings = [f"Warning: {one}" for one in notices]
    info, goal = ensemble.info, goal_of(ensemble.info.recipe)
    lead = [_purpose(info, goal), evaluation.about, *warnings]
    is_plain = [one.question for one in info.details.cautious_first] in ([], ["new rows"])
    estimates = (
        [] if is_plain else ["When the model was fitted: " + " ".join(estimate_sentences(info))]
    )
    about_rows = [counts_table(evaluation, info, notes), rows_table(evaluation, info.schema, notes)]
    sections = [
        Section("Summary", [*lead, *main_tables(evaluation, evaluation.leading(goal)), *estimates]),
        Section("Data and methods", [_methods(ensemble), *about_rows, _tripod(evaluation)]),
        Section("Classes", [*_heat_map(evaluation), *class_tables(evaluation)]),
        Section("Curves", _curves(evaluation)),
        Section("Decisions", _decisions(evaluation)),
        Section("All metrics", [metrics_table(evaluation)], folded=True),
        Section(
            "Rows",
            [Table("rows", "Each row's prediction", [names[at] for at in public], shown, note)],
            folded=True,
        ),
    ]
    with folder.for_one_page():
        folder.write_all({"predictions.csv": csv_lines([names, *every_row])})
        write_page(folder, f"wekaens: {name}", sections, evaluation.labels)
    log.info(
        f"Open {folder.path / 'report.html'}. Beside it are predictions.csv, tables/ and plots/."
    )


def _purpose(info: ModelInfo, goal: Goal | None) -> str:
    schema, aim = info.schema, "the smallest error" if info.schema.is_regression else "accuracy"
    if goal and goal.min_sensitivity:
        aim = f"a sensitivity of at least {goal.min_sensitivity:.0%}"
    elif goal and goal.cost:
        aim = (
            f"the least cost, at {goal.cost.fn:g} for a miss and {goal.cost.fp:g} for a false alarm"
        )
    elif goal and goal.metric:
        aim = METRICS[goal.metric].title
    kind = "a number" if schema.is_regression else f"one of {listing(schema.labels, 6)}"
    columns = listing((column.name for column in schema.features), 20)
    return f"The model predicts {schema.target.name!r}, {kind}, from {columns}. Its goal is {aim}."


def _tripod(evaluation: Evaluation) -> str:
    """It names only what this page holds."""
    held = ["the counts of rows and of missing values", "a summary of the columns"]
    if evaluation.scored.is_regression:
        held.append("the errors with intervals")
    elif np.count_nonzero(evaluation.scored.counts.support) > 1:
        held += ["discrimination with intervals", "a calibration plot"]
    if _decisions(evaluation):
        held += ["the count of events", "the calibration slope and intercept", "net benefit"]
    held += [f"the main figures by {evaluation.by!r}"] if evaluation.subgroups else []
    return (
        f"Of the items of TRIPOD+AI, this page gives {joined_by_and(held)}. All others are yours "
        "to report, such as the source of the data, who was eligible, how outcome and predictors "
        "were measured, the sample size, fairness, ethics and the intended use."
    )


def _heat_map(evaluation: Evaluation) -> list[Content]:
    if evaluation.scored.is_regression or len(evaluation.scored.counts.matrix) <= MANY_CLASSES:
        return []
    caption = "Where the rows of each true class went. Off the diagonal lie the mistakes."
    return [Plot("confusion", caption, partial(_confusion, evaluation))]


def _confusion(evaluation: Evaluation, figure: Figure) -> None:
    matrix = evaluation.scored.counts.matrix
    names = [label(name, 20) for name in evaluation.labels[: len(matrix)]]
    side = min(2.5 + 0.17 * len(names), 16)
    figure.set_size_inches(side + 1, side)
    axes = figure.subplots()
    shares = 100 * counts.share(matrix, matrix.sum(axis=1, keepdims=True))
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=100, interpolation="nearest")
    if len(names) <= _MOST_NAMED_CLASSES:
        axes.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) > 2))
        axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="True")
    figure.colorbar(image, shrink=0.7, label="Share of the true class (%)")


def _methods(ensemble: Ensemble) -> str:
    """Write a paragraph for a paper, from the model's recipe."""
    info, header, threshold = ensemble.info, ensemble.info.schema, ensemble.combiner.cut()
    sentences = [
        f"A model of {header.target.name!r} was fitted with wekaens {info.versions['wekaens']} "
        f"(Weka {info.versions['Weka']}, seed {info.recipe.seed}) on {counted(info.rows, 'row')} "
        f"and {counted(len(header.features), 'feature')}."
    ]
    names = listing((member.name for member in info.members), 8)
    if info.parameters:
        rows = _VALIDATION.get(str(info.details.validation), "the training rows")
        aim = f" for {info.recipe.goal}" if info.recipe.goal else ""
        sentences.append(f"The method {info.method} chose{aim}, by {rows}, the members {names}.")
    else:
        sentences.append(f"It is the one learner {info.members[0].options}.")
    if info.filters:
        filters = listing(step.split()[0].rpartition(".")[2] for step in info.filters)
        sentences.append(f"The filters {filters} were fitted on training rows only.")
    sentences += [str(decision.notice) for decision in header.decisions]
    if header.group_column:
        sentences.append(f"Rows with the same {header.group_column!r} were never parted.")
    if header.time_column:
        sentences.append(
            f"By {header.time_column!r}, validation rows always followed those trained on."
        )
    if threshold is not None:
        sentences.append(
            f"It answers {header.positive!r} from a probability of {threshold:.3f}, which "
            "was set on validation rows that its members had not seen."
        )
    sentences.append("Rows with no outcome were left out, and rows with other gaps were kept.")
    return " ".join(sentences)


def _decisions(evaluation: Evaluation) -> list[Content]:
    if not evaluation.events or evaluation.events == len(evaluation.scored.y):
        return []
    caption = (
        "Decision curve. The model helps at the thresholds where its net benefit lies above those "
        "of flagging all rows and of flagging none."
    )
    plot = Plot("decision-curve", caption, partial(_net_benefit, evaluation.scored))
    return [plot, thresholds_table(evaluation.scored)]


def _net_benefit(scored: Scored, figure: Figure) -> None:
    axes, across = _square(figure, "Threshold probability", "Net benefit"), np.arange(100) / 100
    model, everyone = (
        [calibration.net_benefit(scored, x, of_all) for x in across] for of_all in (False, True)
    )
    lines = axes.plot(across, model, color=colour(0))
    lines += axes.plot(across, everyone, color=colour(1), linestyle="--")
    lines += axes.plot(across, 0 * across, color=GREY, linestyle=":")
    axes.set_ylim(-0.25 * everyone[0], 1.1 * everyone[0])
    _legend(figure, lines, ["The model", "Flag all", "Flag none"])


def _cell(value: Any) -> Cell:
    if isinstance(value, int | float):
        return Number(value, str(value) if isinstance(value, int) else f"{value:.3f}")
    return value or ""


def _curves(evaluation: Evaluation) -> list[Content]:
    if evaluation.scored.is_regression:
        return residual_plots(evaluation.scored)
    scored, support = evaluation.scored, evaluation.scored.counts.support
    commonest = np.argsort(-support, kind="stable")[: min(np.count_nonzero(support), _MOST_CURVES)]
    drawn = sorted(commonest.tolist()) if scored.positive is None else [scored.positive]
    if np.count_nonzero(support) < 2 or not support[drawn].all():
        return ["These rows lack a class, so there are no curves."]
    names = {index: label(evaluation.labels[index]) for index in drawn}
    present, some = np.count_nonzero(support), ""
    if scored.positive is None and present > _MOST_CURVES:
        some = f" Only the {_MOST_CURVES} commonest of the {present} classes are drawn."
    dot = f"A dot marks the model's own answers.{some}"
    return [
        Plot("roc", f"ROC: a class against the rest. {dot}", partial(_roc, scored, names)),
        Plot(
            "precision-recall", f"Precision and recall. {dot}", partial(_precision, scored, names)
        ),
        Plot(
            "calibration",
            "Calibration. On the diagonal, a probability comes true as often as it says. "
            f"A point's size shows its rows.{some}",
            partial(_calibration, scored, names),
        ),
    ]


def _square(figure: Figure, across: str, up: str) -> Any:
    figure.set_size_inches(5, 4.6)
    axes = figure.subplots()
    axes.set(xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.grid()
    return axes


def _legend(figure: Figure, lines: list[Any], texts: list[str]) -> None:
    figure.set_figheight(4.4 + 0.2 * -(-len(texts) // legend_columns(texts, 5)))
    figure.legend(lines, texts, loc="outside upper center", ncols=legend_columns(texts, 5))


def _found(scored: Scored, index: int) -> list[Any]:
    """The weight of the class, and of the rest, at or above each falling threshold."""
    return [np.cumsum(part[::-1]) for part in weight_by_level(scored, index)[1:]]


def _roc(scored: Scored, names: dict[int, str], figure: Figure) -> None:
    axes, lines = _square(figure, "False positive rate", "True positive rate"), []
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    for style, index in enumerate(names):
        own, rest = _found(scored, index)
        lines += axes.plot([0, *rest / rest[-1]], [0, *own / own[-1]], color=colour(style))
        two = scored.counts.against_rest(index)
        axes.plot(1 - counts.specificity(two), counts.sensitivity(two), "o", color=colour(style))
    _legend(
        figure, lines, [f"{name} (area {class_auc(scored, i):.3f})" for i, name in names.items()]
    )


def _precision(scored: Scored, names: dict[int, str], figure: Figure) -> None:
    axes, lines = _square(figure, "Recall", "Precision"), []
    for style, index in enumerate(names):
        own, rest = _found(scored, index)
        precision = counts.share(own, own + rest)
        lines += axes.step([0, *own / own[-1]], [precision[0], *precision], color=colour(style))
        two = scored.counts.against_rest(index)
        axes.plot(counts.sensitivity(two), counts.precision(two), "o", color=colour(style))
    _legend(
        figure, lines, [f"{name} (area {class_auprc(scored, i):.3f})" for i, name in names.items()]
    )


def _calibration(scored: Scored, names: dict[int, str], figure: Figure) -> None:
    axes, lines = _square(figure, "Probability given", "Share that came true"), []
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=1, linestyle=":")
    for style, index in enumerate(names):
        proba, weights = scored.proba[:, index], scored.weights
        bins = (proba * _BINS).astype(int).clip(0, _BINS - 1)
        total = np.bincount(bins, weights)
        given, true = (
            np.bincount(bins, weights * values)[total > 0] / total[total > 0]
            for values in (proba, scored.y == index)
        )
        lines += axes.plot(given, true, color=colour(style), linewidth=1)
        axes.scatter(given, true, 8 + 150 * np.sqrt(total[total > 0] / total.sum()), colour(style))
    _legend(figure, lines, list(names.values()))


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
