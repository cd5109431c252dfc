"""scikit-learn's forests and bagging, for pruning."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble
from sklearn.base import is_classifier

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, listing
from wekaens.base.voting import normalised
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.core.predictions import Predictions
from wekaens.pruning.trained import TrainedEnsemble

_FORESTS = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
)
_FEWEST_TO_TELL = 100
_BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_OF_THE_WHOLE_FOREST = ("oob_score_", "oob_decision_function_", "oob_prediction_")


class SklearnEnsemble(TrainedEnsemble):
    def __init__(self, forest: Any, X: Any, y: ArrayLike, weights: ArrayLike | None) -> None:
        self._is_forest = isinstance(forest, _FORESTS) and getattr(forest, "n_outputs_", None) == 1
        if not self._is_forest and not (
            isinstance(forest, _BAGGING) and hasattr(forest, "estimators_")
        ):
            raise InputError(
                f"Cannot prune this {type(forest).__name__}. Give a random forest, extra trees or "
                "bagging from scikit-learn, fitted to one target."
            )
        self._forest, self._X, self._y, self._weights = forest, X, np.asarray(y), weights

    def predictions(self) -> Predictions:
        forest = self._forest
        if self._is_forest:
            leaves = forest.apply(self._X).T
            trees = zip(forest.estimators_, leaves, strict=True)
            outputs = np.array([tree.tree_.value[own, 0] for tree, own in trees])
        else:
            outputs = _outputs_of_bagging(forest, self._X)
        found = _predictions(forest, outputs, self._y, self._weights)
        if (
            _were_trained_on(forest, leaves)
            if self._is_forest
            else _favours_its_bags(forest, found)
        ):
            raise InputError(
                "These are the training rows, on which every tree is good. Give unseen rows."
            )
        return found

    def with_only(self, members: Ints) -> Any:
        forest = self._forest
        smaller = copy.copy(forest)
        smaller.estimators_ = [forest.estimators_[member] for member in members]
        if isinstance(forest, _BAGGING):
            smaller.estimators_features_ = [
                forest.estimators_features_[member] for member in members
            ]
            smaller._seeds = forest._seeds[members]
        for name in _OF_THE_WHOLE_FOREST:
            vars(smaller).pop(name, None)
        return copy.deepcopy(smaller).set_params(n_estimators=len(members))


def _were_trained_on(forest: Any, leaves: Ints) -> bool:
    """Then each leaf gets at least the rows that it was grown on.

    So do the leaves of far more new rows, but those also lack the count of the training rows.
    """
    trees = [tree.tree_ for tree in forest.estimators_]
    return leaves.shape[1] == forest._n_samples and all(
        (np.bincount(own, minlength=tree.node_count) >= tree.n_node_samples)[
            tree.children_left < 0
        ].all()
        for tree, own in zip(trees, leaves, strict=True)
    )


def _outputs_of_bagging(bagging: Any, X: Any) -> Floats:
    """Each member answers as a bagging of its own, which knows its columns and its classes."""
    alone, outputs = copy.copy(bagging).set_params(n_estimators=1, n_jobs=None), []
    for member, features in zip(bagging.estimators_, bagging.estimators_features_, strict=True):
        alone.estimators_, alone.estimators_features_ = [member], [features]
        outputs.append(
            alone.predict_proba(X) if is_classifier(alone) else alone.predict(X)[:, None]
        )
    return np.array(outputs)


def _favours_its_bags(bagging: Any, predictions: Predictions) -> bool:
    """Only on the training rows does a member do better at the places that its bag drew."""
    y, proba = predictions.y, predictions.proba
    if len(y) != bagging._n_samples:
        return False
    losses = (
        np.abs(proba[..., 0] - y) if predictions.is_regression else 1 - proba[:, range(len(y)), y]
    )
    in_bag = np.array([np.isin(range(len(y)), rows) for rows in bagging.estimators_samples_])
    if in_bag.all():  # with no row out of the bag, only members with no error at all tell
        return not losses.any() and len(y) >= _FEWEST_TO_TELL
    gains = (losses - losses.mean(axis=0)) * (in_bag.mean(axis=0) - in_bag)
    return bool(gains.sum() > 4 * np.sqrt((gains**2).sum()))


def _predictions(
    forest: Any, outputs: Floats, y: np.ndarray, weights: ArrayLike | None
) -> Predictions:
    if not is_classifier(forest):
        return checked_numbers(outputs, y, None, weights)
    labels = forest.classes_.tolist()
    if others := set(y.ravel().tolist()) - set(labels):
        raise InputError(f"The forest knows no class {listing(map(str, others))}. Correct y.")
    return checked_predictions(normalised(outputs), y, labels, None, weights)
