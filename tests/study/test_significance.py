from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from wekaens.bridge.jvm import java
from wekaens.study.results.significance import holm, rank_methods, wilcoxon


@pytest.mark.parametrize("protocol", [("--folds", 5), ("--test-percent", 30)])
def test_the_corrected_t_test_is_that_of_wekas_experimenter(cli, protocol):
    methods, datasets = ["j48", "naive-bayes", "adaboost"], ["glass", "labor"]
    paths = [f"bundled:{name}" for name in datasets]
    cli("run", *paths, "--methods", ",".join(methods), *protocol, "--repeats", 3, "--out", "out")
    text = java("java.io.StringReader")(Path("out/results.arff").read_text())
    rows, tester = (
        java("weka.core.Instances")(text),
        java("weka.experiment.PairedCorrectedTTester")(),
    )
    tester.setInstances(rows)
    tester.setDatasetKeyColumns(java("weka.core.Range")("1"))
    tester.setRunColumn(1)
    tester.setFoldColumn(2)
    tester.setResultsetKeyColumns(java("weka.core.Range")("4-6"))
    assert tester.getNumResultsets() == 3
    ours = pd.read_csv("out/tables/t-tests.csv")
    assert len(ours) == 6
    for test in ours.itertuples():
        row = next(one for one in rows if one.stringValue(0) == test.dataset)
        places = methods.index(test.method), methods.index(test.against)
        theirs = tester.calculateStatistics(row, *places, rows.attribute("Percent_correct").index())
        assert 100 * test.difference == pytest.approx(theirs.differencesStats.mean)
        assert test.p == pytest.approx(theirs.differencesProbability, abs=1e-6)


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_ranks_friedman_wilcoxon_and_critical_difference_by_hand():
    gains = np.arange(1, 7) / 100
    ranking = rank_methods(pd.DataFrame({"c": 0.5 - gains, "a": 0.5 + gains, "b": [0.5] * 6}))
    assert ranking.mean_ranks == {"a": 1, "b": 2, "c": 3}
    assert ranking.friedman.p == pytest.approx(6 / 6**6)  # all agree, on one of six orders
    assert ranking.pairs.iloc[0].tolist() == ["a", "b", 6, 0, 0, 2 / 64, 6 / 64]
    # Demsar's q for three methods is 2.343.
    assert ranking.friedman.critical_difference == pytest.approx(2.343 * np.sqrt(12 / 36), abs=1e-3)


def test_too_little_data_gives_no_test():
    ranking = rank_methods(pd.DataFrame({"a": [0.9, 0.8], "b": [0.7, 0.8], "c": [0.1, 0.2]}))
    assert ranking.friedman is None and ranking.pairs.p.isna().all()


def test_friedman_is_exact_on_three_data_sets():
    # A is first on each with a chance of a third, and so might B or C have been.
    ranking = rank_methods(pd.DataFrame({"a": [0.9] * 3, "b": [0.8] * 3, "c": [0.8] * 3}))
    assert (ranking.friedman.p, ranking.friedman.p_found_by) == (pytest.approx(3 / 27), "exact")


def test_friedman_on_many_data_sets_is_scipys():
    scores = pd.DataFrame(np.random.default_rng(0).integers(5, size=(20, 4)))
    chi_squared, p = stats.friedmanchisquare(*scores.to_numpy().T)
    found, f = rank_methods(scores).friedman, 19 * chi_squared / (20 * 3 - chi_squared)
    assert (found.chi_squared, found.p) == pytest.approx((chi_squared, p))
    assert (found.f, found.f_p) == pytest.approx((f, stats.f.sf(f, 3, 57)))


def test_wilcoxon_with_ties_and_zeros_by_hand():
    gaps = np.array([[1, 1, 1, 1, 0], [1, 1, 2, -1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 3.0]])
    # The second has ranks 2, 2, 4 and 2, and 4 of 16 signings leave at most 2 on the minus side.
    assert wilcoxon(gaps) == pytest.approx([2 / 16, 2 * 4 / 16, 1, 1])
