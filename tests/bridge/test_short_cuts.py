"""A short cut along a sweep gives what Weka trains separately, to the last bit."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support import mixed_data
from wekaens.bridge.rows import Rows
from wekaens.data.files import load_training
from wekaens.data.folders import locate
from wekaens.learners.weka_learner import WekaLearner
from wekaens.options.recipe import ReadOptions
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.training.sweep import SeparateTraining, training_for_sweep

J48, TREE = "weka.classifiers.trees.J48", "weka.classifiers.trees.RandomTree"
[IBK] = [c.learner for c in make_pool("", pool_table("hsdu", {})).learners if c.title == "IBk"]


def check(learner, option, inner, data, new):
    rows, new, way = (
        Rows.of(data),
        Rows.of(new).unlabelled(),
        training_for_sweep(learner, option, inner)(),
    )
    assert type(way) is not SeparateTraining
    for value in ("12", "5", "2", "1"):
        _, setting = learner.with_option(option, value, inner)
        plain, short = setting.fit(rows, 0), way.fit(setting, rows, 0)
        assert np.array_equal(way.predict(short, new), plain.predict(new))
        saved = setting.load(short.to_bytes())
        assert np.array_equal(saved.predict(new), plain.predict(new))
        assert (saved.text(), saved.nodes()) == (plain.text(), plain.nodes())


def weighted(data, is_weighted):
    weights = np.random.default_rng(0).random(len(data)) * 3
    return replace(data, weights=weights) if is_weighted else data


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        *(f"meta.Bagging -W {J48}", "meta.Bagging -P 50", "trees.RandomForest -M 3"),
        *("meta.AdaBoostM1", f"meta.AdaBoostM1 -W {J48}", f"meta.AdaBoostM1 -Q -W {TREE}"),
        *(
            "meta.LogitBoost",
            f"meta.LogitBoost -Q -H 0.5 -W {TREE}",
            "meta.LogitBoost -L 0.05",
        ),
        "meta.RandomCommittee",
    ],
)
def test_a_prefix_of_a_committee(options, is_weighted):
    learner = WekaLearner(f"weka.classifiers.{options}")
    check(learner, "-I", False, weighted(mixed_data(150), is_weighted), mixed_data(60, seed=1))


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("name", ["labor", "lymph", "iris", "audiology"])
def test_one_search_for_neighbours_with_ties_and_missing_values(name, is_weighted):
    data = weighted(load_training(locate(f"bundled:{name}"), ReadOptions()), is_weighted)
    odd = np.arange(len(data)) % 2 == 1
    check(IBK, "-K", True, data.take(np.flatnonzero(odd)), data.take(np.flatnonzero(~odd)))


@pytest.mark.parametrize(
    ("options", "option"),
    [
        ("meta.Bagging -O", "-I"),
        ("meta.Bagging", "-P"),
        ("meta.Bagging -W weka.classifiers.lazy.IBk", "-I"),
        ("functions.SimpleLogistic", "-I"),
        ("lazy.IBk", "-K"),
    ],
)
def test_any_other_sweep_goes_the_plain_way(options, option):
    assert (
        training_for_sweep(WekaLearner(f"weka.classifiers.{options}"), option, False)
        is SeparateTraining
    )
