"""Choosing among the members of an ensemble that was trained elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError
from wekaens.base.notices import notice, warn
from wekaens.core.dataset import Dataset
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.model.exporting import whole_weights
from wekaens.pruning.trained import TrainedEnsemble
from wekaens.selection.catalogue import make_selector, run_selector, selector_parameters
from wekaens.selection.selector import Selector

_MOST_VOTES = 200


class Choice(NamedTuple):
    predictions: Predictions
    choose: Callable[[Predictions], Selection]
    # The places of the members kept. One that is named twice votes twice.
    members: Ints


def predictions_of(ensemble: TrainedEnsemble, data: Dataset) -> Predictions:
    outputs, nodes = ensemble.member_outputs(data), tuple(ensemble.member_nodes())
    names = tuple(f"member {place + 1}" for place in range(len(outputs)))
    return Predictions(
        outputs, data.y, data.schema.labels, names, data.weights, vote=ensemble.vote, nodes=nodes
    )


def choose_members(
    ensemble: TrainedEnsemble,
    data: Dataset,
    method: str | Selector | None,
    parameters: Mapping[str, object],
    seed: int | None,
) -> Choice:
    """With no method, members are added for the Brier score."""
    predictions, vote = predictions_of(ensemble, data), ensemble.vote
    if "max_bytes" in parameters:
        predictions = replace(predictions, model_bytes=tuple(ensemble.member_bytes()))
    goal = Goal(metric="brier") if method is None and not predictions.is_regression else None
    selector = make_selector(method or "reduced-error", parameters, Path())
    if parameters.get("vote", vote) != vote:
        raise InputError(f"This model votes by the {vote}, and will go on doing so. Remove `vote`.")
    if "vote" in selector_parameters(selector):
        selector = make_selector(selector, {"vote": vote})

    def choose(some: Predictions) -> Selection:
        chosen = None if selector.needs_features else run_selector(selector, some, seed, goal, vote)
        if not isinstance(chosen, Selection):
            raise InputError(
                "This model cannot hold that method. Choose one that keeps a fixed subset."
            )
        if ensemble.repeats_members:
            return some.choose(chosen.members, whole_weights(chosen.weights, _MOST_VOTES)[0], vote)
        if some is predictions and not np.allclose(chosen.weights, chosen.weights[0]):
            warn(notice("equal-weights"))
        return some.choose(chosen.members, vote=vote)

    chosen = choose(predictions)
    votes, _ = whole_weights(chosen.weights, 2 * _MOST_VOTES)
    return Choice(predictions, choose, np.repeat(chosen.members, votes))
