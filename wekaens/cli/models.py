"""`predict`, `show` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wekaens.cli import parsing
from wekaens.cli.describing import describe
from wekaens.cli.options import INTERVALS, LAYOUT, ONE_MODEL, Data, Flag, Model, takes
from wekaens.cli.terminal import Terminal, show, table, tell
from wekaens.core.errors import InputError, counted, listing
from wekaens.core.text import visible

if TYPE_CHECKING:
    from wekaens.model.predicting import Predictor
    from wekaens.store.model_file import ModelInfo


@takes("packages")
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
        return
    describe(info)
    show(f"Features: {listing((column.name for column in info.header.features), most=40)}")
    show(f"Seed: {info.seed}\nData digest: {info.data_digest}")
    show("Made with: " + ", ".join(f"{name} {text}" for name, text in info.versions.items()))


def _show_member(model: Path, index: int, options: dict[str, Any]) -> None:
    from wekaens.api.models import opened

    with opened(model, options) as (_, ensemble, lane, _):
        texts = lane.map(lambda one: one.model.text(), ensemble.members[index])
    for number, text in enumerate(texts, start=1):
        show(f"=== {ensemble.info.members[index].name}, model {number} of {len(texts)} ===")
        show(text.expandtabs())


@takes(
    *(*INTERVALS, *LAYOUT, *ONE_MODEL),
    out=Flag("--out FILE", "A .csv, .arff or .parquet. Default: CSV on stdout.", Path),
    carry=Flag("--carry A,B", "More columns to copy, besides the IDs.", list[str], parsing.names),
)
def predict(model: Model, data: Data, **options: Any) -> None:
    """Predict a label and probabilities, or a number, for each row of a file.

    wekaens predict model.zip new.csv --out predictions.csv
    wekaens predict prices.zip new.csv --interval 0.9 --carry address
    """
    from wekaens.api.models import opened
    from wekaens.data.folders import locate
    from wekaens.model.intervals import margins_asked
    from wekaens.model.predicting import Predictor
    from wekaens.model.prediction_output import csv_texts, write_predictions
    from wekaens.store.text_tables import CsvEncoding

    out, carry, interval, scaled = (options.pop(key, None) for key in ("out", "carry", *INTERVALS))
    path, encoding = locate(data), CsvEncoding(options.pop("bom", False))
    if out and out.exists() and out.samefile(path):
        raise InputError(f"{out} is the data file itself. Choose another --out.")
    with opened(model, options) as (_, ensemble, lane, reading):
        margin = margins_asked(ensemble.info.details, interval, scaled)
        predictor = Predictor(ensemble, lane)
        blocks = predictor.sheets(path, reading, carry or (), margin)
        if out:
            write_predictions(out, blocks, ensemble.info.header, encoding)
        else:
            texts = csv_texts(blocks, encoding)
            sys.stdout.writelines(map(visible, texts) if sys.stdout.isatty() else texts)
            sys.stdout.flush()
    for notice in predictor.notices + encoding.notices:
        Terminal().notice(notice)
    _assess(predictor, ensemble.info)


def _assess(predictor: "Predictor", info: "ModelInfo") -> None:
    from wekaens.core.metrics import METRICS, evaluate

    if not (assessment := predictor.assessment()):
        return
    count, metrics = len(assessment.scored.y), evaluate(assessment.scored)
    truth = "a value" if info.header.is_regression else "a class"
    tell(f"On the {counted(count, 'row')} with {truth} in {info.header.target.name!r}:")
    known = {name: value for name, value in metrics.items() if value == value}
    tell(", ".join(f"{name} {x:.{METRICS[name].decimals(x, 4)}f}" for name, x in known.items()))
    if info.header.is_regression:
        return
    matrix, labels = assessment.scored.counts.matrix, assessment.labels
    rows = [[one, *(f"{n:.10g}" for n in row)] for one, row in zip(labels, matrix, strict=False)]
    labels = labels[: len(matrix)]
    tell(f"Confusion matrix:\n{table([['true / predicted', *labels], *rows])}")


@takes("heap", "packages")
def export(
    model: Model,
    out: Annotated[Path, Option(metavar="FILE.model", help="The Weka model to write.")],
    votes: Annotated[
        int, Option(metavar="N", min=1, max=10_000, help="More round the weights more finely.")
    ] = 200,
    **options: Any,
) -> None:
    """Write a model that plain Weka loads.

    wekaens export model.zip --out exported.model
    wekaens export hsdu.zip --out exported.model --votes 1000
    """
    from wekaens.api.models import export_model

    show(export_model(model, out, votes, options, Terminal()))
