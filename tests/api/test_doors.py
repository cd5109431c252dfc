"""Flags, a job file, Python and the clone of a loaded model all fit the same recipe."""

import inspect
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

import wekaens
from tests.support import BAYES, CASES, J48
from wekaens import EnsembleClassifier, EnsembleRegressor
from wekaens.base.parameters import field_names
from wekaens.options.recipe import Recipe
from wekaens.options.verbs import RunOptions

NORMALIZE = "weka.filters.unsupervised.attribute.Normalize"
FEW = {"pool": {"bags": 3}}
# The method, its flags, and the same as Python's arguments.
RECIPES = {
    "changed pool": (
        "all",
        "--pool bagged --set pool.bags=3",
        {"pool": "bagged", "parameters": FEW},
    ),
    "columns": (
        "naive-bayes",
        "--nominal code --ignore y,ward --text note",
        {"nominal": "code", "ignore": ["y", "ward"], "text": "note"},
    ),
    "groups": (
        "greedy",
        "--group ward --pool bagged-holdout --set pool.bags=3 --seed 7",
        {"group": "ward", "pool": "bagged-holdout", "parameters": FEW, "seed": 7},
    ),
    "threshold": (
        "naive-bayes",
        "--positive no --min-sensitivity 0.95",
        {"positive": "no", "min_sensitivity": 0.95},
    ),
    "positive": (
        "greedy",
        "--positive no --set metric=auprc --set pool.bags=3",
        {"positive": "no", "parameters": FEW | {"metric": "auprc"}},
    ),
    "filters": (
        "naive-bayes",
        f"--filter {NORMALIZE} --select-features 1 --metric mcc",
        {"filters": NORMALIZE, "select_features": 1, "metric": "mcc"},
    ),
    "noise": ("j48", "--set label_noise=40", {"parameters": {"label_noise": 40}}),
    "python": (
        "lone",
        "--set python=sklearn.linear_model:LogisticRegression --set scale=true",
        {"parameters": {"python": "sklearn.linear_model:LogisticRegression", "scale": True}},
    ),
    "regression": ("m5p", "--task regression --class y", {"task": "regression", "target": "y"}),
}


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    x, code = rng.normal(size=90).round(2), rng.choice([7, 3, 5], 90)
    sick = x + (code == 5) + rng.normal(size=90) > 1
    columns = {
        "ward": [f"p{row // 3}" for row in range(90)],
        "x": x,
        "code": code,
        "note": np.where(sick & (x > 0), "feels bad", "feels fine"),
        "y": (3 * x + rng.normal(size=90)).round(2),
        "sick": np.where(sick, "yes", "no"),
    }
    pd.DataFrame(columns).to_csv("d.csv", index=False)
    return wekaens.read("d.csv")


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml(one)}" for key, one in value.items()) + "}"
    return json.dumps(value)


def answers(model, X):
    if isinstance(model, EnsembleRegressor):
        return model.predict_interval(X)
    return np.column_stack([model.predict_proba(X), model.predict(X) == "yes"])


@pytest.mark.parametrize("name", RECIPES)
def test_every_door_fits_the_same(cli, table, name):
    method, flags, options = RECIPES[name]
    cli("fit", "d.csv", "--model", "flags", "--method", method, *flags.split())

    top = {"goal" if key == "metric" else key: value for key, value in options.items()}
    top |= {"format": 1, "data": "d.csv", "methods": {method: top.pop("parameters", {})}}
    Path("job.toml").write_text("".join(f"{key} = {toml(one)}\n" for key, one in top.items()))
    cli("fit", "d.csv", "--model", "job", "--method", method, "--job", "job.toml")

    arguments = {"random_state" if key == "seed" else key: one for key, one in options.items()}
    kind = EnsembleRegressor if arguments.pop("task", None) else EnsembleClassifier
    target = arguments.pop("target", "sick")
    X, y = table.drop(columns=target), table[target]
    expected = answers(wekaens.load("flags"), X)
    for model in (
        wekaens.load("job"),
        wekaens.fit("d.csv", method, **options),
        kind(method, **arguments).fit(X, y),
        clone(wekaens.load("flags")).fit(X, y),
    ):
        assert answers(model, X) == pytest.approx(expected, abs=1e-12)
    if name not in ("python", "regression"):  # the options do make a difference
        assert not np.allclose(answers(wekaens.fit("d.csv", method), table), expected)
    if kind is EnsembleClassifier:  # a run with a test file scores that very model
        scored = wekaens.run("job.toml", test="d.csv").iloc[0]
        found = wekaens.evaluate("flags", "d.csv").metrics
        assert [scored.accuracy, scored.brier] == pytest.approx([found["accuracy"], found["brier"]])


