"""python -m benchmarks.dynamic: our accuracy and DESlib's, from the same trees' probabilities."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import StratifiedKFold, train_test_split
from sklearn.preprocessing import MinMaxScaler

import wekaens
from benchmarks.accuracy.datasets import HALVES, write_csv
from benchmarks.peers.deslib import METHODS, deslib
from benchmarks.tables import print_header, print_row

FOLDS, TREES = 3, 20


def accuracies(X: np.ndarray, y: np.ndarray) -> Iterator[dict[str, object]]:
    for rest, test in StratifiedKFold(FOLDS, shuffle=True, random_state=1).split(X, y):
        train, judged = train_test_split(rest, test_size=0.3, stratify=y[rest], random_state=1)
        bagging = BaggingClassifier(wekaens.WekaClassifier(), TREES, random_state=1)
        trees = bagging.fit(X[train], y[train]).estimators_
        scaled = MinMaxScaler().fit(X[judged]).transform(X)
        proba = np.array([tree.predict_proba(X) for tree in trees])
        pool = {"X": scaled[judged], "y": y[judged], "proba": proba[:, judged]}
        pool |= {"new_X": scaled[test], "new_proba": proba[:, test]}
        with deslib(pool) as theirs:
            for method in METHODS:
                model = wekaens.select(pool["proba"], pool["y"], method, X=pool["X"])
                ours = model.apply(pool["new_proba"], X=pool["new_X"]).predicted
                both = {"ours": ours == y[test], "theirs": theirs(method) == y[test]}
                yield {"method": method} | {side: right.mean() for side, right in both.items()}


def main() -> None:
    warnings.simplefilter("ignore")
    rows, numeric = [], []
    with tempfile.TemporaryDirectory() as folder:
        for name in HALVES["report"]:
            frame = pd.read_csv(write_csv(name, Path(folder)), skipinitialspace=True)
            y = pd.factorize(frame.pop("class"))[0]
            if frame.select_dtypes("number").shape == frame.shape:  # DESlib takes no labels
                rows += accuracies(frame.to_numpy(float), y)
                numeric.append(name)
    print_header(f"Accuracy % on {', '.join(numeric)}", "wekaens", "DESlib")
    for method, means in pd.DataFrame(rows).groupby("method", sort=False).mean().iterrows():
        print_row([method, *(f"{100 * mean:.2f}" for mean in means)])


if __name__ == "__main__":
    main()
