"""How long work tells its caller what is going on."""

import inspect
import warnings

from wekaens.core.flags import with_arguments

_INNER = ("wekaens.", "sklearn.", "contextlib")


class WekaensWarning(UserWarning):
    """Something about the data or the run that a user should know.

    Examples
    --------
    >>> import warnings, wekaens
    >>> with warnings.catch_warnings(action="ignore", category=wekaens.WekaensWarning):
    ...     frame = wekaens.read_arff("bundled:iris")
    """


def warn(text: str) -> None:
    """A warning that points at the line from which wekaens was called."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(_INNER):
        frame, level = frame.f_back, level + 1
    warnings.warn(with_arguments(text), WekaensWarning, stacklevel=level)


class Listener:
    """Notices become warnings, and the rest is dropped. The command line shows it all."""

    def notice(self, text: str) -> None:
        warn(text)

    def status(self, text: str) -> None:
        pass

    def progress(self, text: str) -> None:
        """A status that the next one outdates, and that need not be shown."""

    def traceback(self, text: str) -> None:
        pass

    def begin(self, done: int, to_do: int, effort: float) -> None:
        pass

    def advance(self, tasks: int, effort: float) -> None:
        pass

    def end(self) -> None:
        """The work that `begin` announced is over, finished or not."""


class Recording(Listener):
    """Passes all on, and keeps the notices."""

    def __init__(self, listener: Listener) -> None:
        self._listener, self.notices = listener, list[str]()
        for name in ("status", "progress", "traceback", "begin", "advance", "end"):
            setattr(self, name, getattr(listener, name))

    def notice(self, text: str) -> None:
        self.notices.append(text)
        self._listener.notice(text)
