"""Metrics of probabilities under many weightings of the same rows, as a bootstrap needs them.

Each class is sorted once, and not once for each weighting.
"""

import numpy as np
from scipy.sparse import csc_array

from wekaens.base.arrays import Floats
from wekaens.metrics.counts import share
from wekaens.metrics.scored import Scored


def under_weightings(scored: Scored, weights: Floats) -> dict[str, Floats]:
    """`weights` is by [row, weighting]."""
    labels, total = np.unique(scored.y).tolist(), weights.sum(axis=0)
    aucs, auprcs = np.sum([_areas(scored, label, weights) for label in labels], axis=0)
    squares = (scored.proba**2).sum(axis=1) - 2 * scored.on_truth + 1
    found = {"auc": aucs, "brier": squares @ weights}
    found |= {"auprc": auprcs} if scored.positive is None else {}
    return {name: share(values, total, np.nan) for name, values in found.items()}


def _areas(scored: Scored, label: int, weights: Floats) -> list[Floats]:
    """A class's AUC and its average precision, each times its weight."""
    proba, is_own = scored.proba[:, label], scored.y == label
    levels = np.unique(proba[is_own])
    # Odd bins are the levels of its own rows, and even ones lie between those.
    bins = np.searchsorted(levels, proba, "left") + np.searchsorted(levels, proba, "right")
    count, rows = 2 * len(levels) + 1, len(proba)
    marks = csc_array(
        (np.ones(rows), bins + count * is_own, np.arange(rows + 1)), (2 * count, rows)
    )
    rest, own = np.split(marks @ weights, 2)
    beaten = (own * (np.cumsum(rest, axis=0) - rest / 2)).sum(axis=0)
    precisions = share(np.cumsum(own[::-1], axis=0), np.cumsum((own + rest)[::-1], axis=0))
    return [share(beaten, rest.sum(axis=0), np.nan), (own[::-1] * precisions).sum(axis=0)]
