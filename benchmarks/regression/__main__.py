"""python -m benchmarks.regression FOLDER [report|tune]. FOLDER holds the NAME.arff.gz files.

A run that was stopped resumes.
"""

import json
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers.tabular import autogluon
from benchmarks.regression.datasets import HALVES, fold_files
from benchmarks.tables import print_header, print_row
from wekaens import EnsembleRegressor

FOLDER = Path("runs/regression")
BASELINES = ("random-forest", "m5p", "linear", "bagging")
SELECTORS = ("auto", "acossen", "gasen", "reduced-error")
METHODS = {name: EnsembleRegressor(name, threads=1) for name in (*BASELINES, *SELECTORS)}
METHODS["mixed"] = EnsembleRegressor(pool="mixed", threads=1)
BY_DATASET = ["auto", "mixed", "AutoGluon", "m5p"]


def ours(method: str, train_file: Path, test_file: Path) -> dict[str, float]:
    train, test, model = pd.read_csv(train_file), pd.read_csv(test_file), METHODS[method]
    new, truth = test.iloc[:, :-1], test.iloc[:, -1].to_numpy()
    began = time.process_time()
    model.fit(train.iloc[:, :-1], train.iloc[:, -1])
    figures = {"seconds": time.process_time() - began}
    if method in BASELINES:
        return figures | {"mse": ((model.predict(new) - truth) ** 2).mean()}
    lower, upper = model.predict_interval(new, 0.9).T
    covered = ((lower <= truth) & (truth <= upper)).mean()
    return figures | {"mse": (((lower + upper) / 2 - truth) ** 2).mean(), "covered": covered}


def measured(method: str, train_file: Path, test_file: Path) -> dict[str, float]:
    if method == "AutoGluon":
        answers, seconds = autogluon(train_file, test_file, "medium_quality")
        truth = pd.read_csv(test_file).iloc[:, -1]
        return {"seconds": seconds, "mse": ((answers.iloc[:, 0] - truth) ** 2).mean()}
    path = FOLDER / f"{test_file.stem}-{method}.json"
    if not path.exists():
        path.write_text(json.dumps(ours(method, train_file, test_file)))
    return json.loads(path.read_text())


def main(source: str, half: str = "report") -> None:
    warnings.simplefilter("ignore")
    methods = [*METHODS, "AutoGluon"] if half == "report" else METHODS
    rows = [
        {"dataset": name, "method": method} | measured(method, *files)
        for name in HALVES[half]
        for files in fold_files(Path(source), name, FOLDER / "data")
        for method in methods
    ]
    means = pd.DataFrame(rows).groupby(["dataset", "method"]).mean()
    rmse = np.sqrt(means.mse.unstack()).loc[list(HALVES[half])]
    relative = rmse.div(rmse["random-forest"], axis=0)
    print_header("Method", "RMSE / forest's", "Mean rank", "90% intervals cover, %", "CPU s a fold")
    for method, rank in rmse.rank(axis=1).mean().sort_values().items():
        own, ratio = means.xs(method, level=1).mean(), np.exp(np.log(relative[method]).mean())
        covered = f"{100 * own.covered:.1f}".replace("nan", "")
        print_row([method, f"{ratio:.3f}", f"{rank:.1f}", covered, f"{own.seconds:.1f}"])
    shown = relative.filter(BY_DATASET)
    print_header("RMSE / forest's", *shown)
    for name, ratios in shown.iterrows():
        print_row([name, *(f"{ratio:.3f}" for ratio in ratios)])


if __name__ == "__main__":
    main(*sys.argv[1:])
