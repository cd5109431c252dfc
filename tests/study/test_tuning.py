"""Tuning inside the folds, budgets as conditions, and the pools that reviewers ask for."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from tests.support import J48, as_predictions, load
from wekaens.bridge.classifiers import distributions, train
from wekaens.bridge.handles import field
from wekaens.bridge.rows import Rows
from wekaens.options.recipe import Recipe
from wekaens.recipe.methods import make_method

POOL = {"use": "bagged-holdout", "bags": 8}


def test_tuning_prefers_what_holds_on_other_rows_to_what_fits_these():
    """Each member is right 70% of the time, on its own, so the vote of all is the best."""
    rng = np.random.default_rng(0)
    right = rng.random((15, 400)) < 0.7
    predictions = as_predictions(np.stack([~right, right], axis=2), np.ones(400, dtype=int))
    method = make_method(Recipe(method="top-k", tune={"k": [1, 15, 3]}))
    assert method.choose(predictions, 0, lambda: None).tuned == {"k": 15}


def test_on_random_labels_it_stays_at_chance():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 4)), columns=list("abcd"))
    table["y"] = rng.permutation(["p", "q"] * 200)
    methods, tune = {"top-k": {"pool": POOL}}, {"k": [1, 2, 3, 5, 8]}
    accuracy = wekaens.run(table, methods, tune=tune, folds=5).accuracy.mean()
    assert accuracy < 0.5 + 2 * 0.5 / 400**0.5


def test_a_run_records_each_choice_and_trains_nothing_more(cli):
    job = [
        "run",
        "bundled:glass",
        "--methods",
        "top-k,j48",
        "--pool",
        "bagged-holdout",
        "--folds",
        3,
    ]
    cli(*job, "--vary", "k=1,9")
    varied = pd.read_csv("wekaens-results/results.csv").set_index(["k", "fold"])
    files = sorted(Path("wekaens-results/predictions").rglob("*"))
    cli(*job, "--tune", "k=1,9")
    results = pd.read_csv("wekaens-results/results.csv")
    assert sorted(Path("wekaens-results/predictions").rglob("*")) == files
    assert results.columns[-2] == "tuned" and results[results.method == "j48"].tuned.isna().all()
    for row in results[results.method == "top-k"].itertuples():
        assert row.members == varied.members[int(row.tuned.removeprefix("k=")), row.fold]
    assert "3 to do" in cli(*job, "--tune", "k=1,8").err
    assert "both varied and tuned" in cli(*job, "--tune", "k=1,9", "--vary", "k=2", status=2).err
    assert "'kk'" in cli(*job, "--tune", "kk=1,9", status=2).err
    assert "k is 0" in cli(*job, "--tune", "k=0,9", status=2).err


@pytest.mark.parametrize(
    ("method", "more"),
    [
        ("top-k", {"min_sensitivity": 0.8}),
        ("knora-u", {}),
        ("top-k", {"target": "mass", "task": "regression"}),
    ],
)
def test_a_model_keeps_its_choice_and_a_clone_tunes_again(cli, method, more):
    table = wekaens.read("bundled:pima-diabetes")[:150].set_axis([*"abcde", "mass", *"fgy"], axis=1)
    model = wekaens.fit(table, method, pool=POOL, tune={"k": [2, 6]}, model="m.zip", **more)
    assert f"Tuned: k={model.tuned_['k']}" in cli("show", "m.zip").out
    y = table.pop(more.get("target", "y"))
    assert clone(wekaens.load("m.zip")).fit(table, y).tuned_ == model.tuned_


def test_methods_are_ranked_at_each_budget_beside_the_baseline():
    methods = {"kappa": {"pool": POOL}, "greedy": {"pool": POOL}, "j48": {}}
    data = ["bundled:iris", "bundled:labor"]
    wekaens.run(data, methods, vary={"max_size": [2, 4]}, folds=2, out="out")
    ranks = wekaens.Study("out").ranks()
    assert ranks.groupby("max_size").mean_rank.sum().to_dict() == {2: 1 + 2 + 3, 4: 1 + 2 + 3}
    tests = pd.read_csv("out/tables/t-tests.csv")
    assert not (tests.method.str.contains("=2") & tests.against.str.contains("=4")).any()
    assert "at a size of up to 4" in Path("out/paper/results.tex").read_text()


def test_the_members_of_a_boosted_pool_are_those_of_adaboost(runner):
    pool = {"use": "boosted", "bags": 4, "validation": "training"}
    model = wekaens.fit("bundled:glass", "all", pool=pool, nested_cv=2)
    rows = Rows.of(load("bundled:glass"))
    boosted = train(f"weka.classifiers.meta.AdaBoostM1 -I 4 -W {J48}", rows)
    wekas = np.mean([distributions(one, rows) for one in field(boosted, "m_Classifiers")], axis=0)
    in_order = [rows.labels.index(label) for label in model.classes_]
    assert model.predict_proba(wekaens.read("bundled:glass")) == pytest.approx(wekas[:, in_order])


@pytest.mark.parametrize("learner", [J48, "sklearn.tree:DecisionTreeClassifier"])
def test_a_member_sees_only_its_subspace(learner):
    iris = wekaens.read("bundled:iris")
    pool = {"use": "subspaces", "learners": [learner], "bags": 6, "subspace": 0.25}
    model = wekaens.fit(iris, "best", pool=pool, model="m.zip")
    importance = wekaens.explain("m.zip", iris).features.importance
    assert (importance > 0).sum() == 1 and model.score(iris, iris["class"]) > 0.85
    scores = wekaens.explain(wekaens.fit(iris, "all", pool=pool)).info.details.member_scores
    assert min(scores) < 0.8 < max(scores)
