"""The flags that commands share. Each goes by the name of Python's argument."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Argument, Option

from wekaens.cli import parsing

Command = Callable[..., None]

Model = Annotated[Path, Argument(metavar="MODEL", help="A model file from `wekaens fit`.")]
Data = Annotated[str, Argument(metavar="DATA", help="An ARFF, CSV, Excel, Parquet or LibSVM file.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


class Flag(NamedTuple):
    # As it is typed, and then what stands for its value, if it takes one.
    usage: str
    help: str
    kind: Any = str
    parse: Callable[[Any], Any] | None = None
    least: int | None = None
    most: int | None = None


def _names(usage: str, text: str) -> Flag:
    return Flag(usage, text, list[str], parsing.names)


LAYOUT = {
    "encoding": Flag("--encoding E", "Of the data. Default: utf-8."),
    "decimal": Flag("--decimal MARK", "A CSV file's decimal mark, . or ,"),
    "no_header": Flag("--no-header", "The table's first row is data.", bool),
    "sheet": Flag("--sheet NAME", "The sheet of a workbook."),
    "rows": Flag("--rows FIRST:LAST", "The lines that hold the table, with its header."),
    "date_order": Flag("--date-order ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024."),
}
COLUMNS = {
    "target": Flag("--class NAME", "The class: a name, a position, first or last (default)."),
    "task": Flag("--task TASK", "classification (default) or regression."),
    "ignore": _names("--ignore A,B", "Columns to leave out."),
    "nominal": _names("--nominal A,B", "Columns to take as labels."),
    "text": _names("--text A,B", "Columns whose words are features."),
    "group": Flag("--group COL", "Rows with one value here stay together."),
    "time_column": Flag("--time-column COL", "Train on the past, and test on what follows."),
    "positive": Flag("--positive LABEL", "The label to find. Default: the rarer of two."),
}
FITTING = {
    "pool": Flag("--pool NAME", "The pool that every selector chooses from."),
    "filters": Flag("--filter OPTIONS", "A Weka filter, fitted on training rows.", list[str]),
    "select_features": Flag("--select-features N", "Keep the N best, inside validation.", int),
    "min_sensitivity": Flag("--min-sensitivity P", "Set the threshold to find this share.", float),
    "cost": Flag("--cost fn=10,fp=1", "Set the threshold for these costs.", str, parsing.costs),
    "vote": Flag("--vote HOW", "average or majority, for every selector."),
    "time_limit": Flag("--time-limit SECONDS", "Select from what finishes in time.", float),
    "seed": Flag("--seed N", "Default: 1.", int),
}
PROTOCOL = {
    "folds": Flag("--folds N", "Cross-validate. Default: 10.", int),
    "test_percent": Flag("--test-percent P", "Hold out this share of the rows instead.", float),
    "test": Flag("--test FILE", "Score on this file instead."),
    "fold_column": Flag("--fold-column COL", "Use the folds that this column gives instead."),
    "repeats": Flag("--repeats N", "Times to repeat the protocol.", int, least=1),
    "data": Flag("--data DIR", "Your own copies of the job's data sets.", Path),
    "datasets": _names("--datasets A,B", "Only these of the job's sets."),
    "slow": Flag("--slow", "Also run what the job marks as slow.", bool),
}
FOCUS = {
    "metric": Flag("--metric NAME", "What the report ranks and tests by."),
    "control": Flag("--control METHOD", "Compare the others with this one."),
    "rope": Flag("--rope SIZE", "A smaller difference is none. Default: 0.01.", float),
    "rename": Flag(
        "--rename OLD=NEW", "Show a method under another name.", list[str], parsing.new_names
    ),
}
INTERVALS = {
    "interval": Flag("--interval P", "In regression, an interval for this share of rows.", float),
    "scaled": Flag("--scaled", "Let its width follow the size of the prediction.", bool),
}
BY = Flag("--by COL", "Also give the main figures for each value of this column.")
MACHINE = {
    "bom": Flag("--bom", "Begin CSV files with the byte-order mark that Excel needs.", bool),
    "threads": Flag("--threads N", "Default: every core.", int, least=1, most=1024),
    "heap": Flag("--heap SIZE", "Java's heap, such as 4g."),
    "packages": Flag("--package PATH", "A Weka add-on: its folder, zip, jar or name.", list[str]),
    "timeout": Flag("--timeout SECONDS", "The most work for one task.", float),
    "workers": Flag("--workers N", "Start a local Dask cluster.", int, least=1),
    "scheduler": Flag("--scheduler ADDRESS", "Join a Dask cluster."),
}
ONE_MODEL = ("bom", "threads", "heap", "packages")
_PANELS = {
    "Columns": COLUMNS,
    "Fitting": FITTING,
    "Rows to train and test on": PROTOCOL,
    "The report": FOCUS,
    "Intervals": INTERVALS,
    "Reading the file": LAYOUT,
    "The machine": MACHINE,
}


def takes(*shared: str, **own: Flag) -> Callable[[Command], Command]:
    """Give a command these flags. Those that the user types reach its `**options`, parsed."""
    panel_of = {name: title for title, panel in _PANELS.items() for name in panel if name in shared}
    flags = own | {name: _PANELS[title][name] for name, title in panel_of.items()}

    def decorate(command: Command) -> Command:
        @wraps(command)
        def parsed(**values: Any) -> None:
            for name, flag in flags.items():
                if (value := values.pop(name)) is not None and value != []:
                    values[name] = flag.parse(value) if flag.parse else value
            command(**values)

        *plain, _ = inspect.signature(command).parameters.values()
        added = [_parameter(name, flag, panel_of.get(name)) for name, flag in flags.items()]
        parsed.__signature__ = inspect.Signature([*plain, *added])  # type: ignore[attr-defined]
        return parsed

    return decorate


def _parameter(name: str, flag: Flag, panel: str | None) -> inspect.Parameter:
    spelling, _, metavar = flag.usage.partition(" ")
    limits: dict[str, Any] = {"min": flag.least, "max": flag.most}
    option = Option(spelling, metavar=metavar, help=flag.help, rich_help_panel=panel, **limits)
    kind: Any = Annotated[flag.kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
