"""Neighbours by output profile, which is all the members' answers on a row."""

from functools import lru_cache

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.neighbours import Nearest, Neighbours
from wekaens.core.predictions import Predictions
from wekaens.selection.dynamic import Region


def with_similar_answers(region: Region, k: int) -> Nearest:
    """For each row of the region, the k validation rows with the nearest profiles."""
    stored = _of_validation(region.validation)
    if region.own_rows is None:
        return stored.nearest(_profiles(region.proba), min(k, len(stored)))
    rows, distances = stored.nearest(None, min(k, len(stored)))
    return Nearest(rows[region.own_rows], distances[region.own_rows])


def _profiles(proba: Floats) -> Floats:
    return proba.swapaxes(0, 1).reshape(proba.shape[1], len(proba) * proba.shape[2])


@lru_cache(maxsize=1)
def _of_validation(pool: Predictions) -> Neighbours:
    assert pool.features
    answers = _profiles(pool.proba)
    numeric = np.zeros(answers.shape[1], dtype=bool)
    return Neighbours(answers, numeric, pool.features.neighbours.units, scale=False)
