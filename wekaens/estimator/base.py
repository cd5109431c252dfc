"""What the classifiers and the regressors share."""

import io
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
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

from wekaens.bridge import jvm
from wekaens.bridge.queue import one_lane
from wekaens.core.arrays import Floats
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import Column, Problem
from wekaens.core.listener import warn
from wekaens.core.parameters import given
from wekaens.core.spelling import label_text
from wekaens.core.voting import Outcome
from wekaens.data.align import Aligner
from wekaens.data.frames import sheet_of
from wekaens.data.identifiers import checked_groups
from wekaens.data.sheet import ReadOptions, Sheet, with_column
from wekaens.data.training_data import training_data
from wekaens.learners.weka_packages import load_packages
from wekaens.model.ensemble import Ensemble, fit_ensemble
from wekaens.model.saving import read_ensemble, save_ensemble, write_ensemble
from wekaens.recipe.methods import Method, Shared, make_method
from wekaens.selection.selector import Selector

_BLOCK_ROWS = 50_000


class Estimator(BaseEstimator):
    _task: ClassVar[Problem]

    filters: Sequence[str]
    text: Sequence[str]
    packages: Sequence[str]
    threads: int | None

    def _recipe(self) -> tuple[Method, int]:
        """The method and the seed."""
        raise NotImplementedError

    def _target(self, name: str, y: Any) -> tuple[Column, Floats, tuple[Any, ...] | None]:
        """Its column, its cells, and any classes as the user gave them."""
        raise NotImplementedError

    def _shared(self, select_features: int | None = None) -> Shared:
        is_regression = self._task == "regression"
        return Shared(
            filters=self.filters, select_features=select_features, is_regression=is_regression
        )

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
        began, (method, seed) = time.monotonic(), self._recipe()
        validate_data(self, X, y, skip_check_array=True)
        sheet = self._sheet(X, reset=True)
        check_consistent_length(sheet.weights, y)
        name = str(getattr(y, "name", None) or "class")
        while name in sheet.names:
            name += "_"
        column, cells, classes = self._target(name, y)
        sheet = with_column(sheet, column, cells)
        sheet = replace(sheet, weights=_as_counts(checked_weights(sample_weight, len(sheet))))
        positive = getattr(self, "positive", None)
        options = ReadOptions(
            target=name,
            task=self._task,
            text=tuple(map(str, [self.text] if isinstance(self.text, str) else self.text)),
            positive=None if positive is None else label_text(positive),
        )
        data = training_data(sheet, options, method.pool.reads_text)
        if groups is not None:
            check_consistent_length(sheet.weights, groups)
            names = [None if pd.isna(one) else str(one) for one in column_or_1d(groups)]
            data = replace(data, groups=checked_groups([names[row] for row in data.row_numbers]))
        with one_lane(self.threads) as lane:
            load_packages(self.packages)
            lane.count_as_busy(time.monotonic() - began)
            fitted = fit_ensemble(data, method, seed, lane)
        for notice in (*data.notices, *fitted.info.left_out, *fitted.threshold_notices):
            warn(notice)
        self._inputs = sheet.names[:-1]
        absent = np.delete(data.header.labels, np.unique(data.y)).tolist() if classes else []
        details = replace(
            fitted.info.details,
            from_array=not hasattr(self, "feature_names_in_"),
            absent_labels=tuple(absent),
        )
        info = replace(fitted.info, classes=classes, details=details)
        self._adopt(replace(fitted, info=info))
        return self

    def _adopt(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble
        self.members_ = [member.options for member in ensemble.info.members]
        self.weights_ = np.array(ensemble.info.weights)

    def _sheet(self, X: Any, reset: bool) -> Sheet:
        """Named columns are matched by name later on, and others by position here."""
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return sheet_of(X)
        checked = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=None, ensure_all_finite=False
        )
        names = [f"x{index}" for index in range(checked.shape[1])] if reset else self._inputs
        if not sparse.issparse(checked):
            # As objects, so that a list's numbers do not become text beside its words.
            cells = np.array(X, dtype=object if isinstance(X, list | tuple) else None, ndmin=2)
            frame = X if isinstance(X, pd.DataFrame) else pd.DataFrame(cells)
            return sheet_of(frame.set_axis(names, axis=1))
        values = sparse.csr_array(checked, dtype=float, copy=True)
        values.sum_duplicates()
        columns = tuple(map(Column, names))
        return Sheet(columns, values, np.ones(values.shape[0])).with_finite_values()

    def _vote(self, X: Any) -> Outcome:
        check_is_fitted(self)
        jvm.start()
        aligner = Aligner(self._ensemble.info.header)
        data = aligner.align(self._sheet(X, reset=False))
        for notice in aligner.notices:
            warn(notice)
        blocks = np.array_split(np.arange(len(data)), len(data) // _BLOCK_ROWS + 1)
        with one_lane(self.threads) as lane:
            outcomes = list(map(self._ensemble.voter(lane), map(data.take, blocks)))
        return Outcome(*map(np.concatenate, zip(*outcomes, strict=True)))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a model file, for `wekaens.load` and the command line."""
        check_is_fitted(self)
        with one_lane(self.threads) as lane:
            save_ensemble(self._ensemble, Path(path), lane)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "_ensemble" in state:  # Java objects do not pickle
            stream = io.BytesIO()
            with one_lane(self.threads) as lane:
                write_ensemble(self._ensemble, stream, lane, in_pickle=True)
            state["_ensemble"] = stream.getvalue()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of an earlier release lacks the parameters that were added since.
        super().__setstate__(type(self)().get_params(deep=False) | state)
        # An error here would hang multiprocessing's pool, so a forked process is refused later.
        if "_ensemble" in state and not jvm.is_forked():
            with one_lane(self.threads) as lane:
                load_packages(self.packages)
                stream = io.BytesIO(state["_ensemble"])
                self._ensemble = read_ensemble(stream, "The pickle", lane, in_pickle=True)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _as_counts(weights: Floats) -> Floats:
    """Weka takes weights as counts of rows, so that weights of 1/n would leave J48 one leaf."""
    mean = weights[weights > 0].mean()
    if weights.max() >= 1 and mean >= 0.5:
        return weights
    return np.round(weights / mean, 12)


class Selective(Estimator):
    method: str | Selector
    pool: str | Sequence[Any] | Mapping[str, Any] | None
    parameters: Mapping[str, Any] | None
    select_features: int | None
    metric: str | None
    time_limit: float | None
    random_state: int | np.random.RandomState | None

    def _goal(self) -> dict[str, Any]:
        return given(goal=self.metric)

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `parameters__NAME` sets one parameter of the selector."""
        inner = {name: params.pop(name) for name in list(params) if name.startswith("parameters__")}
        super().set_params(**params)
        if inner:
            changes = {name.removeprefix("parameters__"): value for name, value in inner.items()}
            self.parameters = {**(self.parameters or {}), **changes}
        return self

    def _recipe(self) -> tuple[Method, int]:
        table, pool, state = dict(self.parameters or {}), self.pool, self.random_state
        if pool is not None:
            table["pool"] = pool
        name = self.method if isinstance(self.method, str) else type(self.method).__name__
        table |= self._goal() | given(time_limit=self.time_limit)
        shared = self._shared(self.select_features)
        method = make_method(name, {"use": self.method} | table, shared)
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        return method, int(seed)


class Single(Estimator):
    options: str

    def _recipe(self) -> tuple[Method, int]:
        return make_method(self.options, {"weka": self.options}, self._shared()), 1
