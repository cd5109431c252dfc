"""Out of bag, a member alone is judged on the rows that it covers, and a subset on all."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import wekaens
from tests.support import FIXTURES, random_pool, results_of, right_or_wrong
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.metrics.diversity import interrater_kappa, pairwise_kappa
from wekaens.selection.scorer import AccuracyScorer


def covering(*members):
    """As `right_or_wrong`, with a dot where the member does not cover the row."""
    proba, y = right_or_wrong(*(member.replace(".", "0") for member in members))
    return proba * np.array([[[mark != "."] for mark in member] for member in members]), y


# Member 1 is right on the two rows that it covers, and the prior then on four of the other six.
WIDE_AND_NARROW = covering("11110001", "1......1")[0], np.array([1, 1, 1, 1, 0, 0, 1, 1])


@pytest.mark.parametrize("method", ["best", "top-k", "orientation", "complementarity"])
def test_a_member_alone_is_judged_on_its_own_rows(method):
    assert wekaens.select(*WIDE_AND_NARROW, method, max_size=1).members.tolist() == [1]


@pytest.mark.parametrize(
    "method",
    ["greedy", "auto", "acossen", "hsdu", "random-search", "exhaustive", "pareto", "reduced-error"],
)
def test_a_search_compares_subsets_on_all_rows(method):
    selection = wekaens.select(*WIDE_AND_NARROW, method, max_size=1)
    assert (selection.members.tolist(), selection.score) == ([0], 7 / 8)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "brier", "macro_f1"])
def test_greedy_on_any_metric(metric):
    assert wekaens.select(*WIDE_AND_NARROW, metric=metric, steps=1).members.tolist() == [0]


@pytest.mark.parametrize("method", ["greedy", "exhaustive", "reduced-error"])
def test_for_numbers_an_uncovered_row_gets_the_mean(method):
    numbers, y = [[0.5, 2.5, 4.5], [np.nan, 2, np.nan]], [0, 2, 4]
    assert wekaens.select(numbers, y, method, task="regression", max_size=1).score == 0.5
    assert checked_numbers(numbers, y).choose([1]).score == np.sqrt(8 / 3)


@pytest.mark.parametrize("vote", ["majority", "average"])
def test_every_subset_is_scored_with_the_commonest_class_where_it_covers_nothing(vote):
    whole = random_pool(members=5, coarse=True)
    covered = np.random.default_rng(0).random(whole.proba.shape[:2]) < 0.4
    pool = checked_predictions(whole.proba * covered[..., None], whole.y)
    subsets = np.array(list(product([False, True], repeat=5)))[1:]
    answers = [pool.choose(one, vote=vote).apply(pool.proba).predicted for one in subsets]
    commonest = np.bincount(pool.y).argmax()
    expected = [(np.where(one < 0, commonest, one) == pool.y).mean() for one in answers]
    assert AccuracyScorer(pool, vote).merits(subsets) == pytest.approx(expected)
    best = wekaens.select(pool.proba, pool.y, "exhaustive", vote=vote)
    assert best.score == pytest.approx(max(expected))


def test_agreement_is_measured_where_both_members_cover():
    pool = checked_predictions(*covering("110100.1", "1.01101."))
    expected = cohen_kappa_score([1, 0, 1, 0, 0], [1, 0, 1, 1, 0])
    assert pairwise_kappa(pool.proba, pool.row_weights, pool.covered)[0, 1] == pytest.approx(
        expected
    )
    # They differ on one of five shared rows, and 8 of their 13 answers are right.
    by_hand = 1 - 1 / (2 * 5 * 8 / 13 * 5 / 13)
    assert interrater_kappa(pool.correct, pool.row_weights, pool.covered) == pytest.approx(by_hand)


def test_the_selections_of_release_0_1_are_made_again_from_its_predictions(cli):
    release = FIXTURES / "release-0.1.0"
    shutil.copytree(release / "out-of-bag", "out")
    before = {path: path.stat().st_mtime_ns for path in Path("out/predictions").rglob("*.gz")}
    assert "0 done, 2 to do" in cli("run", release / "out-of-bag.toml", "--out", "out").err
    assert results_of(release / "out-of-bag").validation_accuracy.max() < 0.5
    assert results_of(Path("out")).validation_accuracy.min() > 0.85
    assert before == {path: path.stat().st_mtime_ns for path in before}
    cli("run", release / "out-of-bag.toml", "--out", "fresh")
    fresh, resumed = (results_of(Path(name)) for name in ("fresh", "out"))
    assert fresh.pop("nodes").notna().any()  # which that release did not store
    columns = fresh.columns.drop("model_bytes")  # which that release did not record
    assert fresh[columns].equals(resumed[columns])
