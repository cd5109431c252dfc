"""taskset -c 0 python -m benchmarks.budget [report|tune]. A run that was stopped resumes."""

import json
import subprocess
import sys
import time
import warnings
from pathlib import Path

import pandas as pd
from sklearn.metrics import log_loss

from benchmarks.budget.datasets import HALVES, split_files
from benchmarks.peers.tabular import autogluon
from benchmarks.tables import print_header, print_row
from wekaens import EnsembleClassifier, InputError, read_arff

FOLDER = Path("runs/budget")
CASES = [*((pool, limit) for pool in ("mixed", "auto") for limit in (None, 5)), ("AutoGluon", 60)]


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
        except (subprocess.CalledProcessError, InputError):
            path.write_text("{}")
        else:
            truth, proba = pd.read_csv(test)["class"], proba.sort_index(axis=1)
            accuracy = 100 * (proba.idxmax(axis=1) == truth).mean()
            loss = log_loss(truth, proba.div(proba.sum(axis=1), axis=0))
            path.write_text(json.dumps({"accuracy": accuracy, "loss": loss, "seconds": seconds}))
    return {"dataset": name, "method": method, "limit": limit or 0} | json.loads(path.read_text())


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


if __name__ == "__main__":
    main(*sys.argv[1:])
