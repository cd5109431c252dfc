"""How much members differ."""

import numpy as np

from wekaens.core.arrays import Bools, Floats
from wekaens.core.voting import most_probable

_BLOCK_ROWS = 2048


def interrater_kappa(correct: Bools, row_weights: Floats) -> float:
    """Kuncheva's inter-rater agreement of `correct[member, row]`: 1 means no diversity."""
    members = len(correct)
    right = correct.sum(axis=0)
    if members == 1 or not right.any() or (right == members).all():
        return 1.0
    mean_accuracy = np.average(right, weights=row_weights) / members
    disagreement = np.average(right * (members - right), weights=row_weights)
    spread = members * (members - 1) * mean_accuracy * (1 - mean_accuracy)
    return float(1 - disagreement / spread) if spread > 0 else 1.0


def pairwise_kappa(proba: Floats, row_weights: Floats) -> Floats:
    """Cohen's kappa between the labels of every two members."""
    members, rows, classes = proba.shape
    agreement = np.zeros((members, members))
    shares = np.zeros((members, classes + 1))
    for start in range(0, rows, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        predicted = most_probable(proba[:, block])
        for label in np.unique(predicted):  # -1, an abstention, takes the last column
            says = (predicted == label).astype(float)
            weighted = says * row_weights[block]
            agreement += weighted @ says.T
            shares[:, label] += weighted.sum(axis=1)
    total = row_weights.sum()
    chance = shares @ shares.T / total**2
    undefined = chance > 1 - 1e-12
    return np.where(undefined, 1, (agreement / total - chance) / np.where(undefined, 1, 1 - chance))
