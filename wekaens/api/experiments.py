"""Running a job into a folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

from wekaens.base.errors import InputError, warn
from wekaens.base.parameters import listed
from wekaens.base.text import split_names
from wekaens.data.folders import path_or_frame
from wekaens.recipe.methods import with_parameters
from wekaens.selection.selector import Selector
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.job import Job
from wekaens.study.job.job_file import Toml, load_job
from wekaens.study.running.plan import Plan, find_work, load_plan
from wekaens.study.running.running import execute

# pandas and matplotlib are imported late, so that a dry run or a refusal does not wait for them.
if TYPE_CHECKING:
    import pandas as pd

    from wekaens.study.results.results import Results

AnyPath = str | PathLike[str]
MethodTable = str | Selector | Toml


def run_job(job: Job) -> "Results":
    """Do what is missing in the job's folder, and write its report. With none, nothing is kept."""
    if job.options.out is None:
        job = replace(job, options=replace(job.options, keep_predictions="none"))
    with TemporaryDirectory(prefix="wekaens-") as scratch:
        folder = RunFolder(job.options.out or Path(scratch), job.options.bom)
        folder.check_not_in_use()
        plan = load_plan(job)
        with folder.locked():
            execute(plan, folder)
            if job.options.out is None:
                from wekaens.study.results.results import load_results

                return load_results(folder)
            from wekaens.report.outputs import write_outputs

            return write_outputs(folder)


def plan_job(job: Job) -> Plan:
    """What is done and what is left. Nothing is trained or written."""
    plan = load_plan(job)
    with TemporaryDirectory(prefix="wekaens-") as empty:
        find_work(plan, RunFolder(job.options.out or Path(empty)))
    return plan


def run(
    paths: "AnyPath | pd.DataFrame | Sequence[AnyPath] | Mapping[str, AnyPath | pd.DataFrame]",
    methods: str | Selector | Sequence[str | Selector] | Mapping[str, MethodTable] | None = None,
    *,
    out: AnyPath | None = None,
    task: str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    test: AnyPath | None = None,
    test_percent: float | None = None,
    filters: Sequence[str] | None = None,
    select_features: int | None = None,
    goal: str | None = None,
    min_sensitivity: float | None = None,
    cost: Mapping[str, float] | None = None,
    vary: Mapping[str, Sequence[Any]] | None = None,
    tune: Mapping[str, Sequence[Any]] | None = None,
    vote: str | None = None,
    metric: str | None = None,
    control: str | None = None,
    rope: float | None = None,
    time_limit: float | None = None,
    packages: Sequence[AnyPath] = (),
    pool: str | None = None,
    parameters: Mapping[str, Toml] | None = None,
    redo: str | Sequence[str] | None = None,
    keep_predictions: str | None = None,
    threads: int | None = None,
    heap: str | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **more: Any,
) -> "pd.DataFrame":
    """Compare methods on the same folds, as `wekaens run` does.

    Parameters
    ----------
    paths : path, DataFrame, list of paths, or dict
        A job file, data files and folders; or a dict from names to DataFrames or paths.
    methods : str, Selector, list or dict, optional
        Names or selectors; or a dict from names to selectors, or to tables as in a job file.
    out : path, optional
        A folder, in which the run is stored, reported and resumed.
    task, folds, repeats, seed, test, test_percent, filters, pool, redo, keep_predictions
        As the flags of `wekaens run`.
    select_features, goal, min_sensitivity, cost, time_limit, packages
        Likewise, for every method. `cost` is a dict such as `{"fn": 10, "fp": 1}`.
    vary : dict, optional
        A grid, such as `{"ants": [5, 20], "label_noise": [0, 10]}`.
    tune : dict, optional
        Values of a selector's parameters, among which each fold chooses for itself.
    vote : {"average", "majority"}, optional
        For every selector.
    metric, control, rope
        What the report in `out` follows, as for `wekaens report`.
    parameters : dict, optional
        For each method, more keys of its table.
    threads, heap, timeout, workers, scheduler
        How the job runs. None of these changes a result.
    **more
        Any other flag of `wekaens run`, such as `datasets`, `ignore`, `group` and `encoding`.
        `--class` is `target`. With `dry_run=True` the result only counts what is done and left.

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
    options = dict(locals())  # so that each argument is named once
    del options["paths"]
    options = options.pop("more") | options
    tables = _method_tables(methods)
    changes = {name: table for name, table in tables.items() if table}
    for name, table in (parameters or {}).items():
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
    frame.attrs["failures"] = [f"{where}: {message}" for where, message in manifest.failures]
    warn(*frame.attrs["failures"])
    return frame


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
        return [data_entry(data, str(name)) for name, data in paths.items()]
    if hasattr(paths, "columns"):
        return [data_entry(paths, "data")]
    return [
        fspath(data) if isinstance(data, str | PathLike) else data_entry(data, f"data-{number}")
        for number, data in enumerate(listed(paths), start=1)
    ]


def data_entry(data: Any, name: str) -> Toml:
    """A path or a DataFrame, as a table of a job's `data`."""
    if isinstance(data, str | PathLike):
        return {"name": name, "path": fspath(data)}
    return {"name": name, "frame": path_or_frame(data)}
