"""A selector's answers on rows that did not choose its members."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Ints
from wekaens.core.combiner import Combiner
from wekaens.core.predictions import Predictions
from wekaens.metrics.scored import Scored


def cross_fitted(
    predictions: Predictions,
    choose: Callable[[Predictions], Combiner],
    groups: Ints | None = None,
    count: int = 5,
) -> Scored:
    """Choose on all but one of `count` folds of the validation rows, and answer that one."""
    rng, y = np.random.default_rng(0), predictions.y
    if groups is None:  # each fold gets its share of each class, or of each size of target
        shuffled = rng.permutation(len(y))
        folds = np.argsort(shuffled[np.argsort(y[shuffled], kind="stable")]) % count
    else:
        distinct, group_of = np.unique(groups, return_inverse=True)
        folds = rng.permutation(len(distinct))[group_of] % count
    parts = []
    for fold in np.unique(folds):
        others = _on_rows(predictions, np.flatnonzero(folds != fold))
        combiner = choose(others if others.row_weights.any() else predictions)
        parts.append(_on_rows(predictions, np.flatnonzero(folds == fold)).scored(combiner))
    rows = np.concatenate([part.as_array() for part in parts])
    return Scored.of_array(rows[np.argsort(np.argsort(folds, kind="stable"))], predictions.positive)


def _on_rows(whole: Predictions, rows: Ints) -> Predictions:
    weights = whole.row_weights[rows]
    return replace(whole, proba=whole.proba.take(rows, 1), y=whole.y[rows], row_weights=weights)
