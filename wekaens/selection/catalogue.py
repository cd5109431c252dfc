"""Selectors by name: ours, those of entry points, and any `module:Class`."""

import copy
import dataclasses
import inspect
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base import user_code
from wekaens.base.errors import InputError, WekaensError, unknown
from wekaens.base.parameters import Vote, checked
from wekaens.core.combiner import Combiner, Thresholded
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.catalogue import accuracy
from wekaens.selection.acossen import Acossen
from wekaens.selection.auto import Auto
from wekaens.selection.baselines import All, Alone, Best, RandomSubset, TopK
from wekaens.selection.budgets import held_to_budget, members_within
from wekaens.selection.cawpe import Cawpe
from wekaens.selection.cluster import Cluster
from wekaens.selection.cma_es import CmaEs
from wekaens.selection.complementarity import Complementarity
from wekaens.selection.cross_fitting import cross_fitted
from wekaens.selection.des_knn import DesKnn
from wekaens.selection.des_p import DesP
from wekaens.selection.drep import Drep
from wekaens.selection.dynamic import Dynamic
from wekaens.selection.exhaustive import Exhaustive
from wekaens.selection.gasen import Gasen
from wekaens.selection.greedy import Greedy
from wekaens.selection.hsdu import Hsdu
from wekaens.selection.individual_contribution import IndividualContribution
from wekaens.selection.kappa import Kappa
from wekaens.selection.knop import Knop
from wekaens.selection.knora_e import KnoraE
from wekaens.selection.knora_u import KnoraU
from wekaens.selection.lca import Lca
from wekaens.selection.margin_distance import MarginDistance
from wekaens.selection.mcb import Mcb
from wekaens.selection.mdep import Mdep
from wekaens.selection.meta_des import MetaDes
from wekaens.selection.ola import Ola
from wekaens.selection.orientation import Orientation
from wekaens.selection.pareto import Pareto
from wekaens.selection.qdo_es import QdoEs
from wekaens.selection.random_search import RandomSearch
from wekaens.selection.reduced_error import ReducedError
from wekaens.selection.selector import Selector
from wekaens.selection.stacking import LinearStacker, Stacker, Stacking

SELECTORS: dict[str, type[Selector]] = {
    "auto": Auto,
    "acossen": Acossen,
    "hsdu": Hsdu,
    "greedy": Greedy,
    "reduced-error": ReducedError,
    "complementarity": Complementarity,
    "margin-distance": MarginDistance,
    "orientation": Orientation,
    "kappa": Kappa,
    "gasen": Gasen,
    "pareto": Pareto,
    "drep": Drep,
    "individual-contribution": IndividualContribution,
    "mdep": Mdep,
    "cluster": Cluster,
    "cma-es": CmaEs,
    "qdo-es": QdoEs,
    "cawpe": Cawpe,
    "stacking": Stacking,
    "knora-e": KnoraE,
    "knora-u": KnoraU,
    "ola": Ola,
    "lca": Lca,
    "des-p": DesP,
    "meta-des": MetaDes,
    "knop": Knop,
    "des-knn": DesKnn,
    "mcb": Mcb,
    "exhaustive": Exhaustive,
    "random-search": RandomSearch,
    "all": All,
    "best": Best,
    "top-k": TopK,
    "random": RandomSubset,
}
# What a selector can return, by its name in a model file.
COMBINERS: dict[str, type[Combiner]] = {
    kind.kind: kind for kind in (Thresholded, Stacker, LinearStacker, Dynamic)
}
_NO_PARAMETERS = ("selector", "revision", "tune")
ENTRY_POINT_GROUP = "wekaens.selectors"


def _plugins() -> dict[str, str]:
    return {point.name: point.value for point in entry_points(group=ENTRY_POINT_GROUP)}


def selector_names() -> list[str]:
    return list(dict.fromkeys([*SELECTORS, *_plugins()]))


def selector_class(name: str, folder: Path | None = None) -> type[Selector]:
    """`folder` is searched for a user's module, after the installed ones."""
    if name in SELECTORS:
        return SELECTORS[name]
    target = name if ":" in name else _plugins().get(name)
    if target is None:
        raise unknown("method", name, selector_names())
    try:
        found = user_code.resolve(target, folder)
    except Exception as error:
        raise InputError(
            f"Cannot load the selector {target!r}: {error}. "
            "Install its module, or put it beside the job file."
        ) from error
    if not (isinstance(found, type) and issubclass(found, Selector)) or inspect.isabstract(found):
        raise InputError(f"{target!r} must be a subclass of wekaens.Selector with a select method.")
    return found


def make_selector(
    use: str | Selector, parameters: Mapping[str, Any], folder: Path | None = None
) -> Selector:
    """From a name or an instance, with these parameters in the place of its own."""
    if isinstance(use, str):
        return checked(selector_class(use, folder), parameters, f"Method {use!r}")
    if not isinstance(use, Selector):
        raise InputError(f"The method is {use!r}. Give a name, or an instance of a Selector.")
    if not parameters and not is_built_in(use):
        return use
    return checked(type(use), {**selector_parameters(use), **parameters}, type(use).__name__)


def check_budgets(selector: Selector) -> None:
    for key in filter(selector.budget, selector.lacks):
        raise InputError(f"{name_of(selector)} takes no {key}. Remove it.")
    size = selector.budget("size") or 0
    if size > (selector.max_size or size) and not (selector.ranks or isinstance(selector, Auto)):
        raise InputError(f"size is {size}, but max_size is {selector.max_size}. Remove one.")


