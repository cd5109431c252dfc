"""The entry point: the commands, and what becomes of errors."""

import gc
import inspect
import io
import os
import signal
import sys
import textwrap
import threading
import traceback
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from wekaens.base.errors import InputError, WekaensError, message_of, spelt_by
from wekaens.base.version import VERSION
from wekaens.cli import about, data, models, studies
from wekaens.cli.options import as_flag
from wekaens.cli.terminal import on_terminal, show, tell

FAILED, WRONG_INPUT, INTERRUPTED = 1, 2, 130

COMMANDS: dict[str, Callable[..., None]] = {
    "demo": studies.demo,
    "init": studies.init,
    "run": studies.run,
    "reproduce": studies.reproduce,
    "report": studies.report,
    "select": studies.select,
    "fit": models.fit,
    "predict": models.predict,
    "evaluate": models.evaluate,
    "explain": models.explain,
    "show": models.show_model,
    "export": models.export,
    "prune": models.prune,
    "info": data.info,
    "convert": data.convert,
    "list": about.list_names,
    "doctor": about.doctor,
}


class _WithPanels(TyperCommand):
    """Typer draws its own panels with rich, whose import would double the time of --help."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        panels: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                panels.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(
                    record
                )
        for title, records in panels.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"\nExamples:\n{textwrap.indent(self.epilog or '', '  ')}\n")


def _version(wanted: bool) -> None:
    if wanted:
        show(f"wekaens {VERSION}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, help="Show the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Show tracebacks.")] = False,
) -> None:
    """Selective ensembles on real Weka. Start with `wekaens demo`."""


def _app(arguments: list[str]) -> typer.Typer:
    """With only the command that is named, since typer is slow to build the flags of all."""
    app = typer.Typer(
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        add_completion=False,
        no_args_is_help=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    for name in [word for word in arguments[:1] if word in COMMANDS] or COMMANDS:
        summary, examples = inspect.cleandoc(COMMANDS[name].__doc__ or "").split("\n\n")
        app.command(name, cls=_WithPanels, help=summary, epilog=examples)(COMMANDS[name])
    return app


def exit_status(arguments: list[str]) -> int:
    """Run one command."""
    try:
        with on_terminal("--debug" in arguments), spelt_by(as_flag):
            words = [word for word in arguments if word != "--debug"]
            _app(words)(words, prog_name="wekaens")
    except SystemExit as leaving:
        return int(leaving.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if "--debug" in arguments:
            tell(traceback.format_exc())
        if isinstance(error, WekaensError | MemoryError) or hasattr(error, "__notes__"):
            tell(f"Error: {message_of(error)}")
        else:
            tell(f"Unexpected error: {message_of(error)}. --debug shows where.")
        return WRONG_INPUT if isinstance(error, InputError) else FAILED
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # A thread that comes back from Java should not wait 5 ms for its turn in Python.
    sys.setswitchinterval(0.0005)
    # Imports and records make many objects that all stay, so searching them often is wasted.
    gc.set_threshold(5000)
    status = exit_status(sys.argv[1:])
    gc.freeze()  # nor need they be searched on the way out
    if any(thread.name == "weka" for thread in threading.enumerate()):
        os._exit(status)  # a learner ignores its interruption; all output has been flushed
    sys.exit(status)
