"""A grid of methods: each one with every mix of the varied values that apply to it."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from wekaens.core import limits
from wekaens.core.errors import InputError, unknown
from wekaens.core.parameters import field_names
from wekaens.recipe.methods import (
    Options,
    Shared,
    is_single_learner,
    make_recipe,
    own_parameters,
    with_parameters,
)
from wekaens.recipe.pool import Pool
from wekaens.recipe.recipe import Recipe

# Varied keys that change the problem, and not the method. Methods are compared only within one.
CONDITIONS = ("label_noise",)


def flat_grid(table: Mapping[str, Any], prefix: str = "") -> dict[str, list[Any]]:
    """With dotted keys in the place of TOML's nested tables."""
    grid: dict[str, list[Any]] = {}
    for key, values in table.items():
        if isinstance(values, Mapping):
            grid |= flat_grid(values, f"{prefix}{key}.")
        elif isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"vary.{prefix}{key} is {values!r}. Give a list of values.")
        else:
            plain = [value.item() if hasattr(value, "item") else value for value in values]
            grid[prefix + key] = list({repr(value): value for value in plain}.values())
    return grid


def varied_methods(
    tables: Mapping[str, Mapping[str, Any]], vary: Mapping[str, Any], shared: Shared
) -> Iterator[Recipe]:
    grid = flat_grid(vary)
    taken = {name: _keys_of(name, table) for name, table in tables.items()}
    spellings = [s for name, keys in taken.items() for key in keys for s in (key, f"{name}.{key}")]
    for key in grid.keys() - set(spellings):
        raise unknown("key to vary", key, spellings)
    for name, table in tables.items():
        named = {key.removeprefix(f"{name}."): values for key, values in grid.items()}
        own = {key: values for key, values in named.items() if key in taken[name]}
        limits.SETTINGS.check(math.prod(map(len, own.values())), f"The grid of {name!r}")
        for values in itertools.product(*own.values()):
            varied = dict(zip(own, values, strict=True))
            method = make_recipe(name, with_parameters(table, _as_parameters(varied)), shared)
            yield replace(method, name=case_name(name, varied), family=name, varied=varied)


def case_name(family: str, varied: Mapping[str, Any]) -> str:
    values = ",".join(f"{key}={value}" for key, value in varied.items())
    return f"{family}[{values}]" if varied else family


def rival_name(name: str, family: str | None, varied: Mapping[str, Any]) -> str:
    """A case's name without its condition."""
    own = {key: value for key, value in varied.items() if key not in CONDITIONS}
    return case_name(family, own) if family else name


def _keys_of(name: str, table: Mapping[str, Any]) -> list[str]:
    if is_single_learner(name, table):
        return [key for key in field_names(Options) if key not in ("pool", "vote")]
    of_pool = [f"pool.{key}" for key in field_names(Pool)]
    return [*own_parameters(name, table), *field_names(Options), *of_pool]


def _as_parameters(varied: Mapping[str, Any]) -> dict[str, Any]:
    """A varied pool keeps the changes that the method makes to its own."""
    return {"pool.use" if key == "pool" else key: value for key, value in varied.items()}
