"""scikit-learn classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from pandas.api.types import is_extension_array_dtype
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError
from wekaens.base.notices import warn
from wekaens.base.text import label_text
from wekaens.base.voting import TIE, Outcome, normalised
from wekaens.core.dataset import Column, Schema
from wekaens.data.align import Aligner
from wekaens.data.table import Table
from wekaens.estimator.base import Estimator, Selective
from wekaens.model.ensemble import Ensemble


class _Classifier(ClassifierMixin, Estimator):
    _task = "classification"

    def _target(self, name: str, y: Any) -> tuple[Column, Floats, tuple[Any, ...]]:
        classes, codes = _encode(y)
        column = Column(name, "nominal", tuple(map(label_text, classes)))
        return column, codes, tuple(classes.tolist())

    def _adopt(self, ensemble: Ensemble) -> None:
        super()._adopt(ensemble)
        info = ensemble.info
        self._labels = np.array(info.classes or info.schema.labels)
        present = [label not in info.details.absent_labels for label in info.schema.labels]
        self.classes_ = np.sort(self._labels[present])
        self.threshold_ = ensemble.combiner.cut()
        self.validation_accuracy_ = info.validation_accuracy

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the labels. A row that no member can classify gets the first of `classes_`."""
        outcome = self._vote(X)
        if self.threshold_ is not None:
            return np.where(
                outcome.predicted < 0, self.classes_[0], self._labels[outcome.predicted]
            )
        return self.classes_[self._in_order(outcome).argmax(axis=1)]

    def predict_proba(self, X: Any) -> Floats:
        """Give probabilities in the order of `classes_`. They are equal where no member answers."""
        return self._in_order(self._vote(X))

    def _in_order(self, outcome: Outcome) -> Floats:
        """With a column for each of `classes_`, of which the highest is the vote's answer."""
        columns = pd.Index(self._labels).get_indexer(self.classes_)
        proba = outcome.proba[:, columns]
        proba[~proba.any(axis=1)] = 1 / len(columns)
        if len(columns) < len(self._labels):
            proba = normalised(proba)
        # Of tied classes argmax takes the first, which need not be the one that won the vote.
        # The winner is then raised by the smallest step that a float can take.
        is_winner = outcome.predicted[:, None] == columns
        top = proba.max(axis=1, keepdims=True)
        is_passed_over = proba.argmax(axis=1) != is_winner.argmax(axis=1)
        is_raised = is_winner & (proba >= top - TIE) & is_passed_over[:, None]
        return np.where(is_raised, np.nextafter(top, 2), proba)

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Give the accuracy. Labels are matched as in files, so 1 is "1" and True is "true"."""
        predicted, schema = self.predict(X), self._ensemble.info.schema
        classes, codes = _encode(y)
        target = replace(schema.target, labels=tuple(map(label_text, classes)))
        aligner = Aligner(Schema((schema.target,), 0, merged=schema.merged))
        truth = aligner.align(Table((target,), codes[:, None], np.ones(len(codes)))).y
        warn(*aligner.notices)
        answers = pd.Index(self._labels).get_indexer(predicted)
        return float(accuracy_score(truth, answers, sample_weight=sample_weight))


def _encode(y: Any) -> tuple[NDArray[Any], Floats]:
    """Give the classes, in the order that a table would give them, and each row's place there."""
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1 and is_extension_array_dtype(y.iloc[:, 0]):
        y = y.iloc[:, 0]
    if not is_extension_array_dtype(y):  # or nullable integers and booleans would become floats
        y = column_or_1d(y, warn=True)
    categorical = pd.Categorical(y)
    if categorical.categories.dtype.kind not in "iuf" and str(y.dtype) != "category":
        categorical = categorical.reorder_categories(categorical.dropna().unique().tolist())
    classes = np.array(categorical.categories.tolist())
    check_classification_targets(classes[:1] if classes.dtype.kind != "f" else classes.repeat(3))
    if classes.dtype.kind not in "biufU" or len(set(classes.tolist())) < len(classes):
        raise InputError("Unknown label type. Give labels that are all numbers or all strings.")
    return classes, np.where(categorical.codes < 0, np.nan, categorical.codes)


@dataclass(eq=False, repr=False, kw_only=True)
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
    nominal, ignore : list of str
        Columns whose numbers are labels, and columns to leave out.
    group : str, optional
        The column whose rows stay together. If X lacks it, `fit` needs `groups`.
    time_column : str, optional
        Validate on rows that are later than those trained on.
    no_digests : bool
        Keep no digests of the training rows, by which a model notices them in a test.
    merge : dict, optional
        New labels for old, as in `{"vowel": ["A", "E"]}`.
    metric : str, optional
        Choose the members and, for two classes, the threshold for this metric.
    min_sensitivity : float, optional
        Set the threshold so that this share of the positive rows is found.
    cost : dict, optional
        Set the threshold for costs such as `{"fn": 10, "fp": 1}`.
    positive : label, optional
        By default the rarer of two.
    vote : {"average", "majority"}, optional
        In the place of the selector's own.
    label_noise : float
        The percent of training labels to make wrong on purpose.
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
    >>> iris = wekaens.read("bundled:iris")
    >>> X, y = iris.drop(columns="class"), iris["class"]
    >>> model = wekaens.EnsembleClassifier("top-k", parameters={"k": 3}).fit(X, y)
    >>> len(model.members_), model.predict(X[:1]).tolist()
    (3, ['Iris-setosa'])
    """

    min_sensitivity: float | None = None
    cost: Mapping[str, float] | None = None
    positive: object = None
    merge: Mapping[str, Sequence[str]] | None = None


@dataclass(eq=False, repr=False)
class WekaClassifier(_Classifier):
    """Any one Weka classifier.

    Parameters
    ----------
    options : str
        Its class and options, as Weka's GUI copies them.
    filters : list of str
        Weka filters, fitted on the training rows.
    text, nominal, ignore, group, time_column, no_digests, packages, threads
        As for `EnsembleClassifier`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> X, y = iris.drop(columns="class"), iris["class"]
    >>> wekaens.WekaClassifier("weka.classifiers.trees.J48 -C 0.25").fit(X, y).score(X, y)
    0.98
    """

    options: str = "weka.classifiers.trees.J48"
