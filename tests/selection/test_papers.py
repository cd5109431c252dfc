"""ACOSSEN and HSDU against examples worked out by hand."""

import math

import numpy as np
import pytest

import wekaens
from tests.support import as_predictions, random_pool, right_or_wrong
from wekaens.selection.acossen import Acossen
from wekaens.selection.hsdu import Hsdu

TRAILS = np.full((2, 2), 10.0)
FIRST_ONLY = np.array([True, False])


def test_local_update_feeds_the_used_trail_and_evaporates_both():
    # 0.9 * 10 + 0.1 * 0.8 / 10
    updated = Acossen().local_update(TRAILS, FIRST_ONLY, 0.8)
    assert updated == pytest.approx(np.array([[9, 9.008], [9.008, 9]]))


def test_global_update_touches_only_the_best_subsets_members():
    updated = Acossen().global_update(TRAILS, FIRST_ONLY, 0.8)
    assert updated == pytest.approx(np.array([[9, 9.008], [10, 10]]))


def test_literal_rule_never_takes_a_first_member_and_else_needs_four_times_the_trail():
    rng = np.random.default_rng(0)
    assert not Acossen(q0=0).walk(np.array([[1, 99.0]] * 3), rng).any()
    for trail, share in ((3.9, 0.25), (4.1, 0.75)):
        walks = Acossen(ants=20_000).walk(np.array([[1, 1], [1, trail]]), rng)
        assert walks[walks[:, 0], 1].mean() == pytest.approx(share, abs=0.02)


def test_roulette_takes_in_proportion():
    walks = Acossen(ants=40_000, rule="roulette").walk(TRAILS, np.random.default_rng(0))
    # Half by coin, and half by 1 / (1 + 4).
    assert walks[walks[:, 0], 1].mean() == pytest.approx(0.25 + 0.1, abs=0.02)


def test_ants_stop_after_their_patience_and_random_search_gets_their_budget():
    pool = random_pool(members=20)
    ants = wekaens.select(pool.proba, pool.y, "acossen")
    assert list(ants.trace) == sorted(ants.trace) and ants.trace[-1] == pytest.approx(ants.score)
    assert ants.trace.count(ants.trace[-1]) == 11
    search = wekaens.select(pool.proba, pool.y, "random-search")
    assert search.evaluations == ants.evaluations == 20 * len(ants.trace)


def test_equal_scores_go_to_the_smaller_subset():
    selection = wekaens.select(*right_or_wrong("111", "111", "111", "111"), "acossen")
    assert len(selection.members) == 1


def test_metropolis_acceptance():
    assert Hsdu().acceptance(0.2) == 1
    assert Hsdu().acceptance(-0.02) == pytest.approx(math.exp(-2))


def test_merit_rewards_diversity_unless_as_printed():
    assert Hsdu().merit(0.8, 0.3) == pytest.approx(0.72 + 0.07)
    assert Hsdu(objective="printed").merit(0.8, 0.3) == pytest.approx(0.72 + 0.03)


def test_chances_move_toward_the_accepted_subset_within_bounds():
    moved = Hsdu().moved(np.array([0.5, 0.5, 0.95, 0.05]), np.array([True, False, True, False]))
    assert moved == pytest.approx([0.55, 0.45, 0.95, 0.05])


def test_hsdu_weights_are_shares_of_accuracy():
    # No two are wrong together, so the three are always right, and no pair is.
    selection = wekaens.select(*right_or_wrong("01111111", "10011111", "11100011"), "hsdu")
    assert selection.members.tolist() == [0, 1, 2]
    assert selection.weights == pytest.approx(np.array([7, 6, 5]) / 18)


class Scripted:
    """Random numbers that were chosen by hand."""

    def __init__(self, *draws):
        self._draws = iter(draws)

    def random(self, size=()):
        return np.reshape(next(self._draws), size)


def test_three_iterations_of_one_ant_by_hand():
    seen = []

    class Watched(Acossen):
        def walk(self, trails, rng):
            seen.append(trails.tolist())
            return super().walk(trails, rng)

    ant = Watched(ants=1, beta=0, rho=0.5, q=1, first_trail=1, iterations=3)
    # For both members: does the ant toss a coin (under 0.5), and does the coin say take?
    rng = Scripted([0, 0, 0, 1], [1, 1, 1, 0], [0, 0, 1, 0])
    selection = ant.select(as_predictions(*right_or_wrong("1100", "1110")), rng)
    # Each trail is halved, and a used one gains 0.5 * 0.5. Member 0, the best, gets that twice.
    # The second walk follows the trails, and so takes member 0 again.
    assert seen == [
        [[1, 1], [1, 1]],
        [[0.25, 0.625], [0.75, 0.5]],
        [[0.0625, 0.53125], [0.625, 0.25]],
    ]
    assert (selection.trace, selection.members.tolist()) == ((0.5, 0.5, 0.75), [1])


def test_five_layers_by_hand():
    drawn = []

    class Watched(Hsdu):
        def merit(self, accuracy, kappa):
            drawn.append(accuracy)
            return super().merit(accuracy, kappa)

    rng = Scripted(
        [0.9, 0.1],  # the chances are (0.75, 0.5), so this draws member 1
        *([0.1, 0.9], 0.99),  # member 0 is better: accepted, and the chances are (0.875, 0.25)
        *([0.9, 0.2], 0.5),  # member 1 is worse, and exp(-2.5) < 0.5: refused
        *([0.8, 0.3], 0.5),  # member 0: accepted, (0.9375, 0.125)
        *([0.95, 0.1], 0.05),  # member 1, and exp(-2.5) > 0.05: accepted, (0.46875, 0.5625)
        *([0.5, 0.55], 0.5),  # so this draws member 1
    )
    layers = Watched(alpha=1, temperature=0.1, rate=0.5, layers=5)
    selection = layers.select(as_predictions(*right_or_wrong("1110", "1100")), rng)
    assert drawn == [0.5, 0.75, 0.5, 0.75, 0.5, 0.5] and selection.members.tolist() == [0]
