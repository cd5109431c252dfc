"""One model from one table."""

import time
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wekaens.api.experiments import data_entry
from wekaens.bridge.queue import one_lane
from wekaens.core.dataset import Dataset
from wekaens.core.errors import InputError, counted, unknown
from wekaens.core.flags import for_python
from wekaens.core.listener import Listener, Recording, warn
from wekaens.core.parameters import field_names, given, only
from wekaens.core.resampling import check_groups
from wekaens.data.align import Aligner
from wekaens.data.files import aligned_blocks, load_training
from wekaens.data.options import ReadOptions, Roles
from wekaens.learners.weka_packages import load_packages
from wekaens.model.assessment import Assessment
from wekaens.model.ensemble import Ensemble
from wekaens.model.findings import Findings
from wekaens.model.fitting import fit_ensemble
from wekaens.model.predicting import RowNotes
from wekaens.model.saving import check_can_be_saved, save_ensemble
from wekaens.recipe.methods import Shared, overridden_goal
from wekaens.selection.selector import Selector
from wekaens.store.atomic import check_replaceable
from wekaens.store.model_file import SIGNATURE
from wekaens.store.output_folder import OutputFolder
from wekaens.study.job import Job
from wekaens.study.job_file import load_job, read_job_file
from wekaens.study.nested import out_of_fold

if TYPE_CHECKING:
    from wekaens.estimator import EnsembleClassifier, EnsembleRegressor

_RARE = 0.1
_AS_IN_A_JOB = [
    *field_names(Shared),
    *field_names(ReadOptions),
    "packages",
    "threads",
    "heap",
    "bom",
]
_OF_FIT = ["model", "metric", "parameters", "job", "nested_cv", "report", "by"]


@for_python()
def fit(
    data: Any, method: str | Selector = "auto", **options: Any
) -> "EnsembleClassifier | EnsembleRegressor":
    """Fit one model, as `wekaens fit` does.

    Parameters
    ----------
    data : path or DataFrame
        With the class, which is the last column unless `target` names another.
    method : str or Selector
    **options
        Any flag of `wekaens fit`, such as `task`, `group`, `pool`, `metric` and `nested_cv`.
        `--class` is `target`, and `--set` is the dict `parameters`. `model` names a file to write.

    Examples
    --------
    >>> import wekaens
    >>> model = wekaens.fit("bundled:iris", "top-k", parameters={"k": 3})
    >>> len(model.members_), model.predict(wekaens.read("bundled:iris")[:1]).tolist()
    (3, ['Iris-setosa'])
    """
    from wekaens.estimator.loading import estimator_of  # scikit-learn is slow to import

    ensemble = fit_table(data, method, given(**options), Listener(), time.monotonic())
    for notice in ensemble.info.left_out:
        warn(notice)
    return estimator_of(ensemble, options.get("packages") or ())


def fit_table(
    table: Any, method: str | Selector, options: Mapping[str, Any], listener: Listener, began: float
) -> Ensemble:
    """A time limit counts from `began`, by the monotonic clock."""
    listener = Recording(listener)
    job, folds = _job_of(table, method, options, listener), options.get("nested_cv")
    model, report = (Path(options[key]) if key in options else None for key in ("model", "report"))
    if report and not folds:
        raise InputError("--report shows predictions made out of fold. Add --nested-cv 5.")
    if "by" in options and not report:
        raise InputError("--by is for the page of the nested estimate. Add --report.")
    if report:
        OutputFolder(report).check_free_for_one_page()
    [spec], [recipe] = job.data, job.recipes
    recipe = replace(recipe, roles=Roles(**only(vars(spec), field_names(Roles))))
    with one_lane(job.tables.threads, job.tables.heap) as lane:
        load_packages(job.tables.packages, job.folder)
        if model:
            check_replaceable(model, SIGNATURE)
            check_can_be_saved(recipe.pool)
        data = load_training(spec.table(), spec, recipe.pool.reads_text)
        if (by := options.get("by")) and by not in (names := data.header.names_in_file):
            raise unknown("column", by, names)
        if folds and data.group_codes is not None:
            check_groups(data.group_codes, folds)
        for notice in [] if recipe.goal else _rare_class(data):
            listener.notice(notice)
        if recipe.pool_name == "auto" and (hint := _hint_at_mixed(data)):
            listener.status(hint)
        listener.status(f"Fitting {recipe.name} on {counted(len(data), 'row')}.")
        lane.count_as_busy(time.monotonic() - began)
        ensemble = fit_ensemble(data, recipe, lane, listener)
        if model:
            ensemble = replace(ensemble, info=save_ensemble(ensemble, model, lane))
        if not folds:
            return ensemble
        listener.status(f"The model is ready. Now fitting again in each of {folds} folds.")
        scored, places = out_of_fold(job, listener)
        nested = Assessment(scored, data.header.labels, (tested := data.take(places)).groups)
        ensemble = _with_estimate(ensemble, nested, folds)
        if model:
            save_ensemble(ensemble, model, lane)
    if report:
        _write_report(report, job, ensemble, nested, tested, options.get("by"), listener)
    return ensemble


