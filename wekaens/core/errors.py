"""The errors that users see. Each message names the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches


class WekaensError(Exception):
    """Base of every error that wekaens raises on purpose.

    Examples
    --------
    >>> import wekaens
    >>> issubclass(wekaens.InputError, wekaens.WekaensError)
    True
    """


class InputError(WekaensError, ValueError):
    """A file, name or parameter is wrong. The message names the cause and the remedy.

    Examples
    --------
    >>> import wekaens
    >>> try:
    ...     wekaens.select([[[1, 0]]], [0], "gredy")
    ... except wekaens.InputError as error:
    ...     print(error)
    Unknown method 'gredy'. Did you mean 'greedy'?
    """


class TrainingError(WekaensError):
    """Weka failed, or ran out of time, on valid input."""


class HeapFullError(TrainingError):
    """The Java heap is too small for the work."""


class TimeUpError(TrainingError):
    """The work passed its time limit, and was stopped."""


def listing(names: Iterable[str], most: int = 12) -> str:
    """Quote names for a message, cutting a long list short."""
    names = list(names)
    shown = ", ".join(repr(name) for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def nearest(name: str, valid: Iterable[str]) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in valid}
    close = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    return by_lower_case[close[0]] if close else None


def unknown(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """The error for a misspelt name, with the nearest valid one."""
    valid = list(valid)
    if meant := nearest(name, valid):
        remedy = f"Did you mean {meant!r}?"
    elif valid:
        remedy = f"Choose from {listing(valid, most=30)}."
    else:
        remedy = "None is accepted here: remove it."
    return InputError(f"Unknown {kind} {name!r}. {remedy}")


def message_of(error: BaseException) -> str:
    """One line for any error, with the notes that say where a user's code raised it."""
    if isinstance(error, MemoryError):
        return "Python ran out of memory. Use less data, fewer --threads, or a larger machine."
    text = str(error) if isinstance(error, WekaensError) else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", ())])
