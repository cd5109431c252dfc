"""Facts that a user should know. They are records, and become sentences only when shown."""

import inspect
import json
import string
import tomllib
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

import wekaens.warnings
from wekaens.base.errors import counted, listing, option

_INNER_MODULES = ("wekaens.", "sklearn.", "contextlib")


@dataclass(frozen=True)
class Notice:
    # Its key in notices.toml.
    kind: str
    # Plain values, as JSON holds them.
    facts: dict[str, Any] = field(default_factory=dict, hash=False)
    # The data set, method or file that it is about.
    subject: str = ""

    def about(self, subject: str) -> "Notice":
        return replace(self, subject=f"{subject}: {self.subject}" if self.subject else subject)

    def __str__(self) -> str:
        sentence = _Wording().format(_entry(self.kind)[1], option="", kind=self.kind, **self.facts)
        return f"{self.subject}: {sentence}" if self.subject else sentence


def notice(kind: str, /, **facts: object) -> Notice:
    return Notice(kind, json.loads(json.dumps(facts, default=_plain)))


def _plain(fact: Any) -> object:
    if hasattr(fact, "tolist"):
        return fact.tolist()
    return list(fact) if isinstance(fact, Iterable) else str(fact)


@cache
def sentences() -> dict[str, tuple[str, str]]:
    """For each kind of notice: the name of its warning's class, and its sentence."""
    tables = tomllib.loads(Path(__file__).with_name("notices.toml").read_text(encoding="utf-8"))
    return {kind: (name, text) for name, table in tables.items() for kind, text in table.items()}


def _entry(kind: str) -> tuple[str, str]:
    """A decision that has no sentence of its own is told by its name."""
    return sentences().get(kind) or sentences()["decision"]


class _Wording(string.Formatter):
    """The top of notices.toml explains these formats."""

    def format_field(self, value: Any, format_spec: str) -> str:
        match format_spec.split(" "):
            case ["list", *most]:
                return listing(value, *map(int, most))
            case ["count", *noun]:
                return counted(value, " ".join(noun))
            case ["name", name]:
                return option(name, value or None)
            case ["name", name, constant]:
                return option(name, json.loads(constant))
            case ["pairs"]:
                return ", ".join(f"{old!r} as {new!r}" for old, new in list(value.items())[:5])
            case _ if "|" in format_spec:
                one, several = format_spec.split("|")
                return several if len(value) > 1 else one
        return format(value, format_spec)


def warn(*notices: Notice) -> None:
    """Give warnings that point at the line from which wekaens was called."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(_INNER_MODULES):
        frame, level = frame.f_back, level + 1
    for one in notices:
        warnings.warn(getattr(wekaens.warnings, _entry(one.kind)[0])(one), stacklevel=level)