def _job_of(
    table: Any, method: str | Selector, options: Mapping[str, Any], listener: Listener
) -> Job:
    """A job of one method on one table, whose protocol is that of the nested estimate."""
    for key in options.keys() - {*_AS_IN_A_JOB, *_OF_FIT}:
        raise unknown("argument", key, [*_AS_IN_A_JOB, *_OF_FIT])
    name = method if isinstance(method, str) else type(method).__name__
    parameters = ({} if name is method else {"use": method}) | options.get("parameters", {})
    notices = overridden_goal(options.get("metric"), parameters)
    sources = [table if isinstance(table, str | PathLike) else data_entry(table, "data")]
    if "job" in options:
        sources.append(options["job"])
        if only(read_job_file(Path(options["job"])), ["vary", "label_noise"]):
            notices.append("The job's vary and label_noise are for `run`. This model has neither.")
    asked = {"methods": [name], "parameters": {name: parameters}, "goal": options.get("metric")}
    protocol = {"folds": options.get("nested_cv", 10), "repeats": 1, "keep_predictions": "none"}
    job = load_job(sources, asked | protocol | only(options, _AS_IN_A_JOB), for_one_model=True)
    for notice in (*notices, *job.notices):
        listener.notice(notice)
    [spec] = job.data
    ignored = (*spec.ignore, spec.fold_column) if spec.fold_column else spec.ignore
    return replace(job, data=(replace(spec, ignore=ignored, fold_column=None),))


def _hint_at_mixed(data: Dataset) -> str | None:
    """Large tables, many classes, dates and many labels are where it gains most."""
    header = data.header
    is_everyday = any(one.kind == "date" or len(one.labels) > 8 for one in header.features)
    if not (is_everyday or len(header.labels) > 5 or len(data) > 10_000):
        return None
    hint = (
        "On such a table --pool mixed is usually better and faster, but plain Weka cannot run it."
    )
    if find_spec("lightgbm") and find_spec("skops"):
        return hint
    return f"{hint} It needs the extra `mixed`: pip install '.[mixed]' in the folder of wekaens."


def _rare_class(data: Dataset) -> list[str]:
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


def _with_estimate(ensemble: Ensemble, nested: Assessment, folds: int) -> Ensemble:
    estimate = {name: (value, *nested.intervals[name]) for name, value in nested.metrics.items()}
    details = replace(ensemble.info.details, nested_folds=folds, nested=estimate)
    return replace(ensemble, info=replace(ensemble.info, details=details))


def _write_report(
    folder: Path,
    job: Job,
    ensemble: Ensemble,
    nested: Assessment,
    tested: Dataset,
    by: str | None,
    listener: Recording,
) -> None:
    from wekaens.report.evaluation import write_evaluation  # matplotlib is slow to import

    [spec], notes = job.data, RowNotes(tested.header, by)
    for sheet, _ in aligned_blocks(spec.table(), spec, Aligner(tested.header.without_texts())):
        notes.add(sheet)
    name, how = Path(spec.path).name or "the table", f"{job.protocol.folds}-fold cross-validation"
    if tested.times is not None:
        how = f"validation on {job.protocol.folds} periods, each from the rows before it"
    found = Findings(
        info=ensemble.info,
        threshold=ensemble.combiner.cut(),
        assessment=nested,
        about=f"{job.recipes[0].name} on {counted(len(tested), 'row')} of {name}, by nested {how}. "
        "Each row was predicted by a model whose filters, members and threshold were chosen "
        "without it.",
        notices=listener.notices,
        notes=notes,
        places=tested.row_numbers,
        by=by,
    )
    write_evaluation(OutputFolder(folder, job.tables.bom), name, found, listener)
