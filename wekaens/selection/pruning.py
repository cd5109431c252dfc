"""Choosing among the members of a committee that was trained elsewhere."""

from collections.abc import Mapping

from wekaens.base.errors import InputError
from wekaens.base.parameters import Vote
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.catalogue import make_selector, run_selector, selector_parameters
from wekaens.selection.selector import Selector


def pruned(
    predictions: Predictions,
    method: str | Selector | None,
    parameters: Mapping[str, object],
    vote: Vote,
    seed: int | None,
) -> Selection:
    """`vote` is the committee's own. With no method, members are added for the Brier score."""
    goal = Goal(metric="brier") if method is None and not predictions.is_regression else None
    selector = make_selector(method or "reduced-error", parameters)
    if parameters.get("vote", vote) != vote:
        raise InputError(f"This model votes by the {vote}, and will go on doing so. Remove `vote`.")
    if "vote" in selector_parameters(selector):
        selector = make_selector(selector, {"vote": vote})
    if not selector.needs_features:
        chosen = run_selector(selector, predictions, seed, goal, vote)
        if isinstance(chosen, Selection):
            return chosen
    raise InputError("This model cannot hold that method. Choose one that keeps a fixed subset.")
