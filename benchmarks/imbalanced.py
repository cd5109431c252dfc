"""Thresholds on KEEL's imbalanced sets, in 5 folds: python -m benchmarks.imbalanced"""

from pathlib import Path

import wekaens
from benchmarks.accuracy.datasets import write_csv
from benchmarks.tables import print_header, print_row

NAMES = ("glass6", "ecoli3", "yeast3", "haberman", "vehicle1", "new-thyroid1")
METHODS = {
    "default": {"use": "auto"},
    "g_mean": {"use": "auto", "goal": "g_mean"},
    "sensitive": {"use": "auto", "min_sensitivity": 0.9},
}

if __name__ == "__main__":
    out = Path("runs/imbalanced")
    paths = [write_csv(name, out / "data") for name in NAMES]
    wekaens.run(paths, METHODS, folds=5, nominal=["class"], out=out / "run")
    scores = wekaens.Study(out / "run").summary.set_index(["method", "dataset"])
    columns = [("default", "g_mean"), ("g_mean", "g_mean")]
    columns += [(method, "sensitivity") for method in ("default", "sensitive")]
    print_header("Data set", *(f"{metric} of {method}" for method, metric in columns))
    for name in NAMES:
        print_row([name, *(f"{scores.at[(method, name), one]:.3f}" for method, one in columns)])
    print_row(["Mean", *(f"{scores.loc[method, one].mean():.3f}" for method, one in columns)])
