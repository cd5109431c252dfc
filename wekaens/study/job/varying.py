"""A grid of methods: each one with every mix of the varied values that apply to it."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from wekaens.base import limits
from wekaens.base.errors import InputError, unknown
from wekaens.base.parameters import field_names
from wekaens.options.recipe import MethodOptions, Recipe
from wekaens.options.verbs import JobOptions
from wekaens.recipe.methods import (
    Method,
    is_single_learner,
    make_method,
    merged,
    own_parameters,
    with_parameters,
)
from wekaens.recipe.pool import Pool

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


def varied_methods(recipes: Mapping[str, Recipe], options: JobOptions) -> Iterator[Method]:
    grid = options.vary
    taken = {name: _keys_of(recipe) for name, recipe in recipes.items()}
    spellings = [s for name, keys in taken.items() for key in keys for s in (key, f"{name}.{key}")]
    for key in grid.keys() - set(spellings):
        raise unknown("key to vary", key, spellings)
    for name, recipe in recipes.items():
        named = {key.removeprefix(f"{name}."): values for key, values in grid.items()}
        own = {key: values for key, values in named.items() if key in taken[name]}
        limits.SETTINGS.check(math.prod(map(len, own.values())), f"The grid of {name!r}")
        for values in itertools.product(*own.values()):
            varied = dict(zip(own, values, strict=True))
            # A varied pool keeps the changes that the method makes to its own.
            changes = {"pool.use" if key == "pool" else key: varied[key] for key in varied}
            case = replace(recipe, parameters=with_parameters(recipe.parameters, changes))
            method = make_method(merged(case, name), options.pools, name)
            yield replace(method, name=case_name(name, varied), family=name, varied=varied)


def case_name(family: str, varied: Mapping[str, object]) -> str:
    values = ",".join(f"{key}={value}" for key, value in varied.items())
    return f"{family}[{values}]" if varied else family


def rival_name(family: str, varied: Mapping[str, object]) -> str:
    """Give a case's name without its condition."""
    return case_name(family, {key: varied[key] for key in varied if key not in CONDITIONS})


def _keys_of(recipe: Recipe) -> list[str]:
    if is_single_learner(recipe):
        return [key for key in field_names(MethodOptions) if key not in ("pool", "vote")]
    of_pool = [f"pool.{key}" for key in field_names(Pool)]
    return [*own_parameters(recipe), *field_names(MethodOptions), *of_pool]
