"""Noticing a model's training rows among those that are meant to judge it."""

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.errors import InputError
from wekaens.base.notices import notice, warn
from wekaens.core.dataset import Dataset
from wekaens.core.row_digests import row_digests, share_with_a_twin
from wekaens.pruning.trained import TrainedEnsemble

_FEWEST_MEMBERS, _MOST_ROWS, _ROWS_AT_ONCE = 30, 400, 20_000
# By chance, so many rows beat every shuffled one about once in a thousand times.
_BEYOND_CHANCE = 10
# In random splits of public tables, under these shares of the hardest new rows seemed known.
_NEAR_IN_CLASSES, _NEAR_IN_NUMBERS = 0.2, 0.55


def check_is_unseen(ensemble: TrainedEnsemble, data: Dataset, name: str) -> bool:
    """Refuse its training rows, and warn of rows like them. Returns whether it is sure of none."""
    bags, known, share, excused = ensemble.bags(), 0, 0.0, 0.0
    if bags is not None:
        losses = _hardest_losses(ensemble, data)
        share = (known := _count_known(losses, bags)) / losses.shape[1]
        # New rows may repeat a training row by nature, or lie so near one as to share its leaves.
        lone = 1 - share_with_a_twin(row_digests(data))
        near = _NEAR_IN_NUMBERS if data.schema.is_regression else _NEAR_IN_CLASSES
        excused = max(near, 1.5 * (1 - lone ** (bags.shape[1] / len(data))))
    if (known >= _BEYOND_CHANCE and share > excused) or ensemble.was_trained_on(data):
        raise InputError(
            f"{name} holds the model's training rows, on which every member is good. Give rows "
            "that it has not seen."
        )
    if known >= _BEYOND_CHANCE:
        warn(notice("like-training-rows", rows=known).about(name))
    can_tell = bags is not None and len(bags) >= _FEWEST_MEMBERS and not np.ptp(data.weights)
    return can_tell and known < _BEYOND_CHANCE


def _hardest_losses(ensemble: TrainedEnsemble, data: Dataset) -> Floats:
    """By [member, row], of the rows on which members differ most."""
    data = data.take(np.random.default_rng(0).permutation(len(data))[: 10 * _MOST_ROWS])
    outputs = ensemble.member_outputs(data)
    if data.schema.is_regression:  # whether a member is further off than those that had the row
        errors = np.abs(outputs[..., 0] - data.y)
        losses = 1.0 * (errors > np.quantile(errors, 0.63, axis=0))
    else:
        losses = 1 - outputs[:, np.arange(len(data)), data.y]
    spreads = losses.var(axis=0)
    return losses[
        :, np.argsort(-spreads, kind="stable")[: np.clip((spreads > 0).sum(), 1, _MOST_ROWS)]
    ]


def _count_known(losses: Floats, bags: Bools) -> int:
    """A training row is missed only by the members whose bags lack it.

    So its losses match some training row's absences far better than with the members shuffled.
    """
    hardest = _standardised(losses)
    both = np.hstack([hardest, np.random.default_rng(0).permuted(hardest, axis=0)]).T
    blocks = (
        bags[:, start : start + _ROWS_AT_ONCE] for start in range(0, bags.shape[1], _ROWS_AT_ONCE)
    )
    matches = np.max([(both @ _standardised(~block)).max(axis=1) for block in blocks], axis=0)
    real, shuffled = np.split(matches, 2)
    return int((real > shuffled.max() + 1e-6).sum())


def _standardised(columns: Floats | Bools) -> Floats:
    centred = columns - columns.mean(axis=0)
    return (centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12)).astype(np.float32)
