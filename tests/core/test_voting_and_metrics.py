import numpy as np
import pytest
from sklearn import metrics as sklearn

from tests.support import random_pool
from wekaens.core.diversity import interrater_kappa, pairwise_kappa
from wekaens.core.metrics import Scored, evaluate
from wekaens.core.resampling import Folds, Holdout, Population
from wekaens.core.voting import combine


def test_majority_gives_vote_shares_and_a_tie_goes_to_the_higher_average():
    members = np.array([[[0.6, 0.4], [0.5, 0.5]], [[0.1, 0.9], [0.9, 0.1]]])
    predicted, proba = combine(members, np.ones(2), "majority")
    assert predicted.tolist() == [1, 0]
    assert proba == pytest.approx(np.array([[1 / 2, 1 / 2], [2 / 3, 1 / 3]]))


def test_a_row_of_zeros_abstains():
    members = np.array([[[0, 0], [0, 0]], [[0.2, 0.8], [0, 0]]])
    predicted, proba = combine(members, np.ones(2))
    assert predicted.tolist() == [1, -1]
    assert proba[0] == pytest.approx([0.2, 0.8])


def test_interrater_kappa_by_hand():
    # l = 3, 2, 1, 2; p = 2/3; 1 - 1.5 / (3 * 2 * 2/9) = -0.125
    correct = np.array([[1, 1, 1, 0], [1, 1, 0, 1], [1, 0, 0, 1]], dtype=bool)
    assert interrater_kappa(correct, np.ones(4)) == pytest.approx(-0.125)
    assert interrater_kappa(correct[:1], np.ones(4)) == 1
    assert interrater_kappa(np.ones((3, 4), dtype=bool), np.ones(4)) == 1


def test_pairwise_kappa_is_cohens():
    pool = random_pool(members=2)
    expected = sklearn.cohen_kappa_score(*pool.proba.argmax(axis=2))
    assert pairwise_kappa(pool.proba, pool.row_weights)[0, 1] == pytest.approx(expected)


def test_weighted_metrics_equal_scikit_learns():
    pool = random_pool(members=1, coarse=True)
    y, outcome = pool.y, combine(pool.proba, np.ones(1))
    weighted = {"sample_weight": np.random.default_rng(0).random(len(y))}
    labels, proba = outcome
    assert evaluate(Scored(outcome, y, weighted["sample_weight"])) == pytest.approx(
        {
            "accuracy": sklearn.accuracy_score(y, labels, **weighted),
            "macro_f1": sklearn.f1_score(y, labels, average="macro", **weighted),
            "weighted_f1": sklearn.f1_score(y, labels, average="weighted", **weighted),
            "balanced_accuracy": sklearn.balanced_accuracy_score(y, labels, **weighted),
            "auc": sklearn.roc_auc_score(
                y, proba, multi_class="ovr", average="weighted", **weighted
            ),
            "log_loss": sklearn.log_loss(y, proba, **weighted),
            "brier": sklearn.brier_score_loss(y, proba, **weighted),
        }
    )


def test_splits_are_disjoint_and_stratified():
    y = np.repeat([0, 1], [60, 30])
    folds = Folds(3).splits(Population(y), 0)
    for train, test in [*Holdout(100 / 3).splits(Population(y), 0), *folds]:
        assert sorted([*train, *test]) == list(range(90))
        assert np.bincount(y[test]).tolist() == [20, 10]
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
