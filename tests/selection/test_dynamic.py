"""Members chosen for each row, stacking, CAWPE and DREP."""

import io
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import wekaens
from tests.support import CASES, FIXTURES, mixed_data, random_pool, results_of, right_or_wrong
from wekaens.bridge.jvm import java
from wekaens.bridge.rows import Rows
from wekaens.core.combiner import OWN_ROWS
from wekaens.core.neighbours import Neighbours

DYNAMIC = ["knora-e", "knora-u", "ola", "lca", "des-p", "meta-des", "knop", "des-knn", "mcb"]
# From `python -m benchmarks.peers.deslib`.
DESLIB = dict(np.load(FIXTURES / "deslib-0.3.7.npz"))
NOMINAL = np.array([False] * 3 + [True] * 2)


@pytest.mark.parametrize("method", DYNAMIC)
def test_deslibs_labels_wherever_no_tie_decides(method):
    model = wekaens.select(DESLIB["proba"], DESLIB["y"], method, X=DESLIB["X"])
    predicted, proba = model.apply(DESLIB["new_proba"], X=DESLIB["new_X"])
    untied = np.isclose(proba, proba.max(axis=1, keepdims=True)).sum(axis=1) == 1
    assert untied.mean() > 0.75 and np.array_equal(predicted[untied], DESLIB[method][untied])


def test_distances_are_wekas_with_missing_and_nominal_values():
    stored, new = mixed_data(300), mixed_data(40, seed=1)
    distance = java("weka.core.EuclideanDistance")(rows := Rows.of(stored).instances)
    wekas = np.array([[distance.distance(a, b) for b in rows] for a in Rows.of(new).instances])
    found = Neighbours(stored.X, NOMINAL).nearest(new.X, 7)
    assert found.distances == pytest.approx(np.sort(wekas)[:, :7])
    assert np.take_along_axis(wekas, found.rows, 1) == pytest.approx(found.distances)


def test_a_validation_row_has_no_neighbour_of_its_own_group_and_a_tie_goes_to_the_earlier():
    neighbours = Neighbours(
        np.array([[0.0], [0], [1], [1], [4]]), NOMINAL[:1], np.array([0, 0, 1, 2, 3])
    )
    assert neighbours.nearest(None, 2).rows.tolist() == [[2, 3], [2, 3], [3, 0], [2, 0], [2, 3]]


def test_lca_as_in_its_paper_counts_the_neighbours_assigned_to_the_class():
    # Member 0 finds both rows of class 1, with three false alarms. Member 1 finds just one.
    proba = np.eye(2)[[[1, 1, 1, 1, 1], [1, 0, 0, 0, 0]]]
    for among, expected in (("true", 0.9), ("assigned", 0.6)):
        model = wekaens.select(proba, [1, 1, 0, 0, 0], "lca", X=np.zeros((5, 1)), k=5, among=among)
        assert model.apply([[[0.1, 0.9]], [[0.4, 0.6]]], X=[[0]]).proba[0, 1] == expected


@pytest.mark.parametrize("method", [*DYNAMIC, "stacking"])
@pytest.mark.parametrize("covered", [1, 0.4])
def test_neither_blocks_nor_other_rows_change_a_prediction(method, covered):
    X, new_X = mixed_data(80).X.round(), mixed_data(60, seed=1).X.round()
    pool, new = random_pool(rows=80, coarse=True), random_pool(seed=1, coarse=True).proba
    mask = np.random.default_rng(0).random((8, 80, 1)) < covered
    model = wekaens.select(pool.proba * mask, pool.y, method, X=X, max_size=6)
    whole = model.apply(new, X=new_X)
    alone = [model.apply(new[:, [row]], X=new_X[[row]]).proba[0] for row in range(60)]
    assert np.array_equal(alone, whole.proba) and (whole.predicted >= 0).all()
    assert len(model.members) == 6 and whole.proba.sum(axis=1) == pytest.approx(1)


def test_the_score_is_not_that_of_rows_judged_by_themselves():
    rng = np.random.default_rng(0)
    proba, y, X = (
        np.eye(2)[rng.integers(2, size=(9, 400))],
        rng.integers(2, size=400),
        rng.random((400, 2)),
    )
    model = wekaens.select(proba, y, "knora-e", X=X)
    assert (model.apply(proba, X=X).predicted == y).mean() > 0.95 and model.score < 0.6
    assert (model.apply(proba, OWN_ROWS).predicted == y).mean() == model.score


def test_a_frame_may_hold_labels_in_any_order():
    X = pd.DataFrame({"colour": ["red", "blue"], "size": [1.0, 1.0]})
    proba = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]
    model = wekaens.select(proba, [0, 1], "ola", X=X, k=1)
    assert model.apply(proba, X=X.iloc[::-1, ::-1]).predicted.tolist() == [1, 0]


