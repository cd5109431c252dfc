import pickle
import re

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import load_diabetes, load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import wekaens
from tests.support import CASES, plain_weka
from wekaens.data.folders import locate


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("bundled:labor", {}),
        (CASES / "weights.arff", {}),
        ("bundled:glass", {"task": "regression", "target": "RI"}),
    ],
)
def test_all_trees_of_the_pool_are_wekas_forest(data, options):
    methods = {"all": {"pool": "forest"}, "random-forest": {}}
    results = wekaens.run(data, methods, folds=2, out="out", **options)
    ours, wekas = (wekaens.Study("out").predictions(method=name) for name in methods)
    numbers = [name for name in ours if name.startswith("p_")] or ["prediction"]
    assert ours[numbers].to_numpy() == pytest.approx(wekas[numbers].to_numpy(), abs=1e-12)
    nodes = results.pivot(index="fold", columns="method", values="nodes")
    assert (nodes["all"] == nodes["random-forest"]).all()


def test_nodes_are_the_size_that_weka_prints_and_only_trees_have_them():
    iris = "bundled:iris"
    results = wekaens.run(iris, "j48,naive-bayes", test=iris).set_index("method")
    assert results.nodes["j48"] == 9 and np.isnan(results.nodes["naive-bayes"])


@pytest.mark.parametrize("options", [{"group": "patient"}, {"select_features": 2}])
def test_a_forest_with_groups_or_filters_has_different_trees_and_is_saved(options):
    rng = np.random.default_rng(0)
    table = wekaens.read("bundled:iris").assign(patient=rng.integers(40, size=150))
    pool = {"use": "forest", "bags": 6}
    model = wekaens.fit(table, "all", target="class", pool=pool, model="m", **options)
    assert len(np.unique(model.predict_proba(table))) > 3
    assert np.array_equal(wekaens.load("m").predict(table), model.predict(table))


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_a_pruned_forest_is_a_plain_one_of_the_chosen_trees(kind, task):
    X, y = (load_wine if task == "Classifier" else load_diabetes)(return_X_y=True, as_frame=True)
    y = y.map("class {}".format) if task == "Classifier" else y
    forest = getattr(ensemble, kind + task)(30, bootstrap=True, oob_score=True, random_state=0)
    before = pickle.dumps(forest.fit(X[::2], y[::2]))
    small = wekaens.prune(forest, X[1::2], y[1::2], max_size=5)
    assert type(small) is type(forest) and len(small) == small.n_estimators <= 5
    assert pickle.dumps(forest) == before and b"wekaens" not in pickle.dumps(small)
    assert not hasattr(small, "oob_score_")
    best = wekaens.prune(forest, X[1::2], y[1::2], "best")
    codes = y if task == "Regressor" else y.str[-1].astype(int)
    each = [tree.score(X[1::2].to_numpy(), codes[1::2]) for tree in forest]
    assert best.score(X[1::2], y[1::2]) == pytest.approx(max(each))


def test_prune_says_what_a_forest_cannot_do():
    X, y = load_wine(return_X_y=True)
    forest = ensemble.RandomForestClassifier(20, random_state=0).fit(X[::2], y[::2])
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune(forest, X[::2], y[::2])
    with pytest.warns(wekaens.WekaensWarning, match="count equally"):
        wekaens.prune(forest, X[1::2], y[1::2], "greedy")
    for arguments, words in [
        ((forest, X[1::2], y[1::2], "knora-u"), "fixed subset"),
        ((forest, X[1::2], y[1::2] + 1), "no class '3'"),
        ((ensemble.RandomForestClassifier(), X, y), "fitted"),
    ]:
        with pytest.raises(wekaens.InputError, match=words):
            wekaens.prune(*arguments)


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees"])
@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
def test_a_taught_forest_is_a_plain_one_and_its_report_is_true(kind, task):
    X, y = (load_wine if task == "Classifier" else load_diabetes)(return_X_y=True, as_frame=True)
    X = X.mask(np.random.default_rng(0).random(X.shape) < 0.05)
    forest = getattr(ensemble, kind + task)(random_state=0).fit(X[::2], y[::2])
    before, (unseen, truth) = pickle.dumps(forest), (X[1::2], y[1::2])
    small, found = wekaens.prune(forest, X[::2], max_nodes=0.03, test=(unseen, truth))
    assert type(small) is type(forest) and pickle.dumps(forest) == before
    assert b"wekaens" not in pickle.dumps(small) and small.feature_importances_.sum() > 0.99
    nodes = tuple(sum(tree.tree_.node_count for tree in one) for one in (forest, small))
    assert found.nodes == nodes and 0.02 < nodes[1] / nodes[0] <= 0.03
    answers = [one.predict(unseen) for one in (forest, small)]
    if task == "Classifier":
        assert found.score == pytest.approx([np.mean(one == truth) for one in answers])
        assert found.score[1] > found.score[0] - 0.06
    else:
        assert found.score == pytest.approx([np.mean((one - truth) ** 2) ** 0.5 for one in answers])
        assert found.score[1] < 1.03 * found.score[0] < found.random_score
    assert found.interval[0] <= found.score[1] - found.score[0] <= found.interval[1]


