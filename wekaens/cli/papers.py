"""`reproduce` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from wekaens.cli import parsing
from wekaens.cli.options import FOCUS, MACHINE, Flag, takes
from wekaens.cli.studies import finish, leave_if_failed, resumable
from wekaens.cli.terminal import Terminal, show, table

if TYPE_CHECKING:
    from wekaens.papers.outputs import Reproduced


@takes("data", "datasets", "repeats", "slow", *MACHINE)
def reproduce(
    what: Annotated[str, Argument(metavar="WHAT", help="acossen, hsdu, timing or all.")],
    out: Annotated[Path, Option(metavar="DIR", help="For results.")] = Path("wekaens-reproduction"),
    rounds: Annotated[int, Option(metavar="N", min=1, help="Timed sweeps on each side.")] = 3,
    sweep_rows: Annotated[
        int, Option(metavar="N", min=20, help="The most rows in a timed sweep.")
    ] = 4000,
    **options: Any,
) -> None:
    """Run the papers' experiments, and put the results beside theirs.

    wekaens reproduce acossen
    wekaens reproduce hsdu --datasets liver,ionosphere
    """
    with resumable():
        from wekaens.papers.reproducing import run_experiments
        from wekaens.papers.timing import Effort

        _finish(run_experiments(what, options, Effort(rounds, sweep_rows), out, Terminal()), out)


@takes(
    *FOCUS,
    "bom",
    methods=Flag("--methods A,B", "Show only these, in this order.", list[str], parsing.names),
)
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder.")], **focus: Any
) -> None:
    """Rebuild a folder's tables, plots and report from its stored results.

    wekaens report study --metric auc --control kappa
    wekaens report study --methods acossen,kappa --rename acossen=ACOSSEN
    """
    from wekaens.core.errors import InputError
    from wekaens.papers.outputs import is_reproduction, rebuild
    from wekaens.report.outputs import write_outputs
    from wekaens.store.output_folder import OutputFolder
    from wekaens.store.run_folder import RunFolder

    bom = focus.pop("bom", False)
    if is_reproduction(folder):
        if focus:
            raise InputError(f"These flags are for one run. Give a folder inside {folder}.")
        _finish(rebuild(OutputFolder(folder, bom), Terminal()), folder)
        return
    run, methods = RunFolder(folder, bom), focus.pop("methods", None)
    run.read_manifest()  # refuses any other folder before a lock is put in it
    with run.locked():
        results = write_outputs(run, Terminal(), focus, methods)
    finish(results, folder)


def _finish(reproduced: "Reproduced", out: Path) -> None:
    for one in reproduced.tables:
        show(f"{one.title}\n{table([one.header, *one.rows])}\n")
    show(f"Open {out / 'report.html'}. Beside it are the CSV files, tables/ and plots/.")
    leave_if_failed(reproduced.failures)
