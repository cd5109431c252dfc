"""One model from one table."""

import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wekaens.api.experiments import data_entry
from wekaens.base.errors import (
    InputError,
    TrainingError,
    counted,
    listing,
    log,
    option,
    unknown,
    warn,
)
from wekaens.base.parameters import checked, field_names, given, only, picked
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import new_runner
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.dataset import Dataset
from wekaens.data.files import read_table, table_name
from wekaens.data.folders import path_or_frame
from wekaens.data.infer.roles import training_data
from wekaens.data.infer.targets import with_task
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.fitting import (
    can_cross_fit,
    estimated_metrics,
    fit_ensemble,
    out_of_fold,
    with_estimate,
)
from wekaens.model.predicting import RowNotes
from wekaens.model.saving import check_can_be_saved, save_ensemble
from wekaens.options.recipe import ReadOptions, Roles
from wekaens.options.verbs import FitOptions, JobOptions, Machine
from wekaens.recipe.candidate import holds_rows
from wekaens.recipe.methods import Method, make_method
from wekaens.selection.selector import Selector
from wekaens.store.atomic import check_replaceable
from wekaens.store.model_file import SIGNATURE
from wekaens.store.output_folder import OutputFolder
from wekaens.study.job.job_file import Toml, load_job

if TYPE_CHECKING:
    from wekaens.estimator import EnsembleClassifier, EnsembleRegressor

_SMALL_FOR_ONE_LEARNER, _SMALL_FOR_A_POOL = 1000, 500
_RARE, _COSTS = 0.1, {"fn": 10, "fp": 1}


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

    ensemble = fit_table(data, given(method=method, **options), time.monotonic())
    warn(*ensemble.info.left_out)
    return estimator_of(ensemble, options.get("packages") or ())


def fit_table(source: Any, options: dict[str, Any], began: float) -> Ensemble:
    """A time limit counts from `began`, by the monotonic clock."""
    if "metric" in options:
        options["goal"] = options.pop("metric")
    asked = checked(FitOptions, options)
    if asked.by and not asked.report:
        raise InputError(
            f"{option('by')} is for the page of the nested estimate. Add {option('report')}."
        )
    if asked.report:
        OutputFolder(asked.report).check_free_for_one_page()
    methods, asked = _from_job(source, asked, options) if asked.job else ([], asked)
    if asked.task != "any":
        methods = methods or [make_method(asked)]
    with new_runner(asked.threads, asked.heap) as runner:
        load_packages(asked.packages, asked.job.parent if asked.job else Path())
        if asked.model:
            check_replaceable(asked.model, SIGNATURE)
        table = read_table(source := path_or_frame(source), asked)
        asked = with_task(table, asked)
        method = _for_task(methods, asked)
        if asked.model:
            check_can_be_saved(method.pool)
        with reading(table_name(source), asked.encoding):
            data = training_data(table, asked, method.pool.reads_text)
        if asked.by and asked.by not in data.schema.names_in_file:
            raise unknown("column", asked.by, data.schema.names_in_file)
        if asked.nested_cv:
            warn(*WekaFolds(asked.nested_cv).check(data.population, data.schema.labels))
        warn(*([] if method.goal else _rare_class(data)))
        if method.pool_name == "auto" and (hint := _hint_at_mixed(data)):
            log.info(hint)
        log.info(f"Fitting {method.name} on {counted(len(data), 'row')}.")
        runner.count_as_busy(time.monotonic() - began)
        ensemble = fit_ensemble(data, method, runner, estimates=not asked.nested_cv)
        if asked.model and (holders := _holders_of_rows(ensemble, method)):
            warn(f"The model holds training rows, in {holders}. Share it only as you would those.")
        if asked.model:
            ensemble = replace(ensemble, info=save_ensemble(ensemble, asked.model, runner))
        is_asked_for = bool(asked.nested_cv or asked.report)
        folds = asked.nested_cv or _folds_for_estimate(method, data, is_asked_for)
        if not folds:
            return ensemble
        log.info(f"The model is ready. Now fitting again in each of {folds} folds.")
        try:
            scored, places = out_of_fold(data, method, folds, runner)
        except (InputError, TrainingError) as error:
            if is_asked_for:
                raise
            warn(f"The model has no estimate, since its folds failed. {error}")
            return ensemble
        shown = () if is_asked_for else estimated_metrics(method)
        nested = Evaluation(scored, data.schema.labels, (tested := data.take(places)).groups, shown)
        nested = nested.beside_the_past(data, places)
        details = with_estimate(ensemble.info.details, nested, folds)
        ensemble = replace(ensemble, info=replace(ensemble.info, details=details))
        if asked.model:
            save_ensemble(ensemble, asked.model, runner)
    if asked.report:
        name = source.name if isinstance(source, Path) else "the table"
        _write_report(name, table, asked, ensemble, nested, tested)
    return ensemble


