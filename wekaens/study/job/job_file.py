"""From a job file or a list of data, and the options that override them, to a job.

An option is a flag, an argument in Python, or a key at the top of a job file. One that belongs in
an inner table goes to each of those. The file's is a default there, and the caller's wins.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from wekaens.base import user_code
from wekaens.base.errors import InputError, listing, option
from wekaens.base.notices import Notice
from wekaens.base.parameters import checked, given, only
from wekaens.data.folders import data_files, locate, short_name, stored_prediction_files
from wekaens.data.openml import is_openml, openml_task, tasks_in, with_roles
from wekaens.options.clashes import refuse_clashes
from wekaens.options.verbs import RunOptions
from wekaens.recipe.job_file import (
    READING_KEYS,
    Toml,
    data_entry,
    data_name,
    in_its_place,
    joined_options,
    read_job_file,
    recipes_of,
    toml_table,
    top_keys,
)
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.store.records import Protocol
from wekaens.study.job.job import (
    DEFAULT_METHODS,
    DEFAULT_STORED_METHODS,
    DataSpec,
    Job,
    check_focus,
    is_wanted,
)
from wekaens.study.job.varying import varied_methods, whole_forests

_PROTOCOL_KINDS = {"folds": "cv", "test_percent": "split", "test": "test-file"}


def load_job(sources: Sequence[str | PathLike[str] | Toml], options: Toml) -> Job:
    """Paths or tables of data among the sources take the place of a job file's own."""
    asked = toml_table(given(**options), "data")
    asked = only(vars(checked(RunOptions, asked)), asked)
    refuse_clashes(asked)
    job_files = [Path(str(source)) for source in sources if _is_job_file(source)]
    data = [data_entry(source) for source in sources if not _is_job_file(source)]
    data = _with_suites_opened(data)
    if not job_files:
        return _make_job({"data": data, "methods": {}}, asked, Path())
    if len(job_files) > 1:
        raise InputError(f"There are {len(job_files)} job files. Give one at a time.")
    document, notices = read_job_file(path := job_files[0]), list[Notice]()
    try:
        if data:
            document["data"] = in_its_place(data, document["data"], path.parent, notices)
        return replace(_make_job(document, asked, path.parent), notices=tuple(notices))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _is_job_file(source: object) -> bool:
    return not isinstance(source, dict) and str(source).lower().endswith(".toml")


def _with_suites_opened(entries: list[Toml]) -> list[Toml]:
    """Each task of OpenML's is named for its data set, and by its number where those clash."""
    opened: list[Toml] = []
    for entry in entries:
        paths = tasks_in(entry["path"]) if is_openml(entry.get("path")) else []
        opened += [entry | {"path": path} for path in paths] or [entry]
    tasks = [(one, openml_task(one["path"])) for one in opened if is_openml(one.get("path"))]
    counts = Counter(task.name for _, task in tasks)
    for entry, task in tasks:
        entry.setdefault("name", task.name + f"-{task.ids['task']}" * (counts[task.name] > 1))
    return opened


def _make_job(document: Toml, asked: Toml, folder: Path) -> Job:
    own = top_keys(document)
    asked |= {key: locate(asked[key]).absolute() for key in ("test", "splits") if key in asked}
    entries = _with_suites_opened(document["data"])
    kinds = {openml_task(entry["path"]).kind for entry in entries if is_openml(entry.get("path"))}
    if "regression" in kinds:
        own.setdefault("task", "any" if len(entries) > 1 else "regression")
    options = joined_options(own, asked)
    data = _data(entries, own, asked, options, folder)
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
    recipes = recipes_of(every_name, document["methods"], asked, options)
    for name, recipe in whole_forests(recipes).items():
        recipes[name], names = recipe, {task: [*some, name] for task, some in names.items()}
    cases = [
        (name, replace(recipes[name], task=task))
        for task in tasks
        for name in dict.fromkeys(names[task])
    ]
    methods, unsuited = varied_methods(cases, options)
    check_focus(options, methods, tasks)
    return Job(
        options=options,
        data=data,
        protocol=protocol,
        methods=tuple(methods),
        folder=folder,
        unsuited=unsuited,
    )


def _protocol(options: Toml) -> Toml:
    kinds = {key: kind for key, kind in _PROTOCOL_KINDS.items() if key in options}
    if len(kinds) > 1:
        raise InputError(f"{' and '.join(map(option, kinds))} each choose a protocol. Give one.")
    stated = only(options, ["folds", "test_percent", "repeats"])
    return stated | given(kind=next(iter(kinds.values()), None))


def _data(
    entries: list[Toml], own: Toml, asked: Toml, options: RunOptions, folder: Path
) -> tuple[DataSpec, ...]:
    keys, specs, task = [*READING_KEYS, "test", "splits"], [], options.task or "classification"
    copies = data_files(locate(options.data))[0] if options.data else []
    for entry in entries:
        name, inherited = data_name(entry), _of_its_folders(entry, entries, folder)
        table = only(own, keys) | inherited | entry | only(asked, keys)
        if is_openml(path := table.get("path")):
            has_folds = table.keys() & {"test", "fold_column", "time_column", "splits"}
            table = with_roles(path, table) | ({} if has_folds else {"splits": path})
            table |= {} if task == "any" else {"task": task}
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
                inherited |= only(other, [*READING_KEYS, "task", "slow"])
    return inherited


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
