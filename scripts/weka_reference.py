"""Remake tests/fixtures/weka-reference.csv from Weka's command line, with none of our arithmetic.

    python scripts/weka_reference.py DATA > weka-reference.csv

DATA holds the reference copies as PAPER/NAME.arff. The present file says which cases to run.
"""

import csv
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from wekaens.bridge.installs import weka_jar

CASES = Path(__file__).parent.parent / "tests/fixtures/weka-reference.csv"
OUTPUT = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 400 -use-tab"


def cross_validated(path: Path, classifier: str, options: str) -> list[float]:
    """Accuracy, macro F1 and weighted AUC, pooled over Weka's ten default folds."""
    java = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", f"-DWEKA_HOME={os.devnull}"]
    weka = ["-cp", str(weka_jar().with_name("*")), classifier, "-t", str(path)]
    command = [*java, *weka, "-classifications", OUTPUT, *options.split()]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rows = [line.split("\t") for line in printed.splitlines() if line[:1].isdigit()]
    y, predicted = (np.array([int(row[at].partition(":")[0]) - 1 for row in rows]) for at in (1, 2))
    proba = np.array([[float(cell.lstrip("*")) for cell in row[4:]] for row in rows])
    present, counts = np.unique(y, return_counts=True)
    areas = [roc_auc_score(y == label, proba[:, label]) for label in present]
    macro_f1 = f1_score(y, predicted, labels=present, average="macro")
    return [accuracy_score(y, predicted), macro_f1, np.average(areas, weights=counts)]


def main(data: Path) -> None:
    header, *cases = csv.reader(CASES.read_text(encoding="utf-8").splitlines())
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    for dataset, classifier, options, protocol, *_ in cases:
        scores = cross_validated(data / f"{dataset}.arff", classifier, options)
        writer.writerow(
            [dataset, classifier, options, protocol, *(f"{100 * s:.4f}" for s in scores)]
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
