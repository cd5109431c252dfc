"""Writing a job file, for a folder of data or for an experiment of Weka's."""

import os
import textwrap
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import tomli_w

from wekaens.base.errors import InputError, listing, option
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import field_names, given, only
from wekaens.base.text import visible
from wekaens.core.dataset import Dataset
from wekaens.data.folders import locate
from wekaens.data.infer.decisions import training_data
from wekaens.data.openml import is_openml
from wekaens.data.table import Table
from wekaens.options.recipe import Layout
from wekaens.recipe.job_file import FORMAT, Toml
from wekaens.store.atomic import write_bytes
from wekaens.study.job.data_sets import Found, find_data
from wekaens.study.job.experimenter import job_of_experiment
from wekaens.study.job.job import DEFAULT_METHODS
from wekaens.study.job.job_file import load_job
from wekaens.study.running.sources import read_first


def init(source: str | PathLike[str], out: str | PathLike[str], **options: Any) -> None:
    """Write a job file, as `wekaens init` does. It never replaces one.

    Parameters
    ----------
    source : path
        A folder of data files, or the XML that Weka's Experimenter saves.
    out : path
        It ends in .toml.
    **options
        For a folder: the flags of `wekaens init`, such as `exclude` and `encoding`.

    Examples
    --------
    >>> import wekaens
    >>> wekaens.init("bundled:iris", "iris.toml")
    >>> len(wekaens.run("iris.toml", "j48"))
    10
    """
    if is_openml(source):
        raise InputError(f'A task needs no decisions. In a job file, write data = ["{source}"].')
    path, job_file, options = locate(source), Path(out), given(**options)
    if job_file.suffix.lower() != ".toml":
        raise InputError(f"{job_file} would not be taken as a job. Give a name that ends in .toml.")
    if job_file.exists():
        raise InputError(f"{job_file} exists, and may hold your changes. Choose another name.")
    if path.suffix.lower() in (".exp", ".koml", ".xstream"):
        raise InputError(
            f"{path} is not plain XML. Open it in Weka's Experimenter, and save it as .xml."
        )
    if path.suffix.lower() != ".xml":
        text = _job_of_folder(path, job_file.parent, options)
    elif options:
        raise InputError(f"An experiment brings its own settings. Remove {option(min(options))}.")
    else:
        text = _job_of_experiment(path, job_file.parent)
    write_bytes(job_file, text.encode())


def _job_of_experiment(path: Path, home: Path) -> str:
    job, files = job_of_experiment(path)
    if lost := [str(file) for file in files if not file.exists()]:
        warn(notice("lost-files", files=lost))
    data = [_relative(file, home) for file in files]
    about = _comments([f"The experiment {path.name} of Weka's Experimenter."])
    return about + tomli_w.dumps({"format": FORMAT, "data": data, **job})


def _job_of_folder(path: Path, home: Path, options: Toml) -> str:
    job = load_job([path], {"task": "any"} | options)
    specs, notices = find_data(job)
    entries, tasks, refused, unmet = [], set[str](), [], set(job.options.ignore)
    for spec in specs:
        places = _places(spec, home)
        try:
            table, first = read_first(spec, spec.ignore)
            data = training_data(table, first)
        except InputError as error:
            refused.append(str(spec.name))
            entries.append(_comments([f"Left out: {error}", *_entry(places[0]).splitlines()]))
            continue
        decisions = _decisions(table, data)
        unmet -= set(first.ignore)
        tasks.add(decisions["task"])
        about = _comments([f"{len(data):,} rows.", *table.readings, *data.notices])
        entries.append(about + "\n".join(_entry(place | decisions) for place in places))
    if not tasks:
        raise InputError(f"No file of {path} is fit for training. `wekaens info FILE` says why.")
    if unmet:
        raise InputError(
            f"No file has a column {listing(sorted(unmet))}. Correct {option('ignore')}."
        )
    if refused:
        warn(notice("refused-files", datasets=refused))
    return "\n".join([_comments(notices) + _top(tasks, options), *entries])


def _top(tasks: set[str], options: Toml) -> str:
    keys = {"format": FORMAT, "task": min(tasks) if len(tasks) == 1 else "any"}
    keys |= only(options, ["as_weka", *field_names(Layout)])
    usual = [name for task, names in DEFAULT_METHODS.items() if task in tasks for name in names]
    defaults = ["folds = 10", "repeats = 1", f"methods = {list(dict.fromkeys(usual))}"]
    return tomli_w.dumps(keys) + _comments(defaults)


def _places(spec: Found, home: Path) -> list[Toml]:
    """A data set with folds of its own is named by each of its files."""
    files = list(dict.fromkeys(path for pair in spec.fold_files for path in pair))
    named = {"name": spec.name}
    if len(spec.fold_files) == 1:
        return [named | {"path": _relative(files[0], home), "test": _relative(files[1], home)}]
    return [named | {"path": _relative(file, home)} for file in files or [Path(spec.path)]]


def _decisions(table: Table, data: Dataset) -> Toml:
    schema = data.schema

    def if_complete(name: str | None) -> str | None:
        """A column that is named may have no gaps, so one with gaps is left to be found again."""
        return name if name and not np.isnan(table.column(table.find(name))).any() else None

    task = "regression" if schema.is_regression else "classification"
    return {"class": schema.target.name, "task": task} | given(
        ignore=list(schema.ignored) or None,
        group=if_complete(schema.group_column),
        time_column=if_complete(schema.time_column),
        positive=schema.positive,
    )


def _entry(table: Toml) -> str:
    return f"[[data]]\n{tomli_w.dumps(table)}"


def _comments(texts: Iterable[object]) -> str:
    plain = (visible(" ".join(str(text).split())) for text in texts)
    lines = (line for text in plain for line in textwrap.wrap(text, 98))
    return "".join(f"# {line}\n" for line in lines)


def _relative(path: Path, home: Path) -> str:
    """From the job file, so that the two can move together. Another drive has no such path."""
    path, home = path.absolute(), home.resolve()
    return Path(os.path.relpath(path, home) if path.anchor == home.anchor else path).as_posix()
