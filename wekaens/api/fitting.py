"""One model from one table."""

import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaens.base.errors import InputError, TrainingError, counted, log, option, unknown
from wekaens.base.notices import Notice, notice, warn
from wekaens.base.parameters import checked, given, only
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import Runner, new_runner
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.dataset import Dataset
from wekaens.core.left_out import left_out_notices
from wekaens.data.files import read_table, table_name
from wekaens.data.folders import path_or_frame
from wekaens.data.infer.decisions import training_data
from wekaens.data.infer.targets import with_task
from wekaens.data.openml import with_roles
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.model.ensemble import Ensemble
from wekaens.model.estimating import folds_for_estimate, with_nested_folds
from wekaens.model.evaluation import Evaluation
from wekaens.model.fitting import fit_ensemble
from wekaens.model.predicting import RowNotes
from wekaens.model.saving import check_can_be_saved, save_ensemble
from wekaens.options.clashes import refuse_clashes, refuse_two_goals
from wekaens.options.verbs import FitOptions
from wekaens.recipe.candidate import holds_rows
from wekaens.recipe.job_file import named_entry, with_job
from wekaens.recipe.methods import Method, make_method
from wekaens.recipe.pool import PoolTables
from wekaens.report.estimates import rare_class
from wekaens.selection.selector import Selector
from wekaens.store.atomic import check_replaceable
from wekaens.store.model_file import SIGNATURE, ModelInfo
from wekaens.store.output_folder import OutputFolder

if TYPE_CHECKING:
    from wekaens.estimator import EnsembleClassifier, EnsembleRegressor

_FEWEST_TO_FIND, _COSTS = 10, {"fn": 10, "fp": 1}


def fit(
    data: Any, method: str | Selector | None = None, **options: Any
) -> "EnsembleClassifier | EnsembleRegressor":
    """Fit one model, as `wekaens fit` does.

    Parameters
    ----------
    data : path or DataFrame
        With the class, which is the last column unless `target` names another.
    method : str or Selector, optional
        By default `auto`, or the only method of the `job`.
    **options
        Any flag of `wekaens fit`, such as `task`, `group`, `pool`, `metric` and `nested_cv`.
        `--class` is `target`, and `--set` is the dict `parameters`. `model` names a file to write.

    Returns
    -------
    A fitted `EnsembleClassifier` or `EnsembleRegressor`. Its `estimates_` says how well it should
    do on "new rows", a "new group" or a "later time", and `estimate_` is the most cautious one.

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
        warn(*([] if method.goal else _missed_class(ensemble.info)))
        if asked.model:
            ensemble = replace(ensemble, info=save_ensemble(ensemble, asked.model, runner))
    if asked.report and nested:
        name = source.name if isinstance(source, Path) else "the table"
        _write_report(name, table, asked, ensemble, *nested)
    return ensemble


def _checked_options(source: Any, options: dict[str, Any]) -> tuple[FitOptions, PoolTables]:
    """With the pools that a job file defines."""
    refuse_two_goals(options)
    if "metric" in options:
        options["goal"] = options.pop("metric")
    options = with_roles(source, options)
    asked = checked(FitOptions, options)
    refuse_clashes(only(vars(asked), options))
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


def _missed_class(info: ModelInfo) -> list[Notice]:
    """Only where another threshold can help: of two classes, with enough rows of the rarer."""
    rare, details = rare_class(info), info.details
    if rare is None or rare != info.schema.positive_index:
        return []
    shares = details.estimate.found
    found = shares[rare] if shares else details.validation_metrics.get("sensitivity", 0)
    if (found or 0) >= 0.5 or details.class_shares[rare] * info.rows < _FEWEST_TO_FIND:
        return []
    facts = {"share": details.class_shares[rare], "label": info.schema.positive, "costs": _COSTS}
    return (
        [notice("rare-class", found=found or 0, **facts)]
        if shares or details.validation_metrics
        else []
    )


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
    folds = ensemble.info.details.estimate.folds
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
