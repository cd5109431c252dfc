"""What the two papers print, and our results beside it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wekaens.report.provenance import is_reference_copy, reference_digests
from wekaens.report.tables import Table
from wekaens.study.results.results import Results


class PaperJob(NamedTuple):
    paper: str
    protocol: str


PAPER_JOBS = {
    "acossen-paper": PaperJob("acossen", "paper"),
    "acossen-held-out": PaperJob("acossen", "held-out"),
    "hsdu": PaperJob("hsdu", "paper"),
}
TIMING = "timing"


COMPARISON_COLUMNS = ("paper", "dataset", "method", "metric", "protocol", "published", "measured")


def published(name: str) -> pd.DataFrame:
    """One of `acossen`, `hsdu` and `timing`."""
    return pd.read_csv(Path(__file__).parent / "published" / f"{name}.csv")


def compare(paper: str, protocol: str, results: Results) -> pd.DataFrame:
    """A row for each measured cell, in percent."""
    summary = results.summary.dropna(subset="accuracy")
    if paper == "hsdu":
        summary = summary.assign(mean=summary[["accuracy", "macro_f1", "auc"]].mean(axis=1))
        metrics = ["accuracy", "macro_f1", "weighted_f1", "auc", "mean"]
    else:
        searches = summary.method.isin(["acossen", "random-search"])
        summary = summary.assign(best_accuracy=summary.best_accuracy.where(searches))
        metrics = ["accuracy", "best_accuracy"]
    cells = (100 * summary.set_index(["dataset", "method"])[metrics]).stack().dropna()
    table = cells.rename_axis(["dataset", "method", "metric"]).reset_index(name="measured")
    table = table.merge(published(paper), how="left").assign(paper=paper, protocol=protocol)
    digests, notes = reference_digests(), {}
    for data in results.manifest.datasets:
        parts = ["training accuracy"] if results.on_training_rows else []
        parts += [] if is_reference_copy(data, digests) else ["not the reference copy"]
        notes[data.name] = "; ".join(parts)
    return table[list(COMPARISON_COLUMNS)].assign(
        note=table.dataset.map(notes), difference=table.measured - table.published
    )


_NOT_SHOWN = "Not shown"
_SMALL_ENOUGH = 0.3  # of the pool, for "about a fifth"


def claims_table(runs: dict[str, Results], timings: pd.DataFrame | None) -> list[Table]:
    rows = []
    if "acossen-held-out" in runs:
        rows += _acossen(runs["acossen-held-out"])
    if "hsdu" in runs:
        rows += _hsdu(runs["hsdu"])
    for task, speedups in [] if timings is None else timings.groupby("task").speedup:
        evidence = f"Speed-ups of {speedups.min():.2f} to {speedups.max():.2f}"
        verdict = _verdict(speedups > 1)
        if timings is not None and timings.threads.max() == 1:
            verdict, evidence = _NOT_SHOWN, "Both sides had one thread"
        rows.append([f"Threads speed up HSDU's {task}", verdict, evidence])
    note = (
        "ACOSSEN is judged on held-out rows. A verdict on its accuracy needs the mean and "
        "most data sets to agree, and is no test."
    )
    header = ["The paper's claim", "Verdict", "In this run"]
    return [Table("claims-table", "The papers' claims", header, rows, note)] if rows else []


def _verdict(holds: pd.Series) -> str:
    if holds.all():
        return "Holds"
    return "Holds in part" if holds.any() else "Does not hold"


def _acossen(run: Results) -> list[list[str]]:
    accuracy = 100 * run.comparable("accuracy")
    if not len(accuracy) or not {"acossen", "j48", "bagging"} <= set(accuracy):
        return []
    kept, pool = (run.comparable(column).acossen.mean() for column in ("size", "pool_size"))
    verdicts = {True: "Holds", False: "Does not hold"}
    size = verdicts[bool(kept <= _SMALL_ENOUGH * pool)]
    rows = [["ACOSSEN is about a fifth of Bagging's size", size, f"{kept:.1f} trees of {pool:.0f}"]]
    for rival, name in (("j48", "one tree"), ("bagging", "Bagging")):
        ours, theirs = accuracy.acossen, accuracy[rival]
        evidence = (
            f"{ours.mean():.2f} against {theirs.mean():.2f}, "
            f"and ahead on {(ours > theirs).sum()} of {len(ours)} data sets"
        )
        by_mean, by_count = ours.mean() > theirs.mean(), (ours > theirs).mean() > 0.5
        verdict = verdicts[bool(by_mean)] if by_mean == by_count else _NOT_SHOWN
        rows.append([f"ACOSSEN is more accurate than {name}", verdict, evidence])
    return rows


def _hsdu(run: Results) -> list[list[str]]:
    rows = []
    for metric, name in (("accuracy", "accuracy"), ("macro_f1", "macro F1"), ("auc", "AUC")):
        scores = run.grid(metric).dropna(subset="hsdu")
        if len(scores):
            ahead = scores.hsdu > scores.drop(columns="hsdu").max(axis=1)
            evidence = f"On {ahead.sum()} of {len(ahead)} data sets"
            rows.append([f"HSDU beats every single method in {name}", _verdict(ahead), evidence])
    return rows
