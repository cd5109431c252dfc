"""Users' text: one spelling for each number and label, lists of names, and safe display."""

import re
from collections.abc import Iterable
from numbers import Integral, Real

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    """Control characters as their escapes, so that they steer no terminal or typesetter."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def split_names(text: str) -> list[str]:
    """At its commas, though not in a Weka option string or in a varied method's name."""
    if text.startswith("weka.") and " -" in text:
        return [text.strip()]
    return [name.strip() for name in re.split(r",(?![^\[]*=[^\[]*\])", text) if name.strip()]


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def label_text(value: object) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return number_text(float(value))
    return str(value)


def joined_by_and(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last