def test_missing_features_and_too_large_a_k_are_refused():
    pool = random_pool(rows=5)
    with pytest.raises(wekaens.InputError, match="as X"):
        wekaens.select(pool.proba, pool.y, "ola")
    with pytest.raises(wekaens.InputError, match="only 5 validation rows"):
        wekaens.select(pool.proba, pool.y, "ola", X=np.zeros((5, 1)))
    with pytest.raises(wekaens.InputError, match="features as X"):
        wekaens.select(pool.proba, pool.y, "ola", X=np.zeros((5, 1)), k=5).apply(pool.proba)


@pytest.mark.parametrize("classes", [2, 3])
def test_stacking_is_scikit_learns_logistic_regression(classes):
    pool, new = random_pool(classes=classes), random_pool(classes=classes, seed=1).proba
    expected = (
        LogisticRegression(C=0.5).fit(np.hstack(pool.proba), pool.y).predict_proba(np.hstack(new))
    )
    assert wekaens.select(pool.proba, pool.y, "stacking", penalty=2).apply(
        new
    ).proba == pytest.approx(expected)


def test_cawpe_by_hand():
    selection = wekaens.select(*right_or_wrong("1111", "1100"), "cawpe")
    assert selection.weights == pytest.approx([16 / 17, 1 / 17])


def test_drep_looks_only_among_the_members_that_agree_least():
    # Member 1 would mend member 0's one mistake, but member 2 agrees less, and mends nothing.
    on_truth = np.array([[0.9, 0.9, 0.9, 0.4], [0.9, 0.9, 0.45, 0.9], [0.3, 0.3, 0.3, 0.3]])
    case = np.stack([1 - on_truth, on_truth], axis=2), [1] * 4
    found = [wekaens.select(*case, "drep", labels=[0, 1], rho=rho).members for rho in (0.5, 1)]
    assert [members.tolist() for members in found] == [[0], [0, 1]]


def test_added_to_a_run_they_train_nothing_share_neighbours_and_ignore_test_labels(
    cli, monkeypatch
):
    labor = wekaens.read_arff("bundled:labor")
    labor.to_csv("true.csv", index=False)
    labor.assign(**{"class": labor["class"][::-1].to_numpy()}).to_csv("false.csv", index=False)
    job, methods = (
        ["run", "bundled:labor", "--out", "out", "--test"],
        ",".join([*DYNAMIC, "stacking", "drep"]),
    )
    cli(*job, "true.csv", "--methods", "cawpe")
    files, searches, search = set(Path("out/predictions").rglob("*")), [], Neighbours._search

    def counting(self, X, k, among_others):
        searches.extend([among_others] if self.nominal.any() else [])
        return search(self, X, k, among_others)

    monkeypatch.setattr(Neighbours, "_search", counting)
    cli(*job, "true.csv", "--methods", methods)
    assert set(Path("out/predictions").rglob("*")) == files and searches == [True, False]
    true, results = wekaens.Study("out").predictions(), results_of(Path("out")).set_index("method")
    assert results.loc["ola", ["size", "members_per_row"]].tolist() == [20, 1]
    assert (results.oracle_bound >= results.accuracy).all()
    cli(*job, "false.csv", "--methods", methods, "--threads", 1)
    assert (
        wekaens.Study("out").predictions().drop(columns="truth").equals(true.drop(columns="truth"))
    )


@pytest.mark.parametrize("method", ["meta-des", "stacking"])
def test_a_saved_model_holds_plain_arrays_and_is_the_runs(cli, method):
    flags = ["--filter", "weka.filters.supervised.instance.Resample", "--cost", "fn=3"]
    cli("fit", "bundled:labor", "--model", "m", "--method", method, *flags)
    printed = pd.read_csv(io.StringIO(cli("predict", "m", "bundled:labor").out))
    cli(
        "run",
        "bundled:labor",
        "--test",
        "bundled:labor",
        "--methods",
        method,
        "--out",
        "out",
        *flags,
    )
    run = wekaens.Study("out").predictions()
    assert printed.prediction.tolist() == run.prediction.tolist()
    model = pickle.loads(pickle.dumps(wekaens.load("m")))
    assert model.predict_proba(wekaens.read_arff("bundled:labor"))[:, 0] == pytest.approx(run.p_bad)
    with zipfile.ZipFile("m") as archive:
        assert any(name.endswith(".npy") for name in archive.namelist())
    assert "Plain Weka cannot" in cli("export", "m", "--out", "x.model", status=2).err


def test_with_groups_a_patient_has_only_other_patients_as_neighbours(cli):
    flags = ["--method", "knora-e", "--group", "patient_id", "--set", "pool.percent=50"]
    cli("fit", CASES / "repeated-patients.csv", "--model", "m", *flags)
    assert wekaens.load("m").validation_accuracy_ < 0.72


def test_neighbours_among_many_labels_equal_a_plain_search():
    rng = np.random.default_rng(0)
    X, new = (np.column_stack([rng.random(n), rng.integers(90, size=n)]) for n in (300, 50))
    X[::17, 1], X[:2, 0] = np.nan, [0, 1]
    squares = (new[:, [0]] - X[:, 0]) ** 2 + (new[:, [1]] != X[:, 1])
    found = Neighbours(X, np.array([False, True])).nearest(new, 5)
    assert found.rows.tolist() == np.argsort(squares, axis=1)[:, :5].tolist()
