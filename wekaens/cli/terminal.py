"""What the terminal shows: results on stdout, and progress and notices on stderr."""

import io
import re
import sys
import time
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, TextIO

from wekaens.core.listener import Listener
from wekaens.core.text import visible

if TYPE_CHECKING:
    from rich.progress import Progress

    from wekaens.report.tables import Table as ReportTable

_NUMBER = re.compile(r"[-+]?[\d,.]+( ± [\d.]+)?|n/a|")
_LOG_SECONDS, _PROGRESS_SECONDS = 15, 1


def show(text: str = "", stream: TextIO | None = None) -> None:
    print(visible(text), file=stream or sys.stdout, flush=True)


def tell(text: str) -> None:
    show(text, sys.stderr)


def table(rows: Iterable[Iterable[object]]) -> str:
    """Aligned columns under the first row, with numbers to the right."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    header, *body = [[visible(str(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    drawn = Table(box=None, pad_edge=False)
    for index, title in enumerate(header):
        numeric = all(_NUMBER.fullmatch(row[index]) for row in body)
        drawn.add_column(Text(title), justify="right" if numeric else "left", no_wrap=True)
    for row in body:
        drawn.add_row(*map(Text, row))
    # So wide that no cell is ever cut.
    Console(file=(text := io.StringIO()), width=10**6, color_system=None).print(drawn)
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())


def show_tables(tables: Iterable["ReportTable"]) -> None:
    for one in tables:
        show(f"\n{one.title}\n{table([one.header, *one.rows])}\n{one.note}".rstrip())


class Terminal(Listener):
    """Progress is a bar, or a line now and then where stderr is a log."""

    # Set by --debug.
    shows_tracebacks = False

    def __init__(self) -> None:
        self._bar: Progress | None = None
        self._logged = time.monotonic()

    def notice(self, text: str) -> None:
        self.status(f"Warning: {text}")

    def status(self, text: str) -> None:
        tell(text)

    def progress(self, text: str) -> None:
        if time.monotonic() - self._logged > _PROGRESS_SECONDS:
            self._logged = time.monotonic()
            self.status(text)

    def traceback(self, text: str) -> None:
        if self.shows_tracebacks:
            tell(text)

    def begin(self, done: int, to_do: int, effort: float) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self._done, self._total, self._effort, self._spent = done, done + to_do, effort, 0.0
        self._began = self._logged = time.monotonic()
        self.status(f"{done} done, {to_do} to do")
        if sys.stderr.isatty():
            self._bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False
            )
            self._task = self._bar.add_task(f"{done}/{self._total}", total=effort)
            self._bar.start()

    def advance(self, tasks: int, effort: float) -> None:
        self._done, self._spent = min(self._done + tasks, self._total), self._spent + effort
        now, share = time.monotonic(), self._spent / self._effort
        count = f"{self._done}/{self._total}"
        if share > 1 - 1e-9:
            self.end()
            self.status(f"{count} done in {_clock(now - self._began)}")
        elif self._bar:
            self._bar.update(self._task, advance=effort, description=count)
        elif now - self._logged > _LOG_SECONDS:
            self._logged, left = now, (now - self._began) * (1 - share) / share
            self.status(f"{count} done, about {_clock(left)} left")

    def end(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
