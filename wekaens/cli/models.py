"""`fit`, `predict`, `show` and `export`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from wekaens.cli import options as flags
from wekaens.cli.studies import leave_if_failed
from wekaens.cli.terminal import Terminal, show, table, tell
from wekaens.core.errors import InputError, counted, listing
from wekaens.core.text import visible

if TYPE_CHECKING:
    from wekaens.ensemble.predicting import Predictor
    from wekaens.store.model_file import ModelInfo


def fit(
    context: Context,
    train: Annotated[str, Argument(metavar="TRAIN", help="An ARFF, CSV or TSV file.")],
    model: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    method: Annotated[str, Option(metavar="M", help="Any that `wekaens list` shows.")] = "auto",
    settings: flags.Settings = None,
    pool: flags.Pool = None,
    filters: flags.Filters = None,
    job_file: Annotated[
        Path | None,
        Option("--job", metavar="FILE", help="Take methods, pools and filters from a job file."),
    ] = None,
    nested_cv: Annotated[
        int | None,
        Option(metavar="FOLDS", min=2, help="Also estimate accuracy by nested cross-validation."),
    ] = None,
    seed: flags.Seed = None,
    target: flags.Target = None,
    ignore: flags.Ignore = None,
    nominal: flags.Nominal = None,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
) -> None:
    """Fit one model to a data file, and save it."""
    from wekaens.api.experiments import run_job
    from wekaens.bridge.queue import one_lane
    from wekaens.data.files import load_training
    from wekaens.data.folders import locate
    from wekaens.ensemble.model import fit_ensemble
    from wekaens.ensemble.saving import check_can_be_saved, save_ensemble
    from wekaens.store.atomic import check_replaceable
    from wekaens.store.model_file import SIGNATURE
    from wekaens.study.job_file import Overrides, load_job

    overrides = Overrides(
        methods=[method],
        parameters={method: flags.settings(settings)},
        pool=pool,
        folds=nested_cv,
        repeats=1,
        top_level={"seed": seed, "filters": filters or None, "keep_predictions": "none"},
        reading=flags.reading(context),
    )
    job, terminal = load_job([train, *([job_file] if job_file else [])], overrides), Terminal()
    check_replaceable(model, SIGNATURE)
    with one_lane(threads, heap) as lane:
        check_can_be_saved(job.methods[0].pool)
        data = load_training(locate(train), job.data[0])
        for notice in data.notices:
            terminal.notice(notice)
        terminal.status(f"Fitting {method} on {counted(len(data), 'row')}.")
        ensemble = fit_ensemble(data, job.methods[0], job.seed, lane)
        save_ensemble(ensemble, model, lane)
    _describe(ensemble.info)
    show(f"Saved {model}")
    if nested_cv:
        results = run_job(job, None, flags.resources(context), terminal)
        leave_if_failed([list(failure) for failure in results.manifest.failures])
        accuracy = results.summary.accuracy[0]
        show(f"Nested {nested_cv}-fold CV accuracy: {accuracy:.2%} (an estimate for new rows)")


def _describe(info: "ModelInfo") -> None:
    header, models = info.header, sum(member.models for member in info.members)
    show(f"Class: {header.target.name}, with labels {listing(header.labels)}")
    show(f"Trained on {counted(info.rows, 'row')} and {counted(len(header.features), 'feature')}")
    for options in info.filters:
        show(f"Filter: {options}")
    for text in info.left_out:
        show(f"Left out: {text}")
    size = f"{counted(len(info.members), 'member')} ({counted(models, 'Weka model')})"
    show(f"Method: {info.method}, {size}, {info.vote} vote")
    rows = [
        (f"{weight:.4f}", m.name + (f" ({m.row_cap:,} rows)" if m.row_cap else ""), m.options)
        for m, weight in zip(info.members, info.weights, strict=True)
    ]
    show(table([("weight", "member", "Weka options"), *rows]))
    if info.validation_accuracy is not None:
        score = f"{info.validation_accuracy:.2%}"
        show(f"Validation accuracy: {score} (optimistic: selection used these rows)")


def show_model(model: flags.Model) -> None:
    """Describe a model file, with no JVM."""
    from wekaens.store import model_file

    info, _ = model_file.read(model, str(model))
    _describe(info)
    show(f"Features: {listing((column.name for column in info.header.features), most=40)}")
    show(f"Seed: {info.seed}\nData digest: {info.data_digest}")
    show("Made with: " + ", ".join(f"{name} {text}" for name, text in info.versions.items()))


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
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
) -> None:
    """Predict a label and probabilities for each row of a file."""
    from wekaens.bridge.queue import one_lane
    from wekaens.data.folders import locate
    from wekaens.ensemble.predicting import ARFF_SIGNATURE, CSV_SIGNATURE, Predictor
    from wekaens.ensemble.saving import read_ensemble
    from wekaens.store.atomic import check_replaceable, write_texts

    options = flags.read_options(context)
    path, as_arff = locate(data), out is not None and out.suffix.lower() == ".arff"
    if out:
        if out.exists() and out.samefile(path):
            raise InputError(f"{out} is the data file itself. Choose another --out.")
        check_replaceable(out, ARFF_SIGNATURE if as_arff else CSV_SIGNATURE)
    with one_lane(threads, heap) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        predictor = Predictor(ensemble, lane, flags.names(carry) or ())
        texts = predictor.texts(path, options, as_arff)
        if out:
            write_texts(out, texts)
        else:
            sys.stdout.writelines(map(visible, texts) if sys.stdout.isatty() else texts)
            sys.stdout.flush()
    for notice in predictor.notices:
        Terminal().notice(notice)
    _assess(predictor, ensemble.info)


def _assess(predictor: "Predictor", info: "ModelInfo") -> None:
    from wekaens.core.metrics import evaluate

    scored, labels = predictor.scored(), predictor.labels
    if not (count := len(scored.y)):
        return
    metrics, matrix = evaluate(scored), scored.confusion
    tell(f"On the {counted(count, 'row')} with a class in {info.header.target.name!r}:")
    tell(", ".join(f"{name} {value:.4f}" for name, value in metrics.items() if value == value))
    rows = [[one, *(f"{n:.10g}" for n in row)] for one, row in zip(labels, matrix, strict=False)]
    labels = labels[: len(matrix)]
    tell(f"Confusion matrix:\n{table([['true / predicted', *labels], *rows])}")


def export(
    model: flags.Model,
    out: Annotated[Path, Option(metavar="FILE.model", help="The Weka model to write.")],
    votes: Annotated[
        int, Option(metavar="N", min=1, max=10_000, help="More round the weights more finely.")
    ] = 200,
    heap: flags.Heap = None,
) -> None:
    """Write a model that plain Weka loads."""

    from wekaens.bridge.queue import one_lane
    from wekaens.ensemble import exporting
    from wekaens.ensemble.saving import read_ensemble

    with one_lane(None, heap) as lane:
        ensemble = read_ensemble(model, str(model), lane)
        change = exporting.export(ensemble, out, votes, lane)
    if change:
        show(f"Weights are rounded. The largest change to a probability is {change + 5e-7:.6f}.")
    else:
        same = "labels" if ensemble.info.vote == "majority" else "labels and probabilities"
        show(f"The weights are exact, so Weka gives the same {same}.")
    header = ensemble.info.header
    if any(column.kind == "date" for column in header.columns):
        Terminal().notice("Weka reads dates in Java's time zone. Keep -Duser.timezone=UTC.")
    if header.unused_columns and header.class_position is None:
        Terminal().notice("If the class is not the last column, add -c and its position.")
    show(f"Saved {out}. Use it on an ARFF file with a nominal class:")
    show(exporting.weka_command(header, out))
