"""Options that cannot both hold. Of each pair, one would otherwise be dropped in silence."""

from collections.abc import Iterator, Mapping
from typing import Any

from wekaens.base.errors import InputError, listing, option
from wekaens.base.parameters import field_names, listed
from wekaens.options.recipe import MethodOptions

# Each pair gives a column two roles.
_ROLES = (("keep", "ignore"), ("keep", "group"), ("nominal", "text"), ("group", "time_column"))


def refuse_clashes(asked: Mapping[str, Any]) -> None:
    """Of what a caller gave together. A flag may still take the place of a job file's key."""
    for first, second in _ROLES:
        if both := set(listed(asked.get(first) or ())) & set(listed(asked.get(second) or ())):
            _refuse(option(first), option(second), f"name {listing(sorted(both))}")
    if asked.get("shuffle") and asked.get("time_column"):
        _refuse(option("shuffle"), option("time_column"), "say how the folds are made")
    for key in ("max_size", "max_nodes"):
        if asked.get(key) and key in asked.get("parameters", {}):
            _refuse(option(key), option("parameters"), f"give {key}")
    fixed = {name: option("parameters") for name in _dotted(asked.get("parameters") or {})}
    fixed |= {name: option(name) for name in field_names(MethodOptions) if asked.get(name)}
    for verb in ("vary", "tune"):
        for key in _dotted(asked.get(verb) or {}):
            for name in (name for name in fixed if _same_setting(key, name)):
                _refuse(option(verb), fixed[name], f"give {key}")


def refuse_two_goals(asked: Mapping[str, Any]) -> None:
    """Of one model, whose `metric` is its goal."""
    if len({asked.get("goal"), asked.get("metric")} - {None}) > 1:
        _refuse(option("goal"), option("metric"), "name the goal")


def _same_setting(key: str, other: str) -> bool:
    """Either may have a method's name before it."""
    return key == other or key in other.split(".", 1)[1:] or other in key.split(".", 1)[1:]


def _dotted(table: Mapping[str, Any]) -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from (f"{key}.{inner}" for inner in _dotted(value))
        else:
            yield key


def _refuse(first: str, second: str, what: str) -> None:
    raise InputError(f"{first} and {second} both {what}. Remove one.")
