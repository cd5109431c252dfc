"""From a job file or a list of data, and the options that override them, to a job.

An option is a flag, an argument in Python, or a key at the top of a job file. One that belongs in
an inner table goes to each of those. The file's is a default there, and the caller's wins.
"""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from wekaens.base import user_code
from wekaens.base.errors import InputError, listing, option, unknown
from wekaens.base.parameters import checked, field_names, given, only, picked
from wekaens.bridge.packages import locate_package
from wekaens.data.folders import BUNDLED, data_files, locate, short_name, stored_prediction_files
from wekaens.options.recipe import MethodOptions, ReadOptions, Recipe
from wekaens.options.verbs import RunOptions
from wekaens.recipe.grids import flat_grid
from wekaens.recipe.methods import as_pool_table, is_single_learner, with_parameters
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.store import migrate
from wekaens.store.records import Protocol
from wekaens.store.versions import check_format
from wekaens.study.job.job import (
    DEFAULT_METHODS,
    DEFAULT_STORED_METHODS,
    FORMAT,
    DataSpec,
    Job,
    check_focus,
    is_wanted,
)
from wekaens.study.job.varying import varied_methods

Toml = dict[str, Any]

_READING = [*(key for key in field_names(ReadOptions) if key != "task"), "fold_column"]
_PROTOCOL_KINDS = {"folds": "cv", "test_percent": "split", "test": "test-file"}
_OF_COMPARISONS = [
    "vary",
    "label_noise",
    "control",
    "metric",
    "redo",
    "datasets",
    "exclude",
    *_PROTOCOL_KINDS,
]


