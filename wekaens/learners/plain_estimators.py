"""scikit-learn's and LightGBM's models as plain steps, with each library's own arithmetic."""

from typing import Any

import numpy as np

from wekaens.core import plain
from wekaens.core.derived import Derived
from wekaens.core.plain import Node, Step
from wekaens.learners.encoding import Encoder

_FORESTS = ("ExtraTrees", "RandomForest")
_LINEAR = ("LogisticRegression", "LinearDiscriminantAnalysis", "Ridge", "RidgeCV")
# Those that a translation follows, or that matter only in training. Any other must be unset.
_KNOWN_PARAMETERS = """
    C alpha alphas batch_size bootstrap cat_l2 cat_smooth ccp_alpha check_inverse class_weight
    colsample_bytree cv deterministic early_stopping extra_trees fit_intercept force_col_wise
    force_row_wise hidden_layer_sizes l1_ratio learning_rate learning_rate_init linear_lambda
    linear_tree max_bin max_depth max_features max_iter max_leaf_nodes max_samples
    min_child_samples min_child_weight min_data_per_group min_samples_leaf min_samples_split
    min_split_gain n_estimators n_iter_no_change n_jobs num_leaves objective oob_score penalty
    random_state reg_alpha reg_lambda regressor shrinkage solver subsample subsample_freq tol
    transformer validation_fraction verbose
""".split()  # noqa: SIM905
_OF_ONE_SCORE = [plain.layer([[0], [1]], [0, 0]), plain.each("softmax")]


def estimator_steps(estimator: Any, encoder: Encoder, outputs: int) -> list[Step]:
    """From a row of features alone."""
    numbers = zip(
        np.flatnonzero(encoder.numeric).tolist(),
        encoder.centre,
        encoder.spread,
        encoder.fill,
        strict=True,
    )
    made = [
        Derived(at).then(
            "standardised", centre, spread, gap=None if np.isnan(fill) else (fill - centre) / spread
        )
        for at, centre, spread, fill in numbers
    ]
    flags = zip(encoder.features.tolist(), encoder.labels, strict=True)
    made += [Derived(at).then("is", label, gap=0) for at, label in flags]
    last = plain.layer([[1]], [encoder.target_offset])
    if outputs > 1:  # it knows only the classes that its rows had
        last = plain.layer(np.eye(outputs)[:, estimator.classes_], np.zeros(outputs))
    encoded = plain.columns(plain.formula(one, one.source) for one in made)
    steps = [encoded, *_steps(estimator), last]
    if encoder.farthest_target is not None:
        steps.append(plain.each(f"ismissing(finite(v)) ? {encoder.farthest_target!r} : v"))
    return steps


def _check_parameters(estimator: Any) -> None:
    usual = type(estimator)().get_params(deep=False)
    for key, value in estimator.get_params(deep=False).items():
        if key not in _KNOWN_PARAMETERS and repr(value) != repr(usual.get(key)):
            raise plain.untranslatable(f"{type(estimator).__name__} with {key}={value!r}")


def _steps(estimator: Any) -> list[Step]:
    name, classes = type(estimator).__name__, len(getattr(estimator, "classes_", ()))
    if not name.startswith(("LGBM", "MLP", "TransformedTarget", *_FORESTS)) and name not in _LINEAR:
        raise plain.untranslatable(name)
    _check_parameters(estimator)
    if name.startswith("LGBM"):
        return _lightgbm(estimator.booster_.dump_model())
    if name.startswith(_FORESTS):
        roots = [(0, _tree(tree.tree_, 0)) for tree in estimator.estimators_]
        forest = plain.trees(roots, [0] * (classes or 1), 1 / len(roots))
        return [plain.each("fround(v)"), forest]
    if name == "TransformedTargetRegressor":
        return [*_steps(estimator.regressor_), *_inverse(estimator.transformer_)]
    if name in _LINEAR:
        steps = [plain.layer(np.atleast_2d(estimator.coef_), np.ravel(estimator.intercept_))]
    else:
        steps = []
        for weights, biases in zip(estimator.coefs_, estimator.intercepts_, strict=True):
            steps += [plain.each("v > 0 ? v : 0")] * bool(steps) + [plain.layer(weights.T, biases)]
    return steps + (
        [] if not classes else _OF_ONE_SCORE if classes == 2 else [plain.each("softmax")]
    )


def _inverse(transformer: Any) -> list[Step]:
    name = type(transformer).__name__
    if name == "StandardScaler" and transformer.with_mean and transformer.with_std:
        return [plain.layer([transformer.scale_], transformer.mean_)]
    if name != "PowerTransformer" or transformer.method != "yeo-johnson":
        raise plain.untranslatable(name)
    power = float(transformer.lambdas_[0])
    undone = plain.each(f"v >= 0 ? unpowered(v, {power!r}) : -unpowered(-v, {2 - power!r})")
    return [*(_inverse(transformer._scaler) if transformer.standardize else []), undone]


def _tree(tree: Any, at: int) -> Node:
    if tree.children_left[at] < 0:
        return tree.value[at, 0].tolist()
    children = [_tree(tree, child[at]) for child in (tree.children_left, tree.children_right)]
    goes_left = bool(tree.missing_go_to_left[at])
    rule = _between_singles(tree.threshold[at])
    return plain.split(int(tree.feature[at]), rule, children, [goes_left, not goes_left])


def _between_singles(threshold: float) -> float:
    """A short number that parts those of single precision just as this one does."""
    if np.isinf(threshold):  # it parts the missing from the rest
        return float(np.finfo(float).max)
    low = np.float32(threshold)
    low = low if float(low) <= threshold else np.nextafter(low, np.float32(-np.inf))
    return float(f"{(float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2:.9g}")


def _lightgbm(model: dict[str, Any]) -> list[Step]:
    links = {"binary sigmoid:1": _OF_ONE_SCORE, "regression": []}
    outputs, objective = model["num_tree_per_iteration"], model["objective"]
    links[f"multiclass num_class:{outputs}"] = [plain.each("softmax")]
    if objective not in links or model["average_output"]:
        raise plain.untranslatable(f"LightGBM as {objective}")
    roots = [
        (at % outputs, _branch(tree["tree_structure"]))
        for at, tree in enumerate(model["tree_info"])
    ]
    return [plain.trees(roots, [0] * outputs), *links[objective]]


def _branch(node: dict[str, Any]) -> Node:
    if "leaf_const" in node:
        slopes = dict(zip(node["leaf_features"], node["leaf_coeff"], strict=True))
        return plain.linear_leaf(node["leaf_const"], slopes, node["leaf_value"])
    if "leaf_value" in node:
        return [node["leaf_value"]]
    at, left, right = (
        node["split_feature"],
        _branch(node["left_child"]),
        _branch(node["right_child"]),
    )
    if node["decision_type"] == "==":  # a label past the end of the rule goes to the first child
        codes = set(map(int, node["threshold"].split("||")))
        rule = [int(code in codes) for code in range(max(codes) + 1)]
        return plain.split(at, rule, [right, left], [1, 0])
    if node["missing_type"] == "Zero":
        raise plain.untranslatable("LightGBM with zero_as_missing")
    goes_left = node["default_left"] if node["missing_type"] == "NaN" else node["threshold"] >= 0
    return plain.split(at, node["threshold"], [left, right], [goes_left, not goes_left])
