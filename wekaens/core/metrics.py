"""Metrics as Weka's Evaluation defines them, row weights included. All are fractions."""

import numpy as np

from wekaens.core.arrays import Floats, Ints
from wekaens.core.voting import Outcome

METRICS = ("accuracy", "macro_f1", "auc", "weighted_f1", "balanced_accuracy", "log_loss", "brier")
LOWER_IS_BETTER = ("log_loss", "brier")
SMALLEST_PROBABILITY = 1e-15


def accuracy(predicted: Ints, y: Ints, weights: Floats) -> float:
    return float(weights[predicted == y].sum() / weights.sum())


def confusion_matrix(predicted: Ints, y: Ints, weights: Floats, classes: int) -> Floats:
    """Weight by true class (rows) and predicted class (columns), without unclassified rows."""
    known = predicted >= 0
    cells = np.bincount(y[known] * classes + predicted[known], weights[known], classes * classes)
    return cells.reshape(classes, classes).astype(float)


def auc(proba: Floats, y: Ints, weights: Floats) -> float:
    """Weka's weightedAreaUnderROC: each class against the rest, weighted by its share."""
    shares = np.bincount(y, weights) / weights.sum()
    present = np.flatnonzero(shares)
    if len(present) < 2:
        return float("nan")
    area = 0.0
    for label in present:
        level = np.unique(proba[:, label], return_inverse=True)[1]
        positive = np.bincount(level, weights * (y == label))
        negative = np.bincount(level, weights * (y != label))
        beaten = np.cumsum(negative) - negative / 2
        area += shares[label] * (positive * beaten).sum() / (positive.sum() * negative.sum())
    return float(area)


def evaluate(outcome: Outcome, y: Ints, weights: Floats) -> dict[str, float]:
    """Every metric in METRICS. Means over classes take the classes that occur in `y`."""
    classes = outcome.proba.shape[1]
    matrix = confusion_matrix(outcome.predicted, y, weights, classes)
    support = np.bincount(y, weights, classes)
    present = support > 0
    hits, support = matrix.diagonal()[present], support[present]
    f1 = 2 * hits / (support + matrix.sum(axis=0)[present])
    on_truth = outcome.proba[np.arange(len(y)), y]
    squared_error = (outcome.proba**2).sum(axis=1) - 2 * on_truth + 1
    surprise = -np.log(np.maximum(on_truth, SMALLEST_PROBABILITY))
    return {
        "accuracy": accuracy(outcome.predicted, y, weights),
        "macro_f1": float(f1.mean()),
        "auc": auc(outcome.proba, y, weights),
        "weighted_f1": float((f1 * support).sum() / support.sum()),
        "balanced_accuracy": float((hits / support).mean()),
        "log_loss": float((surprise * weights).sum() / weights.sum()),
        "brier": float((squared_error * weights).sum() / weights.sum()),
    }
