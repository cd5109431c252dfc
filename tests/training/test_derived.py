"""Columns that `auto` and `mixed` derive from dates, many labels and gaps."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import plain_weka
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.selection.auto import Auto
from wekaens.training.deriving import derive

TREE = "weka.classifiers.trees.REPTree -P -M 20"
LINEAR = "weka.classifiers.functions.LinearRegression -S 1 -C -R 1"
LIGHTGBM = {"python": "lightgbm:LGBMRegressor", "parameters": {"verbose": -1}, "patience": 5}


def sales(rows=600, seed=0):
    """A weekend adds 10, and each of 40 shops has a level of its own."""
    rng = np.random.default_rng(seed)
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(24 * 3000, size=rows), "h")
    shop, size = rng.integers(40, size=rows), rng.lognormal(size=rows).round(3)
    y = 10 * (day.dayofweek > 4) + shop % 7 + rng.normal(size=rows) / 4
    table = pd.DataFrame({"day": day, "shop": [f"s {x}" for x in shop], "size": size, "y": y})
    return table.mask((rng.random(table.shape) < 0.03) & [False, True, True, False])


def pool(*learners, **more):
    return {"learners": list(learners), "validation": "out-of-fold", "folds": 2} | more


@pytest.mark.parametrize(
    "learner",
    [
        {"weka": TREE, "features": "plain"},
        {"weka": LINEAR, "features": "hinged"},
        LIGHTGBM | {"features": "native"},
    ],
)
def test_a_member_sees_the_weekend_and_the_shop_and_is_saved(learner):
    model = wekaens.fit(sales(), "all", task="regression", pool=pool(learner), model="m")
    new = sales(seed=1)
    assert wekaens.evaluate(model, new).metrics["rmse"] < 1.5  # the weekend alone is worth 4.5
    assert np.array_equal(wekaens.load("m").predict(new), model.predict(new))
    assert wekaens.explain(model, new).features.name.tolist() == ["day", "shop", "size"]


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_plain_weka_derives_the_same_columns(cli, task):
    train, new = sales(), sales(50, seed=1)
    new.loc[0, "day"], new.loc[1, "shop"], new.loc[2, "size"] = None, "unseen", 1e6
    for name, table in (("train.csv", train), ("new.csv", new)):
        labels = np.array(["low", "mid", "high"])[np.digitize(table.y, [3, 9])]
        table.assign(y=table.y if task == "regression" else labels).to_csv(name, index=False)
    linear = LINEAR if task == "regression" else "weka.classifiers.functions.Logistic -R 1 -M 20"
    learners = {"weka": TREE, "features": "plain"}, {"weka": linear, "features": "hinged"}
    wekaens.fit("train.csv", "all", task=task, pool=pool(*learners), model="m")
    ours = pd.read_csv(io.StringIO(cli("predict", "m", "new.csv").out))
    cli("export", "m", "--out", "x.model")
    cli("convert", "new.csv", "--like", "m")
    output = "weka.classifiers.evaluation.output.prediction.CSV -decimals 9"
    vote = "weka.classifiers.meta.Vote", "-l", "x.model", "-T", "new.arff"
    printed = plain_weka("-Duser.timezone=UTC", *vote, "-classifications", output)
    wekas = pd.read_csv(io.StringIO(re.sub(r"(?s).*(?=inst#)", "", printed, count=1)))
    if task == "regression":
        assert wekas.predicted.tolist() == pytest.approx(ours.iloc[:, -1].tolist(), abs=1e-5)
    else:
        highest = ours.filter(regex="^p_").max(axis=1)
        assert wekas.prediction.tolist() == pytest.approx(highest.tolist(), abs=1e-5)


@pytest.mark.parametrize("validation", [{}, {"validation": "out-of-bag", "bags": 5}])
@pytest.mark.parametrize("group", [None, "person"])
def test_on_random_targets_the_means_of_labels_tell_nothing(group, validation):
    """A person's rows share a label and, with groups, a target too."""
    rng = np.random.default_rng(0)
    person = np.repeat(np.arange(300), 3)
    y = rng.integers(2, size=300)[person] if group else rng.integers(2, size=900)
    table = pd.DataFrame({"code": [f"c{x}" for x in person], "y": np.array(["a", "b"])[y]})
    table = table.assign(person=person) if group else table
    learner = {"weka": "weka.classifiers.trees.REPTree -P", "features": "plain"}
    options = {"target": "y", "group": group, "pool": pool(learner, **validation)}
    model = wekaens.fit(table, "all", **options)
    assert model.validation_accuracy_ < 0.58
    if group:  # had the trees seen a person's own target, they would give it back
        assert model.score(table[["code"]], table.y) < 0.9


def test_fit_names_mixed_once_where_it_is_likely_to_be_better(cli):
    sales(60).to_csv("d.csv", index=False)
    quick = ["--task", "regression", "--model", "m", "--set", "pool.only=[0]"]
    assert cli("fit", "d.csv", *quick).err.count("--pool mixed") == 1
    assert "mixed" not in cli("fit", "d.csv", *quick[:4], "--method", "linear").err
    assert "mixed" not in cli("fit", "bundled:iris", *quick[2:]).err


def test_auto_drops_a_large_member_that_adds_next_to_nothing():
    """The two err by 1 each, and nearly alike, so their mean has an RMSE of 0.99876."""
    errors = np.array([[1.0, 1, -1, -1], [1.1, 0.9, -1.1, -0.9]])
    errors[1] /= np.sqrt((errors[1] ** 2).mean())
    pool = wekaens.Predictions(
        errors[..., None], np.zeros(4), (), ("a", "b"), np.ones(4), model_bytes=(9, 1)
    )
    kept = [
        Auto(tolerance=share).select(pool, np.random.default_rng(0)).members.tolist()
        for share in (None, 0.001, 0.002)
    ]
    assert kept == [[0, 1], [0, 1], [1]]


def test_a_label_gives_its_mean_of_a_numeric_column(runner):
    towns = np.repeat(np.arange(10.0), 10)
    columns = (Column("town", "nominal", tuple("abcdefghij")), Column("height"), Column("y"))
    data = Dataset(
        Schema(columns, 2), np.column_stack([towns, 3 * towns, np.arange(100.0) % 7]), np.ones(100)
    )
    derived, _ = derive(Rows.of(data), "numbered", data.schema, 0)
    [means] = [column for column in derived if column.name("town") == "town: mean of a number"]
    # Ten rows lean halfway to the mean of all.
    assert means.values(towns) == pytest.approx((towns - towns.mean()) / towns.std() / 2)
