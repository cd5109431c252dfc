"""A model for plain Weka, whose Vote has no weights but can hold a member many times."""

from pathlib import Path

import numpy as np

from wekaens.bridge.export import RELATION, plain_weka_model
from wekaens.bridge.queue import Lane
from wekaens.core.arrays import Floats, Ints
from wekaens.ensemble.model import Ensemble
from wekaens.learners.weka_learner import WekaModel
from wekaens.store.atomic import check_replaceable, write_bytes


def whole_weights(weights: Floats, most: int) -> tuple[Ints, float]:
    """The nearest counts that sum to about `most` or less, and how far a probability can move."""
    totals = range(len(weights), max(most, len(weights)) + 1)
    options = [np.maximum(np.round(weights * total), 1).astype(int) for total in totals]
    # The worst case: the members that gain weight all say 1, and the others 0.
    changes = [round(float(np.abs(one / one.sum() - weights).sum() / 2), 12) for one in options]
    return options[int(np.argmin(changes))], min(changes)


def export(ensemble: Ensemble, path: Path, most_votes: int, lane: Lane) -> float:
    """Returns the largest change that rounding the weights can make to a probability."""
    check_replaceable(path, RELATION.encode())
    info = ensemble.info
    counts, change = whole_weights(np.array(info.weights), most_votes)
    voters = [
        [(filters, model.classifier) for filters, model in member if isinstance(model, WekaModel)]
        for member in ensemble.members
    ]
    parts = voters, counts.tolist(), info.vote, info.header
    write_bytes(path, lane.call(lambda: plain_weka_model(*parts)))
    return change
