"""LightGBM with its own handling of labels, and as many rounds as help."""

from typing import Any

import numpy as np

from wekaens.bridge.rows import Rows
from wekaens.core.resampling import Holdout, Population

_PERCENT = 20
# Fewer rows cannot tell when to stop, and get this many rounds at a rate of 1.
_FEWEST_ROWS, _ROUNDS_UNTOLD = 200, 6
# A round grows a tree for each of three classes or more. With more rows times trees than this, a
# second fit on all rows gains too little for its time.
_MOST_WORK_TO_REFIT, _MOST_TREES = 10_000, 3000

# LightGBM's other names for n_estimators, any of which would win over it.
_ROUNDS = (
    *("num_iterations", "num_iteration", "n_iter", "num_tree", "num_trees", "num_round"),
    *("num_rounds", "nrounds", "num_boost_round", "max_iter"),
)


def fit_with_early_stopping(estimator: Any, rows: Rows, y: Any, patience: int, seed: int) -> Any:
    """It stops by rows set aside from its own training rows, and never by those that judge it."""
    import lightgbm

    X, weights = rows.X, rows.weights
    labelled = {"categorical_feature": np.flatnonzero(rows.nominal).tolist()}
    trees = rows.outputs if rows.outputs > 2 else 1
    given = estimator.get_params()
    most = next((given[name] for name in _ROUNDS if given.get(name)), estimator.n_estimators)
    estimator = type(estimator)(**{k: v for k, v in given.items() if k not in _ROUNDS})
    estimator.set_params(n_estimators=min(most, max(_MOST_TREES // trees, 20)))
    if given.get("is_unbalance") or given.get("scale_pos_weight"):
        # The plain loss rises from the first tree on, since those weights shift every risk.
        estimator.set_params(metric=given.get("metric") or "auc")
    rounds = min(round(_ROUNDS_UNTOLD / estimator.learning_rate), estimator.n_estimators)
    has_groups = rows.groups is not None and 5 <= len(np.unique(rows.groups)) < len(rows)
    if len(rows) >= _FEWEST_ROWS:
        population = Population(rows.strata, groups=rows.groups if has_groups else None)
        [(train, aside)] = Holdout(_PERCENT).splits(population, seed)
        if not rows.is_regression:
            aside = aside[np.isin(y[aside], y[train])]
        estimator.fit(
            X[train], y[train], weights[train],
            eval_set=[(X[aside], y[aside])],  # LightGBM 4.7 does not encode the labels of eval_y
            eval_sample_weight=[weights[aside]],
            callbacks=[lightgbm.early_stopping(patience, verbose=False)],
            **labelled,
        )  # fmt: skip
        if len(rows) * trees > _MOST_WORK_TO_REFIT:
            return estimator
        rounds = round(1.1 * estimator.best_iteration_)
    return estimator.set_params(n_estimators=rounds).fit(X, y, weights, **labelled)
