"""What the classifiers and the regressors share."""

import io
import time
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, as_argument, listing, spelt_by
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import SeedNumber, Task, checked, field_names, given, only, picked
from wekaens.base.voting import Outcome
from wekaens.bridge import jvm
from wekaens.bridge.forks import is_forked
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import new_runner
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import Column, Dataset, checked_groups
from wekaens.core.left_out import left_out_notices
from wekaens.data.align import Aligner
from wekaens.data.infer.decisions import training_data
from wekaens.data.infer.types import with_types
from wekaens.data.readers.frames import table_of
from wekaens.data.table import Table, with_column
from wekaens.metrics.catalogue import METRICS
from wekaens.model.ensemble import Ensemble
from wekaens.model.estimating import folds_for_estimate, with_nested_folds
from wekaens.model.fitting import fit_ensemble
from wekaens.model.profiling import Watch
from wekaens.model.saving import read_ensemble, save_ensemble, write_ensemble
from wekaens.options.recipe import ReadOptions, Recipe
from wekaens.options.verbs import Machine
from wekaens.recipe.methods import make_method
from wekaens.report.estimates import question_text
from wekaens.selection.selector import Selector
from wekaens.store import migrate

_BLOCK_ROWS = 50_000


def _as_in_estimators(name: str, value: object) -> str:
    return {"task": "EnsembleRegressor", "target": "y"}.get(name) or as_argument(name, value)


