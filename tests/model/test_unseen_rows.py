"""Which rows decide an interval, a race and a test of significance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import wekaens
from tests.support import BAYES
from wekaens.base.voting import Outcome
from wekaens.metrics.scored import Scored
from wekaens.model.intervals import errors_of, half_width

NEAREST = "weka.classifiers.lazy.IBk"


def test_of_many_residuals_a_fair_sample_is_kept():
    y, zeros = np.linspace(0, 1, 20_000), np.zeros((20_000, 1))
    sizes = errors_of(Scored(Outcome(zeros[:, 0], zeros), y, np.ones(20_000))).residuals
    assert len(sizes) == 5000 and half_width(sizes, 0.9) == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("validation", ["training", "bootstrap"])
def test_rows_that_the_members_saw_give_no_interval(validation):
    X, y = np.arange(40.0)[:, None], np.random.default_rng(0).normal(size=40)
    pool = {"learners": [NEAREST], "validation": validation}
    with pytest.raises(wekaens.InputError, match="unseen rows"):
        wekaens.EnsembleRegressor("all", pool=pool).fit(X, y).predict_interval(X)


def test_a_race_keeps_all_the_learners_that_help_together():
    X = np.random.default_rng(0).normal(size=(400, 2))
    blind_to = [
        {"weka": BAYES, "filters": f"weka.filters.unsupervised.attribute.Remove -R {column}"}
        for column in (1, 2)
    ]
    pool = {"learners": blind_to, "validation": "out-of-fold", "race": True}
    assert len(wekaens.EnsembleClassifier("all", pool=pool).fit(X, X.sum(1) > 0).members_) == 2


def test_repeats_of_given_folds_are_no_new_evidence():
    glass = wekaens.read("bundled:glass")
    glass.insert(0, "fold", np.arange(len(glass)) % 3)
    results = wekaens.run(glass, "j48,naive-bayes", fold_column="fold", repeats=4, out="out")
    by_fold = results.pivot_table("accuracy", "fold", "method")
    # Nadeau and Bengio's t on three folds, each of which tests half as many rows as it trains on.
    t = stats.ttest_rel(by_fold["naive-bayes"], by_fold.j48).statistic / np.sqrt(1 + 3 / 2)
    assert pd.read_csv("out/tables/t-tests.csv").p[0] == pytest.approx(2 * stats.t.sf(abs(t), 2))
