"""The text of a flag, as the value that Python would give."""

import re
from typing import Any

from wekaens.core.errors import InputError
from wekaens.core.text import split_names


def names(values: list[str]) -> list[str]:
    """From a flag that may be repeated, and may list several with commas."""
    return [name for text in values for name in split_names(text)]


def new_names(values: list[str]) -> dict[str, str]:
    """From OLD=NEW. The name of a grid's case has its own = between brackets."""
    pairs = {}
    for text in values:
        if not (found := re.fullmatch(r"([^=\[]+(?:\[.*?\])?)=(.+)", text)):
            raise InputError(f"--rename {text} will not do. Write OLD=NEW.")
        pairs[found[1]] = found[2]
    return pairs


def settings(values: list[str]) -> dict[str, Any]:
    """KEY=VALUE pairs as a table. Dots in a key nest, and a value is TOML or else plain text."""
    table: dict[str, Any] = {}
    for text in values:
        key, equals, value = text.partition("=")
        *outer, last = key.strip().split(".")
        inner = table
        for part in outer:
            inner = inner.setdefault(part, {}) if isinstance(inner, dict) else inner
        if not equals or not isinstance(inner, dict):
            raise InputError(f"--set {text} will not do. Write KEY=VALUE, once for each key.")
        inner[last] = _value(value)
    return table


def settings_by_method(values: list[str]) -> dict[str, Any]:
    tables = settings(values)
    if not all(isinstance(table, dict) for table in tables.values()):
        raise InputError("--set needs the method's name too, as in --set acossen.ants=30.")
    return tables


def costs(text: str) -> dict[str, Any]:
    if "=" not in text:
        raise InputError(f"--cost {text} will not do. Write it as --cost fn=10,fp=1.")
    return settings(text.split(","))


def grid(values: list[str]) -> dict[str, list[Any]]:
    """From KEY=A,B,C."""
    pairs = [text.partition("=") for text in values]
    for key, _, listed in pairs:
        if not listed:
            raise InputError(f"--vary {key} will not do. Write KEY=A,B,C.")
    return {key.strip(): [_value(one) for one in listed.split(",")] for key, _, listed in pairs}


def _value(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()