@pytest.mark.parametrize("budget", [{"max_nodes": 60}, {"max_size": 3}])
def test_a_forest_is_pruned_inside_a_pipeline_inside_a_search(budget):
    X, y = load_wine(return_X_y=True)
    steps = make_pipeline(StandardScaler(), ensemble.RandomForestClassifier(30, random_state=0))
    grid = {"randomforestclassifier__max_depth": [4]}
    search = GridSearchCV(steps, grid, cv=2).fit(X[::2], y[::2])
    small = wekaens.prune(search, X[1::2], y[1::2], **budget)
    assert len(small.best_estimator_[-1]) < 10 and len(search.best_estimator_[-1]) == 30
    assert small.score(X[1::2], y[1::2]) > 0.85


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("bundled:labor", {"select_features": 4}),
        (CASES / "weights.arff", {}),
        ("bundled:glass", {"task": "regression", "target": "RI"}),
    ],
)
def test_distil_is_a_method_and_max_nodes_holds_for_every_method(data, options):
    methods = {
        name: {"pool": {"use": "forest", "bags": 40}} for name in ("distil", "all", "greedy")
    }
    asked = {"folds": 2, "vary": {"max_nodes": ["20%"]}, **options}
    results = wekaens.run(data, methods, threads=2, **asked)
    nodes = results.pivot(index="fold", columns="method", values="nodes")
    assert (nodes.drop(columns="all").max(axis=1) <= 0.2 * nodes["all"]).all()
    score = "rmse" if "task" in options else "accuracy"
    assert wekaens.run(data, methods, threads=1, **asked)[score].tolist() == results[score].tolist()


def test_a_distilled_model_is_saved_and_weka_gives_its_answers(cli):
    cli("fit", "bundled:labor", "--method", "distil", "--set", "max_nodes=60", "--model", "m")
    cli("export", "m", "--out", "m.model")
    path = locate("bundled:labor")
    arguments = ["-l", "m.model", "-T", path, "-p", 0, "-distribution"]
    printed = plain_weka("weka.classifiers.meta.Vote", *arguments)
    wekas = np.array(re.findall(r"([\d.]+),\*?([\d.]+)", printed), dtype=float)
    assert wekaens.load("m").predict_proba(wekaens.read(path)) == pytest.approx(wekas, abs=0.001)


def test_rows_that_repeat_by_nature_are_not_taken_for_training_rows():
    table = wekaens.read("bundled:segment").sample(frac=1, random_state=1)
    y = table.pop("class")
    forest = ensemble.RandomForestClassifier(random_state=0).fit(table[:1400], y[:1400])
    _, found = wekaens.prune(forest, table[1400:1800], y[1400:1800], test=(table[1800:], y[1800:]))
    assert found.rows == 510
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune(forest, table[1:1400], y[1:1400])


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_target_that_is_not_finite_is_refused(bad):
    X, y = load_diabetes(return_X_y=True)
    forest = ensemble.RandomForestRegressor(10, random_state=0).fit(X[::2], y[::2])
    y[1] = bad
    with pytest.raises(wekaens.InputError, match="not finite"):
        wekaens.prune(forest, X[1::2], y[1::2], max_size=5)
    with pytest.raises(wekaens.InputError, match="not finite"):
        wekaens.prune(forest, X[::2], max_nodes=30, test=(X[1::2], y[1::2]))
