"""Seeded data of any size."""

import numpy as np

from wekaens.core.arrays import Floats, Ints


def pool(members: int, rows: int, classes: int) -> tuple[Floats, Ints]:
    """Members of unequal skill, which find the same rows hard."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    truth, shared = np.eye(classes)[y], rng.normal(size=(rows, classes))
    proba = np.empty((members, rows, classes))
    for member in proba:
        odds = np.exp(rng.uniform(1, 2) * truth + shared + rng.normal(size=(rows, classes)))
        member[:] = odds / odds.sum(axis=1, keepdims=True)
    return proba, y


def table(rows: int, classes: int = 2) -> tuple[Floats, Ints]:
    """Twenty numeric columns around a centre for each class."""
    rng = np.random.default_rng(0)
    centres, y = rng.normal(size=(classes, 20)) / 2, rng.integers(classes, size=rows)
    return (centres[y] + rng.normal(size=(rows, 20))).round(3), y
