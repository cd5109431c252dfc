"""Holding any selector to an exact size, or to a budget of nodes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.core.predictions import Predictions, Selection


def those_that_fit(order: Sequence[int], *shares: Floats) -> list[int]:
    """In this order, each member whose share of every budget is still free."""
    kept: list[int] = []
    for member in order:
        if all(one[[*kept, member]].sum() <= 1 + 1e-12 for one in shares):
            kept.append(member)
    return kept


def members_within(nodes: Floats) -> int:
    """How many of average size fit the budget."""
    return max(int(1 / nodes.mean() + 0.5), 1)


def held_to_budget(
    chosen: Selection, predictions: Predictions, size: int | None, nodes: Floats
) -> Selection:
    """The lightest members go first. Those that are best alone fill up, at the lightest weight."""
    if len(chosen.members) == (size or len(chosen.members)) and nodes[chosen.members].sum() <= 1:
        return chosen
    weights = np.zeros(len(predictions))
    weights[chosen.members] = chosen.weights
    ranked = np.lexsort((-predictions.merits, -weights.round(12))).tolist()
    fitting = those_that_fit(ranked, nodes)
    kept = fitting[:size] if size else [one for one in fitting if weights[one]] or fitting[:1]
    held = predictions.choose(kept, np.maximum(weights[kept], chosen.weights.min()), chosen.vote)
    filled = int((weights[kept] == 0).sum())
    return replace(
        chosen, members=held.members, weights=held.weights, score=held.score, filled=filled
    )
