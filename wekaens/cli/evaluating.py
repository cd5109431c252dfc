"""`evaluate` and `explain`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from wekaens.cli.options import BY, INTERVALS, LAYOUT, ONE_MODEL, AsJson, Data, Flag, Model, takes
from wekaens.cli.terminal import Terminal, show, show_tables


@takes(
    "group",
    "positive",
    *INTERVALS,
    *LAYOUT,
    *ONE_MODEL,
    out=Flag("--out DIR", "Also write a page.", Path),
    by=BY,
)
def evaluate(model: Model, data: Data, as_json: AsJson = False, **options: Any) -> None:
    """Score a model on labelled rows, with intervals.

    wekaens evaluate model.zip test.csv
    wekaens evaluate model.zip test.csv --by sex --out page
    """
    from wekaens.api.evaluating import Evaluation, assess

    found = assess(model, data, Terminal(), **options)
    if as_json:
        show(json.dumps(asdict(Evaluation.of_all(found))))
        return
    from wekaens.report.evaluation_tables import class_tables, main_tables

    show(found.about)
    show_tables([*main_tables(found), *class_tables(found.assessment)])


@takes(
    *(*LAYOUT, *ONE_MODEL),
    out=Flag("--out DIR", "For the page. Default: wekaens-explanation.", Path),
    metric=Flag("--metric NAME", "What a shuffle worsens. Default: brier or rmse."),
    each_row=Flag("--each-row", "Say why each row got its answer.", bool),
    background=Flag("--background FILE", "The rows to compare each with. Default: DATA."),
    shuffles=Flag("--shuffles N", "Of each feature. Default: 5.", int),
)
def explain(
    model: Model,
    data: Annotated[
        str | None, Argument(metavar="[DATA]", help="Labelled rows, best of all new ones.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Name the features that a model uses and, with data, how much each matters.

    wekaens explain model.zip
    wekaens explain model.zip new.csv --each-row --out why
    """
    from wekaens.api.explaining import explain_model
    from wekaens.report.explanation import explanation_tables

    if data and (options.get("each_row") or not as_json):
        options.setdefault("out", "wekaens-explanation")
    found = explain_model(model, data, Terminal(), **options)
    if not as_json:
        show_tables(explanation_tables(found))
        return
    info = found.info
    scores = info.details.member_scores or [None] * len(info.members)
    members = [
        {"name": member.name, "weight": weight, "validation_score": score}
        for member, weight, score in zip(info.members, info.weights, scores, strict=True)
    ]
    show(json.dumps({"features": [one._asdict() for one in found.ranked], "members": members}))