def is_built_in(selector: Selector) -> bool:
    return type(selector) in SELECTORS.values()


def name_of(selector: Selector) -> str:
    """One from which `make_selector` makes its kind again."""
    ours = [name for name, kind in SELECTORS.items() if kind is type(selector)]
    return ours[0] if ours else f"{type(selector).__module__}:{type(selector).__qualname__}"


def selector_parameters(selector: Selector) -> dict[str, Any]:
    fields = dataclasses.fields(selector)
    return {field.name: getattr(selector, field.name) for field in fields if field.init}


def built_in(identity: Mapping[str, Any] | None) -> tuple[str, dict[str, Any]] | None:
    """The name and parameters behind a stored identity, if it is one of our selectors'."""
    names = {kind.__name__: name for name, kind in SELECTORS.items()}
    if not identity or identity["selector"] not in names or "code" in identity:
        return None
    parameters = {k: value for k, value in identity.items() if k not in _NO_PARAMETERS}
    return names[identity["selector"]], parameters


def selector_identity(selector: Selector) -> dict[str, Any] | None:
    """Give a selector's class and parameters, or None where nothing is selected."""
    if isinstance(selector, Alone):
        return None
    identity = {"selector": type(selector).__qualname__, "revision": selector.revision}
    own = {} if is_built_in(selector) else {"code": name_of(selector)}
    parameters = selector_parameters(selector)
    # Parameters that came later are left out while unset, so that older stored work is found.
    added = ["max_nodes"] if selector.ranks else ["max_nodes", "size"]
    for key in added + (["max_bytes", "tolerance"] if is_built_in(selector) else []):
        if parameters.get(key, 0) is None:
            del parameters[key]
    return identity | parameters | own


def run_selector(
    selector: Selector,
    predictions: Predictions,
    seed: int | None,
    goal: Goal | None = None,
    vote: Vote | None = None,
    cross_fits: bool = True,
) -> Combiner:
    """Choose members and then, if the goal asks for one, a threshold.

    `vote` is for a selector that has no parameter of that name.
    """
    selector.check_suits(predictions.is_regression)
    check_budgets(selector)
    if vote:
        predictions = dataclasses.replace(predictions, vote=vote)
    if goal and goal.metric:
        predictions = dataclasses.replace(predictions, goal=Goal(metric=goal.metric))
    choose = partial(_select_with_vote, selector, seed=seed, vote=vote)
    combiner = choose(predictions)
    if predictions.partial and len(combiner.members) == 1:  # alone, it is judged on its own rows
        combiner = dataclasses.replace(combiner, score=predictions.own_score(combiner.members[0]))
    if not goal or not goal.may_set_threshold:
        return combiner
    if not goal.sets_threshold(scored := predictions.scored(combiner)):
        return combiner
    # A dynamic selector leaves each row out by itself.
    if cross_fits and len(predictions) > 1 and not selector.needs_features:
        with suppress(InputError):  # a fold may lack a class that the goal needs
            scored = cross_fitted(predictions, choose)
    threshold = goal.threshold(scored)
    decided = Thresholded.like(
        combiner, inner=combiner, positive=scored.positive, threshold=threshold
    )
    return dataclasses.replace(decided, score=accuracy(predictions.scored(decided)))


def _select_with_vote(
    selector: Selector, predictions: Predictions, seed: int | None, vote: Vote | None
) -> Combiner:
    combiner = _select(selector, predictions, seed)
    if vote and isinstance(combiner, Selection) and combiner.vote != vote:
        score = predictions.choose(combiner.members, combiner.weights).score
        return dataclasses.replace(combiner, vote=vote, score=score)
    return combiner


def _select(selector: Selector, predictions: Predictions, seed: int | None) -> Combiner:
    """Hold a user's selector to the contract that ours keep."""
    size, nodes = selector.budget("size"), predictions.nodes_within(selector.budget("max_nodes"))
    if nodes.any() and not isinstance(selector, RandomSubset):
        selector = copy.copy(selector)  # a user's may not be built from its fields alone
        vars(selector)["max_size"] = min(selector.most_members(predictions), members_within(nodes))
    try:
        combiner = selector.select(predictions, np.random.default_rng(seed))
    except Exception as error:
        _note_users_line(error, selector)
        raise
    if isinstance(combiner, Selection) and (size or nodes.any()):
        size = size and min(size, selector.most_members(predictions))
        shares = np.maximum(nodes, predictions.bytes_within(getattr(selector, "max_bytes", None)))
        combiner = held_to_budget(combiner, predictions, size, shares)
    most = selector.most_members(predictions)
    if not isinstance(combiner, Combiner) or not 1 <= len(combiner.members) <= most:
        raise WekaensError(
            f"{type(selector).__name__}.select must return predictions.choose(...) "
            f"with 1 to {most} members."
        )
    return combiner


def _note_users_line(error: Exception, selector: Selector) -> None:
    files = {
        str(user_code.source_file(module)) for module in user_code.users_modules(type(selector))
    }
    frames = traceback.extract_tb(error.__traceback__)[1:]
    # A notebook's code belongs to no file, but `select` is the first frame.
    own = [frame for frame in frames if frame.filename in files] or frames[:1]
    if own and not is_built_in(selector):
        error.add_note(f"({type(selector).__name__}, at {own[-1].filename}, line {own[-1].lineno})")
