"""How long work tells its caller what is going on."""

import warnings


class WekaensWarning(UserWarning):
    """Something about the data or the run that a user should know."""


class Listener:
    """Notices become warnings, and the rest is dropped. The command line shows it all."""

    def notice(self, text: str) -> None:
        warnings.warn(text, WekaensWarning, stacklevel=2)

    def status(self, text: str) -> None:
        pass

    def begin(self, done: int, to_do: int, effort: float) -> None:
        pass

    def advance(self, tasks: int, effort: float) -> None:
        pass