def test_fit_reads_a_file_as_the_job_says_and_tells_where_it_cannot(cli):
    wards = CASES / "repeated-patients.csv"
    Path("job.toml").write_text(f"format = 1\n[[data]]\npath = '{wards}'\ngroup = 'patient_id'")
    flags = ["--job", "job.toml", "--method", "weka.classifiers.lazy.IBk", "--model", "m"]
    out = cli("fit", wards, *flags, "--nested-cv", 3).out
    assert float(re.search(r"CV accuracy: ([\d.]+)%", out)[1]) < 70
    assert "gives 'group' for its own data" in cli("fit", "bundled:iris", *flags).err


def test_a_clone_needs_the_groups_and_keeps_merged_labels_and_a_lone_python_learner(table):
    X, y = table[["x", "code"]], table.sick
    EnsembleClassifier("j48").fit(X, y, groups=table.ward).save("m")
    with pytest.raises(wekaens.InputError, match="groups of 'ward'"):
        clone(wekaens.load("m")).fit(X, y)
    model = EnsembleClassifier(LogisticRegression(C=0.01)).fit(X, y)
    model.save("m")
    assert np.array_equal(answers(clone(wekaens.load("m")).fit(X, y), X), answers(model, X))
    iris, merge = wekaens.read("bundled:iris"), {"rest": ["Iris-setosa", "Iris-virginica"]}
    merged = wekaens.fit(iris, "j48", merge=merge)
    again = clone(merged).fit(iris.iloc[:, :4], iris["class"])
    assert np.array_equal(again.predict_proba(iris), merged.predict_proba(iris))
    assert again.classes_.tolist() == ["Iris-versicolor", "rest"]


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [
        ("--pool nonsense", {"pool": "nonsense"}),
        ("--select-features 0", {"select_features": 0}),
        ("--seed -1", {"random_state": -1}),
    ],
)
def test_the_doors_refuse_the_same(cli, table, flags, arguments):
    cli("fit", "d.csv", "--model", "m", "--method", "j48", *flags.split(), status=2)
    with pytest.raises(wekaens.InputError, match=next(iter(arguments))):
        EnsembleClassifier("j48", **arguments).fit(table[["x"]], table.sick)


@pytest.mark.parametrize(
    ("method", "arguments", "told"),
    [
        ("j48", {"pool": "bagged"}, "pool is not used"),
        ("j48", {"metric": "mcc", "parameters": {"goal": "g_mean"}}, "takes the place of"),
        ("all", {"pool": {"learners": [J48, BAYES]}}, "validates on a holdout"),
        ("greedy", {"metric": "mcc", "parameters": FEW | {"metric": "auc"}}, "only one of"),
    ],
)
def test_the_doors_tell_what_they_made_of_doubtful_words(table, method, arguments, told):
    with pytest.warns(wekaens.WekaensWarning, match=told):
        first = wekaens.fit(table[["x", "sick"]], method, **arguments)
    with pytest.warns(wekaens.WekaensWarning, match=told):
        second = EnsembleClassifier(method, **arguments).fit(table[["x"]], table.sick)
    assert np.array_equal(answers(first, table), answers(second, table))


def test_small_weights_are_scaled_at_each_door():
    iris = wekaens.read("bundled:iris")
    X, y, iris.attrs["weights"] = iris.iloc[:, :4], iris["class"], [0.01] * 150
    with pytest.warns(wekaens.WekaensWarning, match="scaled to a mean of 1"):
        assert wekaens.fit(iris, "j48").score(X, y) == 0.98
    assert wekaens.fit(iris, "j48", as_weka=True).score(X, y) == pytest.approx(1 / 3)
    with pytest.warns(wekaens.WekaensWarning, match="scaled to a mean of 1"):
        assert wekaens.WekaClassifier().fit(X, y, [0.01] * 150).score(X, y) == 0.98


