"""What the terminal shows: results on stdout, and progress and notices on stderr."""

import re
import sys
import time
from collections.abc import Iterable, Sequence
from datetime import timedelta
from typing import TextIO

from wekaens.core.listener import Listener

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?[\d,.]+( ± [\d.]+)?|n/a|")
_LOG_SECONDS = 15


def _visible(text: str) -> str:
    """Control characters in a user's names must not steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def show(text: str = "", stream: TextIO | None = None) -> None:
    print(_visible(text), file=stream or sys.stdout, flush=True)


def tell(text: str) -> None:
    show(text, sys.stderr)


def table(rows: Iterable[Iterable[object]]) -> str:
    """Aligned columns under the first row, with numbers to the right."""
    from rich.cells import cell_len

    cells = [[_visible(str(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    padded: list[Sequence[str]] = []
    for column in zip(*cells, strict=True):
        width, numeric = max(map(cell_len, column)), all(map(_NUMBER.fullmatch, column[1:]))
        gaps = [(cell, " " * (width - cell_len(cell))) for cell in column]
        padded.append([gap + cell if numeric else cell + gap for cell, gap in gaps])
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


class Terminal(Listener):
    """Progress is one line that is redrawn, or a line now and then where stderr is a log."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty()
        self._drawn = 0

    def notice(self, text: str) -> None:
        self.status(f"Warning: {text}")

    def status(self, text: str) -> None:
        self._draw("")
        tell(text)

    def begin(self, done: int, to_do: int, effort: float) -> None:
        self._done, self._total, self._effort, self._spent = done, done + to_do, effort, 0.0
        self._began = self._shown = time.monotonic()
        self.status(f"{done} done, {to_do} to do")

    def advance(self, tasks: int, effort: float) -> None:
        self._done, self._spent = min(self._done + tasks, self._total), self._spent + effort
        now, share = time.monotonic(), self._spent / self._effort
        if share > 1 - 1e-9:
            self.status(f"{self._total}/{self._total} done in {_clock(now - self._began)}")
        elif now - self._shown > (0.1 if self._redraws else _LOG_SECONDS):
            self._shown, left = now, (now - self._began) * (1 - share) / share
            bar = f"[{'#' * round(24 * share):-<24}]"
            line = f"{bar} {self._done}/{self._total} done, about {_clock(left)} left"
            (self._draw if self._redraws else tell)(line)

    def _draw(self, line: str) -> None:
        if line or self._drawn:
            print(f"\r{' ' * self._drawn}\r{line}", end="", file=sys.stderr, flush=True)
        self._drawn = len(line)


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
