"""Pruning a scikit-learn forest."""

import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble
from sklearn.base import is_classifier

from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError, listing, warn
from wekaens.base.voting import normalised
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.catalogue import make_selector, run_selector, selector_parameters
from wekaens.selection.selector import Selector

_FORESTS = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
)
_OF_THE_WHOLE_FOREST = ("oob_score_", "oob_decision_function_", "oob_prediction_")


def prune(
    forest: Any,
    X: Any,
    y: ArrayLike,
    method: str | Selector | None = None,
    max_size: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    seed: int | None = 1,
    **parameters: Any,
) -> Any:
    """Choose the trees of a fitted forest that vote best together. No JVM is started.

    Parameters
    ----------
    forest : RandomForestClassifier, ExtraTreesClassifier, or either as a regressor
        It is left as it was.
    X, y
        Rows that the forest was not trained on.
    method : str or Selector, optional
        Any that keeps a fixed subset. By default trees are added one by one, for the Brier score
        or the RMSE.
    max_size : int, optional
        The most trees to keep.
    sample_weight : array of shape (rows,), optional
    seed : int, optional
    **parameters
        The selector's.

    Returns
    -------
    A forest of the same class, which needs nothing of wekaens to be used or unpickled.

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
    if not isinstance(forest, _FORESTS) or getattr(forest, "n_outputs_", None) != 1:
        raise InputError(
            f"Cannot prune this {type(forest).__name__}. Give a random forest or extra trees from "
            "scikit-learn, fitted to one target."
        )
    goal = Goal(metric="brier") if method is None and is_classifier(forest) else None
    method = method or "reduced-error"
    if max_size is not None:
        parameters["max_size"] = max_size
    if "vote" in selector_parameters(make_selector(method, parameters)):
        parameters.setdefault("vote", "average")
    if parameters.get("vote") == "majority":
        raise InputError("A scikit-learn forest averages its trees. Remove `vote`.")
    leaves = forest.apply(X).T
    if _were_trained_on(forest, leaves):
        raise InputError(
            "These are the training rows, on which every tree is good. Give unseen rows."
        )
    predictions = _predictions(forest, leaves, np.asarray(y), sample_weight)
    selector = make_selector(method, parameters)
    chosen = None if selector.needs_features else run_selector(selector, predictions, seed, goal)
    if not isinstance(chosen, Selection):
        raise InputError("A forest cannot hold this method. Choose one that keeps a fixed subset.")
    if not np.allclose(chosen.weights, chosen.weights[0]):
        warn("A forest has no weights, so the trees that this method chose count equally.")
    return _with_only(forest, chosen.members)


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


def _predictions(
    forest: Any, leaves: Ints, y: np.ndarray, weights: ArrayLike | None
) -> Predictions:
    trees = zip(forest.estimators_, leaves, strict=True)
    outputs = np.array([tree.tree_.value[own, 0] for tree, own in trees])
    if not is_classifier(forest):
        return checked_numbers(outputs, y, None, weights)
    labels = forest.classes_.tolist()
    if others := set(y.ravel().tolist()) - set(labels):
        raise InputError(f"The forest knows no class {listing(map(str, others))}. Correct y.")
    return checked_predictions(normalised(outputs), y, labels, None, weights)


def _with_only(forest: Any, members: Ints) -> Any:
    smaller = copy.copy(forest)
    smaller.estimators_ = [forest.estimators_[member] for member in members]
    for name in _OF_THE_WHOLE_FOREST:
        vars(smaller).pop(name, None)
    return copy.deepcopy(smaller).set_params(n_estimators=len(members))
