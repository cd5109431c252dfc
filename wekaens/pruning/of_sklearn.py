"""scikit-learn's forests and bagging, for pruning."""

import copy
import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import validate_data

from wekaens.base import limits
from wekaens.base.arrays import Bools, Floats, Ints, is_sparse, total_if_known
from wekaens.base.errors import InputError, listing, option
from wekaens.core.checking import checked_weights
from wekaens.core.dataset import Column, Dataset, Schema, unlabelled
from wekaens.distilling.tree import Tree
from wekaens.pruning.trained import TrainedEnsemble

_FORESTS = (
    *(ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier),
    *(ensemble.RandomForestRegressor, ensemble.ExtraTreesRegressor),
)
_FEWEST_TO_TELL = 100
_BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
_OF_THE_WHOLE_FOREST = ("oob_score_", "oob_decision_function_", "oob_prediction_")


class SklearnEnsemble(TrainedEnsemble):
    """It works on a shallow copy, which is `model`."""

    def __init__(self, model: Any, teaches: bool) -> None:
        self._steps: list[Any] = []
        self.model = self._copied(model)
        forest = self._forest
        self._is_forest = isinstance(forest, _FORESTS) and getattr(forest, "n_outputs_", None) == 1
        if not self._is_forest and (
            teaches or not isinstance(forest, _BAGGING) or not hasattr(forest, "estimators_")
        ):
            raise InputError(
                f"Cannot prune this {type(forest).__name__}. Give a random forest or extra trees "
                f"from scikit-learn, fitted to one target; or bagging, with no "
                f"{option('max_nodes')}."
            )

    def _copied(self, model: Any) -> Any:
        """Go into pipelines and searches, and note the steps that rows pass on the way."""
        model = copy.copy(model)
        if isinstance(model, Pipeline):
            *first, (name, last) = model.steps
            self._steps += [step for _, step in first if hasattr(step, "transform")]
            model.steps = [*first, (name, self._copied(last))]
        elif hasattr(model, "best_estimator_"):
            model.best_estimator_ = self._copied(model.best_estimator_)
        else:
            self._forest = model
        return model

    def rows(self, X: Any, y: ArrayLike | None, weights: ArrayLike | None = None) -> Dataset:
        try:
            for step in self._steps:
                X = step.transform(X)
            X = validate_data(
                self._forest, X, reset=False, accept_sparse="csr", ensure_all_finite="allow-nan"
            )
        except (ValueError, KeyError) as error:
            raise InputError(
                f"X does not fit the model: {error} Give the columns of its training."
            ) from error
        limits.DENSE_CELLS.check(X.shape[0] * X.shape[1], "This table, in full,")
        X = (X.toarray() if is_sparse(X) else X).astype(float)
        labels = self._forest.classes_.tolist() if is_classifier(self._forest) else []
        target = Column("y", "nominal" if labels else "numeric", tuple(map(str, labels)))
        schema = Schema((*(Column(str(at)) for at in range(X.shape[1])), target), X.shape[1])
        if y is None:
            return unlabelled(schema, X)
        if len(y := np.ravel(y)) != len(X):
            raise InputError(f"X has {len(X)} rows, and y has {len(y)}. Give one target a row.")
        if labels and (others := set(y.tolist()) - set(labels)):
            raise InputError(f"The forest knows no class {listing(map(str, others))}. Correct y.")
        cells = np.searchsorted(self._forest.classes_, y) if labels else y.astype(float)
        if not np.isfinite(cells).all():
            raise InputError("y holds a number that is not finite. Remove its row.")
        return Dataset(
            schema, np.column_stack([X, cells]).astype(float), checked_weights(weights, len(X))
        )

    def _bare(self) -> Any:
        """It takes arrays, and sums its trees in order."""
        bare = copy.copy(self._forest).set_params(n_jobs=None, verbose=0)
        vars(bare).pop("feature_names_in_", None)
        return bare

    def outputs(self, data: Dataset) -> Floats:
        forest = self._bare()
        return (
            forest.predict_proba(data.X)
            if is_classifier(forest)
            else forest.predict(data.X)[:, None]
        )

    def member_outputs(self, data: Dataset) -> Floats:
        if not self._is_forest:
            return _outputs_of_bagging(self._bare(), data.X)
        trees = zip(self._forest.estimators_, self._bare().apply(data.X).T, strict=True)
        return np.array([tree.tree_.value[leaves, 0] for tree, leaves in trees])

    def member_count(self) -> int:
        return len(self._forest)

    def member_nodes(self) -> list[int | None]:
        return [one.tree_.node_count if hasattr(one, "tree_") else None for one in self._forest]

    def member_bytes(self) -> list[int | None]:
        return list(map(_pickled_size, self._forest))

    def nodes(self) -> int | None:
        return total_if_known(self.member_nodes())

    def size_in_bytes(self) -> int:
        return sum(map(_pickled_size, self._forest))

    def bags(self) -> Bools | None:
        if not self._forest.bootstrap or not self._is_forest:
            return None
        bags = np.zeros((len(self._forest), self._forest._n_samples), dtype=bool)
        for bag, rows in zip(bags, self._forest.estimators_samples_, strict=True):
            bag[rows] = True
        return bags

    def was_trained_on(self, data: Dataset) -> bool:
        if self._is_forest:
            return _were_trained_on(self._forest, self._bare().apply(data.X).T)
        return _favours_its_bags(self._forest, self.member_outputs(data), data)

    def keep_only(self, members: Ints) -> None:
        forest = self._forest
        if not self._is_forest:
            forest.estimators_features_ = [forest.estimators_features_[at] for at in members]
            forest._seeds = forest._seeds[members]
        self._set([forest.estimators_[at] for at in members])

    def take(self, trees: Sequence[Tree], schema: Schema) -> None:
        self._set([_sklearn_tree(tree, self._forest.estimators_[0]) for tree in trees])

    def _set(self, members: list[Any]) -> None:
        self._forest.estimators_, self._forest.n_estimators = members, len(members)
        for name in _OF_THE_WHOLE_FOREST:
            vars(self._forest).pop(name, None)


