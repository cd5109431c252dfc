"""`run` and `demo`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from wekaens.cli import parsing
from wekaens.cli.options import COLUMNS, FITTING, FOCUS, LAYOUT, MACHINE, PROTOCOL, Flag, takes
from wekaens.cli.terminal import Terminal, show, table, tell

if TYPE_CHECKING:
    from wekaens.study.plan import Plan
    from wekaens.study.results import Results


@takes("threads")
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="For results.")] = Path("wekaens-demo"),
    **options: Any,
) -> None:
    """Compare ACOSSEN, HSDU and baselines on bundled data.

    wekaens demo
    wekaens demo --out first-look --threads 2
    """
    from wekaens.core.bundled import JOB_FOLDER

    _run([str(JOB_FOLDER / "demo.toml")], options | {"out": out})


@takes(
    *(*COLUMNS, *FITTING, *PROTOCOL, *FOCUS, *LAYOUT, *MACHINE),
    methods=Flag(
        "--methods A,B", "Default: acossen,hsdu,j48,random-forest.", list[str], parsing.names
    ),
    parameters=Flag(
        "--set METHOD.KEY=VALUE", "A parameter.", list[str], parsing.settings_by_method
    ),
    vary=Flag("--vary KEY=A,B,C", "Run a grid over a parameter.", list[str], parsing.grid),
    goal=Flag("--goal METRIC", "Choose members and threshold for this metric."),
    out=Flag("--out DIR", "The folder for results. Default: wekaens-results.", Path),
    keep_predictions=Flag("--keep-predictions HOW", "plain (default), gzip or none."),
    redo=Flag("--redo METHOD", "Do this method again, though it is stored.", list[str]),
    dry_run=Flag("--dry-run", "Only list what is done and left.", bool),
)
def run(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="A job file, data files or folders.")
    ],
    **options: Any,
) -> None:
    """Compare methods on data files, or run a job file. Run it again to resume.

    wekaens run bundled:iris bundled:glass --methods acossen,j48 --folds 5
    wekaens run study.toml --out study --vary label_noise=0,20
    """
    _run(paths, options)


def _run(paths: list[str], options: dict[str, Any]) -> None:
    with resumable():
        from wekaens.api.experiments import plan_job, run_job
        from wekaens.data.folders import expanded
        from wekaens.study.job_file import load_job

        job = load_job(expanded(paths), options)
        job = job.into(out := job.tables.out or Path("wekaens-results"))
        if job.tables.dry_run:
            _list_work(plan_job(job, Terminal()))
        else:
            finish(run_job(job, Terminal()), out)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell("\nInterrupted. Finished work is saved: run the same command again to resume.")
        raise


def _list_work(plan: "Plan") -> None:
    for where, message in plan.manifest.failures:
        tell(f"Cannot run {where}: {message}")
    show(table([("dataset", "method", "done", "to do"), *plan.work_left()]))
    show(f"New predictions will take about {plan.prediction_bytes() / 1e6:,.1f} MB of disk.")
    show(f"{plan.done} done, {plan.to_do} to do")
    if plan.manifest.failures:
        raise Exit(1)


def finish(results: "Results", out: Path) -> None:
    """Print the summary and where to look. Any failure makes the exit status 1."""
    from wekaens.core.metrics import METRICS
    from wekaens.report.provenance import problems
    from wekaens.report.scores import describe_protocol, main_metrics
    from wekaens.report.tables import number

    metrics = [METRICS[name] for name in main_metrics(results)]
    rows = []
    for row in results.summary.to_dict("records"):
        cells = []
        for metric in metrics:
            scale, usual = (100, 2) if metric.percent else (1, 4)
            decimals = metric.decimals(row[metric.name], usual)
            spread = row[f"{metric.name}_std"] if metric is metrics[0] else float("nan")
            cells.append(number(scale * row[metric.name], decimals, scale * spread))
        rows.append(
            [row["dataset"], row["method"], *cells, number(row["size"], 1), number(row["seconds"])]
        )
    titles = [metric.title + (" %" if metric.percent else "") for metric in metrics]
    if results.on_training_rows:
        titles[0] = f"training {titles[0]}"
    show(describe_protocol(results))
    show(table([["dataset", "method", *titles, "size", "CPU s"], *rows]))
    show(
        f"\nOpen {out / 'report.html'}. Beside it are results.csv, summary.csv, plots/ and paper/."
    )
    leave_if_failed(problems(results))


def leave_if_failed(failures: list[list[str]]) -> None:
    for where, message in failures:
        tell(f"Failed: {where}: {message}")
    if failures:
        raise Exit(1)
