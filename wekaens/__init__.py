"""Selective ensembles on real Weka: train many classifiers, keep the few that vote best."""

from importlib import import_module
from typing import TYPE_CHECKING

from wekaens.bridge import forks as _forks  # noqa: F401, it watches from now on
from wekaens.core.version import VERSION as __version__

if TYPE_CHECKING:
    from wekaens.api.evaluating import evaluate
    from wekaens.api.experiments import run
    from wekaens.api.explaining import explain
    from wekaens.api.fitting import fit
    from wekaens.api.models import export
    from wekaens.api.pruning import prune
    from wekaens.api.reading import read, read_arff
    from wekaens.api.selecting import select
    from wekaens.api.study import Study
    from wekaens.core.errors import InputError, WekaensError
    from wekaens.core.listener import WekaensWarning
    from wekaens.core.predictions import Predictions, Selection
    from wekaens.estimator import (
        EnsembleClassifier,
        EnsembleRegressor,
        WekaClassifier,
        WekaRegressor,
        load,
    )
    from wekaens.selection.dynamic import DynamicSelector, Region
    from wekaens.selection.selector import Selector

__all__ = [
    "DynamicSelector",
    "EnsembleClassifier",
    "EnsembleRegressor",
    "InputError",
    "Predictions",
    "Region",
    "Selection",
    "Selector",
    "Study",
    "WekaClassifier",
    "WekaRegressor",
    "WekaensError",
    "WekaensWarning",
    "__version__",
    "evaluate",
    "explain",
    "export",
    "fit",
    "load",
    "prune",
    "read",
    "read_arff",
    "run",
    "select",
]

# Each name is imported when first used, so that the command line starts at once.
_HOMES = {
    "api.reading": ("read", "read_arff"),
    "api.fitting": ("fit",),
    "api.evaluating": ("evaluate",),
    "api.explaining": ("explain",),
    "api.models": ("export",),
    "api.pruning": ("prune",),
    "api.experiments": ("run",),
    "api.selecting": ("select",),
    "api.study": ("Study",),
    "core.errors": ("InputError", "WekaensError"),
    "core.listener": ("WekaensWarning",),
    "core.predictions": ("Predictions", "Selection"),
    "estimator": (
        "EnsembleClassifier",
        "EnsembleRegressor",
        "WekaClassifier",
        "WekaRegressor",
        "load",
    ),
    "selection.dynamic": ("DynamicSelector", "Region"),
    "selection.selector": ("Selector",),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"wekaens.{home}"), name)
    raise AttributeError(f"module 'wekaens' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
