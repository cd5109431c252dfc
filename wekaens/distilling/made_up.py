"""Rows like the real ones, for the teacher to answer. After Bucilă and others' MUNGE (2006)."""

import numpy as np

from wekaens.base.arrays import Bools, Floats, ranks_of
from wekaens.core.neighbours import Neighbours

_NEIGHBOURS, _MOST_ANCHORS = 10, 10_000
# A column with more values than this is measured, and has values between its own.
_FEW_VALUES = 20


def made_up_rows(X: Floats, nominal: Bools, count: int, rng: np.random.Generator) -> Floats:
    """Each mixes a real row with one of its neighbours, cell by cell. Gaps are mixed in too."""
    anchors = X[rng.permutation(len(X))[:_MOST_ANCHORS]]
    # By ranks, so that a few extreme values do not decide who is near.
    ranks = np.column_stack([ranks_of(cells) for cells in anchors.T])
    ranked = np.where(nominal | np.isnan(anchors), anchors, ranks)
    near = min(_NEIGHBOURS, len(anchors) - 1)
    neighbours = Neighbours(ranked, nominal).nearest(None, near).rows
    own = rng.integers(len(anchors), size=count)
    first, second = anchors[own], anchors[neighbours[own, rng.integers(near, size=count)]]
    mixed = np.where(rng.random(first.shape) < 0.5, second, first)
    between = first + rng.uniform(-0.25, 1.25, first.shape) * (second - first)
    is_measured = ~nominal & np.array([len(np.unique(cells)) > _FEW_VALUES for cells in anchors.T])
    is_blended = is_measured & ~np.isnan(between) & (rng.random(first.shape) < 0.5)
    return np.where(is_blended, between, mixed)
