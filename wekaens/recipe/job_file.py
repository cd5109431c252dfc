"""Reading a job file: its top keys, what it says of a table, and its methods' recipes."""

import tomllib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from wekaens.base import user_code
from wekaens.base.errors import InputError, unknown
from wekaens.base.notices import Notice, notice, warn
from wekaens.base.parameters import checked, field_names, given, listed, only, picked
from wekaens.bridge.packages import locate_package
from wekaens.data.folders import BUNDLED, locate, path_or_frame, short_name
from wekaens.data.openml import is_openml
from wekaens.options.recipe import MethodOptions, ReadOptions, Recipe
from wekaens.options.verbs import FitOptions, JobOptions, Machine, RunOptions
from wekaens.recipe.grids import check_keys, flat_grid, own_part
from wekaens.recipe.methods import as_pool_table, is_single_learner, own_parameters, with_parameters
from wekaens.recipe.pool import PoolTables
from wekaens.store import migrate
from wekaens.store.versions import check_format

Toml = dict[str, Any]

FORMAT = 1
READING_KEYS = [*(key for key in field_names(ReadOptions) if key != "task"), "fold_column"]


def read_job_file(path: Path) -> Toml:
    try:
        document = tomllib.loads(locate(path).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError, OSError) as error:
        raise InputError(f"{path}: Not a valid UTF-8 TOML file: {error}. Correct it.") from error
    check_format(document.pop("format", None), FORMAT, str(path))
    methods, data = document.get("methods", {}), document.get("data", [])
    methods = {str(name): {} for name in methods} if isinstance(methods, list) else methods
    document["methods"] = toml_table(methods, "methods")
    document["data"] = list(map(data_entry, data if isinstance(data, list) else [data]))
    if isinstance(document.get("out"), str):
        document["out"] = path.parent / document["out"]
    return migrate.job({"name": path.stem} | toml_table(document, "data"))


def toml_table(value: object, key: str) -> Toml:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} is {value!r}, but should be a table. Write it as [{key}].")
    return {"target" if key == "data" and name == "class" else name: value[name] for name in value}


def data_entry(entry: object) -> Toml:
    return (
        {"path": fspath(entry)} if isinstance(entry, str | PathLike) else toml_table(entry, "data")
    )


def in_its_place(
    data: list[Toml], own: list[Toml], folder: Path, notices: list[Notice]
) -> list[Toml]:
    """A file that the job names too is read as the job says."""
    said = [table for table in own if only(table, READING_KEYS)]
    tables = []
    for table in data:
        is_file = "path" in table and not is_openml(table["path"])
        path = locate(table["path"]).absolute() if is_file else None
        same = [
            entry for entry in said if path and _names_file(str(entry.get("path")), folder, path)
        ]
        tables.append(
            only(next(iter(same), {}), READING_KEYS) | table | given(path=path and str(path))
        )
        if said and not same:
            keys = dict.fromkeys(key for entry in said for key in only(entry, READING_KEYS))
            notices.append(notice("keys-of-other-data", keys=list(keys), dataset=data_name(table)))
    return tables


def _names_file(entry: str, folder: Path, path: Path) -> bool:
    is_inside = path.resolve().is_relative_to((folder / entry).resolve())
    return is_inside or short_name(Path(entry.removeprefix(BUNDLED))) == short_name(path)


def recipes_of(
    names: Iterable[str], defined: Toml, asked: Toml, options: RunOptions
) -> dict[str, Recipe]:
    for name in options.parameters.keys() - set(names):
        raise unknown("method to give parameters to", name, names)
    recipes, shared = {}, replace(picked(Recipe, options), parameters={}, tune={})
    for name in names:
        # The method's table in the file, then what is asked of all methods, then of this one.
        table, own = (
            toml_table(defined.get(name, {}), f"methods.{name}"),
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


def data_name(table: Toml) -> str:
    return table.get("name") or short_name(Path(str(table.get("path")).removeprefix(BUNDLED)))


def top_keys(document: Toml) -> Toml:
    own = checked(RunOptions, document | {"data": None, "methods": ()}, "Job")
    return only(vars(own), document)


def joined_options(own: Toml, asked: Toml) -> RunOptions:
    """What is asked takes the place of the job's own, but adds to its packages and grids."""
    packages = [str(locate_package(package)) for package in asked.get("packages", ())]
    joined: Toml = {"packages": (*own.get("packages", ()), *packages)}
    for key in ("vary", "tune"):
        joined[key] = flat_grid(own.get(key, {}), key) | flat_grid(asked.get(key, {}), key)
    return RunOptions(**own | asked | joined)


def with_job(fit: FitOptions, stated: Collection[str], data: Toml) -> tuple[FitOptions, PoolTables]:
    """For one model: what its job file says of this method and this data, under what is stated."""
    path = Path(str(fit.job))
    document, notices = read_job_file(path), list[Notice]()
    own, asked = top_keys(document), only(vars(fit), set(stated) & set(field_names(JobOptions)))
    if own.pop("vary", None) or own.get("label_noise"):
        notices.append(notice("keys-of-a-run"))
    if "method" not in stated and len(document["methods"]) == 1:
        fit = replace(fit, method=next(iter(document["methods"])))
    name = fit.method if isinstance(fit.method, str) else type(fit.method).__name__
    table = fit.parameters | ({} if name is fit.method else {"use": fit.method})
    options = joined_options(own | {"label_noise": 0, "parameters": {name: table}}, asked)
    user_code.search_in(path.parent)
    recipe = recipes_of([name], document["methods"], asked, options)[name]
    check_keys("tune", options.tune, {name: own_parameters(recipe)})
    tuned = own_part(options.tune, name, own_parameters(recipe))
    if "tune" in recipe.parameters:
        tuned = flat_grid(recipe.parameters.pop("tune"), "tune") | tuned
    [entry] = in_its_place([data], document["data"], path.parent, notices)
    warn(*notices)
    reading = only(own | entry | asked, READING_KEYS)
    if folds := reading.pop("fold_column", None):
        reading["ignore"] = (*listed(reading.get("ignore", ())), folds)
    fields = vars(fit) | vars(picked(Machine, options)) | vars(recipe) | reading | {"tune": tuned}
    return checked(FitOptions, fields, str(fit.job)), options.pools


def named_entry(data: Any, name: str) -> Toml:
    """A path or a DataFrame, as a table of a job's `data`."""
    if isinstance(data, str | PathLike):
        return {"name": name, "path": fspath(data)}
    return {"name": name, "frame": path_or_frame(data)}
