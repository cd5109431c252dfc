"""Lists of values for some parameters, to vary or to tune."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from wekaens.base import limits
from wekaens.base.errors import InputError, unknown

Grid = dict[str, list[Any]]


def flat_grid(table: Mapping[str, Any], title: str, prefix: str = "") -> Grid:
    """With dotted keys in the place of TOML's nested tables."""
    grid: Grid = {}
    for key, values in table.items():
        if isinstance(values, Mapping):
            grid |= flat_grid(values, title, f"{prefix}{key}.")
        elif isinstance(values, str) or not hasattr(values, "__len__") or not len(values):
            raise InputError(f"{title}.{prefix}{key} is {values!r}. Give a list of values.")
        else:
            plain = [value.item() if hasattr(value, "item") else value for value in values]
            grid[prefix + key] = list({repr(value): value for value in plain}.values())
    return grid


def mixes(grid: Grid, subject: str) -> list[dict[str, object]]:
    """Every way to give each key one of its values."""
    limits.SETTINGS.check(math.prod(map(len, grid.values())), subject)
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]


def check_keys(verb: str, grid: Grid, taken: Mapping[str, list[str]]) -> None:
    spellings = [s for name, keys in taken.items() for key in keys for s in (key, f"{name}.{key}")]
    for key in grid.keys() - set(spellings):
        raise unknown(f"key to {verb}", key, spellings)


def own_part(grid: Grid, name: str, keys: list[str]) -> Grid:
    named = {key.removeprefix(f"{name}."): values for key, values in grid.items()}
    return {key: values for key, values in named.items() if key in keys}
