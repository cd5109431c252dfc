"""Pruning a scikit-learn forest or bagging."""

import copy
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble
from sklearn.base import is_classifier

from wekaens.api.pruning_weka import Pruning, prune_weka_model
from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, listing, warn
from wekaens.base.parameters import field_names, given, only
from wekaens.base.voting import normalised
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.core.predictions import Predictions
from wekaens.options.verbs import PruneOptions
from wekaens.selection.pruning import pruned
from wekaens.selection.selector import Selector

_FORESTS = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
)
_FEWEST_TO_TELL = 100
_BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_OF_THE_WHOLE_FOREST = ("oob_score_", "oob_decision_function_", "oob_prediction_")


def prune(
    forest: Any,
    X: Any,
    y: ArrayLike | None = None,
    method: str | Selector | None = None,
    max_size: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    seed: int | None = 1,
    out: str | PathLike[str] | None = None,
    **parameters: Any,
) -> Any:
    """Choose the members of a fitted forest that vote best together.

    Parameters
    ----------
    forest : scikit-learn's random forest, extra trees or bagging; or the path of a Weka model
        It is left as it was. Only a Weka model needs a JVM.
    X, y
        Rows that the forest was not trained on. For a Weka model, X is a path or a DataFrame with
        the class, and there is no y.
    method : str or Selector, optional
        Any that keeps a fixed subset. By default trees are added one by one, for the Brier score
        or the RMSE.
    max_size : int, optional
        The most trees to keep.
    sample_weight : array of shape (rows,), optional
    seed : int, optional
    out : path
        Where a pruned Weka model is written.
    **parameters
        The selector's.

    Returns
    -------
    A forest of the same class, which needs nothing of wekaens to be used or unpickled. For a
    Weka model: its `.members`, `.file_bytes` and `.score`, each before and after.

    Examples
    --------
    >>> import wekaens
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = RandomForestClassifier(random_state=0).fit(X[::2], y[::2])
    >>> wekaens.prune(forest, X[1::2], y[1::2], max_size=8).n_estimators <= 8
    True
    """
    if isinstance(forest, str | PathLike):
        if out is None or y is not None or sample_weight is not None:
            raise InputError("A Weka model takes one table with its class, and needs `out`.")
        options = given(method=method, max_size=max_size, seed=seed)
        return _prune_file(forest, X, out, options, parameters)
    is_forest = isinstance(forest, _FORESTS) and getattr(forest, "n_outputs_", None) == 1
    if not is_forest and not (isinstance(forest, _BAGGING) and hasattr(forest, "estimators_")):
        raise InputError(
            f"Cannot prune this {type(forest).__name__}. Give a random forest, extra trees or "
            "bagging from scikit-learn, fitted to one target."
        )
    if y is None or out is not None:
        raise InputError(
            "A scikit-learn model takes X and y, and is returned. Give y, and no `out`."
        )
    if is_forest:
        leaves = forest.apply(X).T
        trees = zip(forest.estimators_, leaves, strict=True)
        outputs = np.array([tree.tree_.value[own, 0] for tree, own in trees])
    else:
        outputs = _outputs_of_bagging(forest, X)
    predictions = _predictions(forest, outputs, np.asarray(y), sample_weight)
    if _were_trained_on(forest, leaves) if is_forest else _favours_its_bags(forest, predictions):
        raise InputError(
            "These are the training rows, on which every tree is good. Give unseen rows."
        )
    chosen = pruned(predictions, method, parameters | given(max_size=max_size), "average", seed)
    if not np.allclose(chosen.weights, chosen.weights[0]):
        warn("A forest has no weights, so the trees that this method chose count equally.")
    return _with_only(forest, chosen.members)


def _prune_file(
    model: Any, data: Any, out: Any, options: dict[str, object], more: dict[str, object]
) -> Pruning:
    """Of `more`, some are flags of `wekaens prune`, and the rest the selector's parameters."""
    flags = only(more, field_names(PruneOptions))
    parameters = {key: value for key, value in more.items() if key not in flags}
    return prune_weka_model(model, data, out, **{"parameters": parameters} | flags | options)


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


def _with_only(forest: Any, members: Ints) -> Any:
    smaller = copy.copy(forest)
    smaller.estimators_ = [forest.estimators_[member] for member in members]
    if isinstance(forest, _BAGGING):
        smaller.estimators_features_ = [forest.estimators_features_[member] for member in members]
        smaller._seeds = forest._seeds[members]
    for name in _OF_THE_WHOLE_FOREST:
        vars(smaller).pop(name, None)
    return copy.deepcopy(smaller).set_params(n_estimators=len(members))
