"""Pruning what Weka's own command line trained, and scikit-learn's bagging."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, BaggingRegressor

import wekaens
from tests.support import BAYES, J48, plain_weka
from wekaens.bridge import jvm
from wekaens.bridge.classifiers import distributions
from wekaens.bridge.committees import Committee
from wekaens.bridge.jvm import java
from wekaens.bridge.options import build
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import to_bytes
from wekaens.data.folders import locate

META = "weka.classifiers.meta"


@pytest.fixture(autouse=True)
def _halves():
    jvm.start()
    header, _, rows = re.split("(?i)(@data)", locate("bundled:pima-diabetes").read_text())
    for name, start in (("train", 0), ("unseen", 1)):
        Path(f"{name}.arff").write_text("\n".join([header, "@data", *rows.split()[start::2]]))


def wekas_rows(name, class_index=8):
    text = java("java.io.StringReader")(Path(f"{name}.arff").read_text())
    (rows := java("weka.core.Instances")(text)).setClassIndex(class_index)
    return rows


def trained(options, class_index=8, with_header=True):
    (model := build(options)).buildClassifier(rows := wekas_rows("train", class_index))
    header = [java("weka.core.Instances")(rows, 0)] * with_header
    Path("big.model").write_bytes(to_bytes(model, *header))
    return model


def test_weka_opens_a_pruned_forest_and_the_scores_are_honest(cli):
    forest = "weka.classifiers.trees.RandomForest"
    plain_weka(forest, "-I", 30, "-O", "-t", "train.arff", "-no-cv", "-d", "big.model")
    printed = cli("prune", "big.model", "unseen.arff", "--max-size", 8, "--out", "small.model").out
    before, after = map(float, re.search(r"accuracy +([\d.]+)% +([\d.]+)%", printed).groups())

    def wekas_accuracy(model):
        output = plain_weka(forest, "-l", model, "-T", "unseen.arff")
        return float(re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", output)[-1])

    assert before == pytest.approx(wekas_accuracy("big.model"), abs=0.006)
    assert before - 8 < after < wekas_accuracy("small.model")  # which has chosen on these rows
    sizes = [Path(f"{name}.model").stat().st_size for name in ("big", "small")]
    assert re.search(f"bytes +{sizes[0]:,} +{sizes[1]:,}", printed) and sizes[1] < 0.35 * sizes[0]
    assert "wekaens prune" in cli("show", "small.model", status=2).err


@pytest.mark.parametrize(
    ("options", "method", "class_index"),
    [
        (f"{META}.Bagging -W {J48}", "greedy", 8),
        (f"{META}.Bagging", "reduced-error", 5),
        (f"{META}.RandomCommittee", "acossen", 8),
        (f"{META}.Bagging -I 4 -W weka.classifiers.lazy.IBk", "best", 8),
        ("weka.classifiers.trees.RandomForest -I 10", "kappa", 8),
        (f"{META}.Vote -B {J48} -B {BAYES} -B weka.classifiers.functions.Logistic", "cawpe", 8),
    ],
)
def test_its_answers_in_weka_are_the_vote_of_the_members_chosen(options, method, class_index):
    members = Committee(trained(options, class_index), None).members
    found = wekaens.prune("big.model", "unseen.arff", method=method, max_size=3, out="small.model")
    rows = Rows(wekas_rows("unseen", class_index))
    small = java("weka.core.SerializationHelper").read(str(Path("small.model").absolute()))
    outputs = [distributions(members[place], rows) for place in found.votes]
    expected = np.average(outputs, axis=0, weights=list(found.votes.values()))
    assert distributions(small, rows) == pytest.approx(expected, abs=1e-12)
    assert found.members[1] == len(found.votes) <= 3
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune("big.model", "train.arff", out="small.model")


def test_a_model_with_no_header_takes_that_of_the_data(cli):
    trained(f"{META}.Bagging", with_header=False)
    assert "no header" in cli("prune", "big.model", "unseen.arff", "--out", "small.model").err


def test_what_cannot_be_pruned_is_refused_and_nothing_is_replaced(cli):
    def refusal(*more, out="small.model"):
        return cli("prune", "big.model", "unseen.arff", *more, "--out", out, status=2).err

    trained(J48)
    assert "it is a J48" in refusal()
    trained(f"{META}.Vote -B {J48} -B {BAYES} -R PROD")
    assert "Product" in refusal()
    trained(f"{META}.Bagging")
    assert "fixed subset" in refusal("--method", "stacking")
    assert "the model itself" in refusal(out="big.model")
    Path("mine.model").write_bytes(Path("big.model").read_bytes())
    assert "not an earlier output" in refusal(out="mine.model")
    Path("big.model").write_bytes(to_bytes(java("java.net.URI")("urn:x")))
    assert "allow-list" in refusal()
    assert not Path("small.model").exists()


@pytest.mark.parametrize("is_regression", [False, True])
def test_scikit_learns_bagging(is_regression):
    X = wekaens.read("bundled:pima-diabetes")
    y = X.pop(X.columns[5 if is_regression else 8])
    X = X.select_dtypes("number")
    kind = BaggingRegressor if is_regression else BaggingClassifier
    bagging = kind(n_estimators=20, max_features=0.6, random_state=0).fit(X[::2], y[::2])
    small = wekaens.prune(bagging, X[1::2], y[1::2], max_size=5)
    verb = "predict" if is_regression else "predict_proba"
    pairs = zip(small.estimators_, small.estimators_features_, strict=True)
    each = [getattr(tree, verb)(X.to_numpy()[:, columns]) for tree, columns in pairs]
    assert getattr(small, verb)(X) == pytest.approx(np.mean(each, axis=0))
    assert len(small) <= 5 and len(bagging) == 20
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune(bagging, X[::2], y[::2])
