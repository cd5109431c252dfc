import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sklearn

from tests.support import random_pool
from wekaens.base.voting import combine
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.goal import Cost, Goal
from wekaens.core.resampling import Folds, Holdout, Population
from wekaens.metrics.catalogue import measure_all
from wekaens.metrics.diversity import interrater_kappa, pairwise_kappa
from wekaens.metrics.scored import Scored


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


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (3, None), (3, 2)])
def test_weighted_metrics_equal_scikit_learns(classes, positive):
    pool = random_pool(members=1, classes=classes, coarse=True)
    y, outcome = pool.y, combine(pool.proba, np.ones(1))
    weighted = {"sample_weight": np.random.default_rng(0).random(len(y))}
    (labels, proba), truth = outcome, np.eye(classes)[y]
    recalls = sklearn.recall_score(y, labels, average=None, **weighted)
    expected = {
        "accuracy": sklearn.accuracy_score(y, labels, **weighted),
        "macro_f1": sklearn.f1_score(y, labels, average="macro", **weighted),
        "weighted_f1": sklearn.f1_score(y, labels, average="weighted", **weighted),
        "balanced_accuracy": sklearn.balanced_accuracy_score(y, labels, **weighted),
        "auc": sklearn.roc_auc_score(truth, proba, average="weighted", **weighted),
        "log_loss": sklearn.log_loss(y, proba, **weighted),
        "brier": proba.shape[1] * sklearn.mean_squared_error(truth, proba, **weighted),
        "mcc": sklearn.matthews_corrcoef(y, labels, **weighted),
        "kappa": sklearn.cohen_kappa_score(y, labels, **weighted),
        "g_mean": stats.gmean(recalls),
        "auprc": sklearn.average_precision_score(truth, proba, average="weighted", **weighted),
    }
    if positive is not None:
        two = y == positive, labels == positive
        expected |= {
            "auprc": sklearn.average_precision_score(two[0], proba[:, positive], **weighted),
            "sensitivity": sklearn.recall_score(*two, **weighted),
            "specificity": sklearn.recall_score(*two, pos_label=False, **weighted),
            "precision": sklearn.precision_score(*two, **weighted),
            "npv": sklearn.precision_score(*two, pos_label=False, **weighted),
            "binary_brier": sklearn.brier_score_loss(two[0], proba[:, positive], **weighted),
        }
    found = measure_all(Scored(outcome, y, weighted["sample_weight"], positive))
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    ("goal", "threshold"),
    [
        (Goal(min_sensitivity=0.6), 0.65),
        (Goal(min_sensitivity=1), 0.15),
        (Goal(cost=Cost(fn=10)), 0.15),
        (Goal(cost=Cost(fp=10)), 0.85),
        (Goal(metric="g_mean"), 0.65),  # 2/3 of the positive rows and 4/5 of the others
    ],
)
def test_thresholds_by_hand(goal, threshold):
    p, y = np.array([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9]), np.array([0, 1, 0, 0, 0, 1, 0, 1])
    scored = Scored(combine([np.column_stack([1 - p, p])], np.ones(1)), y, np.ones(8), 1)
    assert goal.threshold(scored) == pytest.approx(threshold)


@pytest.mark.parametrize("resampling", [Folds(4, 2), Holdout(30), WekaFolds(3)])
def test_a_group_is_never_on_both_sides(resampling):
    rng = np.random.default_rng(0)
    rows = Population(rng.integers(3, size=100), groups=rng.integers(12, size=100))
    for train, test in resampling.splits(rows, 1):
        assert not set(rows.groups[train]) & set(rows.groups[test])
        assert len(test) and sorted([*train, *test]) == list(range(100))


def test_splits_are_disjoint_and_stratified():
    y = np.repeat([0, 1], [60, 30])
    folds = Folds(3).splits(Population(y), 0)
    for train, test in [*Holdout(100 / 3).splits(Population(y), 0), *folds]:
        assert sorted([*train, *test]) == list(range(90))
        assert np.bincount(y[test]).tolist() == [20, 10]
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(90))