def _pickled_size(member: Any) -> int:
    return len(pickle.dumps(member))


def _sklearn_tree(tree: Tree, like: Any) -> Any:
    """It is rebuilt from its state, as a pickle is."""
    kind, arguments, state = like.tree_.__reduce__()
    nodes, is_leaf = np.zeros(len(tree.left), state["nodes"].dtype), tree.left < 0
    nodes["left_child"], nodes["right_child"] = tree.left, np.where(is_leaf, -1, tree.left + 1)
    nodes["feature"], nodes["threshold"] = (
        np.where(is_leaf, -2, one) for one in (tree.feature, tree.threshold)
    )
    nodes["missing_go_to_left"] = tree.missing_goes_left
    nodes["n_node_samples"] = nodes["weighted_n_node_samples"] = np.maximum(tree.weights, 1)
    # An inner node has the mean and the variance of its leaves, which importances are made of.
    values, heights = tree.values.copy(), np.zeros(len(nodes), dtype=int)
    for node in np.flatnonzero(~is_leaf)[::-1]:
        both = slice(tree.left[node], tree.left[node] + 2)
        shares = (
            nodes["weighted_n_node_samples"][both] / nodes["weighted_n_node_samples"][both].sum()
        )
        values[node], heights[node] = shares @ values[both], 1 + heights[both].max()
        nodes["impurity"][node] = shares @ (
            nodes["impurity"][both] + ((values[both] - values[node]) ** 2).sum(axis=1)
        )
    made = copy.copy(like)
    made.tree_ = kind(*arguments)
    sizes = {"max_depth": int(heights[0]), "node_count": len(nodes)}
    made.tree_.__setstate__(sizes | {"nodes": nodes, "values": values[:, None]})
    return made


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


def _favours_its_bags(bagging: Any, proba: Floats, data: Dataset) -> bool:
    """Only on the training rows does a member do better at the places that its bag drew."""
    y = data.y
    if len(y) != bagging._n_samples:
        return False
    losses = (
        np.abs(proba[..., 0] - y) if data.schema.is_regression else 1 - proba[:, range(len(y)), y]
    )
    in_bag = np.array([np.isin(range(len(y)), rows) for rows in bagging.estimators_samples_])
    if in_bag.all():  # with no row out of the bag, only members with no error at all tell
        return not losses.any() and len(y) >= _FEWEST_TO_TELL
    gains = (losses - losses.mean(axis=0)) * (in_bag.mean(axis=0) - in_bag)
    return bool(gains.sum() > 4 * np.sqrt((gains**2).sum()))
