"""Noticing a model's training rows among those that are meant to judge it."""

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.errors import InputError, option
from wekaens.core.dataset import Dataset
from wekaens.pruning.trained import TrainedEnsemble

_FEWEST_MEMBERS, _MOST_ROWS, _ROWS_AT_ONCE = 30, 400, 20_000
# By chance, so many rows beat every shuffled one about once in a thousand times.
_BEYOND_CHANCE = 10


def check_is_unseen(ensemble: TrainedEnsemble, data: Dataset, name: str) -> bool:
    """Refuse rows that it was trained on. Returns whether a part of those would have shown."""
    bags = ensemble.bags()
    can_tell = bags is not None and len(bags) >= _FEWEST_MEMBERS and not np.ptp(data.weights)
    if ensemble.was_trained_on(data) or (
        bags is not None and _follow_bags(_losses(ensemble, data), bags)
    ):
        raise InputError(
            f"{name} holds the model's training rows, on which every member is good. Give rows "
            f"that it has not seen. Only {option('max_nodes')} can learn from the training rows."
        )
    return can_tell


def _losses(ensemble: TrainedEnsemble, data: Dataset) -> Floats:
    """By [member, row]. For numbers, whether a member is nearer than most."""
    data = data.take(np.random.default_rng(0).permutation(len(data))[: 10 * _MOST_ROWS])
    outputs = ensemble.member_outputs(data)
    if not data.schema.is_regression:
        return 1 - outputs[:, np.arange(len(data)), data.y]
    errors = np.abs(outputs[..., 0] - data.y)
    return 1.0 * (errors > np.quantile(errors, 0.63, axis=0))


def _follow_bags(losses: Floats, bags: Bools) -> bool:
    """A training row is missed only by the members whose bags lack it.

    So its losses match some training row's absences far better than with the members shuffled.
    """
    hardest = _standardised(losses[:, np.argsort(-losses.var(axis=0), kind="stable")[:_MOST_ROWS]])
    both = np.hstack([hardest, np.random.default_rng(0).permuted(hardest, axis=0)]).T
    blocks = (
        bags[:, start : start + _ROWS_AT_ONCE] for start in range(0, bags.shape[1], _ROWS_AT_ONCE)
    )
    matches = np.max([(both @ _standardised(~block)).max(axis=1) for block in blocks], axis=0)
    real, shuffled = np.split(matches, 2)
    return bool((real > shuffled.max() + 1e-6).sum() >= _BEYOND_CHANCE)


def _standardised(columns: Floats | Bools) -> Floats:
    centred = columns - columns.mean(axis=0)
    return (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)).astype(np.float32)
