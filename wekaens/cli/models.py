"""The commands on one model."""

import json
import shlex
import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wekaens.base.errors import InputError, counted, listing
from wekaens.cli.describing import describe, describe_pruning, show_odds_ratios, summarise
from wekaens.cli.options import AsJson, Data, Model, takes
from wekaens.cli.terminal import show, show_tables, table, tell
from wekaens.options.verbs import (
    EvaluateOptions,
    ExplainOptions,
    ExportOptions,
    FitOptions,
    Machine,
    PredictOptions,
    PruneOptions,
)


@takes(FitOptions)
def fit(
    train: Annotated[
        str, Argument(metavar="TRAIN", help="An ARFF, CSV, Excel, Parquet or LibSVM file.")
    ],
    model: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    **options: Any,
) -> None:
    """Fit one model to a data file, and save it.

    wekaens fit bundled:iris --model iris.zip
    wekaens fit visits.csv --model screen.zip --group patient --nested-cv 5 --report page
    """
    began = time.monotonic()  # a time limit is for the whole command, and imports take a while
    from wekaens.api.fitting import fit_table

    summarise(fit_table(train, options | {"model": model}, began).info)
    show(
        f"Saved {model}. Next: wekaens predict {shlex.quote(str(model))} NEW_ROWS --out answers.csv"
    )


@takes(Machine, "packages")
def show_model(
    model: Model,
    member: Annotated[
        int | None, Option(metavar="N", min=1, help="Print this member as Weka does, from 1.")
    ] = None,
    **options: Any,
) -> None:
    """Describe a model file. Only --member needs a JVM.

    wekaens show model.zip
    wekaens show model.zip --member 1
    """
    from wekaens.store import model_file

    info, _ = model_file.read(model, str(model))
    if member:
        if member > len(info.members):
            raise InputError(f"There is no member {member}. Give 1 to {len(info.members)}.")
        _show_member(model, member - 1, options)
        if info.details.odds_ratios:
            show(f"Weka's figures above are for {info.schema.labels[0]!r}.")
            show_odds_ratios(info)
        return
    describe(info)
    show(f"Features: {listing((column.name for column in info.schema.features), most=40)}")
    show(f"Seed: {info.recipe.seed}\nData digest: {info.data_digest}")
    show("Made with: " + ", ".join(f"{name} {text}" for name, text in info.versions.items()))


def _show_member(model: Path, index: int, options: dict[str, Any]) -> None:
    from wekaens.api.models import opened

    with opened(model, Machine(**options)) as (_, ensemble, runner):
        texts = runner.map(lambda one: one.model.text(), ensemble.members[index])
    for number, text in enumerate(texts, start=1):
        show(f"=== {ensemble.info.members[index].name}, model {number} of {len(texts)} ===")
        show(text.expandtabs())


@takes(PredictOptions)
def predict(model: Model, data: Data, **options: Any) -> None:
    """Predict a label and probabilities, or a number, for each row of a file.

    wekaens predict model.zip new.csv --out predictions.csv
    wekaens predict prices.zip new.csv --interval 0.9 --carry address
    """
    from wekaens.api import models
    from wekaens.metrics.catalogue import METRICS, measure_all
    from wekaens.metrics.scored import caveat
    from wekaens.report.evaluation_tables import confusion_table

    if not (evaluation := models.predict(model, data, **options)):
        return
    rows = counted(evaluation.rows, "row")
    tell(f"On the {rows} whose truth is given{caveat(evaluation.scored_on)}:")
    known = {
        name: value for name, value in measure_all(evaluation.scored).items() if value == value
    }
    tell(", ".join(f"{name} {x:.{METRICS[name].decimals(x, 4)}f}" for name, x in known.items()))
    if evaluation.scored.is_regression:
        return
    confusion = confusion_table(evaluation, must_fit=True)
    tell(f"{confusion.title}:\n{table([confusion.header, *confusion.rows])}")


@takes(
    ExportOptions, "heap", "packages", "votes", "keep", "title", "description", "labels", "units"
)
def export(
    model: Model,
    out: Annotated[Path, Option(metavar="FILE", help="A Weka .model, or a page as .html.")],
    **options: Any,
) -> None:
    """Write a model that plain Weka loads, or a calculator for any browser.

    wekaens export model.zip --out exported.model
    wekaens export model.zip --out calculator.html --title "Diabetes risk" --unit age=years
    """

    from wekaens.api import models

    show(models.export(model, out, **options))


@takes(PruneOptions)
def prune(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model that Weka saved.")],
    data: Annotated[
        str,
        Argument(
            metavar="DATA",
            help="For --max-nodes, the training rows will do. Otherwise give unseen ones.",
        ),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The smaller .model to write.")],
    **options: Any,
) -> None:
    """Make a model that Weka trained smaller: teach a few small trees, or keep its best members.

    wekaens prune forest.model train.arff --max-nodes 3% --test unseen.arff --out small.model
    wekaens prune forest.model unseen.arff --max-size 10 --out small.model
    """
    from wekaens.api.pruning import prune_weka_model

    describe_pruning(prune_weka_model(model, data, out, **options))
    show(f"Saved {out}")


@takes(EvaluateOptions)
def evaluate(model: Model, data: Data, as_json: AsJson = False, **options: Any) -> None:
    """Score a model on labelled rows, with intervals.

    wekaens evaluate model.zip test.csv
    wekaens evaluate model.zip test.csv --by sex --out page
    """

    from wekaens.api import models

    found = models.evaluate(model, data, **options)
    if as_json:
        show(json.dumps(found.as_json()))
        return
    from wekaens.report.evaluation_tables import class_tables, main_tables

    show(found.about)
    show_tables([*main_tables(found), *class_tables(found, must_fit=True)])


@takes(ExplainOptions)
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
    from wekaens.api import explaining
    from wekaens.report.explanation import explanation_tables

    if data and (options.get("each_row") or not as_json):
        options.setdefault("out", "wekaens-explanation")
    found = explaining.explain(model, data, **options)
    if not as_json:
        show_tables(explanation_tables(found))
        return
    info = found.info
    scores = info.details.member_scores or [None] * len(info.members)
    members = [
        {"name": member.name, "weight": weight, "validation_score": score}
        for member, weight, score in zip(info.members, info.weights, scores, strict=True)
    ]
    features = [feature._asdict() for feature in found.ranked]
    words = {"words": [word._asdict() for word in found.words]} if found.words else {}
    show(json.dumps({"features": features, "members": members, **words}))
