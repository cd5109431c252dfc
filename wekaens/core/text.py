"""Users' text: lists of names in it, and making it safe to show."""

import re

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    """Control characters as their escapes, so that they steer no terminal or typesetter."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def split_names(text: str) -> list[str]:
    """At its commas, though not in a Weka option string or in a varied method's name."""
    if text.startswith("weka.") and " -" in text:
        return [text.strip()]
    return [name.strip() for name in re.split(r",(?![^\[]*=[^\[]*\])", text) if name.strip()]
