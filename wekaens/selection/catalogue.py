"""Selectors by name: ours, those of entry points, and any `module:Class`."""

import dataclasses
import hashlib
import inspect
import sys
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from wekaens.core.errors import InputError, WekaensError, unknown
from wekaens.core.parameters import checked
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.acossen import Acossen
from wekaens.selection.auto import Auto
from wekaens.selection.baselines import All, Best, RandomSubset, TopK
from wekaens.selection.complementarity import Complementarity
from wekaens.selection.exhaustive import Exhaustive
from wekaens.selection.gasen import Gasen
from wekaens.selection.greedy import Greedy
from wekaens.selection.hsdu import Hsdu
from wekaens.selection.kappa import Kappa
from wekaens.selection.margin_distance import MarginDistance
from wekaens.selection.orientation import Orientation
from wekaens.selection.pareto import Pareto
from wekaens.selection.random_search import RandomSearch
from wekaens.selection.reduced_error import ReducedError
from wekaens.selection.selector import Selector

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
    "exhaustive": Exhaustive,
    "random-search": RandomSearch,
    "all": All,
    "best": Best,
    "top-k": TopK,
    "random": RandomSubset,
}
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
    if folder and str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))
    try:
        found = resolve_name(target)
    except Exception as error:
        raise InputError(
            f"Cannot load the selector {target!r}: {error}. "
            "Install its module, or put it beside the job file."
        ) from error
    if not (isinstance(found, type) and issubclass(found, Selector)) or inspect.isabstract(found):
        raise InputError(f"{target!r} must be a subclass of wekaens.Selector with a select method.")
    return found


def make_selector(name: str, parameters: Mapping[str, Any], folder: Path | None = None) -> Selector:
    return checked(selector_class(name, folder), parameters, f"Method {name!r}")


def selector_identity(selector: Selector) -> dict[str, Any]:
    """All that decides a selector's answer. A user's selector changes with its source file."""
    kind = type(selector)
    identity = {"selector": kind.__qualname__, "revision": kind.revision}
    source = getattr(inspect.getmodule(kind), "__file__", None)
    if kind not in SELECTORS.values() and source:
        identity["source"] = hashlib.sha256(Path(source).read_bytes()).hexdigest()
    return identity | dataclasses.asdict(selector)


def run_selector(selector: Selector, predictions: Predictions, seed: int | None) -> Selection:
    """Select, and hold a user's selector to the contract that ours keep."""
    read_only = predictions.proba.view()
    read_only.flags.writeable = False  # other methods select from the same array
    guarded = dataclasses.replace(predictions, proba=read_only)
    selection = selector.select(guarded, np.random.default_rng(seed))
    most = selector.most_members(predictions)
    if not isinstance(selection, Selection) or not 1 <= len(selection.members) <= most:
        raise WekaensError(
            f"{type(selector).__name__}.select must return predictions.choose(...) "
            f"with 1 to {most} members."
        )
    return selection
