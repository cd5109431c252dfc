"""`predict`, `show` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from wekaens.cli import options as flags
from wekaens.cli.describing import describe
from wekaens.cli.terminal import Terminal, show, table, tell
from wekaens.core.errors import InputError, counted, listing
from wekaens.core.text import visible

if TYPE_CHECKING:
    from wekaens.model.predicting import Predictor
    from wekaens.store.model_file import ModelInfo


def show_model(
    context: Context,
    model: flags.Model,
    member: Annotated[
        int | None, Option(metavar="N", min=1, help="Print this member as Weka does, from 1.")
    ] = None,
    packages: flags.Packages = None,
) -> None:
    """Describe a model file. Only --member needs a JVM."""
    from wekaens.store import model_file

    info, _ = model_file.read(model, str(model))
    if member:
        if member > len(info.members):
            raise InputError(f"There is no member {member}. Give 1 to {len(info.members)}.")
        _show_member(context, model, member - 1)
        return
    describe(info)
    show(f"Features: {listing((column.name for column in info.header.features), most=40)}")
    show(f"Seed: {info.seed}\nData digest: {info.data_digest}")
    show("Made with: " + ", ".join(f"{name} {text}" for name, text in info.versions.items()))


def _show_member(context: Context, model: Path, index: int) -> None:
    from wekaens.model.saving import read_ensemble

    with flags.lane(context) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        texts = lane.map(lambda one: one.model.text(), ensemble.members[index])
    for number, text in enumerate(texts, start=1):
        show(f"=== {ensemble.info.members[index].name}, model {number} of {len(texts)} ===")
        show(text.expandtabs())


def predict(
    context: Context,
    model: flags.Model,
    data: flags.Data,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv or .arff file. Default: CSV on stdout.")
    ] = None,
    carry: Annotated[
        list[str] | None, Option(metavar="A,B", help="More columns to copy, besides the IDs.")
    ] = None,
    interval: Annotated[
        float | None, Option(metavar="P", help="In regression, add an interval for this share.")
    ] = None,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    sheet_name: flags.Sheet = None,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
    packages: flags.Packages = None,
) -> None:
    """Predict a label and probabilities, or a number, for each row of a file."""
    from wekaens.data.folders import locate
    from wekaens.model.intervals import half_width
    from wekaens.model.predicting import ARFF_SIGNATURE, Predictor, csv_signature
    from wekaens.model.saving import read_ensemble
    from wekaens.store.atomic import check_replaceable, write_texts

    options = flags.read_options(context)
    path, as_arff = locate(data), out is not None and out.suffix.lower() == ".arff"
    if out and out.exists() and out.samefile(path):
        raise InputError(f"{out} is the data file itself. Choose another --out.")
    with flags.lane(context) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        if out:
            check_replaceable(
                out, ARFF_SIGNATURE if as_arff else csv_signature(ensemble.info.header)
            )
        margin = None if interval is None else half_width(ensemble.info.details.residuals, interval)
        predictor = Predictor(ensemble, lane)
        texts = predictor.texts(path, options, flags.names(carry) or (), as_arff, margin)
        if out:
            write_texts(out, texts)
        else:
            sys.stdout.writelines(map(visible, texts) if sys.stdout.isatty() else texts)
            sys.stdout.flush()
    for notice in predictor.notices:
        Terminal().notice(notice)
    _assess(predictor, ensemble.info)


def _assess(predictor: "Predictor", info: "ModelInfo") -> None:
    from wekaens.core.metrics import METRICS

    if not (assessment := predictor.assessment()):
        return
    count, metrics = len(assessment.scored.y), assessment.metrics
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


def export(
    context: Context,
    model: flags.Model,
    out: Annotated[Path, Option(metavar="FILE.model", help="The Weka model to write.")],
    votes: Annotated[
        int, Option(metavar="N", min=1, max=10_000, help="More round the weights more finely.")
    ] = 200,
    heap: flags.Heap = None,
    packages: flags.Packages = None,
) -> None:
    """Write a model that plain Weka loads."""

    from wekaens.bridge.packages import required
    from wekaens.model import exporting
    from wekaens.model.saving import read_ensemble

    with flags.lane(context) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        change = exporting.export(ensemble, out, votes, lane)
    header = ensemble.info.header
    if change and header.is_regression:
        show(f"Weights are rounded. A number moves by at most {change:.2%} of its members' range.")
    elif change:
        show(f"Weights are rounded. The largest change to a probability is {change + 5e-7:.6f}.")
    elif header.is_regression:
        show("The weights are exact, so Weka gives the same numbers.")
    elif ensemble.info.vote == "majority" or ensemble.info.combiners:
        show("The weights are exact, so Weka gives the same labels.")
    else:
        show("The weights are exact, so Weka gives the same labels and probabilities.")
    if any(column.kind == "date" for column in header.columns):
        Terminal().notice("Weka reads dates in Java's time zone. Keep -Duser.timezone=UTC.")
    if header.unused_columns and header.class_position is None:
        Terminal().notice("If the class is not the last column, add -c and its position.")
    show(f"Saved {out}. Write its test.arff with `wekaens convert --like`, and then:")
    needed = required(ensemble.info.packages or {}, str(model))
    for package in (one for one in needed if not one.jars):
        Terminal().notice(f"Unpack {package.source}, and add its jars to the class path.")
    show(exporting.weka_command(header, out, [jar for one in needed for jar in one.jars]))
