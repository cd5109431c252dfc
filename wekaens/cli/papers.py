"""`reproduce` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from wekaens.cli import options as flags
from wekaens.cli.studies import finish, leave_if_failed, resumable
from wekaens.cli.terminal import Terminal, show, table

if TYPE_CHECKING:
    from wekaens.papers.outputs import Reproduced


def reproduce(
    context: Context,
    what: Annotated[str, Argument(metavar="WHAT", help="acossen, hsdu, timing or all.")],
    data: flags.OwnData = None,
    datasets: flags.Datasets = None,
    out: flags.Out = Path("wekaens-reproduction"),
    repeats: flags.Repeats = None,
    slow: flags.Slow = False,
    rounds: Annotated[int, Option(metavar="N", min=1, help="Timed sweeps on each side.")] = 3,
    sweep_rows: Annotated[
        int, Option(metavar="N", min=20, help="The most rows in a timed sweep.")
    ] = 4000,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
    timeout: flags.Timeout = None,
    workers: flags.WorkerCount = None,
    scheduler: flags.Scheduler = None,
) -> None:
    """Run the papers' experiments, and put the results beside theirs."""
    with resumable():
        from wekaens.papers.reproducing import run_experiments
        from wekaens.papers.timing import Effort
        from wekaens.study.job_file import Overrides

        overrides = Overrides(data=data, datasets=flags.names(datasets), repeats=repeats, slow=slow)
        resources = flags.resources(context)
        effort = Effort(rounds, sweep_rows)
        _finish(run_experiments(what, overrides, effort, out, resources, Terminal()), out)


def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder.")],
    metric: flags.Metric = None,
    control: flags.Control = None,
    rope: flags.Rope = None,
) -> None:
    """Rebuild a folder's tables, plots and report from its stored results."""
    from wekaens.core.errors import InputError
    from wekaens.core.parameters import given
    from wekaens.papers.outputs import is_reproduction, rebuild
    from wekaens.report.outputs import write_outputs
    from wekaens.store.run_folder import RunFolder

    focus = given(metric=metric, control=control, rope=rope)
    if is_reproduction(folder):
        if focus:
            raise InputError(f"These flags are for one run. Give a folder inside {folder}.")
        _finish(rebuild(folder, Terminal()), folder)
        return
    run = RunFolder(folder)
    run.read_manifest()  # refuses any other folder before a lock is put in it
    with run.locked():
        results = write_outputs(run, Terminal(), focus)
    finish(results, folder)


def _finish(reproduced: "Reproduced", out: Path) -> None:
    for one in reproduced.tables:
        show(f"{one.title}\n{table([one.header, *one.rows])}\n")
    show(f"Open {out / 'report.html'}. Beside it are the CSV files, tables/ and plots/.")
    leave_if_failed(reproduced.failures)
