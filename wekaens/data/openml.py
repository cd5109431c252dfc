"""OpenML's tasks and suites, through the package `openml` and its cache."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from wekaens.base.errors import InputError
from wekaens.base.parameters import given, listed

_NAME = re.compile(r"openml:(task|suite)/(\d{1,12})")
_KINDS = {"OpenMLClassificationTask": "classification", "OpenMLRegressionTask": "regression"}
_SECONDS_TO_CONNECT, _ONLY_ARFF = 5, "OPENML_SKIP_PARQUET"


@dataclass(frozen=True)
class OpenmlTask:
    name: str
    kind: str
    target: str
    # The row ID, and the columns that OpenML says to ignore.
    ignored: tuple[str, ...]
    # The numbers of the task, of its data set, and of that set's version.
    ids: dict[str, int]


def is_openml(path: object) -> bool:
    return isinstance(path, str | os.PathLike) and str(path).startswith("openml:")


def _parts(name: object) -> tuple[str, int]:
    if not (found := _NAME.fullmatch(Path(str(name)).as_posix())):
        raise InputError(f"{name} names nothing. Write openml:task/N or openml:suite/N.")
    return found[1], int(found[2])


@contextmanager
def _package(name: object, *needed: str) -> Iterator[tuple[Any, Path]]:
    """With its cache. Unless that has the files needed, the server must answer at once."""
    try:
        import openml
        import requests
    except ImportError as error:
        raise InputError(
            f"{name} needs the extra `openml`: pip install '.[openml]' in the folder of wekaens."
        ) from error
    home = Path(openml.config.get_cache_directory())
    try:
        if not all(any(home.glob(pattern)) for pattern in needed):
            requests.head(openml.config.server, timeout=_SECONDS_TO_CONNECT)
        yield openml, home
    except requests.RequestException as error:
        raise InputError(
            f"{name} is not in the cache {home}, and {openml.config.server} does not answer. "
            "Connect to the network, or copy a filled cache there."
        ) from error
    except (openml.exceptions.PyOpenMLError, ValueError) as error:
        raise InputError(f"OpenML cannot give {name}: {error}. Check the number.") from error


def tasks_in(name: object) -> list[str]:
    """A task's name, or those of a suite's tasks, which the package itself does not cache."""
    kind, number = _parts(name)
    if kind == "task":
        return [f"openml:task/{number}"]
    with _package(name, file := f"suites/{number}.txt") as (openml, home):
        if not (home / file).exists():
            tasks = " ".join(map(str, openml.study.get_suite(number).tasks))
            (home / "suites").mkdir(parents=True, exist_ok=True)
            (home / file).write_text(tasks, encoding="ascii")
        return [f"openml:task/{one}" for one in (home / file).read_text(encoding="ascii").split()]


@cache
def openml_task(name: str) -> OpenmlTask:
    kind, number = _parts(name)
    if kind == "suite":
        raise InputError(f"{name} is many data sets. Give it to `run`, or name one of its tasks.")
    with _package(name, f"tasks/{number}/task.xml") as (openml, _):
        task = openml.tasks.get_task(number)
        data = task.get_dataset()
    if type(task).__name__ not in _KINDS:
        raise InputError(f"{name} is neither classification nor regression. Choose another task.")
    ignored = [*filter(None, [data.row_id_attribute]), *(data.ignore_attribute or ())]
    ids = {"task": number, "dataset": int(data.dataset_id), "version": int(data.version)}
    kept_out = tuple(column for column in ignored if column != task.target_name)
    return OpenmlTask(data.name, _KINDS[type(task).__name__], task.target_name, kept_out, ids)


def data_file(name: object) -> Path:
    """ARFF, which is what Weka reads, unless the cache has only the Parquet file."""
    number = openml_task(str(name)).ids["dataset"]
    with _package(name, pattern := f"datasets/{number}/dataset*[fq]") as (openml, home):
        if not any(home.glob(pattern)):
            before, os.environ[_ONLY_ARFF] = os.environ.get(_ONLY_ARFF, "false"), "true"
            try:
                openml.datasets.get_dataset(number, download_data=True)
            finally:
                os.environ[_ONLY_ARFF] = before
        return min(home.glob(pattern))


def splits_file(name: object) -> Path:
    number = openml_task(str(name)).ids["task"]
    with _package(name, file := f"tasks/{number}/datasplits.arff") as (openml, home):
        if not (home / file).exists():
            openml.tasks.get_task(number, download_splits=True)
        return home / file


def with_roles(source: object, options: Mapping[str, Any]) -> dict[str, Any]:
    """Reading options, with what a task of OpenML's says of its columns. The user's own win."""
    if not is_openml(source):
        return dict(options)
    task, stated = openml_task(str(source)), given(**options)
    wanted = [*listed(stated.get("keep", ())), stated.get("group"), stated.get("time_column")]
    ignored = [*listed(stated.get("ignore", ())), *(x for x in task.ignored if x not in wanted)]
    own = {} if "target" in stated else {"target": task.target, "task": task.kind}
    return own | stated | {"ignore": tuple(dict.fromkeys(ignored))}
