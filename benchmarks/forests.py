"""128 trees pruned to at most 32, on waveform-5000: python -m benchmarks.forests"""

from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, train_test_split

import wekaens
from benchmarks.accuracy.datasets import HALVES, write_csv
from benchmarks.tables import print_header, print_row

DATA, TREES, MOST, FOLDS = "bundled:waveform-5000", 128, 32, 10
PRUNING = {
    **{name: {"size": MOST} for name in ("individual-contribution", "mdep", "margin-distance")},
    "mdep, reversed": {"use": "mdep", "size": MOST, "reverse": True},
    "reduced-error": {"size": MOST},
    **{name: {} for name in ("greedy", "cma-es", "qdo-es", "cluster")},
    "random": {"k": MOST},
}


def wekas() -> None:
    """The trees are judged out of bag."""
    pool = {"pool": {"use": "forest", "bags": TREES}}
    methods = {name: pool | {"max_size": MOST} | table for name, table in PRUNING.items()}
    results = wekaens.run(DATA, {"all": pool} | methods, folds=FOLDS, out="runs/forests")
    print_header("`--pool forest`", "Accuracy %", "Trees", "Nodes")
    for name, row in results.groupby("method", sort=False).mean(numeric_only=True).iterrows():
        print_row([name, f"{100 * row.accuracy:.2f}", f"{row['size']:.1f}", f"{row.nodes:,.0f}"])


def single_trees() -> None:
    """Out of bag, a search compares trees on all rows, and `best` each on the rows it covers."""
    paths = [write_csv(name, Path("runs/forests-data")) for name in HALVES["tune"]]
    one = {"pool": {"use": "forest", "bags": 20}, "max_size": 1}
    methods = dict.fromkeys(("best", "exhaustive", "reduced-error", "random"), one)
    results = wekaens.run(paths, methods, folds=5, repeats=4, nominal=["class"])
    print_header("One tree of 20", "Accuracy %")
    for name, accuracy in results.groupby("method", sort=False).accuracy.mean().items():
        print_row([name, f"{100 * accuracy:.2f}"])


def scikit_learns() -> None:
    """A quarter of the training rows is kept from the forest, to judge the trees."""
    X, found = wekaens.read(DATA), {}
    y = X.pop("class").astype(str)
    for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=1).split(X, y):
        grow, judge = train_test_split(train, stratify=y[train], random_state=1)
        forest = RandomForestClassifier(TREES, random_state=1).fit(X.iloc[grow], y[grow])
        rows = forest, X.iloc[judge], y[judge]
        forests = {
            "all": forest,
            "the default": wekaens.prune(*rows, max_size=MOST),
            "margin-distance": wekaens.prune(*rows, "margin-distance", size=MOST),
            "random": wekaens.prune(*rows, "random", k=MOST),
        }
        for name, one in forests.items():
            found.setdefault(name, []).append((100 * one.score(X.iloc[test], y[test]), len(one)))
    print_header("`wekaens.prune`", "Accuracy %", "Trees")
    for name, folds in found.items():
        print_row([name, *(f"{mean:.2f}" for mean in np.mean(folds, axis=0))])


if __name__ == "__main__":
    wekas()
    scikit_learns()
    single_trees()
