import time
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import wekaens
from benchmarks.distilling.datasets import NAMES, as_arrays, split
from benchmarks.distilling.rivals import leaf_refinement, small_lightgbm, tuned_score
from benchmarks.tables import print_header, print_row
from wekaens.bridge import classifiers, jvm
from wekaens.bridge.rows import Rows, empty_instances
from wekaens.bridge.serialization import to_bytes
from wekaens.data.files import load_training
from wekaens.options.recipe import ReadOptions
from wekaens.report.style import Palette, Plot, render

FOLDER, SHARES = Path("runs/distilling"), (0.01, 0.03, 0.1)
RIVALS = {"Leaf refinement": leaf_refinement, "LightGBM": small_lightgbm}
METHODS = ("wekaens", *RIVALS, "Whole trees at random")


def wekas(train, test, classes):
    jvm.start()
    data = load_training(train, ReadOptions(as_weka=True, task="any"))
    forest = classifiers.train("weka.classifiers.trees.RandomForest", Rows.of(data))
    header = empty_instances(data.schema.columns, data.schema.class_index)
    (path := FOLDER / "forest.model").write_bytes(to_bytes(forest, header))
    out = FOLDER / "small.model"
    return lambda share: wekaens.prune(path, train, max_nodes=share, test=test, out=out)


def scikit_learns(train, test, classes):
    (X, y), unseen = as_arrays(train), as_arrays(test)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(100, random_state=1).fit(X, y)
    return lambda share: wekaens.prune(forest, X, max_nodes=share, test=unseen)[1]


def measure(name):
    train, test = split(name, FOLDER)
    classes = train.iloc[:, -1].nunique() if train.dtypes.iloc[-1] == "category" else 0
    for library, grow in {"Weka": wekas, "scikit-learn": scikit_learns}.items():
        prune = grow(train, test, classes)
        for share in SHARES:
            began = time.perf_counter()
            found = prune(share)
            row = {"seconds": time.perf_counter() - began, "rows": len(train), "classes": classes}
            row |= {"name": name, "library": library, "share": share, "forest": found.score[0]}
            row |= {"wekaens": found.score[1], "Whole trees at random": found.random_score}
            row["bytes"] = found.file_bytes[1] / found.file_bytes[0]
            row["speed"] = found.seconds_a_row[0] / found.seconds_a_row[1]
            alike = as_arrays(train), as_arrays(test), classes, int(share * found.nodes[0])
            yield row | {key: tuned_score(rival, *alike) for key, rival in RIVALS.items()}


def draw(figure: Figure, lost: pd.DataFrame) -> None:
    figure.set_size_inches(6, 3)
    axes, palette = figure.subplots(), Palette(METHODS)
    for method in METHODS:
        axes.plot(100 * lost.index, -lost[method], label=method, **palette.style(method))
    axes.axhline(0, color="grey", linestyle="--", label="The whole forest")
    axes.set(xscale="log", xlabel="Share of the forest's nodes (%)")
    axes.set(ylabel="Accuracy less the forest's (points)", xticks=[1, 3, 10])
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.legend()


def main():
    FOLDER.mkdir(parents=True, exist_ok=True)
    for name in NAMES:  # so that it resumes
        if not (FOLDER / f"{name}-scores.csv").exists():
            pd.DataFrame(measure(name)).to_csv(FOLDER / f"{name}-scores.csv", index=False)
    results = pd.concat(pd.read_csv(FOLDER / f"{name}-scores.csv") for name in NAMES)
    results = results.set_index(["library", "share"])
    classes, numbers = results[results.classes > 0], results[results.classes == 0]
    lost = 100 * classes[list(METHODS)].rsub(classes.forest, axis=0)
    ratios = numbers[list(METHODS)].div(numbers.forest, axis=0)
    for title, table in {"Points lost": lost, "RMSE over the forest's": ratios}.items():
        means = table.groupby(["library", "share"], sort=False).mean()
        print_header(title, *(f"{library}, {share:.0%}" for library, share in means.index))
        for method in METHODS:
            print_row([method, *np.round(means[method], 2 if table is lost else 3)])
    small = classes.xs(0.03, level="share").groupby("library")[["bytes", "speed"]]
    print(small.agg(["min", "median", "max"]))
    print(
        results[results.rows == 5000].groupby(["library", "share"]).seconds.agg(["median", "max"])
    )
    weka = lost.loc["Weka"].groupby("share").mean()
    picture = render(Plot("", "", lambda figure: draw(figure, weka)), ["DejaVu Sans"], ["png"])
    (FOLDER / "distilling.png").write_bytes(picture["png"])


main()
