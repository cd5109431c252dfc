"""From a job file or a list of data, and the options that override them, to a job.

An option is a flag, an argument in Python, or a key at the top of a job file. One that belongs in
an inner table goes to each of those. The file's is a default there, and the caller's wins.
"""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from wekaens.bridge.packages import locate_package
from wekaens.core.errors import InputError, listing, unknown
from wekaens.core.parameters import field_names, given, listed, only
from wekaens.data.folders import BUNDLED, data_files, locate, short_name, stored_prediction_files
from wekaens.data.options import ReadOptions
from wekaens.recipe.methods import Options, as_pool_table, is_single_learner, with_parameters
from wekaens.store.versions import check_format
from wekaens.study.job import (
    DEFAULT_METHODS,
    DEFAULT_REGRESSION_METHODS,
    DEFAULT_STORED_METHODS,
    FORMAT,
    Job,
    JobTables,
    make_job,
)
from wekaens.study.varying import flat_grid

Table = dict[str, Any]

_READING = [*(key for key in field_names(ReadOptions) if key != "task"), "class", "fold_column"]
_PROTOCOL_KINDS = {"folds": "cv", "test_percent": "split", "test": "test-file"}
_INNER = [*_READING, *_PROTOCOL_KINDS, "repeats", "datasets", "slow"]
# `parameters` has a table for each method, and `data` is a folder with other copies of the data.
_OF_CALLER = ["methods", "parameters", "data"]
_OF_COMPARISONS = ["vary", "label_noise", "control", "metric", "redo", "datasets", *_PROTOCOL_KINDS]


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


def load_job(
    sources: Sequence[str | PathLike[str] | Table],
    options: Mapping[str, Any],
    for_one_model: bool = False,
) -> Job:
    """Paths or tables of data among the sources take the place of a job file's own."""
    job_files = [Path(str(one)) for one in sources if _is_job_file(one)]
    data = [_data_table(one) for one in sources if not _is_job_file(one)]
    if not job_files:
        return make_job(_with_options({"data": data}, given(**options), Path()), Path())
    if len(job_files) > 1:
        raise InputError(f"There are {len(job_files)} job files. Give one at a time.")
    path, notices = job_files[0], list[str]()
    document = read_job_file(path)
    if for_one_model:
        document = {key: value for key, value in document.items() if key not in _OF_COMPARISONS}
    if isinstance(document.get("out"), str):
        document["out"] = path.parent / document["out"]
    try:
        if data:
            document["data"], notices = _in_its_place(data, document.get("data", []), path.parent)
        job = make_job(_with_options(document, given(**options), path.parent), path.parent)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return replace(job, notices=tuple(notices))


def _is_job_file(source: object) -> bool:
    return not isinstance(source, dict) and str(source).lower().endswith(".toml")


def _table(value: object, key: str) -> Table:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} is {value!r}, but should be a table. Write it as [{key}].")
    return {
        "class" if key == "data" and name == "target" else name: one for name, one in value.items()
    }


def _data_table(entry: object) -> Table:
    return {"path": fspath(entry)} if isinstance(entry, str | PathLike) else _table(entry, "data")


def _in_its_place(data: list[Table], own: list[Any], folder: Path) -> tuple[list[Table], list[str]]:
    """A file that the job names too is read as the job says. Also returns notices."""
    said = [table for table in map(_data_table, own) if only(table, _READING)]
    tables, notices = [], []
    for table in data:
        path = locate(table["path"]).absolute() if "path" in table else None
        same = [one for one in said if path and _names_file(str(one.get("path")), folder, path)]
        tables.append(only(next(iter(same), {}), _READING) | table | given(path=path and str(path)))
        if said and not same:
            keys = dict.fromkeys(key for one in said for key in only(one, _READING))
            notices.append(
                f"The job gives {listing(keys)} for its own data, and not for {data_name(table)}. "
                "If they hold there too, put them at the top of the job file."
            )
    return tables, notices


