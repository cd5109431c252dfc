"""The flags that several commands share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

from wekaens.core.errors import InputError

if TYPE_CHECKING:
    from wekaens.bridge.queue import Lane
    from wekaens.data.sheet import ReadOptions
    from wekaens.study.executors import Resources


def _flag(name: str, metavar: str, text: str, **more: Any) -> Any:
    return Option(name, metavar=metavar, help=text, **more)


Model = Annotated[Path, Argument(metavar="MODEL", help="A model file from `wekaens fit`.")]
Data = Annotated[str, Argument(metavar="DATA", help="An ARFF, CSV, Excel or LibSVM file.")]
Out = Annotated[Path, _flag("--out", "DIR", "The folder for results.")]
Seed = Annotated[int | None, _flag("--seed", "N", "Default: 1.", min=0)]
Repeats = Annotated[int | None, _flag("--repeats", "N", "Times to repeat the protocol.", min=1)]
Target = Annotated[
    str | None, _flag("--class", "NAME", "The class: a name, a position, first or last (default).")
]
Ignore = Annotated[list[str] | None, _flag("--ignore", "A,B", "Columns to leave out.")]
Nominal = Annotated[list[str] | None, _flag("--nominal", "A,B", "Columns to take as labels.")]
Encoding = Annotated[str | None, _flag("--encoding", "E", "Of the data. Default: utf-8.")]
Decimal = Annotated[str | None, _flag("--decimal", "MARK", "A CSV file's decimal mark, . or ,")]
Sheet = Annotated[str | None, _flag("--sheet", "NAME", "The sheet of a workbook.")]
Text = Annotated[list[str] | None, _flag("--text", "A,B", "Columns whose words are features.")]
Group = Annotated[str | None, _flag("--group", "COL", "Rows with one value here stay together.")]
Positive = Annotated[
    str | None, _flag("--positive", "LABEL", "The label to find. Default: the rarer of two.")
]
SelectFeatures = Annotated[
    int | None, _flag("--select-features", "N", "Keep the N best, inside validation.", min=1)
]
MinSensitivity = Annotated[
    float | None, _flag("--min-sensitivity", "P", "Set the threshold to find this share.")
]
Cost = Annotated[str | None, _flag("--cost", "fn=10,fp=1", "Set the threshold for these costs.")]
Metric = Annotated[str | None, _flag("--metric", "NAME", "What the report ranks and tests by.")]
Control = Annotated[str | None, _flag("--control", "METHOD", "Compare the others with this one.")]
Rope = Annotated[
    float | None, _flag("--rope", "SIZE", "A smaller difference is none. Default: 0.01.")
]
Packages = Annotated[
    list[str] | None, _flag("--package", "PATH", "A Weka add-on: its folder, zip, jar or name.")
]
TimeLimit = Annotated[
    float | None, _flag("--time-limit", "SECONDS", "Select from the learners that finish in time.")
]
Task = Annotated[str | None, _flag("--task", "TASK", "classification (default) or regression.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
NoHeader = Annotated[bool, Option("--no-header", help="The table's first row is data.")]
Filters = Annotated[
    list[str] | None, _flag("--filter", "OPTIONS", "A Weka filter, fitted on training rows.")
]
Pool = Annotated[str | None, _flag("--pool", "NAME", "The pool that every selector chooses from.")]
Settings = Annotated[list[str] | None, _flag("--set", "KEY=VALUE", "A parameter of the selector.")]
OwnData = Annotated[Path | None, _flag("--data", "DIR", "Your own copies of the job's data sets.")]
Datasets = Annotated[list[str] | None, _flag("--datasets", "A,B", "Only these of the job's sets.")]
Slow = Annotated[bool, Option("--slow", help="Also run what the job marks as slow.")]
Threads = Annotated[int | None, _flag("--threads", "N", "Default: every core.", min=1, max=1024)]
Heap = Annotated[str | None, _flag("--heap", "SIZE", "Java's heap, such as 4g.")]
Timeout = Annotated[float | None, _flag("--timeout", "SECONDS", "The most work for one task.")]
WorkerCount = Annotated[int | None, _flag("--workers", "N", "Start a local Dask cluster.", min=1)]
Scheduler = Annotated[str | None, _flag("--scheduler", "ADDRESS", "Join a Dask cluster.")]


def names(values: list[str] | None) -> tuple[str, ...] | None:
    """From a flag that may be repeated, and may list several with commas."""
    if not values:
        return None
    # A Weka option string may hold commas of its own, and so may a varied method's name.
    lists = [
        [one] if one.startswith("weka.") and " -" in one else re.split(r",(?![^\[]*=[^\[]*\])", one)
        for one in values
    ]
    return tuple(name.strip() for some in lists for name in some if name.strip())


def settings(values: list[str] | None) -> dict[str, Any]:
    """KEY=VALUE pairs as a table. Dots in a key nest, and a value is TOML or else plain text."""
    table: dict[str, Any] = {}
    for text in values or ():
        key, equals, value = text.partition("=")
        *outer, last = key.strip().split(".")
        inner = table
        for part in outer:
            inner = inner.setdefault(part, {}) if isinstance(inner, dict) else inner
        if not equals or not isinstance(inner, dict):
            raise InputError(f"--set {text} will not do. Write KEY=VALUE, once for each key.")
        inner[last] = _value(value)
    return table


def _value(text: str) -> Any:
    import tomllib

    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()


def grid(values: list[str] | None) -> dict[str, list[Any]]:
    """From KEY=A,B,C."""
    pairs = [text.partition("=") for text in values or ()]
    for key, _, listed in pairs:
        if not listed:
            raise InputError(f"--vary {key} will not do. Write KEY=A,B,C.")
    return {key.strip(): [_value(one) for one in listed.split(",")] for key, _, listed in pairs}


def reading(context: Context) -> dict[str, Any]:
    """Those of a command's flags that say how to read data, as keys of a job's data table."""
    flags = context.params
    lists = {key: names(flags.get(key)) for key in ("ignore", "nominal", "text")}
    single = ("target", "encoding", "decimal", "group", "positive", "fold_column")
    values = {key: flags.get(key) for key in single}
    values["no_header"] = flags.get("no_header") or None
    values["sheet"] = flags.get("sheet_name")
    return {key: value for key, value in (lists | values).items() if value is not None}


def goal(metric: str | None, min_sensitivity: float | None, cost: str | None) -> dict[str, Any]:
    """As keys of a method's table."""
    if cost is not None and "=" not in cost:
        raise InputError(f"--cost {cost} will not do. Write it as --cost fn=10,fp=1.")
    costs = None if cost is None else settings(cost.split(","))
    return {"goal": metric, "min_sensitivity": min_sensitivity, "cost": costs}


@contextmanager
def lane(context: Context) -> Iterator["Lane"]:
    """Java as the command's --threads, --heap and --package ask for it."""
    from wekaens.bridge.queue import one_lane
    from wekaens.learners.weka_packages import load_packages

    flags = context.params
    with one_lane(flags.get("threads"), flags.get("heap")) as found:
        load_packages(flags.get("packages") or ())
        yield found


def read_options(context: Context) -> "ReadOptions":
    from wekaens.core.parameters import checked, given
    from wekaens.data.sheet import ReadOptions

    task = given(task=context.params.get("task"))
    return checked(ReadOptions, reading(context) | task, "Flags")


def resources(context: Context) -> "Resources":
    from wekaens.core.parameters import checked
    from wekaens.study.executors import Resources

    keys = ("threads", "heap", "timeout", "workers", "scheduler")
    return checked(Resources, {key: context.params.get(key) for key in keys}, "Flags")
