"""What the terminal shows: results on stdout, and progress and notices on stderr."""

import io
import logging
import re
import shutil
import sys
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from wekaens.base.errors import PROGRESS, log
from wekaens.base.text import visible
from wekaens.warnings import WekaensNote, WekaensWarning

if TYPE_CHECKING:
    from wekaens.report.tables import Table as ReportTable

_NUMBER = re.compile(r"[-+]?[\d,.]+%?( ± [\d.]+)?|n/a|")
_QUIET_SECONDS = 5


def show(text: str = "", stream: TextIO | None = None) -> None:
    if sys.stderr.isatty():  # over any line of progress
        sys.stderr.write(" " * (shutil.get_terminal_size().columns - 1) + "\r")
        sys.stderr.flush()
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
    for part in tables:
        # A line may end only with a sentence, so that a figure stays beside its words.
        note = part.note.replace(". ", ".\n")
        show(f"\n{part.title}\n{table([part.header, *part.rows])}\n{note}".rstrip())


class _Status(logging.Handler):
    """Shows the log. Progress is one line that changes, or a line now and then in a file."""

    def __init__(self) -> None:
        super().__init__()
        self._shown = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        text, is_live = record.getMessage(), sys.stderr.isatty()
        if record.levelno == PROGRESS and is_live:
            width = shutil.get_terminal_size().columns - 1
            print(f"{visible(text):{width}.{width}}", end="\r", file=sys.stderr, flush=True)
        elif record.levelno != PROGRESS or time.monotonic() - self._shown > _QUIET_SECONDS:
            self._shown = time.monotonic()
            tell(text)


@contextmanager
def on_terminal(with_tracebacks: bool) -> Iterator[None]:
    """Show our log and our warnings, for as long as a command runs."""

    def show_warning(message: object, category: type[Warning], *_: Any, **__: Any) -> None:
        kind = "Warning" if issubclass(category, WekaensWarning) else category.__name__
        tell(str(message) if category is WekaensNote else f"{kind}: {message}")

    log.addHandler(handler := _Status())
    log.setLevel(logging.DEBUG if with_tracebacks else PROGRESS)
    try:
        with warnings.catch_warnings(action="always", category=WekaensWarning):
            warnings.showwarning = show_warning
            yield
    finally:
        log.removeHandler(handler)
        log.setLevel(logging.NOTSET)
