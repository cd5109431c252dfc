"""`run` and `demo`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Exit, Option

from wekaens.cli import options as flags
from wekaens.cli.terminal import Terminal, show, table, tell
from wekaens.core.errors import InputError

if TYPE_CHECKING:
    from wekaens.study.job import Job
    from wekaens.study.results import Results


def demo(
    context: Context, out: flags.Out = Path("wekaens-demo"), threads: flags.Threads = None
) -> None:
    """Compare ACOSSEN, HSDU and baselines on bundled data."""
    from wekaens.core.bundled import JOB_FOLDER

    run(context, [str(JOB_FOLDER / "demo.toml")], out=out)


def run(
    context: Context,
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="A job file, data files or folders.")
    ],
    methods: Annotated[
        list[str] | None, Option(metavar="A,B", help="Default: acossen,hsdu,j48,random-forest.")
    ] = None,
    folds: Annotated[int | None, Option(metavar="N", help="Cross-validate. Default: 10.")] = None,
    repeats: flags.Repeats = None,
    test_percent: Annotated[
        float | None, Option(metavar="P", help="Hold out this share of the rows instead.")
    ] = None,
    test: Annotated[str | None, Option(metavar="FILE", help="Score on this file instead.")] = None,
    fold_column: Annotated[
        str | None, Option(metavar="COL", help="Use the folds that this column gives instead.")
    ] = None,
    vary: Annotated[
        list[str] | None, Option(metavar="KEY=A,B,C", help="Run a grid over a parameter.")
    ] = None,
    vote: Annotated[
        str | None, Option(metavar="HOW", help="average or majority, for every selector.")
    ] = None,
    task: flags.Task = None,
    metric: flags.Metric = None,
    control: flags.Control = None,
    rope: flags.Rope = None,
    seed: flags.Seed = None,
    target: flags.Target = None,
    ignore: flags.Ignore = None,
    nominal: flags.Nominal = None,
    encoding: flags.Encoding = None,
    decimal: flags.Decimal = None,
    no_header: flags.NoHeader = False,
    sheet_name: flags.Sheet = None,
    text: flags.Text = None,
    group: flags.Group = None,
    positive: flags.Positive = None,
    filters: flags.Filters = None,
    select_features: flags.SelectFeatures = None,
    goal: Annotated[
        str | None, Option(metavar="METRIC", help="Choose members and threshold for this metric.")
    ] = None,
    time_limit: flags.TimeLimit = None,
    packages: flags.Packages = None,
    min_sensitivity: flags.MinSensitivity = None,
    cost: flags.Cost = None,
    pool: flags.Pool = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="METHOD.KEY=VALUE", help="A method's parameter.")
    ] = None,
    data: flags.OwnData = None,
    datasets: flags.Datasets = None,
    slow: flags.Slow = False,
    out: flags.Out = Path("wekaens-results"),
    keep_predictions: Annotated[
        str | None, Option(metavar="HOW", help="plain (default), gzip or none.")
    ] = None,
    threads: flags.Threads = None,
    heap: flags.Heap = None,
    timeout: flags.Timeout = None,
    workers: flags.WorkerCount = None,
    scheduler: flags.Scheduler = None,
    redo: Annotated[
        list[str] | None,
        Option(metavar="METHOD", help="Do this method again, though it is stored."),
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Only list what is done and left.")] = False,
) -> None:
    """Compare methods on data files, or run a job file. Run it again to resume."""
    with resumable():
        from wekaens.api.experiments import run_job
        from wekaens.data.folders import expanded
        from wekaens.study.job_file import Overrides, load_job

        parameters = flags.settings(settings)
        if not all(isinstance(value, dict) for value in parameters.values()):
            raise InputError("--set needs the method's name too, as in --set acossen.ants=30.")
        overrides = Overrides(
            methods=flags.names(methods),
            parameters=parameters,
            every_method=flags.goal(goal, min_sensitivity, cost)
            | {"vote": vote, "time_limit": time_limit},
            packages=packages or (),
            vary=flags.grid(vary),
            pool=pool,
            folds=folds,
            repeats=repeats,
            test_percent=test_percent,
            test=test,
            top_level={
                "task": task,
                "seed": seed,
                "metric": metric,
                "control": control,
                "rope": rope,
                "filters": filters or None,
                "select_features": select_features,
                "keep_predictions": keep_predictions,
            },
            reading=flags.reading(context),
            data=data,
            datasets=flags.names(datasets),
            slow=slow,
        )
        job = load_job(expanded(paths), overrides)
        resources, again = flags.resources(context), flags.names(redo) or ()
        if dry_run:
            _list_work(job, out, heap, again)
        else:
            finish(run_job(job, out, resources, Terminal(), again), out)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell("\nInterrupted. Finished work is saved: run the same command again to resume.")
        raise


def _list_work(job: "Job", out: Path, heap: str | None, redo: tuple[str, ...]) -> None:
    from wekaens.store.run_folder import RunFolder
    from wekaens.study.plan import find_work, load_plan

    plan = load_plan(job, heap, Terminal())
    find_work(plan, RunFolder(out), redo)
    entries = plan.manifest.entries
    total = Counter((entry.dataset, entry.method) for entry in entries)
    left = Counter((entry.dataset, entry.method) for entry in entries if entry.key in plan.missing)
    rows = [(*pair, count - left[pair], left[pair]) for pair, count in total.items()]
    for where, message in plan.manifest.failures:
        tell(f"Cannot run {where}: {message}")
    show(table([("dataset", "method", "done", "to do"), *rows]))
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
    show(f"\nOpen {out / 'report.html'}. Beside it are results.csv, summary.csv and plots/.")
    leave_if_failed(problems(results))


def leave_if_failed(failures: list[list[str]]) -> None:
    for where, message in failures:
        tell(f"Failed: {where}: {message}")
    if failures:
        raise Exit(1)