@dataclass(eq=False, repr=False, kw_only=True)
class Estimator(BaseEstimator):
    """A pickle that lacks a later release's parameter finds its default here, in the class."""

    _task: ClassVar[Task]

    filters: Sequence[str] = ()
    text: Sequence[str] = ()
    nominal: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None
    time_column: str | None = None
    as_weka: bool = False
    no_digests: bool = False
    packages: Sequence[str] = ()
    threads: int | None = None

    def _target(self, name: str, y: Any) -> tuple[Column, Floats, tuple[Any, ...] | None]:
        """Its column, its cells, and any classes as the user gave them."""
        raise NotImplementedError

    def _recipe(self) -> Recipe:
        arguments = given(**self.get_params(deep=False))
        seed = getattr(self, "random_state", 1)
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        arguments |= {"task": self._task, "goal": arguments.get("metric")}
        arguments["seed"] = checked(SeedNumber, seed, "random_state")
        if options := arguments.get("options"):
            arguments |= {"method": options, "parameters": {"weka": options}}
        return checked(Recipe, only(arguments, field_names(Recipe)), type(self).__name__)

    @spelt_by(_as_in_estimators)
    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train. Rows with no class are left out.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (rows, features)
            A DataFrame may have categorical columns, dates and missing values.
        y : array of shape (rows,)
        sample_weight : array of shape (rows,), optional
        groups : array of shape (rows,), optional
            Rows of one group, such as a patient's, stay together in validation and in bags.
        """
        began, recipe = time.monotonic(), self._recipe()
        validate_data(self, X, y, skip_check_array=True)
        table = self._table(X, reset=True)
        check_consistent_length(table.weights, y, groups)
        name = str(getattr(y, "name", None) or "class")
        while name in table.names:
            name += "_"
        column, cells, classes = self._target(name, y)
        table = replace(
            with_column(table, column, cells), weights=checked_weights(sample_weight, len(table))
        )
        if groups is not None and not recipe.group:
            recipe = replace(recipe, group=str(getattr(groups, "name", None) or "group"))
        method, machine = (
            make_method(recipe),
            checked(Machine, only(vars(self), field_names(Machine))),
        )
        data = _training_rows(table, recipe, method.pool.reads_text, groups)
        with new_runner(machine.threads) as runner:
            load_packages(machine.packages)
            runner.count_as_busy(time.monotonic() - began)
            # A lone learner's intervals come from the folds that `wekaens fit` estimates it by.
            has_folds = data.schema.is_regression and not method.identity
            folds = folds_for_estimate(method, data, False) if has_folds else None
            fitted = fit_ensemble(data, method, runner, folds_follow=bool(folds))
            if folds:
                fitted, *_ = with_nested_folds(fitted, data, method, folds, runner, False)
        warn(*left_out_notices(fitted.info.left_out))
        classes = data.schema.labels if recipe.merge else classes
        self._inputs = table.names[:-1]
        absent = np.delete(data.schema.labels, np.unique(data.y)).tolist() if classes else []
        details = replace(
            fitted.info.details,
            from_array=not hasattr(self, "feature_names_in_"),
            absent_labels=tuple(absent),
        )
        info = replace(fitted.info, classes=classes, details=details)
        self._adopt(replace(fitted, info=info))
        return self

    def _adopt(self, ensemble: Ensemble) -> None:
        self._ensemble = replace(ensemble, serialised={})
        self.members_ = [member.options for member in ensemble.info.members]
        self.weights_ = np.array(ensemble.info.weights)
        self.tuned_ = ensemble.info.details.tuned
        self.estimates_ = {
            one.question: one.figures for one in ensemble.info.details.cautious_first
        }
        self.estimate_ = next(iter(self.estimates_.values()), None)

    def _table(self, X: Any, reset: bool) -> Table:
        """Named columns are matched by name later on, and others by position here."""
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return table_of(X)
        array = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None, ensure_all_finite=False
        )
        names = [f"x{index}" for index in range(array.shape[1])] if reset else self._inputs
        if not sparse.issparse(array):
            # As objects, so that a list's numbers do not become text beside its words.
            cells = np.array(X, dtype=object if isinstance(X, list | tuple) else None, ndmin=2)
            frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(cells)
            return table_of(frame.set_axis(names, axis=1))
        values = sparse.csr_array(array, dtype=float, copy=True)
        values.sum_duplicates()
        columns = tuple(map(Column, names))
        return Table(columns, values, np.ones(values.shape[0])).with_finite_values()

    def _vote(self, X: Any) -> Outcome:
        return self._vote_on(self._aligned(X))

    @spelt_by(_as_in_estimators)
    def _aligned(self, X: Any) -> Dataset:
        check_is_fitted(self)
        jvm.start()
        aligner = Aligner(self._ensemble.info.schema)
        watch = Watch(self._ensemble.info.details.profile, self._ensemble.info.schema)
        data = aligner.align(table := aligner.with_types(self._table(X, reset=False)))
        watch.add(data, table, is_scored=False)
        warn(*aligner.notices + watch.notices())
        return data

    def _vote_on(self, data: Dataset) -> Outcome:
        blocks = np.array_split(np.arange(len(data)), len(data) // _BLOCK_ROWS + 1)
        with new_runner(self.threads) as runner:
            outcomes = list(map(self._ensemble.voter(runner), map(data.take, blocks)))
        return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, for `wekaens.load` and the command line."""
        check_is_fitted(self)
        with new_runner(self.threads) as runner:
            save_ensemble(self._ensemble, Path(path), runner)

    def _repr_html_inner(self) -> str:
        """scikit-learn's diagram shows parameters, so a fitted model shows what it found."""
        if not hasattr(self, "_ensemble"):
            return super()._repr_html_inner()
        info = self._ensemble.info
        names = [member.name for member in info.members]
        tables = [
            pd.DataFrame({"weight": info.weights}, names).to_html(max_rows=20, float_format="%.3f")
        ]
        for estimate in info.details.cautious_first:
            rows = [list(map(METRICS[name].shown, row)) for name, row in estimate.figures.items()]
            titles = [METRICS[name].title for name in estimate.figures]
            header = [question_text(estimate, info.schema), "95% from", "to"]
            tables.append(pd.DataFrame(rows, titles, header).to_html())
        return "".join(tables)

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        if not hasattr(self, "_ensemble"):
            return super()._repr_mimebundle_(**options)
        names = listing(member.name for member in self._ensemble.info.members)
        return {
            "text/plain": f"{type(self).__name__}: {names}",
            "text/html": self._repr_html_inner(),
        }

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_ensemble" in state:  # Java objects do not pickle
            stream = io.BytesIO()
            with new_runner(self.threads) as runner:
                write_ensemble(self._ensemble, stream, runner, in_pickle=True)
            state["_ensemble"] = stream.getvalue()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(migrate.estimator(state))
        # An error here would hang multiprocessing's pool, so a forked process is refused later.
        if "_ensemble" in state and not is_forked():
            with new_runner(self.threads) as runner:
                load_packages(self.packages)
                stream = io.BytesIO(state["_ensemble"])
                self._adopt(read_ensemble(stream, "The pickle", runner, in_pickle=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _training_rows(
    table: Table, recipe: Recipe, reads_text: bool, groups: ArrayLike | None
) -> Dataset:
    """The target is the last column. X need not hold the columns that a recipe leaves out."""
    group = recipe.group
    if absent := [name for name in recipe.ignore if name not in table.names]:
        warn(notice("nothing-to-ignore", columns=absent))
    if group is not None and group not in table.names and groups is None:
        raise InputError(
            f"This estimator keeps the groups of {group!r} together. Give `fit` that column in X, "
            "or as `groups`. For rows that are independent, set group=None."
        )
    roles = replace(
        recipe,
        target=table.names[-1],
        ignore=tuple(name for name in recipe.ignore if name not in absent),
        group=group if group in table.names else None,
    )
    data = training_data(
        with_types(table, picked(ReadOptions, roles)), roles, reads_text, is_chosen=True
    )
    if groups is None:
        return data
    names = [None if pd.isna(name) else str(name) for name in column_or_1d(groups)]
    return replace(data, groups=checked_groups([names[row] for row in data.row_numbers]))


@dataclass(eq=False, repr=False)
class Selective(Estimator):
    method: str | Selector = "auto"
    _: KW_ONLY
    pool: str | Sequence[Any] | Mapping[str, Any] | None = None
    parameters: Mapping[str, Any] | None = None
    select_features: int | None = None
    metric: str | None = None
    vote: str | None = None
    tune: Mapping[str, Sequence[object]] | None = None
    label_noise: float = 0.0
    time_limit: float | None = None
    random_state: int | np.random.RandomState | None = 1

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `parameters__NAME` sets one parameter of the selector."""
        inner = {name: params.pop(name) for name in list(params) if name.startswith("parameters__")}
        super().set_params(**params)
        if inner:
            changes = {name.removeprefix("parameters__"): value for name, value in inner.items()}
            self.parameters = {**(self.parameters or {}), **changes}
        return self
