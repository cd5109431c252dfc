"""For each selector, a small case whose answer tells it from the others."""

import numpy as np
import pytest

import wekaens
from tests.support import random_pool, right_or_wrong
from wekaens.base.voting import combine
from wekaens.metrics.catalogue import measure_all
from wekaens.metrics.scored import Scored

# Member 0 is the best and 1 nearly its twin. Members 2, 3 and 4 are never wrong together.
TWINS_AND_TEAM = right_or_wrong("111111110", "111111100", "000111111", "111000111", "111111000")


def members(case, method, **parameters):
    return wekaens.select(*case, method, **parameters).members.tolist()


def soft(*members):
    """Two classes, from each member's probabilities for the true one."""
    on_truth = np.array(members)
    return np.stack([1 - on_truth, on_truth], axis=2), np.ones(on_truth.shape[1], dtype=int)


def test_baselines():
    assert members(TWINS_AND_TEAM, "all") == [0, 1, 2, 3, 4]
    assert members(TWINS_AND_TEAM, "best") == [0]
    assert members(TWINS_AND_TEAM, "top-k", k=2) == [0, 1]
    drawn = {tuple(members(TWINS_AND_TEAM, "random", k=2, seed=seed)) for seed in range(100)}
    assert len(drawn) == 10


def test_greedy_takes_a_member_twice():
    # Errors of (0.3, 0) and (0, 0.3 * sqrt 2): the Brier score is least at two to one.
    selection = wekaens.select(*soft([0.7, 1], [1, 1 - 0.3 * 2**0.5]), "greedy")
    assert selection.weights == pytest.approx([2 / 3, 1 / 3])


def test_greedy_metrics_disagree_on_a_timid_and_a_bold_member():
    case = soft([0.55, 0.55, 0.55, 0.55], [1, 1, 1, 0.4])
    assert members(case, "greedy", steps=1, metric="accuracy") == [0]
    assert members(case, "greedy", steps=1, metric="brier") == [1]


def test_sorted_start_and_best_prefix():
    case = soft([0.9, 0.9], [0.6, 0.6], [0.8, 0.8])
    assert members(case, "greedy") == [0]
    assert members(case, "greedy", sorted_start=2) == [0, 2]
    assert members(case, "greedy", bags=30, bag_fraction=0.6) == [0, 2]


@pytest.mark.parametrize("metric", ["accuracy", "balanced_accuracy", "auc", "brier", "log_loss"])
def test_greedy_equals_a_plain_forward_search(metric):
    pool, picks = random_pool(seed=4), []
    sign = 1 if metric in ("brier", "log_loss") else -1
    for _ in range(6):
        outcomes = [combine(pool.proba[[*picks, m]], np.ones(len(picks) + 1)) for m in range(8)]
        losses = [
            sign * measure_all(Scored(one, pool.y, pool.row_weights))[metric] for one in outcomes
        ]
        picks.append(np.round(losses, 12).argmin())
    found = wekaens.select(pool.proba, pool.y, "greedy", steps=6, metric=metric, best_prefix=False)
    assert np.repeat(found.members, np.round(6 * found.weights).astype(int)).tolist() == sorted(
        picks
    )


def test_reduced_error_looks_at_the_whole_vote_and_complementarity_at_its_mistakes():
    # Member 1 mends both of member 0's mistakes but spoils three rows; member 2 mends one.
    case = soft(
        [0.6, 0.6, 0.6, 0.9, 0.9, 0.4, 0.4],
        [0.1, 0.1, 0.1, 0.9, 0.9, 0.9, 0.9],
        [0.45, 0.45, 0.9, 0.9, 0.9, 0.9, 0.1],
    )
    assert members(case, "reduced-error", size=2) == [0, 2]
    assert members(case, "complementarity", size=2) == [0, 1]


def test_margin_distance_prefers_the_rows_still_short_of_the_margin():
    # After member 0 the gap is p - 1/3 on four rows and p + 1/3 on two.
    case = right_or_wrong("111100", "111010", "000001")
    assert members(case, "margin-distance", size=2) == [0, 2]
    assert members(case, "margin-distance", size=2, p=1) == [0, 1]


