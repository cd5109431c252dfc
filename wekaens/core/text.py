"""Users' text, made safe to show."""

import re

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    """Control characters as their escapes, so that they steer no terminal or typesetter."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
