"""Remake tests/fixtures/weka-reference.csv from Weka's command line, with none of our arithmetic.

    python scripts/weka_reference.py DATA > weka-reference.csv

DATA holds the reference copies as PAPER/NAME.arff. The present file says which cases to run.
"""

import csv
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from wekaens.bridge.installs import weka_jar

CASES = Path(__file__).parent.parent / "tests/fixtures/weka-reference.csv"
OUTPUT = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 400 -use-tab"


def weka(*arguments: str | Path) -> str:
    java = ["java", "--add-opens", "java.base/java.lang=ALL-UNNAMED", f"-DWEKA_HOME={os.devnull}"]
    command = [*java, "-cp", weka_jar().with_name("*"), *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def in_halves(path: Path, folder: Path) -> Path:
    """Letter with two classes. A merged label goes last, so each merge takes the first 13."""
    merge = ["weka.filters.unsupervised.attribute.MergeManyValues", "-C", "last", "-R", "1-13"]
    for label in ("0", "1"):  # their spelling matters: RandomForest takes a seed from a row's text
        weka(*merge, "-L", label, "-i", path, "-o", folder / f"{label}.arff")
        path = folder / f"{label}.arff"
    return path


def cross_validated(path: Path, classifier: str, options: str, target: str) -> list[float]:
    """Accuracy, macro F1 and weighted AUC, pooled over Weka's ten default folds."""
    flags = ["-t", path, "-c", target, "-classifications", OUTPUT]
    printed = weka(classifier, *flags, *options.split())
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
        path, target = data / f"{dataset}.arff", "first" if "class=first" in protocol else "last"
        with tempfile.TemporaryDirectory() as folder:
            if "A-M_vs_N-Z" in protocol:
                path = in_halves(path, Path(folder))
            scores = cross_validated(path, classifier, options, target)
        writer.writerow(
            [dataset, classifier, options, protocol, *(f"{100 * s:.4f}" for s in scores)]
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
