"""Ways to divide and sample rows. Weka's own folds are in bridge/sampling.py."""

from typing import NamedTuple

import numpy as np

from wekaens.core.arrays import Ints


class Split(NamedTuple):
    train: Ints
    test: Ints


def _stratified_order(y: Ints, rng: np.random.Generator) -> Ints:
    """Shuffle rows so that every prefix has nearly the class shares of the whole.

    One row of each class comes first, so that a rare class reaches training.
    """
    shuffled = rng.permutation(len(y))
    position = np.empty(len(y))
    for label in np.unique(y):
        rows = np.flatnonzero(y[shuffled] == label)
        position[rows] = (np.arange(len(rows)) + 0.5) / len(rows)
        position[rows[0]] = 0
    return shuffled[np.argsort(position, kind="stable")]


def stratified_split(y: Ints, test_percent: float, rng: np.random.Generator) -> Split:
    order = _stratified_order(y, rng)
    test_rows = min(max(round(len(y) * test_percent / 100), 1), len(y) - 1)
    return Split(rng.permutation(order[:-test_rows]), np.sort(order[-test_rows:]))


def stratified_sample(y: Ints, size: int, rng: np.random.Generator) -> Ints:
    return np.sort(_stratified_order(y, rng)[:size])


def stratified_folds(y: Ints, folds: int, rng: np.random.Generator) -> list[Split]:
    shuffled = rng.permutation(len(y))
    fold_of = np.empty(len(y), dtype=int)
    fold_of[shuffled[np.argsort(y[shuffled], kind="stable")]] = np.arange(len(y)) % folds
    return [
        Split(shuffled[fold_of[shuffled] != fold], np.flatnonzero(fold_of == fold))
        for fold in range(min(folds, len(y)))
    ]