@pytest.mark.parametrize("threads", [1, 2])  # with one, the spare member always ends first
def test_a_time_limit_that_is_never_reached_changes_nothing(table, threads):
    learners = ["weka.classifiers.rules.ZeroR", BAYES, J48, "weka.classifiers.rules.OneR"]
    pool = {"learners": learners, "validation": "out-of-fold", "race": True}
    free, limited = (
        wekaens.fit(table[["x", "y", "sick"]], "all", pool=pool, time_limit=limit, threads=threads)
        for limit in (None, 600)
    )
    assert limited.members_ == free.members_ and len(free.members_) < len(learners)


def test_the_verbs_give_what_the_commands_print(cli, table):
    model = wekaens.fit(table[:60], "naive-bayes", ignore="ward", model="m")
    table[60:].to_csv("new.csv", index=False)
    printed = json.loads(cli("evaluate", "m", "new.csv", "--json").out)
    assert wekaens.evaluate(model, table[60:]).metrics == printed["metrics"]
    printed = json.loads(cli("explain", "m", "new.csv", "--json").out)
    assert wekaens.explain(model, "new.csv").features.to_dict("records") == printed["features"]
    assert wekaens.export(model, "x.model") + "\n" == cli("export", "m", "--out", "x.model").out


def test_a_jobs_top_level_takes_the_flags_and_the_caller_wins(table):
    Path("job.toml").write_text(
        "format = 1\ndata = ['d.csv', 'bundled:iris']\ndatasets = 'd'\nmethods = ['j48']\n"
        "folds = 3\nrepeats = 2\nclass = 'note'\nignore = 'ward'\nthreads = 1\nout = 'kept'"
    )
    planned = wekaens.run("job.toml", dry_run=True, repeats=1)
    assert planned.to_numpy().tolist() == [["d", "j48", 0, 3]] and not Path("kept").exists()
    assert len(wekaens.run("job.toml")) == 6
    assert json.loads(Path("kept/run.json").read_text())["datasets"][0]["target"] == "note"


def test_an_error_in_python_names_pythons_argument(cli, table):
    with pytest.raises(wekaens.InputError, match=r'`target`.*`nominal`.*task="regression"'):
        wekaens.fit("d.csv", target="y")
    with pytest.raises(wekaens.InputError, match="Use EnsembleRegressor"):
        EnsembleClassifier("m5p").fit(table[["x"]], table.sick)
    with pytest.raises(wekaens.InputError, match=r"argument 'fold'.*'folds'"):
        wekaens.run("d.csv", fold=3)
    assert "--nominal" in cli("fit", "d.csv", "--model", "m", "--class", "y", status=2).err
    with pytest.raises(wekaens.InputError, match=r"^`by` is for the page.* Add `report`\.$"):
        wekaens.fit("d.csv", by="code")


def test_a_class_of_plain_strings_is_in_one_order_at_every_door():
    glass = wekaens.read("bundled:glass").astype({"Type": str})
    X, y = glass.iloc[:, :-1], glass.Type
    by_verb, by_estimator = wekaens.fit(glass, "acossen"), EnsembleClassifier("acossen").fit(X, y)
    assert np.array_equal(by_verb.predict_proba(X), by_estimator.predict_proba(X))


def test_both_doors_take_a_boolean_label_and_refuse_a_misspelt_merge(table):
    X, y = table[["x"]], table.sick == "no"
    options = {"positive": True, "min_sensitivity": 0.9}
    by_verb = wekaens.fit(X.assign(y=y), "naive-bayes", **options)
    assert by_verb.threshold_ == EnsembleClassifier("naive-bayes", **options).fit(X, y).threshold_
    with pytest.raises(wekaens.InputError, match="Did you mean 'yes'"):
        EnsembleClassifier("j48", merge={"ill": ["yess"]}).fit(X, table.sick)


def test_every_verb_checks_the_bounds_of_its_options(table):
    model = wekaens.fit(table, "j48")
    with pytest.raises(wekaens.InputError, match="votes is -5"):
        wekaens.export(model, "x.model", votes=-5)
    with pytest.raises(wekaens.InputError, match="threads is 'x'"):
        wekaens.evaluate(model, table, threads="x")


def test_the_explicit_signatures_agree_with_the_declared_options():
    of_run = set(inspect.signature(wekaens.run).parameters) - {"paths", "more"}
    assert of_run <= set(field_names(RunOptions))
    in_other_words = {"goal", "seed", "target", "task"}
    of_files = {"keep", "shuffle"}  # an estimator's caller has chosen the features and folds
    own = set(EnsembleClassifier().get_params())
    assert set(field_names(Recipe)) - own == in_other_words | of_files
