"""Choices that a wrong sign or a wrong end would turn around. All are worked by hand."""

import numpy as np
import pytest

import wekaens
from tests.support import as_predictions, right_or_wrong
from wekaens.base.voting import Outcome
from wekaens.core.goal import Cost, Goal
from wekaens.core.resampling import Folds, Population
from wekaens.metrics import counts
from wekaens.metrics.catalogue import METRICS, Metric
from wekaens.metrics.scored import Scored
from wekaens.selection.catalogue import make_selector, run_selector


def scored(chances, y):
    proba = np.column_stack([1 - np.array(chances), chances])
    return Scored(Outcome(proba.argmax(axis=1), proba), np.array(y), np.ones(len(y)), 1)


@pytest.mark.parametrize("metric", ["log_loss", "brier", "auc", "accuracy", "mcc"])
def test_a_goal_prefers_the_better_answers(metric):
    good, bad = scored([0.1, 0.9, 0.2], [0, 1, 0]), scored([0.6, 0.4, 0.2], [0, 1, 0])
    assert Goal(metric=metric).merit(good) > Goal(metric=metric).merit(bad)


def test_of_equally_good_thresholds_the_middle_one_is_taken():
    # One mistake each at 0.15, 0.35 and 0.55, and two at all the others.
    rows = scored([0.1, 0.2, 0.3, 0.4, 0.5, 0.6], [0, 1, 0, 1, 0, 1])
    assert Goal(cost=Cost()).threshold(rows) == pytest.approx(0.35)


@pytest.mark.parametrize("direction", [{"lower_is_better": True}, {"ideal": 0.0}])
def test_a_threshold_heeds_its_metrics_direction(monkeypatch, direction):
    error = Metric(name="error", title="", of_counts=lambda c: 1 - counts.accuracy(c), **direction)
    monkeypatch.setitem(METRICS, "error", error)
    rows = scored([0.1, 0.2, 0.3, 0.4], [0, 0, 1, 1])
    assert Goal(metric="error").threshold(rows) == pytest.approx(0.25)


@pytest.mark.parametrize(("goal", "member"), [(None, 0), (Goal(metric="auc"), 1)])
def test_greedy_follows_the_goal(goal, member):
    # The first is nearly sure but misorders a pair. The second orders all, and is never sure.
    chances = np.array([[0.0, 0.6, 0.5, 1.0], [0.48, 0.49, 0.51, 0.52]])
    pool = as_predictions(np.stack([1 - chances, chances], axis=2), [0, 0, 1, 1])
    chosen = run_selector(make_selector("greedy", {"steps": 1}), pool, 0, goal)
    assert chosen.members.tolist() == [member]


@pytest.mark.parametrize("method", ["knora-u", "stacking", "cawpe", "top-k"])
def test_max_size_keeps_the_best_members(method):
    proba, y = right_or_wrong("10000000", "11111110", "11000000", "01111111")
    chosen = wekaens.select(proba, y, method, labels=[0, 1], X=np.eye(8), max_size=2)
    assert chosen.members.tolist() == [1, 3]


def test_grouped_folds_are_stratified_and_differ_between_repeats():
    groups = np.repeat(np.arange(40), 2)
    rows = Population((groups < 8).astype(int), groups=groups)
    splits = Folds(4, repeats=3).splits(rows, 1)
    assert [rows.strata[split.test].sum() for split in splits] == [4] * 12
    assert len({tuple(split.test) for split in splits}) == 12
