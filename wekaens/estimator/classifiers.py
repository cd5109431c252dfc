"""scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_extension_array_dtype
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from wekaens.core.arrays import Floats
from wekaens.core.combiner import Thresholded
from wekaens.core.dataset import Column, Header
from wekaens.core.errors import InputError
from wekaens.core.listener import warn
from wekaens.core.parameters import given
from wekaens.core.spelling import label_text
from wekaens.core.voting import TIE, Outcome, normalised
from wekaens.data.align import Aligner
from wekaens.data.sheet import Sheet
from wekaens.estimator.base import Estimator, Selective, Single
from wekaens.model.ensemble import Ensemble
from wekaens.selection.selector import Selector


class _Classifier(ClassifierMixin, Estimator):
    _task = "classification"

    def _target(self, name: str, y: Any) -> tuple[Column, Floats, tuple[Any, ...]]:
        classes, codes = _encode(y)
        column = Column(name, "nominal", tuple(map(label_text, classes)))
        return column, codes, tuple(classes.tolist())

    def _adopt(self, ensemble: Ensemble) -> None:
        super()._adopt(ensemble)
        info = ensemble.info
        self._labels = np.array(info.classes or info.header.labels)
        present = [label not in info.details.absent_labels for label in info.header.labels]
        self.classes_ = np.sort(self._labels[present])
        self.threshold_ = getattr(ensemble.combiner, "threshold", None)
        self.validation_accuracy_ = info.validation_accuracy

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


class EnsembleClassifier(_Classifier, Selective):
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

    def _goal(self) -> dict[str, Any]:
        return given(goal=self.metric, min_sensitivity=self.min_sensitivity, cost=self.cost)


class WekaClassifier(_Classifier, Single):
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
