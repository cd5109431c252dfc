"""What every selector must do."""

from dataclasses import fields
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wekaens
from tests.support import random_pool
from wekaens.selection.catalogue import SELECTORS
from wekaens.selection.scorer import AccuracyScorer

# Those that vote with fixed weights. test_dynamic.py has the others.
FIXED = [name for name, kind in SELECTORS.items() if not kind.needs_features and name != "stacking"]
every_selector = pytest.mark.parametrize("method", FIXED)
pools = st.builds(
    random_pool,
    members=st.integers(1, 7),
    rows=st.integers(1, 25),
    classes=st.integers(2, 4),
    seed=st.integers(0, 10**6),
    coarse=st.booleans(),
)


def plain_accuracy(pool, members, weights, vote):
    """The vote written out row by row."""
    right = 0
    for row, truth in enumerate(pool.y):
        total, votes = np.zeros((2, len(pool.labels)))
        for member, weight in zip(members, weights / min(weights), strict=True):
            proba = pool.proba[member, row]
            total += weight * proba
            votes += weight * (proba == proba.max())
        decided = vote == "majority" and (votes > votes.max() - 1e-9).sum() == 1
        right += (votes if decided else total / total.sum()).argmax() == truth
    return right / len(pool.y)


@every_selector
def test_repeatable_by_seed_and_leaves_its_input_alone(method):
    pool = random_pool()
    proba, y = pool.proba.copy(), pool.y.copy()
    first, second = (wekaens.select(proba, y, method, seed=3) for _ in range(2))
    assert first.members.tolist() == second.members.tolist()
    assert first.weights.tolist() == second.weights.tolist()
    assert np.array_equal(proba, pool.proba) and np.array_equal(y, pool.y)


@every_selector
@settings(max_examples=12)
@given(pool=pools, most=st.integers(1, 8))
def test_size_weights_and_score_on_any_pool(method, pool, most):
    selection = wekaens.select(
        pool.proba, pool.y, method, max_size=most, labels=range(pool.proba.shape[2])
    )
    assert 1 <= len(set(selection.members)) == len(selection.weights) <= most
    assert selection.weights.sum() == pytest.approx(1) and (selection.weights > 0).all()
    plain = plain_accuracy(pool, selection.members, selection.weights, selection.vote)
    assert selection.score == pytest.approx(plain)


@every_selector
def test_one_member_identical_members_and_an_absent_class(method):
    pool = random_pool()
    alone = wekaens.select(pool.proba[:1], pool.y, method)
    assert (alone.members.tolist(), alone.weights.tolist()) == ([0], [1])
    alike = wekaens.select(pool.proba[[0] * 5], pool.y, method)
    assert alone.score == alike.score == pytest.approx(pool.accuracies[0])
    rows = pool.y != 1
    assert wekaens.select(pool.proba[:, rows], pool.y[rows], method).score > 1 / 3


@pytest.mark.parametrize("vote", ["majority", "average"])
@given(pool=pools)
def test_the_fast_scorer_and_exhaustive_agree_with_the_plain_vote(pool, vote):
    subsets = np.array(list(product([False, True], repeat=len(pool))))[1:]
    plain = [plain_accuracy(pool, np.flatnonzero(s), np.ones(s.sum()), vote) for s in subsets]
    assert AccuracyScorer(pool, vote).merits(subsets) == pytest.approx(plain)
    best = wekaens.select(
        pool.proba, pool.y, "exhaustive", vote=vote, labels=range(pool.proba.shape[2])
    )
    assert best.score == pytest.approx(max(plain))
    assert len(best.members) == subsets[np.array(plain) == max(plain)].sum(axis=1).min()


# The others weight their members, and so search beyond the equally weighted subsets.
WEIGHTING = {"hsdu", "greedy", "auto", "cawpe", "cma-es", "qdo-es"}


@pytest.mark.parametrize("method", sorted(set(FIXED) - WEIGHTING))
def test_no_subset_beats_the_exhaustive_optimum(method):
    pool = random_pool(members=12, seed=5)
    selection = wekaens.select(pool.proba, pool.y, method)
    assert (
        selection.score
        <= wekaens.select(pool.proba, pool.y, "exhaustive", vote=selection.vote).score
    )


def test_hsdu_does_not_beat_the_best_accuracy_weighted_subset():
    pool = random_pool(members=9, seed=5)
    subsets = [np.flatnonzero(bits) for bits in product([0, 1], repeat=9)][1:]
    optimum = max(plain_accuracy(pool, one, pool.accuracies[one], "average") for one in subsets)
    assert wekaens.select(pool.proba, pool.y, "hsdu").score <= optimum + 1e-12


@every_selector
def test_a_row_weight_counts_as_copies_of_the_row(method):
    pool = random_pool(seed=2)
    counts = np.random.default_rng(0).integers(1, 4, size=len(pool.y))
    weighted = wekaens.select(pool.proba, pool.y, method, sample_weight=counts)
    copied = wekaens.select(pool.proba.repeat(counts, axis=1), pool.y.repeat(counts), method)
    assert weighted.members.tolist() == copied.members.tolist()


@every_selector
def test_a_misspelt_parameter_is_refused_with_the_nearest(method):
    assert "max_size" in {field.name for field in fields(SELECTORS[method])}
    with pytest.raises(wekaens.InputError, match="Did you mean 'max_size'"):
        wekaens.select(random_pool().proba, random_pool().y, method, max_sise=2)