def read_job_file(path: Path) -> Toml:
    try:
        document = tomllib.loads(locate(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise InputError(f"{path}: Not a valid UTF-8 TOML file: {error}. Correct it.") from error
    check_format(document.pop("format", None), FORMAT, str(path))
    methods, data = document.get("methods", {}), document.get("data", [])
    methods = {str(name): {} for name in methods} if isinstance(methods, list) else methods
    document["methods"] = _table(methods, "methods")
    document["data"] = list(map(_data_table, data if isinstance(data, list) else [data]))
    if isinstance(document.get("out"), str):
        document["out"] = path.parent / document["out"]
    return migrate.job({"name": path.stem} | _table(document, "data"))


def load_job(
    sources: Sequence[str | PathLike[str] | Toml], options: Toml, for_one_model: bool = False
) -> Job:
    """Paths or tables of data among the sources take the place of a job file's own."""
    asked = _table(given(**options), "data")
    asked = only(vars(checked(RunOptions, asked)), asked)
    job_files = [Path(str(source)) for source in sources if _is_job_file(source)]
    data = [_data_table(source) for source in sources if not _is_job_file(source)]
    if not job_files:
        return _make_job({"data": data, "methods": {}}, asked, Path())
    if len(job_files) > 1:
        raise InputError(f"There are {len(job_files)} job files. Give one at a time.")
    document, notices = read_job_file(path := job_files[0]), []
    if for_one_model:
        if only(document, ["vary", "label_noise"]):
            notices.append("The job's vary and label_noise are for `run`. This model has neither.")
        document = {key: value for key, value in document.items() if key not in _OF_COMPARISONS}
    try:
        if data:
            document["data"] = _in_its_place(data, document["data"], path.parent, notices)
        return replace(_make_job(document, asked, path.parent), notices=tuple(notices))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _is_job_file(source: object) -> bool:
    return not isinstance(source, dict) and str(source).lower().endswith(".toml")


def _table(value: object, key: str) -> Toml:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} is {value!r}, but should be a table. Write it as [{key}].")
    return {"target" if key == "data" and name == "class" else name: value[name] for name in value}


def _data_table(entry: object) -> Toml:
    return {"path": fspath(entry)} if isinstance(entry, str | PathLike) else _table(entry, "data")


def _in_its_place(
    data: list[Toml], own: list[Toml], folder: Path, notices: list[str]
) -> list[Toml]:
    """A file that the job names too is read as the job says."""
    said = [table for table in own if only(table, _READING)]
    tables = []
    for table in data:
        path = locate(table["path"]).absolute() if "path" in table else None
        same = [
            entry for entry in said if path and _names_file(str(entry.get("path")), folder, path)
        ]
        tables.append(only(next(iter(same), {}), _READING) | table | given(path=path and str(path)))
        if said and not same:
            keys = dict.fromkeys(key for entry in said for key in only(entry, _READING))
            notices.append(
                f"The job gives {listing(keys)} for its own data, and not for {data_name(table)}. "
                "If they hold there too, put them at the top of the job file."
            )
    return tables


def _names_file(entry: str, folder: Path, path: Path) -> bool:
    is_inside = path.resolve().is_relative_to((folder / entry).resolve())
    return is_inside or short_name(Path(entry.removeprefix(BUNDLED))) == short_name(path)


def _make_job(document: Toml, asked: Toml, folder: Path) -> Job:
    own = vars(checked(RunOptions, document | {"data": None, "methods": ()}, "Job"))
    own = only(own, document)
    if "test" in asked:
        asked["test"] = locate(asked["test"]).absolute()
    packages = [str(locate_package(package)) for package in asked.get("packages", ())]
    joined: Toml = {
        "packages": (*own.get("packages", ()), *packages),
        **{
            key: flat_grid(own.get(key, {}), key) | flat_grid(asked.get(key, {}), key)
            for key in ("vary", "tune")
        },
    }
    options = RunOptions(**own | asked | joined)
    data = _data(document["data"], own, asked, options, folder)
    has_test = [spec.test is not None for spec in data]
    table = {"kind": "test-file"} if has_test and all(has_test) else {}
    table |= _protocol(own) | options.protocol | _protocol(asked)
    protocol = checked(Protocol, table, "Protocol")
    if has_test and all(has_test) != (protocol.kind == "test-file"):
        raise InputError(
            "Where every data file has a `test`, the protocol is test-file, and only there. "
            "Add the missing ones, or change the protocol."
        )
    for name in options.pools:
        make_pool(name, pool_table(name, options.pools))
    user_code.search_in(folder)
    tasks = list(DEFAULT_METHODS) if options.task == "any" else [options.task or "classification"]
    is_stored = any(stored_prediction_files(spec.path, folder) for spec in data)
    usual = dict.fromkeys(tasks, DEFAULT_STORED_METHODS) if is_stored else DEFAULT_METHODS
    names: Toml = {task: asked.get("methods", document["methods"] or usual[task]) for task in tasks}
    if not data or not all(names.values()):
        raise InputError("The job needs some data and a method. Add them.")
    every_name = [name for some in names.values() for name in some]
    recipes = _recipes(every_name, document["methods"], asked, options)
    cases = [
        (name, replace(recipes[name], task=task))
        for task in tasks
        for name in dict.fromkeys(names[task])
    ]
    methods = tuple(varied_methods(cases, options))
    check_focus(options, methods, tasks)
    return Job(options=options, data=data, protocol=protocol, methods=methods, folder=folder)


def _protocol(options: Toml) -> Toml:
    kinds = {key: kind for key, kind in _PROTOCOL_KINDS.items() if key in options}
    if len(kinds) > 1:
        raise InputError(f"{' and '.join(map(option, kinds))} each choose a protocol. Give one.")
    stated = only(options, ["folds", "test_percent", "repeats"])
    return stated | given(kind=next(iter(kinds.values()), None))


def _recipes(
    names: Iterable[str], defined: Toml, asked: Toml, options: RunOptions
) -> dict[str, Recipe]:
    for name in options.parameters.keys() - set(names):
        raise unknown("method to give parameters to", name, names)
    recipes, shared = {}, replace(picked(Recipe, options), parameters={}, tune={})
    for name in names:
        # The method's table in the file, then what is asked of all methods, then of this one.
        table, own = (
            _table(defined.get(name, {}), f"methods.{name}"),
            options.parameters.get(name, {}),
        )
        table |= only(
            asked, [key for key in field_names(MethodOptions) if key not in ("pool", "tune")]
        )
        if "pool" in asked and "pool" in table:
            table["pool"] = as_pool_table(asked["pool"]) | _changes_to_a_pool(table["pool"])
        recipes[name] = replace(shared, method=name, parameters=with_parameters(table, own))
    # The job's pool is for its selectors, if it has any.
    single = [name for name in recipes if is_single_learner(recipes[name])]
    if len(single) < len(recipes):
        recipes |= {name: replace(recipes[name], pool=None) for name in single}
    return recipes


def _changes_to_a_pool(choice: object) -> Toml:
    """Those that hold whichever pool is used."""
    if not isinstance(choice, Mapping) or choice.keys() & {"learners", "base"}:
        return {}
    return {key: value for key, value in choice.items() if key != "use"}


def _data(
    entries: list[Toml], own: Toml, asked: Toml, options: RunOptions, folder: Path
) -> tuple[DataSpec, ...]:
    keys, specs, task = [*_READING, "test"], [], options.task or "classification"
    copies = data_files(locate(options.data))[0] if options.data else []
    for entry in entries:
        name, inherited = data_name(entry), _of_its_folders(entry, entries, folder)
        table = only(own, keys) | inherited | entry | only(asked, keys)
        if table.setdefault("task", task) != task and task != "any":
            raise InputError('A job has one task, unless it has task = "any" at its top. Add that.')
        if options.data and is_wanted(options, name):
            table |= _own_copy(name, copies, options.data)
        table |= {"slow": ()} if options.slow else {}
        specs.append(checked(DataSpec, table, f"Data {name!r}"))
    return tuple(specs)


def _of_its_folders(entry: Toml, entries: list[Toml], folder: Path) -> Toml:
    """The keys of the job's folders that hold this file, unless it has a name of its own."""
    inherited: Toml = {}
    if "path" in entry and "name" not in entry:
        place = (folder / str(entry["path"])).resolve()
        for other in entries:
            if "path" in other and (folder / str(other["path"])).resolve() in place.parents:
                inherited |= only(other, [*_READING, "task", "slow"])
    return inherited


def data_name(table: Toml) -> str:
    return table.get("name") or short_name(Path(str(table.get("path")).removeprefix(BUNDLED)))


def _own_copy(name: str, files: list[Path], folder: str | Path) -> dict[str, str]:
    copies = [path for path in files if short_name(path) == name]
    if not copies:
        raise InputError(
            f"{folder} has no data file named {name!r}. Add it, or leave it out with "
            f"{option('datasets')}."
        )
    if len(copies) > 1 and len({path.is_dir() or path.read_bytes() for path in copies}) > 1:
        raise InputError(
            f"{folder} has different files named {name!r}: {listing(map(str, copies))}. "
            "Give a folder that has one."
        )
    return {"name": name, "path": str(copies[0].absolute())}
