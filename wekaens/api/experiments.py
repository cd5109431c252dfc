"""Running a job into a folder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

from wekaens.base.errors import InputError
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import listed, with_keywords
from wekaens.base.text import split_names
from wekaens.options.verbs import RunOptions
from wekaens.recipe.job_file import Toml, named_entry
from wekaens.recipe.methods import with_parameters
from wekaens.selection.selector import Selector
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.job import Job
from wekaens.study.job.job_file import load_job
from wekaens.study.running.plan import Plan, find_work, load_plan
from wekaens.study.running.running import execute

# pandas and matplotlib are imported late, so that a dry run or a refusal does not wait for them.
if TYPE_CHECKING:
    import pandas as pd

    from wekaens.options.run_arguments import RunArguments
    from wekaens.study.results.results import Results

AnyPath = str | PathLike[str]
MethodTable = str | Selector | Toml


@contextmanager
def executed(job: Job) -> Iterator[RunFolder]:
    """Do what is missing in the job's folder, and give it locked. With none, nothing is kept."""
    if job.options.out is None:
        job = replace(job, options=replace(job.options, keep_predictions="none"))
    with TemporaryDirectory(prefix="wekaens-") as scratch:
        folder = RunFolder(job.options.out or Path(scratch), job.options.bom)
        folder.check_not_in_use()
        plan = load_plan(job)
        with folder.locked():
            execute(plan, folder)
            yield folder


def run_job(job: Job) -> "Results":
    """With its report, unless that is up to date or has no folder."""
    with executed(job) as folder:
        from wekaens.study.results.results import load_results

        if job.options.out is None or folder.recalled() is not None:
            return load_results(folder)
        from wekaens.report.outputs import write_outputs

        results = write_outputs(folder)
        folder.remember("")
        return results


def plan_job(job: Job) -> Plan:
    """What is done and what is left. Nothing is trained or written."""
    plan = load_plan(job)
    with TemporaryDirectory(prefix="wekaens-") as empty:
        find_work(plan, RunFolder(job.options.out or Path(empty)))
    return plan


def run(
    paths: "AnyPath | pd.DataFrame | Sequence[AnyPath] | Mapping[str, AnyPath | pd.DataFrame]",
    methods: str | Selector | Sequence[str | Selector] | Mapping[str, MethodTable] | None = None,
    **arguments: "Unpack[RunArguments]",
) -> "pd.DataFrame":
    """Compare methods on the same folds, as `wekaens run` does.

    Parameters
    ----------
    paths : path, DataFrame, list of paths, or dict
        A job file, data files and folders; or a dict from names to DataFrames or paths.
    methods : str, Selector, list or dict, optional
        Names or selectors; or a dict from names to selectors, or to tables as in a job file.
    **arguments
        Any flag of `wekaens run`, such as `out`, `folds`, `task` and `threads`. `--class` is
        `target`, `--filter` is `filters`, and `--set` is `parameters`, with a dict for each method.
        `vary`, `tune` and `cost` are dicts too, as in `vary={"ants": [5, 20]}`. With
        `dry_run=True` the result only counts what is done and left.

    Returns
    -------
    DataFrame
        The rows of results.csv. Failures become warnings, and are in `.attrs["failures"]`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> results = wekaens.run({"iris": iris}, {"tree": "j48", "acossen": {"ants": 5}}, folds=3)
    >>> results.groupby("method").size().to_dict()
    {'acossen': 3, 'tree': 3}
    """
    options: Toml = {**arguments}
    tables = _method_tables(methods)
    changes = {name: table for name, table in tables.items() if table}
    for name, table in (options.get("parameters") or {}).items():
        changes[name] = with_parameters(changes.get(name, {}), table)
    options |= {"methods": None if methods is None else list(tables), "parameters": changes}
    job = load_job(_data_sources(paths), options)
    if job.options.dry_run:
        import pandas as pd

        plan = plan_job(job)
        frame = pd.DataFrame(plan.work_left(), columns=["dataset", "method", "done", "to_do"])
        manifest = plan.manifest
    else:
        results = run_job(job)
        frame, manifest = results.folds, results.manifest
    failures = [notice("failure", detail=one.detail).about(one.where) for one in manifest.failures]
    frame.attrs["failures"] = list(map(str, failures))
    warn(*failures)
    return frame


run.__signature__ = with_keywords(run, RunOptions)  # type: ignore[attr-defined]


def _method_tables(methods: Any) -> dict[str, Toml]:
    if isinstance(methods, Mapping):
        return {
            name: dict(method) if isinstance(method, Mapping) else {"use": method}
            for name, method in methods.items()
        }
    if isinstance(methods, str | Selector):
        methods = split_names(methods) if isinstance(methods, str) else [methods]
    tables: dict[str, Toml] = {}
    for method in methods or ():
        name = method if isinstance(method, str) else type(method).__name__
        if name in tables and not isinstance(method, str):
            raise InputError(f"Two methods are called {name!r}. Name them, in a dict.")
        tables[name] = {} if isinstance(method, str) else {"use": method}
    return tables


def _data_sources(paths: Any) -> list[str | Toml]:
    if isinstance(paths, Mapping):
        return [named_entry(data, str(name)) for name, data in paths.items()]
    if hasattr(paths, "columns"):
        return [named_entry(paths, "data")]
    return [
        fspath(data) if isinstance(data, str | PathLike) else named_entry(data, f"data-{number}")
        for number, data in enumerate(listed(paths), start=1)
    ]
