"""A time limit, a race, and members from Python."""

import pickle
import sys
import threading
import zipfile
from pathlib import Path

import cloudpickle
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import wekaens
from tests.support import BAYES, CASES, J48, load, process, python
from wekaens.bridge.queue import new_runner
from wekaens.core.left_out import LeftOut
from wekaens.recipe.pool import make_pool
from wekaens.training.pool_fitting import fit_pool

ENDLESS = "weka.classifiers.functions.MultilayerPerceptron -N 100000000"
ZERO = "weka.classifiers.rules.ZeroR"


def rows_of(name):
    frame = wekaens.read_arff(f"bundled:{name}")
    return frame.iloc[:, :-1], frame.iloc[:, -1]


@pytest.mark.parametrize(
    "member",
    [
        make_pipeline(MinMaxScaler((-1, 1)), SelectKBest(k=np.int64(2)), KNeighborsClassifier()),
        make_pipeline(FunctionTransformer(np.log), KNeighborsClassifier()),
        {"python": ExtraTreesClassifier(3), "parameters": {"class_weight": {"Iris-setosa": 9}}},
    ],
)
def test_a_saved_recipe_keeps_tuples_functions_and_numpys_numbers(member):
    X, y = rows_of("iris")
    model = wekaens.EnsembleClassifier("all", pool=[J48, member]).fit(X, y)
    model.save("m")
    again = clone(wekaens.load("m")).fit(X, y)
    assert len(again.members_) == 2
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


def test_class_weight_goes_by_label_and_not_by_place():
    X, y = np.zeros((30, 1)), np.repeat([1, 2, 3], 10)
    pool = {"learners": [DecisionTreeClassifier(class_weight={1: 8})], "validation": "training"}
    model = wekaens.EnsembleClassifier("all", pool=pool).fit(X, y)
    assert model.predict_proba(X)[0] == pytest.approx([0.8, 0.1, 0.1])
    with pytest.raises(wekaens.WekaensError, match=r"names '1'.*labels: 'a', 'b', 'c'"):
        model.fit(X, np.repeat(["a", "b", "c"], 10))


def test_a_time_limit_selects_from_what_finished_and_can_be_made_again_with_no_clock():
    X, y = rows_of("iris")
    model = wekaens.EnsembleClassifier("all", pool=[ENDLESS, J48, BAYES], time_limit=4, threads=1)
    with pytest.warns(wekaens.WekaensWarning, match=r"depends on the machine.*only.: \[1, 2\]"):
        model.fit(X, y).save("m")
    again = clone(wekaens.load("m")).fit(X, y)
    assert model.members_ == [J48, BAYES] and again.pool["time_limit"] is None
    assert np.array_equal(again.predict_proba(X), model.predict_proba(X))


def test_a_time_limit_in_a_job_marks_its_results_and_one_too_short_is_an_error(cli):
    methods = {"all": {"pool": {"learners": [ENDLESS, J48]}, "time_limit": 2}, "j48": {}}
    with pytest.warns(wekaens.WekaensWarning, match="did not finish in time"):
        table = wekaens.run(CASES / "plain.arff", methods, folds=2)
    assert table.depends_on_machine.tolist() == [True, True, False, False]
    assert set(table.members) == {"J48"}
    flags = ["--model", "m", "--method", ENDLESS, "--time-limit", 1]
    assert "Not even the cheapest" in cli("fit", CASES / "plain.arff", *flags, status=2).err


def test_a_race_drops_what_does_not_help_and_changes_no_member_that_stays(runner):
    table = {"learners": [ZERO, BAYES, J48], "validation": "out-of-fold"}
    whole, raced = (
        fit_pool(
            make_pool("p", table | {"race": race}), load("bundled:iris"), 1, runner, lambda *_: 0
        )
        for race in (False, True)
    )
    staying = list(raced.places)
    assert staying and 0 not in staying
    assert np.array_equal(raced.validation.proba, whole.validation.proba[staying])


def test_a_python_member_gives_scikit_learns_own_numbers():
    X, y = rows_of("iris")
    pool = {"learners": [LogisticRegression(max_iter=500)], "validation": "holdout", "refit": True}
    weights = np.resize([1, 2, 5], 150)
    expected = LogisticRegression(max_iter=500).fit(X, y, weights).predict_proba(X)
    ours = wekaens.EnsembleClassifier("all", pool=pool).fit(X, y, weights)
    assert ours.predict_proba(X) == pytest.approx(expected, abs=1e-3)


def test_python_members_take_labels_and_gaps_are_seeded_and_save_without_pickle(cli):
    X, y = rows_of("labor")
    pool = [
        J48,
        ExtraTreesClassifier(5, n_jobs=2),
        make_pipeline(StandardScaler(), KNeighborsClassifier()),
    ]
    filters = ["weka.filters.unsupervised.attribute.Normalize"]
    model = wekaens.EnsembleClassifier("all", pool=pool, filters=filters).fit(
        X, y, np.resize([1, 2], 57)
    )
    model.save("m")
    refitted = clone(wekaens.load("m")).set_params(threads=1).fit(X, y, np.resize([1, 2], 57))
    for copy in (wekaens.load("m"), pickle.loads(pickle.dumps(model)), refitted):
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))
    with zipfile.ZipFile("m") as archive:
        assert zipfile.is_zipfile(archive.open("members/1-0.model"))
    refusal = cli("export", "m", "--out", "x.model", status=2).err
    assert "'ExtraTreesClassifier', 'Pipeline'" in refusal


