import pandas as pd
import pytest

import wekaens
from tests.support import CASES, FIXTURES, J48, load, plain_weka
from wekaens.bridge.jvm import java
from wekaens.bridge.options import build
from wekaens.bridge.rows import Rows

REFERENCE = pd.read_csv(FIXTURES / "weka-reference.csv", keep_default_na=False)
REFERENCE["method"] = (REFERENCE.classifier + " " + REFERENCE.options).str.strip()


def check(cli, path, rows, *flags):
    methods = [word for method in rows.method for word in ("--methods", method)]
    cli("run", path, *methods, "--out", "out", *flags)
    measured = 100 * pd.read_csv("out/summary.csv")[["accuracy", "macro_f1", "auc"]]
    assert measured.to_numpy() == pytest.approx(rows[measured.columns].to_numpy(), abs=5.1e-5)


@pytest.mark.parametrize(
    "dataset",
    [
        *("hsdu/liver", "hsdu/ionosphere", "hsdu/pima-diabetes"),
        *("acossen/labor", "acossen/glass", "acossen/iris"),
    ],
)
def test_bundled_data_gives_wekas_figures(cli, dataset):
    check(cli, "bundled:" + dataset.split("/")[1], REFERENCE[REFERENCE.dataset == dataset])


@pytest.mark.parametrize("name", ["lymph", "audiology", "segment", "lung-cancer"])
def test_reference_data_gives_wekas_figures(cli, reference_data, name):
    rows = REFERENCE[REFERENCE.dataset == f"acossen/{name}"]
    check(cli, reference_data / f"acossen/{name}.arff", rows.head(1))


def wekas_evaluation(path, options, seed):
    evaluation = java("weka.classifiers.Evaluation")(instances := Rows.of(load(path)).instances)
    evaluation.crossValidateModel(build(options), instances, 10, java("java.util.Random")(seed))
    return evaluation


def test_repeat_r_has_wekas_folds_for_seed_plus_r():
    table = wekaens.run("bundled:glass", ["j48"], repeats=2, seed=5)
    right = (table.accuracy * table.test_rows).groupby(table["repeat"]).sum()
    assert list(right) == pytest.approx(
        [wekas_evaluation("bundled:glass", J48, s).correct() for s in (5, 6)]
    )


def test_filters_are_fitted_on_training_rows_as_by_filtered_classifier():
    supervised = "weka.filters.supervised.attribute.Discretize"
    table = wekaens.run("bundled:glass", ["j48"], filters=[supervised])
    inside = f"weka.classifiers.meta.FilteredClassifier -F {supervised} -W {J48}"
    expected = wekas_evaluation("bundled:glass", inside, 1).correct()
    assert (table.accuracy * table.test_rows).sum() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["weights", "sparse"])
def test_row_weights_and_sparse_rows_count_as_in_weka(cli, name):
    cli("run", CASES / f"{name}.arff", "--methods", "naive-bayes", "--out", "out")
    printed = plain_weka(
        "weka.classifiers.bayes.NaiveBayes", "-t", CASES / f"{name}.arff", "-o", "-v"
    )
    line = next(line for line in printed.splitlines() if line.startswith("Correctly"))
    accuracy = 100 * pd.read_csv("out/summary.csv").accuracy[0]
    assert accuracy == pytest.approx(float(line.split()[-2]), abs=1e-4)
