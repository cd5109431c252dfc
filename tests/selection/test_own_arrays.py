"""`select` and `apply`, given arrays and tables as users have them."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import random_pool

# The first member always answers "no", and the second always "yes".
ONE_SIDED = [[[1, 0]] * 3, [[0, 1]] * 3]


@pytest.mark.parametrize(("positive", "best"), [(None, 1), ("yes", 1), ("no", 0)])
def test_the_positive_label_is_the_rarer_or_the_one_named(positive, best):
    y = ["no", "no", "yes"]
    found = wekaens.select(ONE_SIDED, y, metric="sensitivity", positive=positive)
    assert found.members.tolist() == [best]


def test_the_command_takes_a_positive_label(cli, tmp_path):
    cli("run", "bundled:labor", "--methods", "greedy", "--folds", 2, "--out", "out")
    file = min(tmp_path.rglob("*validation*.arff*"))
    command = ["select", file, "--set", "metric=sensitivity"]
    assert "Positive label: bad" in cli(*command).out
    assert "Positive label: good" in cli(*command, "--positive", "good").out
    assert "Unknown positive label" in cli(*command, "--positive", "fine", status=2).err


@pytest.mark.parametrize("method", ["best", "stacking"])
def test_apply_notices_another_pool_or_other_classes(method):
    pool = random_pool(classes=3)
    chosen = wekaens.select(pool.proba, pool.y, method)
    with pytest.warns(wekaens.WekaensWarning, match="as \\(members, rows, classes\\)"):
        chosen.apply(pool.proba.transpose(1, 0, 2))
    with pytest.raises(wekaens.InputError, match="selection saw 3"):
        chosen.apply(pool.proba[:, :, :2])


def test_the_unit_of_the_weights_does_not_change_a_stacker():
    pool = random_pool()
    shares = np.full(len(pool.y), 1 / len(pool.y))
    plain = wekaens.select(pool.proba, pool.y, "stacking").apply(pool.proba)
    light = wekaens.select(pool.proba, pool.y, "stacking", sample_weight=shares).apply(pool.proba)
    assert light.proba == pytest.approx(plain.proba)


def test_neighbours_are_the_same_whatever_type_holds_a_number_or_label():
    pool = random_pool()
    rng, rows = np.random.default_rng(0), len(pool.y)
    X = pd.DataFrame({"dose": rng.random(rows), "ward": pd.Categorical(rng.integers(3, size=rows))})

    def answers(seen, new):
        return wekaens.select(pool.proba, pool.y, "knora-u", X=seen).apply(pool.proba, new).proba

    decimals = X.assign(dose=X.dose.map(Decimal))
    assert np.array_equal(answers(decimals, decimals), answers(X, X))
    assert np.array_equal(answers(X, X.astype(float)), answers(X, X))
    with pytest.raises(wekaens.InputError, match="'day' holds dates"):
        answers(X.assign(day=pd.date_range("2020", periods=rows)), X)
