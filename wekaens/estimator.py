"""scikit-learn estimators."""

import io
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_extension_array_dtype
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from wekaens.bridge import jvm
from wekaens.bridge.queue import one_lane
from wekaens.core.arrays import Floats
from wekaens.core.combiner import Thresholded
from wekaens.core.dataset import Column, Header
from wekaens.core.errors import InputError
from wekaens.core.listener import warn
from wekaens.core.parameters import given
from wekaens.core.voting import TIE, Outcome, normalised
from wekaens.data.align import Aligner
from wekaens.data.frames import label_text, sheet_of
from wekaens.data.identifiers import checked_groups
from wekaens.data.sheet import ReadOptions, Sheet, with_column
from wekaens.data.training_data import training_data
from wekaens.ensemble.add_ons import load_packages
from wekaens.ensemble.methods import Method, Shared, make_method
from wekaens.ensemble.model import Ensemble, fit_ensemble
from wekaens.ensemble.saving import read_ensemble, save_ensemble, write_ensemble
from wekaens.selection.catalogue import built_in
from wekaens.selection.checking import checked_weights
from wekaens.selection.selector import Selector
from wekaens.store.model_file import ModelInfo

_BLOCK_ROWS = 50_000


class _Classifier(ClassifierMixin, BaseEstimator):
    filters: Sequence[str]
    text: Sequence[str]
    packages: Sequence[str]
    threads: int | None

    def _recipe(self) -> tuple[Method, int]:
        """The method and the seed."""
        raise NotImplementedError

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
        classes, codes = _encode(y)
        name = str(getattr(y, "name", None) or "class")
        while name in sheet.names:
            name += "_"
        sheet = with_column(sheet, Column(name, "nominal", tuple(map(label_text, classes))), codes)
        sheet = replace(sheet, weights=_as_counts(checked_weights(sample_weight, len(sheet))))
        positive = getattr(self, "positive", None)
        options = ReadOptions(
            target=name,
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
        for notice in (*data.notices, *fitted.info.left_out):
            warn(notice)
        self._inputs = sheet.names[:-1]
        absent = np.delete(data.header.labels, np.unique(data.y)).tolist()
        details = replace(
            fitted.info.details,
            from_array=not hasattr(self, "feature_names_in_"),
            absent_labels=tuple(absent),
        )
        info = replace(fitted.info, classes=tuple(classes.tolist()), details=details)
        self._adopt(replace(fitted, info=info))
        return self

    def _adopt(self, ensemble: Ensemble) -> None:
        info = ensemble.info
        self._ensemble = ensemble
        self._labels = np.array(info.classes or info.header.labels)
        present = [label not in info.details.absent_labels for label in info.header.labels]
        self.classes_ = np.sort(self._labels[present])
        self.threshold_ = getattr(ensemble.combiner, "threshold", None)
        self.members_ = [member.options for member in info.members]
        self.weights_ = np.array(info.weights)
        self.validation_accuracy_ = info.validation_accuracy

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

    def predict(self, X: Any) -> NDArray[Any]:
        """The labels. A row that no member can classify gets the first of `classes_`."""
        outcome = self._vote(X)
        if isinstance(self._ensemble.combiner, Thresholded):
            return np.where(
                outcome.predicted < 0, self.classes_[0], self._labels[outcome.predicted]
            )
        return self.classes_[self._in_order(outcome).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """Probabilities in the order of `classes_`; equal ones where no member can classify."""
        return self._in_order(self._vote(X))

    def _in_order(self, outcome: Outcome) -> Floats:
        predicted, proba = outcome
        # Where the vote is tied, the last bit goes to the class that won it.
        decided = np.flatnonzero(predicted >= 0)
        won = np.zeros(proba.shape, dtype=bool)
        won[decided, predicted[decided]] = True
        columns = [self._labels.tolist().index(label) for label in self.classes_.tolist()]
        proba, won = proba[:, columns], won[:, columns]
        proba[~proba.any(axis=1)] = 1 / len(columns)
        if len(columns) < len(self._labels):
            proba = normalised(proba)
        top = proba.max(axis=1, keepdims=True)
        loses_tie = (
            won & (proba >= top - TIE) & (proba.argmax(axis=1) != won.argmax(axis=1))[:, None]
        )
        return np.where(loses_tie, np.nextafter(top, 2), proba)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy. Labels are matched as in files, so that 1 is "1" and True is "true"."""
        predicted, header = self.predict(X), self._ensemble.info.header
        classes, codes = _encode(y)
        target = replace(header.target, labels=tuple(map(label_text, classes)))
        aligner = Aligner(Header((header.target,), 0, merged=header.merged))
        truth = aligner.align(Sheet((target,), codes[:, None], np.ones(len(codes)))).y
        for notice in aligner.notices:
            warn(notice)
        answers = pd.Index(self._labels).get_indexer(predicted)
        return float(accuracy_score(truth, answers, sample_weight=sample_weight))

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
                write_ensemble(self._ensemble, stream, lane)
            state["_ensemble"] = stream.getvalue()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle of an earlier release lacks the parameters that were added since.
        super().__setstate__(type(self)().get_params(deep=False) | state)
        # An error here would hang multiprocessing's pool, so a forked process is refused later.
        if "_ensemble" in state and not jvm.is_forked():
            with one_lane(self.threads) as lane:
                load_packages(self.packages)
                self._ensemble = read_ensemble(io.BytesIO(state["_ensemble"]), "The pickle", lane)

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


def _encode(y: Any) -> tuple[NDArray[Any], Floats]:
    """The classes, and each row's place among them. A categorical keeps its order, as in ARFF."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1 and is_extension_array_dtype(y.iloc[:, 0]):
        y = y.iloc[:, 0]
    if not is_extension_array_dtype(y):  # or nullable integers and booleans would become floats
        y = column_or_1d(y, warn=True)
    categorical = pd.Categorical(y)
    classes = np.array(categorical.categories.tolist())
    check_classification_targets(classes[:1] if classes.dtype.kind != "f" else classes.repeat(3))
    if classes.dtype.kind not in "biufU" or len(set(classes.tolist())) < len(classes):
        raise InputError("Unknown label type. Give labels that are all numbers or all strings.")
    return classes, np.where(categorical.codes < 0, np.nan, categorical.codes)


class EnsembleClassifier(_Classifier):
    """A selective ensemble of Weka classifiers.

    Parameters
    ----------
    method : str or Selector
        Any name that `wekaens list` shows, a `module:Class`, or a selector.
    pool : str, list or dict, optional
        A built-in pool's name, a list of Weka option strings and scikit-learn estimators, or a
        table as in a job file.
    parameters : dict, optional
        The selector's. `set_params(parameters__ants=5)` sets one of them.
    filters : list of str
        Weka filters, which are fitted inside validation.
    select_features : int, optional
        Keep so many features, chosen inside validation.
    text : list of str
        Columns whose words are features.
    metric : str, optional
        Choose the members and, for two classes, the threshold for this metric.
    min_sensitivity : float, optional
        Set the threshold so that this share of the positive rows is found.
    cost : dict, optional
        Set the threshold for costs such as `{"fn": 10, "fp": 1}`.
    positive : label, optional
        By default the rarer of two.
    time_limit : float, optional
        Seconds for `fit`, which then selects from the learners that have finished.
    packages : list of str
        Weka add-on packages: folders, zips, jars or the names of installed ones.
    random_state : int, RandomState or None
    threads : int, optional
        It changes no result. The default is every core.

    Attributes
    ----------
    members_ : list of str
        The chosen learners.
    weights_ : array
        One for each of them.
    validation_accuracy_ : float
        It is optimistic, since selection used those rows.
    threshold_ : float or None
        `predict` answers the positive label from this probability up.
    classes_ : array

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read_arff("bundled:iris")
    >>> X, y = iris.drop(columns="class"), iris["class"]
    >>> model = wekaens.EnsembleClassifier("top-k", parameters={"k": 3}).fit(X, y)
    >>> len(model.members_), model.predict(X[:1]).tolist()
    (3, ['Iris-setosa'])
    """

    def __init__(
        self,
        method: str | Selector = "auto",
        *,
        pool: str | Sequence[Any] | Mapping[str, Any] | None = None,
        parameters: Mapping[str, Any] | None = None,
        filters: Sequence[str] = (),
        select_features: int | None = None,
        text: Sequence[str] = (),
        metric: str | None = None,
        min_sensitivity: float | None = None,
        cost: Mapping[str, float] | None = None,
        positive: object = None,
        time_limit: float | None = None,
        packages: Sequence[str] = (),
        random_state: int | np.random.RandomState | None = 1,
        threads: int | None = None,
    ) -> None:
        self.method = method
        self.pool = pool
        self.parameters = parameters
        self.filters = filters
        self.select_features = select_features
        self.text = text
        self.metric = metric
        self.min_sensitivity = min_sensitivity
        self.cost = cost
        self.positive = positive
        self.time_limit = time_limit
        self.packages = packages
        self.random_state = random_state
        self.threads = threads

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
        if isinstance(pool, list | tuple):
            pool = {"learners": pool, "validation": "by-size"}
        if pool is not None:
            table["pool"] = pool
        name = self.method if isinstance(self.method, str) else type(self.method).__name__
        table |= given(goal=self.metric, min_sensitivity=self.min_sensitivity, cost=self.cost)
        table |= given(time_limit=self.time_limit)
        shared = Shared(filters=self.filters, select_features=self.select_features)
        method = make_method(name, {"use": self.method} | table, shared)
        seed = state if isinstance(state, Integral) else check_random_state(state).randint(2**31)
        return method, int(seed)


class WekaClassifier(_Classifier):
    """Any one Weka classifier.

    Parameters
    ----------
    options : str
        Its class and options, as Weka's GUI copies them.
    filters : list of str
        Weka filters, fitted on the training rows.
    text : list of str
        Columns whose words are features.
    threads : int, optional

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read_arff("bundled:iris")
    >>> X, y = iris.drop(columns="class"), iris["class"]
    >>> wekaens.WekaClassifier("weka.classifiers.trees.J48 -C 0.25").fit(X, y).score(X, y)
    0.98
    """

    def __init__(
        self,
        options: str = "weka.classifiers.trees.J48",
        *,
        filters: Sequence[str] = (),
        text: Sequence[str] = (),
        packages: Sequence[str] = (),
        threads: int | None = None,
    ) -> None:
        self.options = options
        self.packages = packages
        self.text = text
        self.filters = filters
        self.threads = threads

    def _recipe(self) -> tuple[Method, int]:
        return make_method(self.options, {"weka": self.options}, Shared(filters=self.filters)), 1


def load(path: str | PathLike[str], *, packages: Sequence[str] = ()) -> EnsembleClassifier:
    """Open a model file. Load only models that you trust.

    Parameters
    ----------
    path : path
        A file from `wekaens fit` or an estimator's `save`.
    packages : list of str
        The Weka add-on packages that the model needs.

    Returns
    -------
    EnsembleClassifier
        Fitted, and with the parameters that fit the same way again.

    Examples
    --------
    >>> import wekaens
    >>> model = wekaens.WekaClassifier().fit([[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> model.save("levels.zip")
    >>> wekaens.load("levels.zip").predict([[7]]).tolist()
    ['high']
    """
    with one_lane() as lane:
        load_packages(packages)
        ensemble = read_ensemble(Path(path), str(path), lane)
    info = ensemble.info
    estimator = EnsembleClassifier(
        **(info.details.recipe or _old_recipe(info)), packages=packages, random_state=info.seed
    )
    estimator._adopt(ensemble)
    names = [column.name for column in info.header.features]
    every_name = [*names, *info.header.unused_columns]
    from_array = info.details.from_array
    if from_array is None:  # release 0.1 did not say
        from_array = bool(info.classes) and all(re.fullmatch(r"x\d+", name) for name in every_name)
    if from_array:
        names = sorted(every_name, key=lambda name: int(name[1:]))
    else:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._inputs, estimator.n_features_in_ = names, len(names)
    return estimator


def _old_recipe(info: ModelInfo) -> dict[str, Any]:
    """What a file of release 0.1 tells of its making. It does not hold the pool."""
    if not info.parameters:
        return {"method": info.members[0].options, "filters": info.filters}
    method, parameters = built_in(info.parameters) or (info.method, None)
    return {"method": method, "parameters": parameters, "filters": info.filters}
