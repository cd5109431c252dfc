"""Training on the past, and testing on what follows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from wekaens.core.resampling import Folds, Holdout, Population, in_time_order

NEAREST = "weka.classifiers.lazy.IBk"


@pytest.fixture
def walk():
    steps = np.random.default_rng(0).normal(size=400)
    table = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=400), "y": steps.cumsum()})
    return table.sample(frac=1, random_state=0)


@pytest.mark.parametrize("plain", [Folds(4), Holdout(30)])
def test_each_test_row_is_later_than_every_training_row(plain):
    times = np.random.default_rng(0).integers(12, size=200).astype(float)
    splits = in_time_order(plain).splits(Population(np.zeros(200, int), times=times), 1)
    assert len(splits) == plain.count and times[splits[-1].test].max() == 11
    for train, test in splits:
        assert sorted([*train, *test]) == np.flatnonzero(times <= times[test].max()).tolist()
        assert times[train].max() < times[test].min()


def test_a_tested_group_is_kept_out_of_training():
    times = np.arange(60.0)
    rows = Population(np.zeros(60, int), groups=np.arange(60) // 7, times=times)
    for train, test in in_time_order(Folds(3)).splits(rows, 1):
        assert not set(rows.groups[train]) & set(rows.groups[test])
    with pytest.raises(wekaens.InputError, match="run through all periods"):
        in_time_order(Folds(3)).splits(Population(rows.strata, None, np.arange(60) % 2, times), 1)


def test_a_shuffled_walk_looks_easy_only_if_that_is_asked_for(walk):
    options = {"task": "regression", "folds": 5, "out": "out"}
    shuffled = wekaens.run(walk, [NEAREST], shuffle=True, **options)
    with pytest.warns(wekaens.WekaensWarning, match="drifts along 'day'.*shuffle"):
        honest = wekaens.run(walk, [NEAREST], **options)
    assert honest.rmse.mean() > 2.5 * shuffled.rmse.mean()
    assert honest.train_rows.tolist() == [280, 304, 328, 352, 376]


@pytest.mark.parametrize("validation", ["out-of-bag", "holdout", "bootstrap"])
def test_validation_and_a_clone_keep_to_the_order(cli, walk, validation):
    walk.to_csv("d.csv", index=False)
    pool = {"learners": [NEAREST], "bags": 2, "validation": validation}
    options = {"task": "regression", "pool": pool, "time_column": "day"}
    model = wekaens.fit("d.csv", "all", **options, model="m", nested_cv=2, report="page")
    assert model.validation_rmse_ > 1.5  # a neighbour in time would be one step of 1 away
    again = clone(wekaens.load("m")).fit(walk[["day"]], walk.y)
    assert np.array_equal(again.predict(walk), model.predict(walk))
    assert len(pd.read_csv("page/predictions.csv")) == 120
    assert "came before the end of training" in cli("evaluate", "m", "d.csv").err
