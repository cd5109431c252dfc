"""The commands on studies: `demo`, `init`, `run`, `reproduce`, `report` and `select`."""

import shlex
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from wekaens.base.errors import InputError
from wekaens.base.parameters import checked, field_names, given
from wekaens.cli.options import AsJson, takes
from wekaens.cli.terminal import show, table, tell
from wekaens.options.recipe import Layout, Recipe
from wekaens.options.verbs import Focus, Machine, ReportOptions, Resources, RunOptions

if TYPE_CHECKING:
    from wekaens.study.results.results import Results
    from wekaens.study.running.plan import Plan


@takes(Machine, "threads")
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="For results.")] = Path("wekaens-demo"),
    **options: Any,
) -> None:
    """Compare ACOSSEN, HSDU and baselines on bundled data.

    wekaens demo
    wekaens demo --out first-look --threads 2
    """
    from wekaens.base.bundled import JOB_FOLDER

    _run([str(JOB_FOLDER / "demo.toml")], options | {"out": out})


@takes(RunOptions, "task", "target", "exclude", "ignore", "as_weka", *field_names(Layout))
def init(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A folder of data, or an experiment's XML from Weka.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The job file to write.")] = Path("job.toml"),
    **options: Any,
) -> None:
    """Write a job file for a folder, or for an experiment of Weka's Experimenter.

    wekaens init data/ --out job.toml
    wekaens init experiment.xml --out job.toml
    """
    from wekaens.api import starting

    starting.init(source, out, **options)
    show(f"Wrote {out}. Look it over, and then: wekaens run {shlex.quote(str(out))}")


@takes(RunOptions)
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
        from wekaens.api.experiments import executed, plan_job
        from wekaens.data.folders import expanded
        from wekaens.study.job.job_file import load_job

        job = load_job(expanded(paths), options)
        job = job.into(out := job.options.out or Path("wekaens-results"))
        if job.options.dry_run:
            _list_work(plan_job(job))
            return
        with executed(job) as folder:
            summary, failures = folder.recalled(), list[list[str]]()
            if not summary:
                from wekaens.report.outputs import write_outputs
                from wekaens.report.provenance import problems
                from wekaens.study.results.showing import by_task

                results = write_outputs(folder)
                summary, failures = _in_brief(by_task(results)), problems(results)
                folder.remember("" if failures else summary)
        _finish_run(summary, out, failures)


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tell("\nInterrupted. Finished work is saved: run the same command again to resume.")
        raise


def _list_work(plan: "Plan") -> None:
    for failure in plan.manifest.failures:
        tell(f"Cannot run {failure.where}: {failure.detail}")
    show(table([("dataset", "method", "done", "to do"), *plan.work_left()]))
    show(f"New predictions will take about {plan.prediction_bytes() / 1e6:,.1f} MB of disk.")
    show(f"{plan.done} done, {plan.to_do} to do")
    if plan.manifest.failures:
        raise Exit(1)


def _in_brief(parts: "list[Results]") -> str:
    from wekaens.report.finding import findings
    from wekaens.report.scores import describe_protocol

    paragraphs = []
    for part in parts:
        paragraphs.append(f"{describe_protocol(part)}\n{_summary(part)}\n")
        paragraphs += [
            f"{textwrap.fill(one, 100, break_on_hyphens=False)}\n" for one in findings(part)
        ]
    return "\n".join(paragraphs)


def _finish_run(summary: str, out: Path, failures: list[list[str]]) -> None:
    """Any failure makes the exit status 1."""
    show(summary)
    show(f"Open {out / 'report.html'}. Beside it are results.csv, summary.csv, plots/ and paper/.")
    leave_if_failed(failures)


def _summary(results: "Results") -> str:
    from wekaens.metrics.catalogue import METRICS
    from wekaens.report.scores import main_metrics
    from wekaens.report.tables import number

    metrics, rows = [METRICS[name] for name in main_metrics(results)], []
    spreads, selective = results.spreads(metrics[0].name), results.selective
    for row in results.summary.to_dict("records"):
        cells: list[object] = []
        for metric in metrics:
            scale, usual = (100, 2) if metric.percent else (1, 4)
            decimals = metric.decimals(row[metric.name], usual)
            spread = spreads.at[row["dataset"], row["method"]] if not cells else float("nan")
            cells.append(number(scale * row[metric.name], decimals, scale * spread))
        size = number(row["size"], 1) if row["method"] in selective else ""
        rows.append(
            [results.labelled(row["dataset"]), row["method"], *cells, size, number(row["seconds"])]
        )
    titles = [metric.title + (" %" if metric.percent else "") for metric in metrics]
    if results.on_training_rows:
        titles[0] = f"training {titles[0]}"
    return table([["dataset", "method", *titles, "size", "CPU s"], *rows])


def leave_if_failed(failures: list[list[str]]) -> None:
    for where, message in failures:
        tell(f"Failed: {where}: {message}")
    if failures:
        raise Exit(1)


if TYPE_CHECKING:
    from wekaens.papers.outputs import Reproduced


