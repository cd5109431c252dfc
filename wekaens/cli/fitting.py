"""`fit`."""

import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from wekaens.cli import options as flags
from wekaens.cli.describing import describe
from wekaens.cli.terminal import Terminal, show
from wekaens.core.errors import InputError, counted

if TYPE_CHECKING:
    from wekaens.core.dataset import Dataset
    from wekaens.model.assessment import Assessment
    from wekaens.model.ensemble import Ensemble
    from wekaens.study.job import Job

_RARE = 0.1


def fit(
    context: Context,
    train: Annotated[str, Argument(metavar="TRAIN", help="An ARFF, CSV, Excel or LibSVM file.")],
    model: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    method: Annotated[str, Option(metavar="M", help="Any that `wekaens list` shows.")] = "auto",
    task: flags.Task = None,
    settings: flags.Settings = None,
    pool: flags.Pool = None,
    filters: flags.Filters = None,
    select_features: flags.SelectFeatures = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Choose members and threshold for this metric.")
    ] = None,
    min_sensitivity: flags.MinSensitivity = None,
    cost: flags.Cost = None,
    time_limit: flags.TimeLimit = None,
    job_file: Annotated[
        Path | None,
        Option("--job", metavar="FILE", help="Take methods, pools and filters from a job file."),
    ] = None,
    nested_cv: Annotated[
        int | None,
        Option(metavar="FOLDS", min=2, help="Also estimate accuracy by nested cross-validation."),
    ] = None,
    report: Annotated[
        Path | None, Option(metavar="DIR", help="Write a page on the nested estimate.")
    ] = None,
    seed: flags.Seed = None,
    target: flags.Target = None,
    ignore: flags.Ignore = None,
    nominal: flags.Nominal = None,
    text: flags.Text = None,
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
    """Fit one model to a data file, and save it."""
    began = time.monotonic()
    from wekaens.core.resampling import check_groups
    from wekaens.data.files import load_training
    from wekaens.data.folders import locate
    from wekaens.learners.weka_packages import load_packages
    from wekaens.model.ensemble import fit_ensemble
    from wekaens.model.saving import check_can_be_saved, save_ensemble
    from wekaens.store.atomic import check_replaceable
    from wekaens.store.model_file import SIGNATURE
    from wekaens.store.output_folder import OutputFolder
    from wekaens.study.job_file import Overrides, load_job

    if report and not nested_cv:
        raise InputError("--report shows predictions made out of fold. Add --nested-cv 5.")
    overrides = Overrides(
        methods=[method],
        parameters={method: flags.settings(settings)},
        every_method=flags.goal(metric, min_sensitivity, cost) | {"time_limit": time_limit},
        packages=packages or (),
        pool=pool,
        folds=nested_cv,
        repeats=1,
        top_level={
            "task": task,
            "seed": seed,
            "filters": filters or None,
            "select_features": select_features,
            "keep_predictions": "none",
            # These belong to a job's comparison, and not to one model.
            "vary": {},
            "label_noise": 0,
            "control": method,
        },
        reading=flags.reading(context),
    )
    job, terminal = load_job([train, *([job_file] if job_file else [])], overrides), Terminal()
    [chosen] = job.methods
    check_replaceable(model, SIGNATURE)
    if report:
        OutputFolder(report).check_free_for_one_page()
    with flags.lane(context) as lane:
        load_packages(job.packages, job.folder)
        check_can_be_saved(chosen.pool)
        data = load_training(locate(train), job.data[0], chosen.pool.reads_text)
        if data.header.is_regression and chosen.pool.validation == "none":
            chosen = replace(chosen, pool=chosen.pool.validated_out_of_fold())  # for intervals
        if nested_cv and data.group_codes is not None:
            check_groups(data.group_codes, nested_cv)
        for notice in (*data.notices, *([] if chosen.goal else _rare_class(data))):
            terminal.notice(notice)
        terminal.status(f"Fitting {method} on {counted(len(data), 'row')}.")
        lane.count_as_busy(time.monotonic() - began)  # a time limit is for the whole command
        ensemble = fit_ensemble(data, chosen, job.seed, lane, terminal)
        info = save_ensemble(ensemble, model, lane)
        for notice in ensemble.threshold_notices:
            terminal.notice(notice)
        if nested_cv:
            terminal.status(f"Saved {model}. Now fitting again in each of {nested_cv} folds.")
            nested = _nested(job, data, context)
            info = save_ensemble(_with_estimate(ensemble, nested, nested_cv), model, lane)
    describe(info)
    show(f"Saved {model}")
    if report:
        _write_report(report, job, data, nested)


def _rare_class(data: "Dataset") -> list[str]:
    import numpy as np

    if data.header.is_regression:
        return []
    shares = np.bincount(data.y) / len(data)
    rarest = int(np.where(shares > 0, shares, 1).argmin())
    # Among many classes, each is small.
    if shares[rarest] >= min(_RARE, shares.max() / 2):
        return []
    return [
        f"Only {shares[rarest]:.1%} of the rows are {data.header.labels[rarest]!r}, and a model "
        "that is chosen for accuracy may miss many of them. Consider --metric g_mean, "
        "--min-sensitivity 0.9 or --cost fn=10,fp=1."
    ]


def _nested(job: "Job", data: "Dataset", context: Context) -> "Assessment":
    from wekaens.model.assessment import Assessment
    from wekaens.study.nested import out_of_fold

    scored = out_of_fold(job, flags.resources(context), Terminal())
    return Assessment(scored, data.header.labels, data.groups)


def _with_estimate(ensemble: "Ensemble", nested: "Assessment", folds: int) -> "Ensemble":
    estimate = {name: (value, *nested.intervals[name]) for name, value in nested.metrics.items()}
    details = replace(ensemble.info.details, nested_folds=folds, nested=estimate)
    return replace(ensemble, info=replace(ensemble.info, details=details))


def _write_report(folder: Path, job: "Job", data: "Dataset", nested: "Assessment") -> None:
    from wekaens.cli.evaluating import write_page
    from wekaens.data.align import Aligner
    from wekaens.data.files import aligned_blocks
    from wekaens.data.folders import locate
    from wekaens.model.predicting import RowNames

    path, names = locate(job.data[0].path, job.folder), RowNames(data.header)
    for sheet, _ in aligned_blocks(path, job.data[0], Aligner(data.header.without_texts())):
        names.add(sheet)
    about = (
        f"{job.methods[0].name} on {counted(len(data), 'row')} of {path.name}, by nested "
        f"{job.protocol.folds}-fold cross-validation. Each row was predicted by a model whose "
        "filters, members and threshold were chosen without it."
    )
    write_page(folder, path.name, about, nested, names.beside(nested, data.row_numbers))