def _names_file(entry: str, folder: Path, path: Path) -> bool:
    is_inside = path.resolve().is_relative_to((folder / entry).resolve())
    return is_inside or data_name(entry) == short_name(path)


def _with_options(document: Table, options: Table, folder: Path) -> Table:
    known = [*field_names(JobTables), *_INNER, "parameters"]
    for key in (document.keys() | options.keys()) - set(known):
        raise unknown("key" if key in document else "argument", key, known)
    own = _table(only(document, _INNER), "data")
    asked = _table(only(options, _INNER), "data")
    if "test" in asked:
        asked["test"] = str(locate(asked["test"]).absolute())
    top = {key: value for key, value in document.items() if key not in _INNER}
    top |= {key: value for key, value in options.items() if key not in (*_INNER, *_OF_CALLER)}
    packages = [str(locate_package(one)) for one in listed(options.get("packages", []))]
    if isinstance(of_file := listed(document.get("packages", [])), list):
        top["packages"] = [*of_file, *packages]
    grids = [flat_grid(_table(one.get("vary", {}), "vary")) for one in (document, options)]
    if isinstance(top.get("data"), list):
        top["data"] = _data(top["data"], own, asked, options.get("data"))
    protocol = _protocol(own) | _table(top.get("protocol", {}), "protocol") | _protocol(asked)
    return top | {
        "vary": grids[0] | grids[1],
        "protocol": protocol,
        "methods": _methods(top, options, folder),
    }


def _protocol(options: Table) -> Table:
    kinds = [kind for key, kind in _PROTOCOL_KINDS.items() if key in options]
    if len(kinds) > 1:
        raise InputError("--folds, --test-percent and --test each choose a protocol. Give one.")
    stated = only(options, ["folds", "test_percent", "repeats"])
    return stated | ({"kind": kinds[0]} if kinds else {})


def _methods(document: Table, options: Table, folder: Path) -> dict[str, Table]:
    defined = _table(document.get("methods", {}), "methods")
    usual: Sequence[str] = DEFAULT_METHODS
    data = document["data"] if isinstance(document.get("data"), list) else []
    if any(stored_prediction_files(str(one.get("path", "")), folder) for one in data):
        usual = DEFAULT_STORED_METHODS
    elif document.get("task") == "regression":
        usual = DEFAULT_REGRESSION_METHODS
    names, parameters = options.get("methods", defined or usual), options.get("parameters", {})
    for name in parameters.keys() - set(names):
        raise unknown("method to give parameters to", name, names)
    methods = {}
    for name in names:
        # The method's table in the file, then what is asked of all methods, then of this one.
        table, own = _table(defined.get(name, {}), f"methods.{name}"), parameters.get(name, {})
        table |= only(options, [key for key in field_names(Options) if key != "pool"])
        if "pool" in options and "pool" in table and not is_single_learner(name, table | own):
            table["pool"] = as_pool_table(options["pool"]) | _changes_to_a_pool(table["pool"])
        methods[name] = with_parameters(table, own)
    return methods


def _changes_to_a_pool(choice: object) -> Table:
    """Those that hold whichever pool is used."""
    if not isinstance(choice, Mapping) or choice.keys() & {"learners", "base"}:
        return {}
    return {key: value for key, value in choice.items() if key != "use"}


def _data(entries: list[Any], own: Table, asked: Table, copies: str | Path | None) -> list[Table]:
    keys, either = [*_READING, "test"], own | asked
    tables = [only(own, keys) | _data_table(one) | only(asked, keys) for one in entries]
    if either.get("slow"):
        tables = [table | {"slow": ()} for table in tables]
    if (wanted := listed(either.get("datasets"))) is not None:
        names = [data_name(table) for table in tables]
        for name in set(wanted) - set(names):
            raise unknown("data set", name, names)
        tables = [table for table in tables if data_name(table) in wanted]
    if copies is not None:
        files = data_files(locate(copies))[0]
        tables = [table | _own_copy(data_name(table), files, copies) for table in tables]
    return tables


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
