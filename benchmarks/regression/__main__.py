"""python -m benchmarks.regression FOLDER [report|tune]. FOLDER holds the NAME.arff.gz files."""

import sys
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers.tabular import autogluon
from benchmarks.regression.datasets import HALVES, fold_files
from benchmarks.tables import print_header, print_row
from wekaens import EnsembleRegressor

METHODS = {
    "auto": EnsembleRegressor(threads=1),
    **{
        name: EnsembleRegressor(name, threads=1)
        for name in (
            "random-forest",
            "m5p",
            "linear",
            "bagging",
            "acossen",
            "gasen",
            "reduced-error",
        )
    },
}


def folds_of(source: Path, name: str, with_peer: bool) -> Iterator[dict[str, object]]:
    for paths in fold_files(source, name, Path("runs/regression/data")):
        train, test = map(pd.read_csv, paths)
        new, truth = test.iloc[:, :-1], test.iloc[:, -1].to_numpy()
        for method, model in METHODS.items():
            began = time.process_time()
            model.fit(train.iloc[:, :-1], train.iloc[:, -1])
            row = {"dataset": name, "method": method, "seconds": time.process_time() - began}
            if model.validation_rmse_ is not None:
                lower, upper = model.predict_interval(new, 0.9).T
                row["covered"] = ((lower <= truth) & (truth <= upper)).mean()
            yield row | {"mse": ((model.predict(new) - truth) ** 2).mean()}
        if with_peer:
            answers, seconds = autogluon(*paths, "medium_quality")
            mse = ((answers.iloc[:, 0] - truth) ** 2).mean()
            yield {"dataset": name, "method": "AutoGluon", "seconds": seconds, "mse": mse}


def main(source: str, half: str = "report") -> None:
    warnings.simplefilter("ignore")
    rows = [row for name in HALVES[half] for row in folds_of(Path(source), name, half == "report")]
    means = pd.DataFrame(rows).groupby(["dataset", "method"]).mean()
    rmse = np.sqrt(means.mse.unstack())
    relative = rmse.div(rmse["random-forest"], axis=0)
    print_header("Method", "RMSE / forest's", "Mean rank", "90% intervals cover, %", "CPU s a fold")
    for method, rank in rmse.rank(axis=1).mean().sort_values().items():
        own, ratio = means.xs(method, level=1).mean(), np.exp(np.log(relative[method]).mean())
        covered = f"{100 * own.covered:.1f}".replace("nan", "")
        print_row([method, f"{ratio:.3f}", f"{rank:.1f}", covered, f"{own.seconds:.1f}"])
    print_header("RMSE / forest's", *relative)
    for name, ratios in relative.iterrows():
        print_row([name, *(f"{ratio:.3f}" for ratio in ratios)])


if __name__ == "__main__":
    main(*sys.argv[1:])
