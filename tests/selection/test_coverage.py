"""Out of bag, a member is judged on the rows that it covers."""

import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

import wekaens
from tests.support import FIXTURES, random_pool, results_of, right_or_wrong
from wekaens.core.checking import checked_predictions
from wekaens.core.diversity import interrater_kappa, pairwise_kappa
from wekaens.selection.scorer import AccuracyScorer


def covering(*members):
    """As `right_or_wrong`, with a dot where the member does not cover the row."""
    proba, y = right_or_wrong(*(member.replace(".", "0") for member in members))
    return proba * np.array([[[mark != "."] for mark in member] for member in members]), y


# Member 0 is right on more rows, but member 1 on all that it covers.
WIDE_AND_GOOD = covering("11111000", "11.....1")


@pytest.mark.parametrize(
    "method",
    [
        *("best", "top-k", "greedy", "auto", "acossen", "hsdu", "random-search", "exhaustive"),
        *("pareto", "reduced-error", "complementarity", "margin-distance", "orientation"),
    ],
)
def test_one_place_goes_to_the_member_that_is_best_where_it_is_judged(method):
    selection = wekaens.select(*WIDE_AND_GOOD, method, max_size=1)
    assert (selection.members.tolist(), selection.score) == ([1], 1)


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "log_loss", "macro_f1"])
def test_greedy_on_any_metric(metric):
    assert wekaens.select(*WIDE_AND_GOOD, metric=metric, steps=1).members.tolist() == [1]


@pytest.mark.parametrize("vote", ["majority", "average"])
def test_every_subset_is_scored_on_the_rows_that_it_covers(vote):
    whole = random_pool(members=5, coarse=True)
    covered = np.random.default_rng(0).random(whole.proba.shape[:2]) < 0.4
    pool = checked_predictions(whole.proba * covered[..., None], whole.y)
    subsets = np.array(list(product([False, True], repeat=5)))[1:]
    expected = [
        (pool.choose(one, vote=vote).apply(pool.proba)[0] == pool.y)[covered[one].any(0)].mean()
        for one in subsets
    ]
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
    assert results_of(Path("fresh")).equals(results_of(Path("out")))
