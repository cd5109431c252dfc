"""Filters are fitted inside validation."""

import struct
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from tests.support import BAYES, J48, load
from wekaens.bridge.filters import Filters
from wekaens.recipe.pool import make_pool
from wekaens.training.pool_fitting import fit_pool

RESAMPLE = "weka.filters.supervised.instance.Resample -B 1 -Z 200"
NEAREST = "weka.classifiers.lazy.IBk"
UNSEEN = [
    {"validation": "holdout", "percent": 50},
    {"validation": "holdout", "percent": 50, "bags": 2, "refit": True},
    {"validation": "out-of-fold"},
    {"validation": "by-size"},
    {"validation": "out-of-bag", "bags": 2},
]


def noise(rows, columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("g"), np.arange(rows) % 2


@pytest.mark.parametrize("scheme", UNSEEN)
def test_neither_resampling_nor_feature_selection_makes_noise_look_learnable(scheme):
    ranker = "weka.attributeSelection.Ranker -N 20"
    best_20 = (
        "weka.filters.supervised.attribute.AttributeSelection "
        f'-E weka.attributeSelection.CorrelationAttributeEval -S "{ranker}"'
    )
    for learner, chain in ((NEAREST, RESAMPLE), (BAYES, best_20)):
        pool = scheme | {"learners": [learner]}
        model = wekaens.EnsembleClassifier("all", pool=pool, filters=[chain])
        assert model.fit(*noise(120, 1000)).validation_accuracy_ < 0.68


def test_each_inner_part_is_filtered_once_for_all_members(runner, monkeypatch):
    sizes, fit = [], Filters.fit

    def counting(options, rows):
        sizes.extend([len(rows)] * len(options))
        return fit(options, rows)

    monkeypatch.setattr(Filters, "fit", counting)
    table = {"learners": [J48, BAYES], "filters": [RESAMPLE], "validation": "out-of-fold"}
    fit_pool(make_pool("p", table | {"refit": True}), load("bundled:iris"), 1, runner, lambda *_: 0)
    assert sorted(sizes) == [120] * 5 + [150]


@pytest.mark.parametrize("scheme", UNSEEN)
def test_a_saved_model_predicts_and_clones_the_same(scheme):
    labor = wekaens.read_arff("bundled:labor")
    X, y = labor.iloc[:, :-1], labor["class"]
    filters = ["weka.filters.supervised.attribute.Discretize", RESAMPLE]
    pool = scheme | {"learners": [J48, BAYES]}
    model = wekaens.EnsembleClassifier("top-k", pool=pool, filters=filters, parameters={"k": 2})
    model.fit(X, y).save("m")
    for copy in (wekaens.load("m"), clone(wekaens.load("m")).fit(X, y)):
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))


def test_training_rows_are_counted_before_filtering():
    table = wekaens.run("bundled:iris", "j48,best", folds=3, filters=[RESAMPLE])
    assert set(table.train_rows) == {100}


@pytest.mark.parametrize("where", ["filter", "member"])
def test_a_filter_that_counts_rows_does_not_change_a_second_prediction(where):
    X, y = np.zeros((40, 1)), np.repeat([0, 1, 0], [15, 23, 2])
    add_id = "weka.filters.unsupervised.attribute.AddID"
    learner = "weka.classifiers.functions.Logistic -R 50"
    inside = (
        f"weka.classifiers.meta.FilteredClassifier -F {add_id} -W {learner.replace(' ', ' -- ', 1)}"
    )
    model = wekaens.WekaClassifier(inside)
    if where == "filter":
        model = wekaens.WekaClassifier(learner, filters=[add_id])
    first = model.fit(X, y).predict_proba(X)
    assert first[0, 0] != first[1, 0] and np.array_equal(model.predict_proba(X), first)


def test_a_learners_own_filters_are_wekas_filtered_classifier_and_enter_its_key():
    removal = 'weka.filters.unsupervised.attribute.RemoveByName -E "^(Mg|Al)$"'
    bins = "weka.filters.unsupervised.attribute.Discretize -B 3"
    spelt_out = (
        'weka.classifiers.meta.FilteredClassifier -F "weka.filters.MultiFilter -F '
        r"\"weka.filters.unsupervised.attribute.Remove -R 3,4\" "
        rf'-F \"{bins}\"" -W {J48} -- -M 9'
    )

    def accuracies(**learner):
        pool = {"learners": [learner], "refit": True}
        table = wekaens.run("bundled:glass", {"all": {"pool": pool}}, folds=2, out="out")
        return table.accuracy.tolist()

    sweep = {"option": "M", "start": 9, "stop": 9, "step": 1}
    plain = accuracies(weka=J48, sweep=sweep)
    filtered = accuracies(weka=J48, sweep=sweep, filters=[removal, bins])
    assert filtered == wekaens.run("bundled:glass", [spelt_out], folds=2).accuracy.tolist() != plain


def test_max_columns_counts_each_label():
    X, y = pd.DataFrame({"place": [*"abcde"] * 8, "x": range(40)}), [0, 1] * 20
    learners = [{"weka": J48, "max_columns": 5}, {"weka": BAYES, "max_columns": 6}]
    with pytest.warns(wekaens.WekaensWarning, match="J48 .* more than 5 columns"):
        assert wekaens.EnsembleClassifier("all", pool=learners).fit(X, y).members_ == [BAYES]


def test_a_users_expression_keeps_no_row_in_a_saved_model():
    """Weka's MathExpression remembers the last row that it saw, and that row its whole table."""
    table = pd.DataFrame({"x": np.arange(40) + 0.123456789, "y": ["a", "b"] * 20})
    doubled = "weka.filters.unsupervised.attribute.MathExpression -E 2*A"
    model = wekaens.fit(table, "naive-bayes", filters=[doubled], model="m.zip")
    model.predict(table)
    wekaens.export(model, "m.model")
    with zipfile.ZipFile("m.zip") as archive:
        saved = b"".join(map(archive.read, archive.namelist())) + Path("m.model").read_bytes()
    assert struct.pack(">d", table.x[17]) not in saved
