"""How much members differ."""

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.voting import most_probable

_BLOCK_ROWS = 2048


def interrater_kappa(correct: Bools, row_weights: Floats, covered: Bools | None = None) -> float:
    """Kuncheva's inter-rater agreement of `correct[member, row]`: 1 means no diversity.

    With `covered`, each row counts only the members that cover it.
    """
    right = correct.sum(axis=0)
    judged = np.full(len(right), len(correct)) if covered is None else covered.sum(axis=0)
    pairs = row_weights @ (judged * (judged - 1))
    if not pairs or not right.any() or (right == judged).all():
        return 1.0
    mean_accuracy = (row_weights @ right) / (row_weights @ judged)
    disagreement = row_weights @ (right * (judged - right))
    spread = pairs * mean_accuracy * (1 - mean_accuracy)
    return float(1 - disagreement / spread) if spread > 0 else 1.0


def pairwise_kappa(proba: Floats, row_weights: Floats, covered: Bools | None = None) -> Floats:
    """Cohen's kappa between the labels of every two members, on the rows that both cover."""
    members, rows, classes = proba.shape
    agreement = np.zeros((members, members))
    # shares[label, a, b]: the weight of the rows that b covers and on which a says that label.
    shares = np.zeros((classes + 1, members, 1 if covered is None else members))
    for start in range(0, rows, _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        predicted = most_probable(proba[:, block])
        judged = np.ones((1, predicted.shape[1])) if covered is None else covered[:, block]
        for label in np.unique(predicted):  # -1, an abstention, takes the last place
            says = (predicted == label) * judged.astype(float)
            weighted = says * row_weights[block]
            agreement += weighted @ says.T
            shares[label] += weighted @ judged.T
    total = np.maximum(shares.sum(axis=0), 1e-150)
    chance = sum(of_label * of_label.T for of_label in shares) / total**2
    undefined = (chance > 1 - 1e-12) | (total <= 1e-150)
    return np.where(undefined, 1, (agreement / total - chance) / np.where(undefined, 1, 1 - chance))


def pairwise_diversity(correct: Bools, row_weights: Floats) -> dict[str, float]:
    """Means over all pairs of members, as Kuncheva and Whitaker (2003) define them.

    Yule's Q leaves out the pairs for which it is 0 / 0.
    """
    right, shares = correct.astype(float), row_weights / row_weights.sum()
    first, second = np.triu_indices(len(correct), k=1)
    if not len(first):
        return {}
    accuracy, both = right @ shares, ((right * shares) @ right.T)[first, second]
    only_first, only_second = accuracy[first] - both, accuracy[second] - both
    neither = 1 - both - only_first - only_second
    alike, unlike = both * neither, only_first * only_second
    defined = alike + unlike > 1e-14
    q = (alike - unlike)[defined] / (alike + unlike)[defined]
    return {
        "q": float(q.mean()) if len(q) else np.nan,
        "disagreement": float((only_first + only_second).mean()),
        "double_fault": float(neither.mean()),
    }