def test_orientation_prefers_the_member_that_is_right_where_the_pool_is_wrong():
    # The pool's signature is (1, 1, -1) / 3, so the reference is (2, 2, 4) / 3 ...
    case = right_or_wrong("110", "100", "011")
    # ... on which the members project 0, -4/3 and 4/3.
    assert members(case, "orientation") == [2]
    assert members(case, "best") == [0]


def test_kappa_takes_the_pair_that_agrees_least_however_poor():
    case = right_or_wrong("11111110", "11110000", "00001111")
    assert members(case, "kappa", size=2) == [1, 2]


def test_gasen_drops_the_members_whose_weight_withers():
    proba, y = soft([0.6] * 4, [0.0] * 4, [0.0] * 4)
    assert members((proba, y), "gasen", vote="average") == [0]


def test_exhaustive_and_pareto_find_the_team_and_pareto_gives_its_front():
    for method in ("exhaustive", "pareto"):
        selection = wekaens.select(*TWINS_AND_TEAM, method)
        assert (selection.score, len(selection.members)) == (1, 3)
    assert np.array(selection.front) == pytest.approx(np.array([(1, 1 / 9), (3, 0)]))


def test_exhaustive_refuses_a_large_pool():
    pool = random_pool(members=21)
    with pytest.raises(wekaens.InputError, match="up to 20"):
        wekaens.select(pool.proba, pool.y, "exhaustive")


def test_labels_may_be_words():
    proba, _ = soft([0.2, 0.9], [0.9, 0.2])
    assert members((proba, ["no", "yes"]), "best") == [0]
    assert members((proba, ["no", "yes"]), "best", labels=["yes", "no"]) == [1]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ([[0.5, 0.5]], "member 1 has shape"),
        ([[0.5, 0.5], [np.nan, 1]], "member 1: row 2 is not finite"),
        ([[0.5, 0.5], [2, 1]], "member 1: row 2 is no probability"),
    ],
)
def test_bad_probabilities_name_their_member(second, message):
    with pytest.raises(wekaens.InputError, match=message):
        wekaens.select([[[1, 0], [0, 1]], second], [0, 1])


def test_labels_that_may_be_column_numbers_are_refused():
    with pytest.raises(wekaens.InputError, match="Give `labels`"):
        wekaens.select([[[0, 1, 0], [0, 0, 1]]], [1, 2])


def test_a_probability_may_be_a_hair_below_zero():
    assert wekaens.select([[[1, -2e-19], [0, 1]]], [0, 1]).score == 1


# Rows have 4, 3, 2 and 1 right votes of 5.
CROWD = right_or_wrong("1100", "1100", "1110", "1000", "0011")


def test_individual_contribution_by_hand():
    # Right earns 1, 2, 2*3-2 and 2*4-1. Wrong earns 4-1-4, 3-2-3, 2-3-3 and 1-4-4.
    # The sums are -8, -8, 0, -12 and 8.
    assert wekaens.select(*CROWD, "individual-contribution").order == (4, 2, 0, 1, 3)
    # With a weight of 9 on the first two rows: 16, 16, 24, -20 and -16.
    weighted = wekaens.select(*CROWD, "individual-contribution", sample_weight=[9, 9, 1, 1])
    assert weighted.order == (2, 0, 1, 4, 3)


def test_mdep_by_hand():
    # -0.2 log(margin) - 0.8 log(right share) is 0.28, 0.73, 1.05 and 1.39 on the four rows.
    assert wekaens.select(*CROWD, "mdep").order == (4, 2, 0, 1, 3)
    assert wekaens.select(*CROWD, "mdep", reverse=True).order == (3, 0, 1, 2, 4)
    # By margins alone they are 0.51, 1.61, 1.61 and 0.51.
    assert wekaens.select(*CROWD, "mdep", alpha=1).order == (2, 0, 1, 4, 3)


def test_cluster_keeps_one_of_each_kind_of_error():
    case = right_or_wrong("001111", "001111", "110011", "110011", "111100", "111100")
    assert members(case, "cluster") == [0, 2, 4]


@pytest.mark.parametrize("method", ["cma-es", "qdo-es"])
def test_evolution_finds_weights_that_no_subset_has(method):
    # Both rows are right only if the first member has 60 to 75% of the weight.
    selection = wekaens.select(*soft([0.7, 0.4], [0.2, 0.8]), method)
    assert selection.score == 1 and 0.6 <= selection.weights[0] <= 0.75
    assert selection.evaluations <= 101
