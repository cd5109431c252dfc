import io

import numpy as np
import pytest

from tests.support import BAYES, J48, load, mixed_data, python
from wekaens.bridge.queue import new_runner
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Dataset
from wekaens.learners.weka_learner import WekaLearner
from wekaens.model.fitting import fit_ensemble
from wekaens.model.saving import read_ensemble, save_ensemble, write_ensemble
from wekaens.options.recipe import Recipe
from wekaens.recipe.candidate import Sweep
from wekaens.recipe.methods import make_method
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.training.bisection import bisect, predict_members
from wekaens.training.pool_fitting import fit_pool

built_in_pools = pytest.mark.parametrize("name", ["hsdu", "varied"])


def pool_of(name, table):
    return make_pool(name, pool_table(name, {name: table}))


def trained(name, table, threads=2, data=None):
    with new_runner(threads) as runner:
        return fit_pool(
            pool_of(name, table), data or mixed_data(), 1, runner, lambda member: member.models
        )


def test_hsdus_pool_has_22_learners_and_85_settings():
    pool = pool_of("hsdu", {})
    assert (pool.size, pool.setting_count) == (22, 85)
    sweep = Sweep(option="-C", start=0.05, stop=0.45, step=0.1)
    assert sweep.values() == ["0.05", "0.15", "0.25", "0.35", "0.45"]


def test_bisection_halves_until_the_threshold():
    assert bisect(0, 10, 3) == [(0, 2), (2, 5), (5, 7), (7, 10)]


@built_in_pools
def test_threads_schedules_and_thresholds_change_nothing(name):
    rows, answers = Rows.of(mixed_data(200, seed=1)).unlabelled(), []
    for threads, schedule, threshold in [(1, "queue", 1000), (4, "queue", 7), (4, "paper", 150)]:
        pool = trained(name, {"schedule": schedule, "folds": 2}, threads, mixed_data(60))
        assert len(pool.members) == pool_of(name, {}).size, pool.left_out
        with new_runner(threads) as runner:
            proba = predict_members(pool.kept, rows, runner, threshold)
        answers.append((pool.members, pool.validation.proba.tolist(), np.array(proba).tolist()))
    assert answers[0] == answers[1] == answers[2]


def test_plain_ibk_answers_as_if_given_all_rows_at_once(runner):
    data, rows = mixed_data(40), mixed_data(400, seed=1)
    expected = WekaLearner("weka.classifiers.lazy.IBk").fit(Rows.of(data), 0).predict(Rows.of(rows))
    ensemble = fit_ensemble(data, make_method(Recipe(method="weka.classifiers.lazy.IBk")), runner)
    for _ in range(2):
        vote = ensemble.voter(runner)
        parts = [vote(rows.take(block)).proba for block in np.split(np.arange(400), 4)]
        assert np.array_equal(np.concatenate(parts), expected)


@built_in_pools
def test_every_learner_gives_the_same_probabilities_in_a_new_process(name, runner, tmp_path):
    method = make_method(Recipe(method="all", parameters={"pool": {"use": name, "folds": 2}}))
    ensemble = fit_ensemble(mixed_data(60), method, runner)
    save_ensemble(ensemble, tmp_path / "model", runner)
    np.save("rows.npy", (rows := mixed_data(seed=1)).values)
    python("""
import numpy as np, pathlib
from wekaens.bridge.rows import Rows
from wekaens.bridge.queue import new_runner
from wekaens.core.dataset import Dataset
from wekaens.training.bisection import predict_members
from wekaens.model.saving import read_ensemble
with new_runner() as runner:
    ensemble = read_ensemble(pathlib.Path("model"), "model", runner)
    rows = Rows.of(Dataset(ensemble.info.schema, np.load("rows.npy"), np.ones(150)))
    np.save("proba.npy", predict_members(ensemble.members, rows.unlabelled(), runner, 50))
""")
    expected = predict_members(ensemble.members, Rows.of(rows).unlabelled(), runner, 1000)
    assert len(expected) == method.pool.size
    assert np.array_equal(np.load("proba.npy"), expected)


@pytest.mark.parametrize(
    "options",
    [
        *("trees.LMT", "trees.HoeffdingTree", "lazy.KStar", "lazy.LWL", "meta.Stacking"),
        *("meta.AttributeSelectedClassifier", "meta.ClassificationViaRegression"),
        *("meta.MultiClassClassifier", "meta.FilteredClassifier", "meta.CVParameterSelection"),
        *("bayes.NaiveBayes -K", "bayes.NaiveBayes -D", "meta.IterativeClassifierOptimizer"),
    ],
)
def test_other_learners_of_weka_pass_the_allow_list(options, runner):
    data, stream = mixed_data(60), io.BytesIO()
    filters = ["weka.filters.unsupervised.attribute.Standardize"]
    ensemble = fit_ensemble(
        data, make_method(Recipe(method=f"weka.classifiers.{options}", filters=filters)), runner
    )
    write_ensemble(ensemble, stream, runner)
    loaded = read_ensemble(stream, "model", runner)
    assert np.array_equal(loaded.voter(runner)(data).proba, ensemble.voter(runner)(data).proba)


def test_a_sweep_keeps_the_best_setting_and_of_equals_the_first():
    sweep = {"option": "-M", "start": 1, "stop": 61, "step": 5}
    table, iris = {"learners": [{"weka": J48, "sweep": sweep}]}, load("bundled:iris")
    every = trained("p", table | {"keep": "all"}, data=iris)
    scores = every.validation.accuracies
    assert scores.min() < scores.max() and (scores == scores.max()).sum() > 1
    assert trained("p", table, data=iris).members == (every.members[scores.argmax()],)


@pytest.mark.parametrize(
    ("table", "sees_its_rows", "rows", "models"),
    [
        ({"validation": "training"}, True, 150, 1),
        ({"validation": "bootstrap"}, True, 150, 1),
        ({"validation": "holdout"}, False, 30, 1),
        ({"validation": "out-of-bag", "bags": 2}, False, 150, 1),
        ({"validation": "out-of-fold"}, False, 150, 5),
        ({"validation": "out-of-fold", "refit": True, "repeats": 2}, False, 150, 1),
    ],
)
def test_only_the_papers_schemes_let_a_member_see_its_validation_rows(
    table, sees_its_rows, rows, models
):
    data, rng = mixed_data(), np.random.default_rng(0)
    noise = np.column_stack([rng.random((150, 3)), np.zeros((150, 2)), data.y])
    table = table | {"learners": ["weka.classifiers.lazy.IBk"]}
    pool = trained("p", table, data=Dataset(data.schema, noise, data.weights))
    assert (len(pool.validation.y), pool.members[0].models) == (rows, models)
    accuracy = pool.validation.accuracies[0]
    assert accuracy == 1 if sees_its_rows else accuracy < 0.6


def test_an_unfit_learner_is_left_out_and_a_row_cap_is_recorded():
    learners = ["weka.classifiers.functions.SGD", {"weka": BAYES, "max_rows": 30}]
    pool = trained("p", {"learners": learners})
    assert [(member.name, member.row_cap) for member in pool.members] == [("NaiveBayes", 30)]
    assert (pool.left_out[0].learner, pool.left_out[0].reason) == ("SGD", "unfit")
