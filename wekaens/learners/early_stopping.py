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


def fit_with_early_stopping(estimator: Any, rows: Rows, patience: int, seed: int) -> Any:
    """It stops by rows set aside from its own training rows, and never by those that judge it."""
    import lightgbm

    X, y, weights = rows.X, rows.y, rows.weights
    labelled = {"categorical_feature": np.flatnonzero(rows.nominal).tolist()}
    trees = rows.outputs if rows.outputs > 2 else 1
    estimator.set_params(n_estimators=min(estimator.n_estimators, max(_MOST_TREES // trees, 20)))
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
