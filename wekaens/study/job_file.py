"""From a job file or a list of paths, and the flags that override them, to a job."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wekaens.bridge.packages import locate_package
from wekaens.core.errors import InputError, listing, unknown
from wekaens.core.parameters import given
from wekaens.data.folders import BUNDLED, data_files, locate, short_name
from wekaens.recipe.methods import as_pool_table, is_single_learner, with_parameters
from wekaens.store.versions import check_format
from wekaens.study.job import DEFAULT_METHODS, DEFAULT_REGRESSION_METHODS, FORMAT, Job, make_job
from wekaens.study.varying import flat_grid


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """What flags can change. None leaves the job as it is."""

    methods: Sequence[str] | None = None
    # For each method, parameters as in its table in a job file.
    parameters: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # Keys of every method's table.
    every_method: Mapping[str, Any] = field(default_factory=dict)
    # Besides the job's own.
    packages: Sequence[str] = ()
    # More keys of the job's grid.
    vary: Mapping[str, Any] = field(default_factory=dict)
    pool: str | None = None
    folds: int | None = None
    repeats: int | None = None
    test_percent: float | None = None
    test: str | Path | None = None
    # Keys of the job's top level, and of every data table.
    top_level: Mapping[str, Any] = field(default_factory=dict)
    reading: Mapping[str, Any] = field(default_factory=dict)
    data: str | Path | None = None
    datasets: Sequence[str] | None = None
    slow: bool = False


def read_job_file(path: Path) -> dict[str, Any]:
    try:
        document = tomllib.loads(locate(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise InputError(f"{path}: Not a valid UTF-8 TOML file: {error}. Correct it.") from error
    check_format(document.get("format"), FORMAT, str(path))
    if isinstance(methods := document.get("methods"), list):
        document["methods"] = {str(name): {} for name in methods}
    if isinstance(document.get("data"), str | dict):
        document["data"] = [document["data"]]
    return {"name": path.stem} | document


def load_job(sources: Sequence[str | Path | dict[str, Any]], overrides: Overrides) -> Job:
    """From a job file, and paths or tables of data, which take the place of the file's own."""
    job_files = [Path(one) for one in sources if not isinstance(one, dict) and _is_job_file(one)]
    data = [one for one in sources if isinstance(one, dict) or not _is_job_file(one)]
    if not job_files:
        document = {"data": [one if isinstance(one, dict) else str(one) for one in data]}
        return make_job(_overridden(document, overrides), Path())
    if len(job_files) > 1:
        raise InputError(f"There are {len(job_files)} job files. Give one at a time.")
    document = read_job_file(job_files[0])
    if data:
        document["data"] = [d if isinstance(d, dict) else str(locate(d).absolute()) for d in data]
    try:
        return make_job(_overridden(document, overrides), job_files[0].parent)
    except InputError as error:
        raise InputError(f"{job_files[0]}: {error}") from error


def _is_job_file(path: str | Path) -> bool:
    return str(path).lower().endswith(".toml")


def _table(value: object, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} is {value!r}, but should be a table. Write it as [{key}].")
    return dict(value)


def _overridden(document: dict[str, Any], flags: Overrides) -> dict[str, Any]:
    kinds = given(cv=flags.folds, split=flags.test_percent, **{"test-file": flags.test})
    if len(kinds) > 1:
        raise InputError("--folds, --test-percent and --test each choose a protocol. Give one.")
    protocol = _table(document.get("protocol", {}), "protocol") | given(
        kind=next(iter(kinds), None),
        folds=flags.folds,
        repeats=flags.repeats,
        test_percent=flags.test_percent,
    )
    grid = flat_grid(_table(document.get("vary", {}), "vary")) | flat_grid(flags.vary)
    packages = [str(locate_package(str(one))) for one in flags.packages]
    if isinstance(own := document.get("packages", []), list):
        document = document | {"packages": [*own, *packages]}
    document = document | {"vary": grid} | given(**flags.top_level)
    if isinstance(document.get("data"), list):
        document["data"] = _data(document["data"], flags)
    return document | {"protocol": protocol, "methods": _methods(document, flags)}


def _methods(document: Mapping[str, Any], flags: Overrides) -> dict[str, dict[str, Any]]:
    defined = _table(document.get("methods", {}), "methods")
    usual = DEFAULT_REGRESSION_METHODS if document.get("task") == "regression" else DEFAULT_METHODS
    names = list(defined or usual) if flags.methods is None else flags.methods
    methods = {name: _table(defined.get(name, {}), f"methods.{name}") for name in names}
    for name, parameters in flags.parameters.items():
        if name not in methods:
            raise unknown("method in --set", name, methods)
        methods[name] |= {
            key: parameters[key] for key in ("use", "weka", "python") if key in parameters
        }
    for name, table in methods.items():
        table |= given(**flags.every_method)
        if flags.pool and not is_single_learner(name, table):
            own = table.get("pool")
            is_change = isinstance(own, Mapping) and not {"learners", "base"} & own.keys()
            table["pool"] = (as_pool_table(own) if is_change else {}) | {"use": flags.pool}
    for name, parameters in flags.parameters.items():
        methods[name] = with_parameters(methods[name], parameters)
    return methods


def _data(entries: list[Any], flags: Overrides) -> list[dict[str, Any]]:
    changes = given(
        test=flags.test and str(locate(flags.test).absolute()),
        slow=() if flags.slow else None,
        **{"class" if key == "target" else key: value for key, value in flags.reading.items()},
    )
    tables = [{"path": one} if isinstance(one, str) else _table(one, "data") for one in entries]
    if flags.datasets is not None:
        names = [data_name(table) for table in tables]
        for name in set(flags.datasets) - set(names):
            raise unknown("data set", name, names)
        tables = [table for table in tables if data_name(table) in flags.datasets]
    if flags.data is not None:
        files = data_files(locate(flags.data))[0]
        tables = [table | _own_copy(data_name(table), files, flags.data) for table in tables]
    return [table | changes for table in tables]


def data_name(entry: str | Mapping[str, Any]) -> str:
    table = {"path": entry} if isinstance(entry, str) else entry
    return table.get("name") or short_name(Path(str(table.get("path")).removeprefix(BUNDLED)))


def _own_copy(name: str, files: list[Path], folder: str | Path) -> dict[str, str]:
    copies = [path for path in files if short_name(path) == name]
    if not copies:
        raise InputError(
            f"{folder} has no data file named {name!r}. Add it, or leave it out with --datasets."
        )
    if len({path.read_bytes() for path in copies}) > 1:
        raise InputError(
            f"{folder} has different files named {name!r}: {listing(map(str, copies))}. "
            "Give a folder that has one."
        )
    return {"name": name, "path": str(copies[0].absolute())}