def test_a_job_sweeps_a_python_learner_keys_on_its_code_and_refuses_to_save_it(cli):
    Path("job.toml").write_text(
        "format = 1\ndata = ['bundled:iris']\nprotocol.folds = 2\n[methods.best.pool]\nlearners = "
        "[{ python = 'own:Tree', sweep = { option = 'max_depth', start = 1, stop = 2, step = 1 } }]"
    )
    code = (
        "from sklearn.tree import DecisionTreeClassifier\nclass Tree(DecisionTreeClassifier): pass"
    )
    Path("own.py").write_text(code)
    assert set(wekaens.run("job.toml", out="out").members) == {"Tree -max_depth 2"}
    assert process("run", "job.toml", "--out", "out", "--dry-run").stdout.endswith(
        "2 done, 0 to do\n"
    )
    Path("own.py").write_text(
        code.replace("pass", "\n def predict_proba(self, X): return X[:, :3] * 0 + 1 / 3")
    )
    del sys.modules["own"]  # as in a new process
    assert wekaens.run("job.toml", out="out").accuracy.max() < 0.4
    err = cli(
        "fit", "bundled:iris", "--model", "m", "--job", "job.toml", "--method", "best", status=2
    ).err
    assert "cannot be saved" in err and "Fitting" not in err


@pytest.mark.parametrize("function", [pd.isna, lambda X: X / 2])
def test_a_member_that_would_call_a_strangers_function_is_not_saved_but_can_be_pickled(function):
    X, y = rows_of("iris")
    pipeline = make_pipeline(FunctionTransformer(function), LogisticRegression())
    model = wekaens.EnsembleClassifier("all", pool=[J48, pipeline]).fit(X, y)
    with pytest.raises(wekaens.InputError, match=r"cannot be saved.*allow-list"):
        model.save("m")
    copy = pickle.loads(cloudpickle.dumps(model))
    assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))


def test_a_job_takes_a_list_as_a_pool_and_resumes_with_a_function_in_a_member():
    Path("job.toml").write_text(
        "format = 1\ndata = ['bundled:iris']\nprotocol.folds = 2\n[[methods.all.pool]]\n"
        "python = 'sklearn.neighbors:KNeighborsClassifier'\n"
        "parameters = { weights = { function = 'own:nearness' } }"
    )
    Path("own.py").write_text("def nearness(distances): return 1 / (1 + distances)")
    assert wekaens.run("job.toml", out="out").accuracy.min() > 0.9
    plan = process("run", "job.toml", "--out", "out", "--dry-run").stdout
    assert plan.endswith("2 done, 0 to do\n")
    Path("own.py").write_text("def nearness(distances): return 1 / (2 + distances)")
    plan = process("run", "job.toml", "--out", "out", "--dry-run").stdout
    assert plan.endswith("0 done, 2 to do\n")


def test_what_is_fitted_already_or_is_no_learner_is_refused():
    X, y = rows_of("iris")
    frozen = FrozenEstimator(SelectKBest(k=1).fit(X, y))
    with pytest.raises(wekaens.InputError, match="may have seen the rows"):
        wekaens.EnsembleClassifier(pool=[make_pipeline(frozen, LogisticRegression())]).fit(X, y)
    with pytest.raises(wekaens.InputError, match="is not a learner"):
        wekaens.EnsembleClassifier(pool=[("tree", J48)]).fit(X, y)


def test_the_mixed_pool_saves_and_without_its_extra_gives_the_install_command(cli):
    cli(
        "fit",
        "bundled:labor",
        "--model",
        "m",
        "--pool",
        "mixed",
        "--method=all",
        "--set=pool.race=false",
    )
    assert "LightGBM" in cli("show", "m").out and wekaens.load("m").score(*rows_of("labor")) > 0.9
    code = "import sys, wekaens.cli.main as m; sys.modules['lightgbm'] = None\n"
    done = python(code + "m.exit_status('fit bundled:iris --model n --pool mixed'.split())")
    assert "pip install '.[mixed]'" in done.stderr


def test_a_member_that_is_still_being_kept_at_the_limit_is_named_as_late():
    release = threading.Event()

    def keep(member):
        if member.learner.options == J48:
            release.wait(60)
        return member.models

    pool = make_pool("two", {"learners": [BAYES, J48], "time_limit": 3})
    with new_runner(2) as runner:
        fitted = fit_pool(pool, load("bundled:iris"), 1, runner, keep)
        release.set()
    assert len(fitted.members) == 1 and fitted.left_out == (
        LeftOut("J48", "late", "", fitted.places),
    )
