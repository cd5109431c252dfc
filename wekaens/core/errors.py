"""The errors that users see. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class WekaensError(Exception):
    """Base of every error that wekaens raises on purpose."""


class InputError(WekaensError, ValueError):
    """A file, name or parameter is wrong."""


class TrainingError(WekaensError):
    """Weka failed, or ran out of time, on valid input."""


class HeapFullError(TrainingError):
    """The Java heap is too small for the work."""


def listing(names: Iterable[str], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def unknown(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest valid one."""
    by_lower_case = {choice.lower(): choice for choice in valid}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    if nearest:
        remedy = f"Did you mean {by_lower_case[nearest[0]]!r}?"
    elif by_lower_case:
        remedy = f"Choose from {listing(by_lower_case.values(), most=30)}."
    else:
        remedy = "None is accepted here: remove it."
    return InputError(f"Unknown {kind} {name!r}. {remedy}")
