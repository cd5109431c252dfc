"""Running a job into a folder."""

import tempfile
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaens.batch.executors import Resources
from wekaens.batch.job import Job
from wekaens.batch.job_file import Overrides, load_job
from wekaens.batch.running import execute, prepare
from wekaens.core.listener import Listener
from wekaens.core.parameters import checked
from wekaens.formats.run_folder import RunFolder

# pandas and matplotlib are imported late, so that a dry run or a refusal does not wait for them.
if TYPE_CHECKING:
    import pandas as pd

    from wekaens.analysis.results import Results

AnyPath = str | PathLike[str]


def run_job(job: Job, out: Path | None, resources: Resources, listener: Listener) -> "Results":
    """Do what is missing in `out` and write its report. With no folder, nothing is kept."""
    with tempfile.TemporaryDirectory(prefix="wekaens-") as scratch:
        folder = RunFolder(out or Path(scratch))
        folder.check_not_in_use()
        plan = prepare(job, resources, listener)
        with folder.locked():
            execute(plan, folder, resources, listener)
            if out is None:
                from wekaens.analysis.results import load_results

                return load_results(folder)
            from wekaens.report.outputs import write_outputs

            return write_outputs(folder, listener)


def run(
    paths: AnyPath | Sequence[AnyPath],
    methods: str | Sequence[str] | None = None,
    *,
    out: AnyPath | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    test: AnyPath | None = None,
    test_percent: float | None = None,
    target: str | int | None = None,
    ignore: Sequence[str] | None = None,
    encoding: str | None = None,
    filters: Sequence[str] | None = None,
    pool: str | None = None,
    parameters: Mapping[str, Mapping[str, Any]] | None = None,
    threads: int | None = None,
    heap: str | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> "pd.DataFrame":
    """Do what `wekaens run` does, and return the table of results.csv.

    `paths` is a job file, or data files and folders. `target` is the class, and `parameters` has
    a table for each method. With `out` the run is stored, reported and resumable. Notices and
    failures become warnings; failures are also in `.attrs["failures"]`.
    """
    overrides = Overrides(
        methods=methods.split(",") if isinstance(methods, str) else methods,
        parameters=parameters or {},
        pool=pool,
        folds=folds,
        repeats=repeats,
        test_percent=test_percent,
        test=None if test is None else fspath(test),
        seed=seed,
        filters=filters,
        keep_predictions="none" if out is None else None,
        target=target,
        ignore=ignore,
        encoding=encoding,
    )
    given = {"threads": threads, "heap": heap, "timeout": timeout}
    resources = checked(Resources, given | {"workers": workers, "scheduler": scheduler}, "run")
    listed = [paths] if isinstance(paths, str | PathLike) else paths
    job, listener = load_job([fspath(path) for path in listed], overrides), Listener()
    results = run_job(job, None if out is None else Path(out), resources, listener)
    failures = [f"{where}: {message}" for where, message in results.manifest.failures]
    for failure in failures:
        listener.notice(failure)
    results.folds.attrs["failures"] = failures
    return results.folds
