"""What the two papers print, and our results beside it."""

from pathlib import Path
from typing import NamedTuple

import pandas as pd

from wekaens.report.provenance import is_reference_copy, reference_digests
from wekaens.store.records import QUICK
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
    if results.manifest.is_quick:
        table["published"] = float("nan")
    digests, notes = reference_digests(), {}
    for data in results.manifest.datasets:
        parts = ["training accuracy"] if results.on_training_rows else []
        parts += [] if is_reference_copy(data, digests) else ["not the reference copy"]
        parts += [QUICK] if results.manifest.is_quick else []
        notes[data.name] = "; ".join(parts)
    return table[list(COMPARISON_COLUMNS)].assign(
        note=table.dataset.map(notes), difference=table.measured - table.published
    )
