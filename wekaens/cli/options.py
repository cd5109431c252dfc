"""Flags, made from the fields of the options. Each goes by the name of Python's argument."""

import inspect
import re
import shlex
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from typer import Argument, Option

from wekaens.base.errors import InputError
from wekaens.base.parameters import NodeBudget
from wekaens.base.text import split_names
from wekaens.options.recipe import Flag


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


def texts_by_column(values: list[str]) -> dict[str, str]:
    for text in (text for text in values if "=" not in text):
        raise InputError(f"{text!r} names no column. Write COLUMN=TEXT, as in age=years.")
    return dict(text.split("=", 1) for text in values)


def settings(values: list[str]) -> dict[str, Any]:
    """KEY=VALUE pairs as a table. Dots in a key nest, and a value is TOML or else plain text."""
    table: dict[str, Any] = {}
    for text in values:
        key, equals, value = text.partition("=")
        *outer, last = key.strip().split(".")
        inner = table
        for part in outer:
            inner = inner.setdefault(part, {}) if isinstance(inner, dict) else inner
        if not equals or not isinstance(inner, dict) or last in inner:
            raise InputError(f"--set {text} will not do. Write KEY=VALUE, once for each key.")
        inner[last] = _value(value)
    return table


def settings_by_method(values: list[str]) -> dict[str, Any]:
    tables = settings(values)
    if not all(isinstance(table, dict) for table in tables.values()):
        raise InputError("--set needs the method's name too, as in --set acossen.ants=30.")
    return tables


def costs(values: list[str]) -> dict[str, object]:
    if "=" not in (text := ",".join(values)):
        raise InputError(f"--cost {text} will not do. Write it as --cost fn=10,fp=1.")
    return settings(text.split(","))


def grid(values: list[str]) -> dict[str, list[Any]]:
    """From KEY=A,B,C."""
    pairs = [text.partition("=") for text in values]
    for key, _, listed in pairs:
        if [other for other, _, _ in pairs].count(key) > 1:
            raise InputError(f"The grid {key} is given twice. List all its values once.")
        if not listed:
            raise InputError(f"The grid {key} has no values. Write KEY=A,B,C.")
    return {key.strip(): [_value(text) for text in listed.split(",")] for key, _, listed in pairs}


def _value(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


Command = Callable[..., None]

Model = Annotated[Path, Argument(metavar="MODEL", help="A model file from `wekaens fit`.")]
Data = Annotated[str, Argument(metavar="DATA", help="An ARFF, CSV, Excel, Parquet or LibSVM file.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


# By the word that stands for a flag's value. These flags may be repeated.
_PARSERS: dict[str, Callable[[list[str]], object]] = {
    "A,B": names,
    "KEY=VALUE": settings,
    "METHOD.KEY=VALUE": settings_by_method,
    "KEY=A,B,C": grid,
    "OLD=NEW": new_names,
    "COL=TEXT": texts_by_column,
    "fn=10,fp=1": costs,
    **dict.fromkeys(("OPTIONS", "PATH"), list),
}
_spellings: dict[str, str] = {}


def as_flag(name: str, value: object) -> str:
    """Spell an option as the command line takes it."""
    if isinstance(value, dict):
        value = ",".join(f"{key}={item}".replace(" ", "") for key, item in value.items())
    flag = _spellings.get(name, f"--{name}")
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


def takes(kind: type, *only: str) -> Callable[[Command], Command]:
    """Give a command the flags of these options, or only those named.

    The flags that the user types reach its `**options`, parsed.
    """
    parsers, parameters = {}, []
    for name, hint in get_type_hints(kind, include_extras=True).items():
        flag = get_args(hint)[-1] if get_origin(hint) is Annotated else None
        if not isinstance(flag, Flag) or name not in (only or [name]):
            continue
        _spellings[name], _, word = flag.usage.partition(" ")
        parsers[name] = parse = _PARSERS.get(word)
        title = next(base.__doc__ for base in kind.__mro__ if name in base.__annotations__)
        declared = Option(_spellings[name], metavar=word, help=flag.help, rich_help_panel=title)
        typed: Any = list[str] if parse else _plain_type(hint)
        annotation: Any = Annotated[typed | None, declared]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters.append(inspect.Parameter(name, keyword, default=None, annotation=annotation))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def parsed(**values: Any) -> None:
            for name, parse in parsers.items():
                if (value := values.pop(name)) not in (None, []):
                    values[name] = parse(value) if parse else value
            command(**values)

        *plain, _ = inspect.signature(command).parameters.values()
        parsed.__signature__ = inspect.Signature(plain + parameters)  # type: ignore[attr-defined]
        return parsed

    return decorate


def _plain_type(hint: Any) -> type:
    """Find the number or switch under a field's annotations. Anything else is taken as text."""
    if NodeBudget in get_args(get_args(hint)[0]):  # it may end in a percent sign
        return str
    while get_args(hint):
        hint = get_args(hint)[0]
    return hint if hint in (int, float, bool, Path) else str
