"""One model from one table."""

import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from wekaens.base.errors import InputError, TrainingError, counted, log, option, unknown
from wekaens.base.notices import Notice, notice, warn
from wekaens.base.parameters import checked, given
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import Runner, new_runner
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.dataset import Dataset
from wekaens.core.left_out import left_out_notices
from wekaens.data.files import read_table, table_name
from wekaens.data.folders import path_or_frame
from wekaens.data.infer.decisions import training_data
from wekaens.data.infer.targets import with_task
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.model.ensemble import Ensemble
from wekaens.model.estimating import folds_for_estimate, with_nested_folds
from wekaens.model.evaluation import Evaluation
from wekaens.model.fitting import fit_ensemble
from wekaens.model.predicting import RowNotes
from wekaens.model.saving import check_can_be_saved, save_ensemble
from wekaens.options.verbs import FitOptions
from wekaens.recipe.candidate import holds_rows
from wekaens.recipe.job_file import named_entry, with_job
from wekaens.recipe.methods import Method, make_method
from wekaens.recipe.pool import PoolTables
from wekaens.selection.selector import Selector
from wekaens.store.atomic import check_replaceable
from wekaens.store.model_file import SIGNATURE
from wekaens.store.output_folder import OutputFolder

if TYPE_CHECKING:
    from wekaens.estimator import EnsembleClassifier, EnsembleRegressor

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
    warn(*left_out_notices(ensemble.info.left_out))
    return estimator_of(ensemble, options.get("packages") or ())


def fit_table(source: Any, options: dict[str, Any], began: float) -> Ensemble:
    """A time limit counts from `began`, by the monotonic clock."""
    asked, pools = _checked_options(source, options)
    if asked.task != "any":
        make_method(asked, pools)  # a misspelt name is refused before Java starts
    with new_runner(asked.threads, asked.heap) as runner:
        load_packages(asked.packages, asked.job.parent if asked.job else Path())
        table = read_table(source := path_or_frame(source), asked)
        asked = with_task(table, asked)
        method = make_method(asked, pools)
        if asked.model:
            check_can_be_saved(method.pool)
        with reading(table_name(source), asked.encoding):
            data = training_data(table, asked, method.pool.reads_text)
        _check_and_announce(data, method, asked)
        runner.count_as_busy(time.monotonic() - began)
        ensemble, nested = _fit_and_estimate(data, method, asked, runner)
        if asked.model:
            ensemble = replace(ensemble, info=save_ensemble(ensemble, asked.model, runner))
    if asked.report and nested:
        name = source.name if isinstance(source, Path) else "the table"
        _write_report(name, table, asked, ensemble, *nested)
    return ensemble


def _checked_options(source: Any, options: dict[str, Any]) -> tuple[FitOptions, PoolTables]:
    """With the pools that a job file defines."""
    if "metric" in options:
        options["goal"] = options.pop("metric")
    asked = checked(FitOptions, options)
    if asked.by and not asked.report:
        raise InputError(
            f"{option('by')} is for the page of the nested estimate. Add {option('report')}."
        )
    if asked.report:
        OutputFolder(asked.report).check_free_for_one_page()
    if asked.model:
        check_replaceable(asked.model, SIGNATURE)
    return with_job(asked, options, named_entry(source, "data")) if asked.job else (asked, {})


def _check_and_announce(data: Dataset, method: Method, asked: FitOptions) -> None:
    if asked.by and asked.by not in data.schema.names_in_file:
        raise unknown("column", asked.by, data.schema.names_in_file)
    if asked.nested_cv:
        warn(*WekaFolds(asked.nested_cv).check(data.population, data.schema.labels))
    warn(*([] if method.goal else _rare_class(data)))
    if method.pool_name == "auto" and (hint := _hint_at_mixed(data)):
        log.info(hint)
    log.info(f"Fitting {method.name} on {counted(len(data), 'row')}.")


def _fit_and_estimate(
    data: Dataset, method: Method, asked: FitOptions, runner: Runner
) -> tuple[Ensemble, tuple[Evaluation, Dataset] | None]:
    """With the scores of any nested folds, and the rows that those tested."""
    is_asked_for = bool(asked.nested_cv or asked.report)
    folds = asked.nested_cv or folds_for_estimate(method, data, is_asked_for)
    ensemble = fit_ensemble(data, method, runner, not asked.nested_cv, folds_follow=bool(folds))
    holders = [member.name for member in ensemble.info.members if holds_rows(member.options)]
    holders += [method.name] if method.selector.needs_features else []
    if asked.model and holders:
        warn(notice("holds-rows", holders=holders))
    if not folds:
        return ensemble, None
    if asked.model and is_asked_for:  # the folds may take long, and be interrupted
        save_ensemble(ensemble, asked.model, runner)
    log.info(f"The model is ready. Now fitting again in each of {folds} folds.")
    try:
        ensemble, nested, tested = with_nested_folds(
            ensemble, data, method, folds, runner, is_asked_for
        )
    except (InputError, TrainingError) as error:
        if is_asked_for:
            raise
        warn(notice("no-estimate", error=error))
        return ensemble, None
    return ensemble, (nested, tested)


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


def _rare_class(data: Dataset) -> list[Notice]:
    if data.schema.is_regression:
        return []
    shares = np.bincount(data.y) / len(data)
    rarest = int(np.where(shares > 0, shares, 1).argmin())
    # Among many classes, each is small.
    if shares[rarest] >= min(_RARE, shares.max() / 2):
        return []
    return [
        notice("rare-class", share=shares[rarest], label=data.schema.labels[rarest], costs=_COSTS)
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