@takes(RunOptions, "data", "datasets", "repeats", "slow", *field_names(Resources))
def reproduce(
    what: Annotated[str, Argument(metavar="WHAT", help="acossen, hsdu, timing or all.")],
    out: Annotated[Path, Option(metavar="DIR", help="For results.")] = Path("wekaens-reproduction"),
    quick: Annotated[bool, Option("--quick", help="Use small data, for a first look.")] = False,
    rounds: Annotated[
        int | None, Option(metavar="N", min=1, help="Timed sweeps on each side. Default: 3.")
    ] = None,
    sweep_rows: Annotated[
        int | None, Option(metavar="N", min=20, help="The most rows in one. Default: 4000.")
    ] = None,
    **options: Any,
) -> None:
    """Run the papers' experiments, and put the results beside theirs.

    wekaens reproduce all --quick
    wekaens reproduce hsdu --datasets liver,ionosphere
    """
    with resumable():
        from wekaens.papers.quick import MOST_ROWS
        from wekaens.papers.reproducing import run_experiments
        from wekaens.papers.timing import Effort

        effort = Effort(1, MOST_ROWS, MOST_ROWS) if quick else Effort(3, 4000)
        effort = effort._replace(**given(rounds=rounds, sweep_rows=sweep_rows))
        _finish(run_experiments(what, options, effort, out, quick), out)


@takes(ReportOptions, "bom", "methods", "datasets", *field_names(Focus))
def report(
    folder: Annotated[Path, Argument(metavar="DIR", help="A run's folder.")], **focus: Any
) -> None:
    """Rebuild a folder's tables, plots and report from its stored results.

    wekaens report study --metric auc --control kappa
    wekaens report study --methods acossen,kappa --rename acossen=ACOSSEN
    """
    from wekaens.papers.outputs import is_reproduction, rebuild
    from wekaens.report.outputs import write_outputs
    from wekaens.report.provenance import problems
    from wekaens.store.output_folder import OutputFolder
    from wekaens.store.run_folder import RunFolder
    from wekaens.study.results.showing import shown

    bom = focus.pop("bom", False)
    if is_reproduction(folder):
        if focus:
            raise InputError(f"These flags are for one run. Give a folder inside {folder}.")
        _finish(rebuild(OutputFolder(folder, bom)), folder)
        return
    run, methods = RunFolder(folder, bom), focus.pop("methods", None)
    datasets = focus.pop("datasets", ())
    run.read_manifest()  # refuses any other folder before a lock is put in it
    with run.locked():
        results = write_outputs(run, checked(Focus, focus), methods, datasets)
    _finish_run(_in_brief(shown(results, methods, datasets)), folder, problems(results))


def _finish(reproduced: "Reproduced", out: Path) -> None:
    for part in reproduced.tables:
        show(f"{part.title}\n{table([part.header, *part.rows])}\n")
    for remark in reproduced.remarks:
        show(remark)
    show(f"Open {out / 'report.html'}. Beside it are the CSV files, tables/ and plots/.")
    leave_if_failed(reproduced.failures)


@takes(Recipe, "positive", "parameters")
def select(
    paths: Annotated[
        list[Path],
        Argument(
            metavar="PREDICTIONS...",
            help="A run's validation file, with or without its test file; or files from Weka's "
            "AddClassification -distribution, one a member, or their folder.",
        ),
    ],
    method: Annotated[str, Option(metavar="M", help="A selector.")] = "greedy",
    seed: Annotated[
        int | None, Option(metavar="N", min=0, help="Default: the run's own, or else 0.")
    ] = None,
    as_json: AsJson = False,
    **options: Any,
) -> None:
    """Choose members from stored predictions, with no JVM.

    wekaens select study/predictions/iris/bagged-r0-f0-* --method pareto --set max_size=3
    wekaens select members/ --json
    """
    import json

    from wekaens.api.selecting import select_from_files
    from wekaens.selection.catalogue import make_selector

    selector = make_selector(method, options.get("parameters", {}), Path())
    found, selection, on_test = select_from_files(paths, selector, seed, options.get("positive"))
    validation, metric = found.validation, found.validation.headline
    names = [validation.names[index] for index in selection.members]
    if as_json:
        answer = {
            "method": method,
            "seed": found.seed,
            "members": selection.members.tolist(),
            "names": names,
            "weights": selection.weights.tolist(),
            "vote": selection.vote,
            "score": selection.score,
            f"test_{metric.name}": on_test,
            "evaluations": int(selection.evaluations),
            "trace": selection.trace,
            "front": selection.front,
        }
        show(json.dumps(answer))
        return
    weights = [f"{weight:.4f}" for weight in selection.weights]
    show(f"{method} keeps {len(names)} of {len(validation)} members; {selection.vote} vote.")
    show(
        table([("index", "weight", "member"), *zip(selection.members, weights, names, strict=True)])
    )
    if selector.heeds_positive and validation.positive is not None:
        show(f"Positive label: {validation.labels[validation.positive]}")
    score = metric.shown(selection.score)
    show(f"Validation {metric.title}: {score} (optimistic: selection used these rows)")
    if on_test is not None:
        show(f"Test {metric.title}: {metric.shown(on_test)}")
