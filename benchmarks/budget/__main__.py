"""taskset -c 0 python -m benchmarks.budget [report|tune]. A run that was stopped resumes."""

import json
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import log_loss

from benchmarks.budget.datasets import HALVES, split_files
from benchmarks.peers.tabular import autogluon
from benchmarks.tables import print_header, print_row
from wekaens import EnsembleClassifier, read_arff

FOLDER, PLOT = Path("runs/budget"), Path("docs/evidence/accuracy-time.png")
LIMITS = (5, 15, 60)
CASES = [
    *((pool, None) for pool in ("mixed", "auto", "varied")),
    *((method, limit) for method in ("mixed", "auto", "AutoGluon") for limit in LIMITS),
]


def ours(train: Path, test: Path, pool: str, limit: int | None) -> tuple[pd.DataFrame, float]:
    rows, began = pd.read_csv(train), time.process_time()
    model = EnsembleClassifier(pool=pool, time_limit=limit, threads=1)
    model.fit(rows.drop(columns="class"), rows["class"])
    seconds = time.process_time() - began
    return pd.DataFrame(model.predict_proba(pd.read_csv(test)), columns=model.classes_), seconds


def measured(name: str, method: str, limit: int | None) -> dict[str, object]:
    """A fit that fails has no figures."""
    path = FOLDER / f"{name}-{method}-{limit}.json"
    if not path.exists():
        train, test = split_files(name, FOLDER / "data")
        try:
            if method == "AutoGluon":
                proba, seconds = autogluon(train, test, "best_quality", limit)
            else:
                proba, seconds = ours(train, test, method, limit)
        except subprocess.CalledProcessError:
            path.write_text("{}")
        else:
            truth, proba = pd.read_csv(test)["class"], proba.sort_index(axis=1)
            accuracy = 100 * (proba.idxmax(axis=1) == truth).mean()
            loss = log_loss(truth, proba.div(proba.sum(axis=1), axis=0))
            path.write_text(json.dumps({"accuracy": accuracy, "loss": loss, "seconds": seconds}))
    return {"dataset": name, "method": method, "limit": limit or 0} | json.loads(path.read_text())


def draw(means: pd.DataFrame) -> None:
    axes = (figure := Figure(figsize=(6, 3.6), layout="constrained")).subplots()
    for method, rows in means[(means.limit > 0) & means.seconds.notna()].groupby("method"):
        rows = rows.drop_duplicates("accuracy")  # a limit that is never reached adds nothing
        axes.plot(rows.seconds, rows.accuracy, "o-", label=method)
        for row in rows.itertuples():
            place = (row.seconds, row.accuracy)
            axes.annotate(f"{row.limit} s", place, (4, -11), textcoords="offset points", fontsize=8)
    axes.set(xlabel="CPU seconds used, at each time limit", ylabel="Mean accuracy (%)")
    axes.set_xlim(0, 1.1 * means[means.limit > 0].seconds.max())
    axes.margins(y=0.12)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(PLOT, dpi=130)


def main(half: str = "report") -> None:
    warnings.simplefilter("ignore")
    # Or the first pool would pay for Java's start, and for compiling learners that all share.
    glass = read_arff("bundled:glass")
    EnsembleClassifier(pool="varied", threads=1).fit(glass.iloc[:, :-1], glass.iloc[:, -1])
    table = pd.DataFrame(measured(name, *case) for name in HALVES[half] for case in CASES)
    by_case = table.groupby(["method", "limit"], sort=False)[["accuracy", "loss", "seconds"]]
    means = by_case.agg(lambda values: values.mean(skipna=False)).reset_index()
    print_header("Pool or peer", "Limit, s", "Accuracy %", "Log loss", "CPU s", "Longest")
    for row, longest in zip(means.itertuples(), by_case.max().seconds, strict=True):
        figures = f"{row.accuracy:.2f}", f"{row.loss:.3f}", f"{row.seconds:.1f}", f"{longest:.1f}"
        print_row([row.method, row.limit or "none", *figures])
    if half == "report":
        draw(means)


if __name__ == "__main__":
    main(*sys.argv[1:])
