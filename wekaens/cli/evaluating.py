"""`evaluate` and `explain`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from wekaens.cli import options as flags
from wekaens.cli.terminal import Terminal, show, table, tell
from wekaens.core.errors import InputError, counted, unknown

if TYPE_CHECKING:
    from wekaens.core.dataset import Header
    from wekaens.core.metrics import Metric
    from wekaens.model.assessment import Assessment
    from wekaens.model.explaining import Feature
    from wekaens.report.evaluation import Columns
    from wekaens.report.tables import Table
    from wekaens.store.model_file import ModelInfo

_MOST_FEATURES_SHOWN = 100


def evaluate(
    context: Context,
    model: flags.Model,
    data: flags.Data,
    out: Annotated[Path | None, Option(metavar="DIR", help="Also write a page with plots.")] = None,
    as_json: flags.AsJson = False,
    group: flags.Group = None,
    positive: flags.Positive = None,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    sheet_name: flags.Sheet = None,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
    packages: flags.Packages = None,
) -> None:
    """Score a model on labelled rows, with intervals."""
    import numpy as np

    from wekaens.data.folders import locate
    from wekaens.model.predicting import Predictor, RowNames, is_scored
    from wekaens.model.saving import read_ensemble
    from wekaens.report.evaluation import class_tables, metrics_table

    path, known, seen = locate(data), [], False
    with flags.lane(context) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        header = _as_asked(ensemble.info, group, positive)
        predictor, names = Predictor(ensemble, lane, header), RowNames(header)
        for sheet, block, _ in predictor.blocks(path, flags.read_options(context)):
            if group and group not in sheet.names:
                raise unknown("column", group, sheet.names)
            known.append(is_scored(block))
            seen = len(known) == 1 and block.digest == ensemble.info.data_digest
            if out:
                names.add(sheet)
    if not (assessment := predictor.assessment()):
        raise InputError(f"{data}: No row has a class in {header.target.name!r}. Use `predict`.")
    notices = predictor.notices
    if seen:
        notices.append("These are the model's own training rows, so every figure flatters it.")
    if header.group_column and assessment.groups is None:
        notices.append(f"With no column {header.group_column!r}, intervals are by row.")
    for notice in notices:
        Terminal().notice(notice)
    about = f"{model.name} on {counted(len(assessment.scored.y), 'row')} of {path.name}."
    if as_json:
        show(json.dumps(_as_json(assessment)))
    else:
        show(about)
        _show_tables([metrics_table(assessment), *class_tables(assessment)])
    if out:
        rows = names.beside(assessment, np.flatnonzero(np.concatenate(known)))
        write_page(out, path.name, " ".join([about, *notices]), assessment, rows)


def _as_asked(info: "ModelInfo", group: str | None, positive: str | None) -> "Header":
    header = info.header
    if positive is not None and positive not in header.labels:
        raise unknown("positive label", positive, header.labels)
    return replace(
        header, group_column=group or header.group_column, positive=positive or header.positive
    )


def _as_json(assessment: "Assessment") -> dict[str, Any]:
    def plain(value: float) -> float | None:
        return value if value == value else None  # JSON has no NaN

    positive = assessment.scored.positive
    return {
        "rows": len(assessment.scored.y),
        "metrics": {name: plain(value) for name, value in assessment.metrics.items()},
        "intervals": {name: [*map(plain, ends)] for name, ends in assessment.intervals.items()},
        "positive": None if positive is None else assessment.labels[positive],
    }


def _show_tables(tables: list["Table"]) -> None:
    for one in tables:
        show(f"\n{one.title}\n{table([one.header, *one.rows])}\n{one.note}".rstrip())


def write_page(out: Path, name: str, about: str, assessment: "Assessment", rows: "Columns") -> None:
    from wekaens.report.evaluation import write_evaluation

    for notice in write_evaluation(out, f"wekaens: {name}", [about], assessment, rows):
        Terminal().notice(notice)
    tell(f"Open {out / 'report.html'}. Beside it are predictions.csv, tables/ and plots/.")


def explain(
    context: Context,
    model: flags.Model,
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="Labelled rows, best of all new ones.")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the plot. Default: wekaens-explanation.")
    ] = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="What a shuffle worsens. Default: brier or rmse.")
    ] = None,
    shuffles: Annotated[int, Option(metavar="N", min=2, help="Of each feature.")] = 5,
    as_json: flags.AsJson = False,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    sheet_name: flags.Sheet = None,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
    packages: flags.Packages = None,
) -> None:
    """Name the features that a model uses and, with data, how much each matters."""
    from wekaens.core.metrics import metric_named
    from wekaens.data.files import load_test
    from wekaens.data.folders import locate
    from wekaens.model.explaining import features_used, with_importance
    from wekaens.model.saving import read_ensemble
    from wekaens.report.explanation import write_explanation

    terminal = Terminal()
    with flags.lane(context) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        info = ensemble.info
        measure = metric_named(metric or ("rmse" if info.header.is_regression else "brier"))
        measure.check_suits(info.header.is_regression)
        if measure.needs_positive and info.header.positive is None:
            raise InputError(f"This model has no positive label, which {metric} needs.")
        if data is None:
            features = features_used(ensemble, lane)
        else:
            rows = load_test(locate(data), flags.read_options(context), info.header)
            for notice in rows.notices:
                terminal.notice(notice)
            features = with_importance(ensemble, rows, measure, shuffles, lane, terminal)
    tables = [_features_table(features, info, measure), _members_table(info)]
    if as_json:
        scores = info.details.member_scores or [None] * len(info.members)
        members = [
            {"name": member.name, "weight": weight, "validation_score": score}
            for member, weight, score in zip(info.members, info.weights, scores, strict=True)
        ]
        show(json.dumps({"features": [one._asdict() for one in features], "members": members}))
    else:
        _show_tables(tables)
    if out or (data and not as_json):
        out = out or Path("wekaens-explanation")
        for notice in write_explanation(
            out, f"wekaens: {model.name}", features, measure.title, tables
        ):
            terminal.notice(notice)
        tell(f"Open {out / 'report.html'}.")


def _features_table(features: list["Feature"], info: "ModelInfo", metric: "Metric") -> "Table":
    from wekaens.report.tables import Cell, Table, number

    shown = features[:_MOST_FEATURES_SHOWN]
    header = ["Feature", "Share of the vote that sees it (%)"]
    rows: list[list[Cell]] = [[one.name, number(100 * one.share, 0)] for one in shown]
    note = "--json lists them all. " if len(shown) < len(features) else ""
    if shown and shown[0].importance is not None:
        header.append("Importance")
        decimals = metric.decimals(shown[0].importance, 4)
        for row, one in zip(rows, shown, strict=True):
            row.append(number(one.importance or 0, decimals, one.spread or 0))
        note += (
            f"Importance is how much worse the {metric.title} gets when the feature is shuffled."
        )
    title = f"The model uses {len(features):,} of {counted(len(info.header.features), 'feature')}"
    return Table("features", title, header, rows, note)


def _members_table(info: "ModelInfo") -> "Table":
    from wekaens.core.metrics import headline
    from wekaens.report.tables import Cell, Number, Table, number

    metric = headline(info.header.is_regression)
    scores = info.details.member_scores or [float("nan")] * len(info.members)
    rows: list[list[Cell]] = [
        [member.name, number(weight, 4), Number(score, metric.shown(score))]
        for member, weight, score in zip(info.members, info.weights, scores, strict=True)
    ]
    return Table("members", "Members", ["Member", "Weight", f"Own validation {metric.title}"], rows)
