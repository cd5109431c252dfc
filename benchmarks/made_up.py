"""Seeded data of any size."""

import numpy as np

from wekaens.base.arrays import Floats, Ints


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


def pool_with_features(members: int, rows: int, new_rows: int, features: int) -> dict[str, Floats]:
    """Three classes, and members that are each good in a place of their own."""
    rng, total = np.random.default_rng(0), rows + new_rows
    X = rng.random((total, features))
    X = (X - X[:rows].min(axis=0)) / np.ptp(X[:rows], axis=0)
    y = ((X - 0.5) @ rng.normal(size=(features, 3))).argmax(axis=1)
    proba = np.empty((members, total, 3))
    for member in proba:
        skill = 3 * np.exp(-4 * ((X[:, :2] - rng.random(2)) ** 2).sum(axis=1, keepdims=True))
        odds = np.exp(skill * np.eye(3)[y] + 1.5 * rng.normal(size=(total, 3)))
        member[:] = odds / odds.sum(axis=1, keepdims=True)
    return {
        **{"X": X[:rows], "y": y[:rows], "proba": proba[:, :rows].copy()},
        **{"new_X": X[rows:], "new_y": y[rows:], "new_proba": proba[:, rows:].copy()},
    }
