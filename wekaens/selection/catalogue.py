"""Selectors by name: ours, those of entry points, and any `module:Class`."""

import copy
import dataclasses
import inspect
import traceback
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from wekaens.base import user_code
from wekaens.base.errors import InputError, WekaensError, unknown
from wekaens.base.parameters import Vote, checked
from wekaens.core.combiner import Combiner, Thresholded
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.catalogue import accuracy
from wekaens.selection.auto import Auto
from wekaens.selection.baselines import Alone, RandomSubset
from wekaens.selection.budgets import held_to_budget, members_within
from wekaens.selection.cross_fitting import cross_fitted
from wekaens.selection.dynamic import Dynamic
from wekaens.selection.selector import Selector
from wekaens.selection.stacking import LinearStacker, Stacker

_PLACES = {
    "auto": "auto:Auto",
    "acossen": "acossen:Acossen",
    "hsdu": "hsdu:Hsdu",
    "greedy": "greedy:Greedy",
    "reduced-error": "reduced_error:ReducedError",
    "complementarity": "complementarity:Complementarity",
    "margin-distance": "margin_distance:MarginDistance",
    "orientation": "orientation:Orientation",
    "kappa": "kappa:Kappa",
    "gasen": "gasen:Gasen",
    "pareto": "pareto:Pareto",
    "drep": "drep:Drep",
    "individual-contribution": "individual_contribution:IndividualContribution",
    "mdep": "mdep:Mdep",
    "cluster": "cluster:Cluster",
    "cma-es": "cma_es:CmaEs",
    "qdo-es": "qdo_es:QdoEs",
    "cawpe": "cawpe:Cawpe",
    "stacking": "stacking:Stacking",
    "knora-e": "knora_e:KnoraE",
    "knora-u": "knora_u:KnoraU",
    "ola": "ola:Ola",
    "lca": "lca:Lca",
    "des-p": "des_p:DesP",
    "meta-des": "meta_des:MetaDes",
    "knop": "knop:Knop",
    "des-knn": "des_knn:DesKnn",
    "mcb": "mcb:Mcb",
    "exhaustive": "exhaustive:Exhaustive",
    "random-search": "random_search:RandomSearch",
    "all": "baselines:All",
    "best": "baselines:Best",
    "top-k": "baselines:TopK",
    "random": "baselines:RandomSubset",
}


class _Selectors(Mapping[str, type[Selector]]):
    """Each is imported when it is asked for, since all of them would slow every command."""

    def __getitem__(self, name: str) -> type[Selector]:
        return resolve_name(f"wekaens.selection.{_PLACES[name]}")

    def __iter__(self) -> Iterator[str]:
        return iter(_PLACES)

    def __len__(self) -> int:
        return len(_PLACES)


SELECTORS = _Selectors()
_NAME_OF_CLASS = {place.partition(":")[2]: name for name, place in _PLACES.items()}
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
    return SELECTORS.get(_NAME_OF_CLASS.get(type(selector).__name__, "")) is type(selector)


def name_of(selector: Selector) -> str:
    """One from which `make_selector` makes its kind again."""
    kind = type(selector)
    if is_built_in(selector):
        return _NAME_OF_CLASS[kind.__name__]
    return f"{kind.__module__}:{kind.__qualname__}"


def selector_parameters(selector: Selector) -> dict[str, Any]:
    fields = dataclasses.fields(selector)
    return {field.name: getattr(selector, field.name) for field in fields if field.init}


def built_in(identity: Mapping[str, Any] | None) -> tuple[str, dict[str, Any]] | None:
    """The name and parameters behind a stored identity, if it is one of our selectors'."""
    if not identity or identity["selector"] not in _NAME_OF_CLASS or "code" in identity:
        return None
    parameters = {k: value for k, value in identity.items() if k not in _NO_PARAMETERS}
    return _NAME_OF_CLASS[identity["selector"]], parameters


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
