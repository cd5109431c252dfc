"""Running a job into a folder."""

from collections.abc import Collection, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaens.core.errors import InputError
from wekaens.core.listener import Listener
from wekaens.core.parameters import checked, given
from wekaens.recipe.methods import with_parameters
from wekaens.selection.selector import Selector
from wekaens.store.run_folder import RunFolder
from wekaens.store.scratch import scratch_folder
from wekaens.study.executors import Resources
from wekaens.study.job import Job
from wekaens.study.job_file import Overrides, load_job
from wekaens.study.plan import load_plan
from wekaens.study.running import execute

# pandas and matplotlib are imported late, so that a dry run or a refusal does not wait for them.
if TYPE_CHECKING:
    import pandas as pd

    from wekaens.study.results import Results

AnyPath = str | PathLike[str]
MethodTable = str | Selector | Mapping[str, Any]


def run_job(
    job: Job,
    out: Path | None,
    resources: Resources,
    listener: Listener,
    redo: Collection[str] = (),
) -> "Results":
    """Do what is missing in `out` and write its report. With no folder, nothing is kept."""
    with scratch_folder() as scratch:
        folder = RunFolder(out or scratch)
        folder.check_not_in_use()
        plan = load_plan(job, resources.heap, listener)
        with folder.locked():
            execute(plan, folder, resources, listener, redo)
            if out is None:
                from wekaens.study.results import load_results

                return load_results(folder)
            from wekaens.report.outputs import write_outputs

            return write_outputs(folder, listener)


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
    vote: str | None = None,
    metric: str | None = None,
    control: str | None = None,
    rope: float | None = None,
    time_limit: float | None = None,
    packages: Sequence[AnyPath] = (),
    pool: str | None = None,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    redo: str | Sequence[str] = (),
    keep_predictions: str | None = None,
    threads: int | None = None,
    heap: str | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **reading: Any,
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
    vote : {"average", "majority"}, optional
        For every selector.
    metric, control, rope
        What the report in `out` follows, as for `wekaens report`.
    parameters : dict, optional
        For each method, more keys of its table.
    threads, heap, timeout, workers, scheduler
        How the job runs. None of these changes a result.
    **reading
        How the data is read: `target` (the class), and the other keys of a job's `[[data]]`,
        such as `ignore`, `nominal`, `text`, `group`, `positive`, `merge` and `encoding`.

    Returns
    -------
    DataFrame
        The rows of results.csv. Failures become warnings, and are in `.attrs["failures"]`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read_arff("bundled:iris")
    >>> results = wekaens.run({"iris": iris}, {"tree": "j48", "acossen": {"ants": 5}}, folds=3)
    >>> results.groupby("method").size().to_dict()
    {'acossen': 3, 'tree': 3}
    """
    tables = _method_tables(methods)
    changes = {name: table for name, table in tables.items() if table}
    for name, more in (parameters or {}).items():
        changes[name] = with_parameters(changes.get(name, {}), more)
    overrides = Overrides(
        methods=None if methods is None else list(tables),
        parameters=changes,
        every_method=given(
            goal=goal, min_sensitivity=min_sensitivity, cost=cost, vote=vote, time_limit=time_limit
        ),
        vary=vary or {},
        packages=[fspath(package) for package in packages],
        pool=pool,
        folds=folds,
        repeats=repeats,
        test_percent=test_percent,
        test=None if test is None else fspath(test),
        top_level=given(
            task=task,
            seed=seed,
            metric=metric,
            control=control,
            rope=rope,
            filters=filters,
            select_features=select_features,
            keep_predictions="none" if out is None else keep_predictions,
        ),
        reading=reading,
    )
    how = given(threads=threads, heap=heap, timeout=timeout, workers=workers, scheduler=scheduler)
    job, listener = load_job(_data_sources(paths), overrides), Listener()
    again = redo.split(",") if isinstance(redo, str) else redo
    folder = None if out is None else Path(out)
    results = run_job(job, folder, checked(Resources, how, "run"), listener, again)
    failures = [f"{where}: {message}" for where, message in results.manifest.failures]
    for failure in failures:
        listener.notice(failure)
    results.folds.attrs["failures"] = failures
    return results.folds


def _method_tables(methods: Any) -> dict[str, Mapping[str, Any]]:
    if isinstance(methods, Mapping):
        return {
            name: one if isinstance(one, Mapping) else {"use": one} for name, one in methods.items()
        }
    if isinstance(methods, str | Selector):
        methods = methods.split(",") if isinstance(methods, str) else [methods]
    tables: dict[str, Mapping[str, Any]] = {}
    for one in methods or ():
        name = one if isinstance(one, str) else type(one).__name__
        if name in tables and not isinstance(one, str):
            raise InputError(f"Two methods are called {name!r}. Name them, in a dict.")
        tables[name] = {} if isinstance(one, str) else {"use": one}
    return tables


def _data_sources(paths: Any) -> list[str | dict[str, Any]]:
    import pandas as pd

    def table(name: str, one: Any) -> dict[str, Any]:
        if isinstance(one, pd.DataFrame):
            return {"name": name, "frame": one}
        if not isinstance(one, str | PathLike):
            raise InputError(f"{name} is a {type(one).__name__}. Give a path or a DataFrame.")
        return {"name": name, "path": fspath(one)}

    if isinstance(paths, Mapping):
        return [table(str(name), one) for name, one in paths.items()]
    if isinstance(paths, pd.DataFrame):
        return [table("data", paths)]
    listed = [paths] if isinstance(paths, str | PathLike) else paths
    return [
        fspath(one) if isinstance(one, str | PathLike) else table(f"data-{number}", one)
        for number, one in enumerate(listed, start=1)
    ]
