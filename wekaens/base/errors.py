"""What users are told: errors and progress. A message names the cause and the remedy."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches

log = logging.getLogger("wekaens")
# The level of a status that the next one outdates.
PROGRESS = 15
_MOST_CHOICES = 20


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


class WrongTaskError(InputError):
    """What was asked suits only classification, or only regression."""


class TrainingError(WekaensError):
    """Weka failed, or ran out of time, on valid input."""


class HeapFullError(TrainingError):
    """The Java heap is too small for the work."""


class TimeUpError(TrainingError):
    """The work passed its time limit, and was stopped."""


def as_argument(name: str, value: object) -> str:
    """Spell an option as Python takes it."""
    shown = repr(value).replace("'", '"')
    return f"`{name}`" if value is None else f"{name}={shown}"


Spelling = Callable[[str, object], str]
spelling: ContextVar[Spelling] = ContextVar("spelling", default=as_argument)


def option(name: str, value: object = None) -> str:
    """Name an option in a message, as this user types it: as a flag or as an argument."""
    return spelling.get()(name, value)


@contextmanager
def spelt_by(door: Spelling) -> Iterator[None]:
    token = spelling.set(door)
    try:
        yield
    finally:
        spelling.reset(token)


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
    elif len(valid) > _MOST_CHOICES:
        closest = get_close_matches(name, valid, n=5, cutoff=0)
        remedy = f"The nearest of {len(valid):,} are {listing(closest)}."
    elif valid:
        remedy = f"Choose from {listing(valid, _MOST_CHOICES)}."
    else:
        remedy = "None is accepted here: remove it."
    return InputError(f"Unknown {kind} {name!r}. {remedy}")


def message_of(error: BaseException) -> str:
    """One line for any error, with the notes that say where a user's code raised it."""
    if isinstance(error, MemoryError):
        return (
            f"Python ran out of memory. Use less data, fewer {option('threads')}, or a larger "
            "machine."
        )
    text = str(error) if isinstance(error, WekaensError) else f"{type(error).__name__}: {error}"
    return " ".join([text, *getattr(error, "__notes__", ())])