def _for_task(methods: list[Method], asked: FitOptions) -> Method:
    suited = [method for method in methods if method.recipe.is_regression == asked.is_regression]
    if methods and not suited:
        raise InputError(f"{methods[0].name} does not suit {asked.task}. Choose another method.")
    return suited[0] if suited else make_method(asked)


def _holders_of_rows(ensemble: Ensemble, method: Method) -> str:
    holders = [member.name for member in ensemble.info.members if holds_rows(member.options)]
    if method.selector.needs_features:
        holders.append(method.name)
    return listing(holders, 5)


def _folds_for_estimate(method: Method, data: Dataset, is_needed: bool) -> int | None:
    """Nested folds cost a fit each, so they come unasked only on a small table."""
    is_lone = not method.identity
    folds, most_rows = (10, _SMALL_FOR_ONE_LEARNER) if is_lone else (5, _SMALL_FOR_A_POOL)
    units = len(data) if data.groups is None else len(np.unique(data.groups))
    is_small = folds <= units and len(data) * max(len(data.schema.columns) / 40, 1) <= most_rows
    is_cheap = is_small and not method.pool.time_limit and not can_cross_fit(method)
    return folds if is_needed or is_cheap else None


def _from_job(
    table: Any, asked: FitOptions, options: dict[str, Any]
) -> tuple[list[Method], FitOptions]:
    """Take from the job file its method of this name, and what it says of this table."""
    name = asked.method if isinstance(asked.method, str) else type(asked.method).__name__
    own = {"use": asked.method} if name is not asked.method else {}
    changes = {"methods": [name], "parameters": {name: own | asked.parameters}}
    sources: list[Toml | str] = [data_entry(table, "data"), str(asked.job)]
    job = load_job(sources, only(options, field_names(JobOptions)) | changes, for_one_model=True)
    warn(*job.notices)
    [spec] = job.data
    ignored = (*spec.ignore, spec.fold_column) if spec.fold_column else spec.ignore
    layout: Toml = vars(picked(ReadOptions, spec)) | {"ignore": ignored}
    roles = only(layout, set(field_names(Roles)) - {"task"})
    methods = [replace(method, recipe=replace(method.recipe, **roles)) for method in job.methods]
    return methods, replace(asked, **vars(picked(Machine, job.options)), **layout)


def _hint_at_mixed(data: Dataset) -> str | None:
    """Large tables, many classes, dates and many labels are where it gains most."""
    schema = data.schema
    is_everyday = any(column.kind == "date" or len(column.labels) > 8 for column in schema.features)
    if not (is_everyday or len(schema.labels) > 5 or len(data) > 10_000):
        return None
    hint = (
        f"On such a table {option('pool', 'mixed')} is usually better and faster, but plain Weka "
        "cannot run it."
    )
    if find_spec("lightgbm") and find_spec("skops"):
        return hint
    return f"{hint} It needs the extra `mixed`: pip install '.[mixed]' in the folder of wekaens."


def _rare_class(data: Dataset) -> list[str]:
    if data.schema.is_regression:
        return []
    shares = np.bincount(data.y) / len(data)
    rarest = int(np.where(shares > 0, shares, 1).argmin())
    # Among many classes, each is small.
    if shares[rarest] >= min(_RARE, shares.max() / 2):
        return []
    return [
        f"Only {shares[rarest]:.1%} of the rows are {data.schema.labels[rarest]!r}, and a model "
        "that is chosen for accuracy may miss many of them. Consider "
        f"{option('metric', 'g_mean')}, {option('min_sensitivity', 0.9)} or "
        f"{option('cost', _COSTS)}."
    ]


def _write_report(
    name: str,
    table: Table,
    asked: FitOptions,
    ensemble: Ensemble,
    nested: Evaluation,
    tested: Dataset,
) -> None:
    from wekaens.report.evaluation import write_evaluation  # matplotlib is slow to import

    notes = RowNotes(tested.schema, asked.by)
    notes.add(table, tested)
    folds = ensemble.info.details.nested_folds
    notes.places, how = tested.row_numbers, f"{folds}-fold cross-validation"
    if tested.times is not None:
        how = f"validation on {folds} periods, each from the rows before it"
    about = (
        f"{ensemble.info.method} on {counted(len(tested), 'row')} of {name}, by nested {how}. "
        "Each row was predicted by a model whose filters, members and threshold were chosen "
        "without it."
    )
    nested = replace(notes.with_subgroups(nested), about=about)
    folder = OutputFolder(asked.report or Path(), asked.bom)
    write_evaluation(folder, name, nested, ensemble, notes, ensemble.notices)
