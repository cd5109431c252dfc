"""Regression, and where it meets the other features."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

import wekaens
from tests.support import CASES, plain_weka, python
from wekaens.base.errors import InputError
from wekaens.core.checking import checked_numbers
from wekaens.model.intervals import half_width
from wekaens.recipe.methods import BASELINES
from wekaens.recipe.pool import pool_table
from wekaens.selection.catalogue import SELECTORS
from wekaens.selection.scorer import RmseScorer, Scorer

REGRESSION = ["--task", "regression"]
FOR_NUMBERS = [name for name, kind in SELECTORS.items() if not kind.needs_classes]
SMALL = {"bags": 5, "folds": 3}


def generated(rows, seed=0):
    """A label, gaps, and a target that is often negative."""
    rng = np.random.default_rng(seed)
    a, b, kind = rng.normal(size=rows), rng.normal(size=rows), rng.integers(3, size=rows)
    y = 3 * a - 2 * np.abs(b) + kind + rng.normal(size=rows)
    a[rng.random(rows) < 0.05] = np.nan
    return pd.DataFrame({"a": a, "b": b, "kind": np.array([*"uvw"])[kind], "y": y}).round(4)


@pytest.fixture
def arff(cli):
    for name, seed in (("train", 0), ("test", 1)):
        lines = generated(150, seed).to_csv(index=False, header=False, na_rep="?").splitlines()
        head = "@relation r\n@attribute a numeric\n@attribute b numeric\n@attribute kind {u,v,w}\n"
        rows = "".join(f"{line},{{{1 + row % 3}}}\n" for row, line in enumerate(lines))
        Path(f"{name}.arff").write_text(f"{head}@attribute y numeric\n@data\n{rows}")
    return "train.arff"


def wekas_metrics(text):
    titles = {"rmse": "Root mean squared error", "mae": "Mean absolute error"}
    titles["correlation"] = "Correlation coefficient"
    return {name: float(re.findall(rf"{title} +(\S+)", text)[-1]) for name, title in titles.items()}


def test_the_baselines_equal_wekas_command_line(cli, arff):
    names = ["m5p", "linear", "random-forest", "bagging"]
    Path(arff).write_text(re.sub(r",\{\d\}", "", Path(arff).read_text()))  # M5P takes no weights
    cli("run", arff, *REGRESSION, "--methods", ",".join(names), "--out", "out")
    summary = pd.read_csv("out/summary.csv", index_col="method")
    for name in names:
        wekas = wekas_metrics(plain_weka(BASELINES[name], "-t", arff, "-o", "-v"))
        assert summary.loc[name, list(wekas)].to_dict() == pytest.approx(wekas, abs=5.1e-5)
    rows = wekaens.Study("out").predictions(method="m5p").sort_values("row")
    assert rows.truth.tolist() == generated(150).y.tolist() and "accuracy" not in summary
    r2 = r2_score(rows.truth, rows.prediction, sample_weight=rows.weight)
    assert summary.r2["m5p"] == pytest.approx(r2)


@pytest.mark.draws
def test_a_model_exports_evaluates_and_explains(cli, arff):
    flags = ["--method=greedy", "--filter", "weka.filters.unsupervised.attribute.Standardize"]
    assert "Cross-fitted RMSE" in cli("fit", arff, *REGRESSION, "--model", "m", *flags).out
    assert "the same numbers" in cli("export", "m", "--out", "m.model").out
    wekas = plain_weka("weka.classifiers.meta.Vote", "-l", "m.model", "-T", "test.arff")
    ours = json.loads(cli("evaluate", "m", "test.arff", "--json", "--out", "page").out)["metrics"]
    assert ours == pytest.approx(wekas_metrics(wekas) | {"r2": ours["r2"]}, abs=5.1e-5)
    assert {"predicted-true", "residuals"} == {path.stem for path in Path("page/plots").iterdir()}
    assert json.loads(cli("explain", "m", "test.arff", "--json").out)["features"][0]["name"] == "a"


@pytest.mark.parametrize("method", ["linear", "stacking"])
def test_intervals_cover_new_rows(cli, method):
    generated(600).to_csv("train.csv", index=False)
    (new := generated(3000, 1)).to_csv("new.csv", index=False)
    out = cli("fit", "train.csv", *REGRESSION, "--model", "m", "--method", method).out
    assert ("Cross-fitted" in out) == (method == "stacking")
    for _ in range(2):  # it knows its earlier output
        cli("predict", "m", "new.csv", "--interval", 0.9, "--out", "p.csv")
    found = pd.read_csv("p.csv")
    assert new.y.between(found.lower, found.upper).mean() == pytest.approx(0.9, abs=0.04)
    assert wekaens.load("m").predict_interval(new) == pytest.approx(found[["lower", "upper"]])


def test_info_describes_a_numeric_target(cli):
    Path("d.csv").write_text("x,y\n1,-2.5\n2,0.5\n3,7\n")
    assert "from -2.5 to 7, with a median of 0.5" in cli("info", "d.csv", *REGRESSION).out


def test_a_unit_too_large_for_wekas_trees_is_rescaled():
    rows, forest = generated(60), wekaens.WekaRegressor(BASELINES["random-forest"])
    with pytest.warns(wekaens.WekaensWarning, match="is rescaled"):
        forest.fit(rows.iloc[:, :-1], rows.y * 1e-7)
    assert forest.score(rows.iloc[:, :-1], rows.y * 1e-7) > 0.9


def test_small_errors_keep_three_digits_in_every_table(cli):
    rows = generated(60)
    rows.assign(y=rows.y * 1e-10).to_csv("d.csv", index=False)
    out = cli("run", "d.csv", *REGRESSION, "--methods=linear,bagging", "--folds=2", "--out=out").out
    linear, bagging = pd.read_csv("out/summary.csv").rmse
    assert 1e-10 < linear < bagging < 1e-9 and f"{linear:.12f}" in out
    assert f"**{linear:.12f}** | {bagging:.12f} |" in Path("out/tables/rmse.md").read_text()


def test_the_interval_is_the_conformal_order_statistic():
    assert half_width(range(1, 20), 0.9) == 18 and half_width(range(1, 10), 0.9) == 9
    with pytest.raises(InputError, match="too few"):
        half_width(range(1, 9), 0.9)


def test_by_hand():
    numbers, y = [[2, 2], [-3, -3], [1, 1]], [0, 0]
    order = wekaens.select(numbers, y, "reduced-error", task="regression").order
    assert order == (2, 1, 0)  # then |1 - 3| / 2 beats |1 + 2| / 2
    best = wekaens.select(numbers, y, "exhaustive", task="regression")
    assert len(best.members) == 3 and best.score == pytest.approx(0)
    assert best.apply([[3], [4], [8]]).predicted.tolist() == [5]
    stacked = wekaens.select([[0, 1, 2], [2, 1, 0]], [0, 1, 2], "stacking", task="regression")
    assert stacked.members.tolist() == [0]  # the other would need a negative slope
    # Out of bag, the second is judged on its one row.
    partial = wekaens.select([[1, 1], [np.nan, 0.5]], y, "best", task="regression")
    assert (partial.members.tolist(), partial.score) == ([1], 0.5)


@pytest.mark.parametrize("method", FOR_NUMBERS)
def test_the_targets_unit_changes_no_choice(method):
    rng = np.random.default_rng(0)
    y = rng.normal(size=60)
    numbers = y + rng.normal(size=(8, 60)) * rng.uniform(0.5, 2, (8, 1))
    plain, tiny = (wekaens.select(k * numbers, k * y, method, task="regression") for k in (1, 1e-9))
    assert plain.members.tolist() == tiny.members.tolist()
    assert plain.score == pytest.approx(tiny.score * 1e9, rel=1e-3)
    assert plain.score == pytest.approx(np.sqrt(((plain.apply(numbers)[0] - y) ** 2).mean()))


def test_the_fast_scorer_is_the_plain_one():
    rng = np.random.default_rng(0)
    pool = checked_numbers(rng.normal(size=(6, 30)), rng.normal(size=30), None, rng.random(30))
    subsets = rng.random((40, 6)) * (rng.random((40, 6)) < 0.3)
    fast, plain = (kind(pool, "average").merits(subsets) for kind in (RmseScorer, Scorer))
    assert fast == pytest.approx(plain)


@pytest.mark.filterwarnings("ignore::wekaens.WekaensWarning")
@pytest.mark.draws
def test_a_study_compares_ratios_resumes_and_selects_from_its_files(cli):
    frames = {f"set{seed}": generated(90, seed) for seed in range(3)}
    for frame in frames.values():
        frame.insert(0, "site", np.arange(90) // 3)
    frames["set0"]["y"] *= 1e6
    methods = {"linear": {}, "top-k": {"pool": {"bags": 6, "validation": "out-of-bag"}}}
    job = {"task": "regression", "folds": 3, "group": "site", "vary": {"k": [1, 4]}, "out": "out"}
    first = wekaens.run(frames, methods, **job)
    again = wekaens.run(frames, methods | {"greedy": methods["top-k"]}, **job)
    assert again[again.method != "greedy"].rmse.tolist() == first.rmse.tolist()
    errors = pd.read_csv("out/summary.csv").pivot(index="dataset", columns="method", values="rmse")
    table = pd.read_csv("out/tables/rmse.csv", index_col=0)
    ratio = np.exp(np.log(errors.greedy / errors.linear).mean())
    assert float(table.greedy["Ratio to linear"]) == pytest.approx(ratio, abs=1e-3)
    files = sorted(Path("out").rglob("*bagged*.arff"))[:2]
    chosen = json.loads(cli("select", *files, "--json").out)
    assert chosen["test_rmse"] == again[again.method == "greedy"].rmse.iloc[0]


def test_python_members_join_save_and_classifiers_do_not():
    X, y = load_diabetes(return_X_y=True)
    pool = {"learners": [Ridge(), "weka.classifiers.trees.J48"], "refit": True}
    with pytest.warns(wekaens.WekaensWarning, match="J48 cannot take"):
        wekaens.EnsembleRegressor("all", pool=pool).fit(X, y).save("m")
    assert wekaens.load("m").predict(X) == pytest.approx(Ridge().fit(X, y).predict(X))


@pytest.mark.parametrize("pool", ["auto", "mixed"])
def test_no_learner_is_left_out_or_extrapolates_wildly(pool):
    rows = generated(80)
    changes = {"use": pool, "validation": "holdout"}
    model = wekaens.EnsembleRegressor("all", pool=changes, parameters={"max_size": 99})
    model.fit(rows.iloc[:, :-1], rows.y).save("m")
    learners = pool_table(pool, {}, is_regression=True)["learners"]
    assert len(model.members_) == sum("only_over_rows" not in one for one in learners)
    far = wekaens.load("m").predict(rows.iloc[:1, :-1].assign(a=1e6))
    assert abs(far[0]) < 2 * rows.y.abs().max()


def test_auto_follows_a_heavy_tail_and_exports_it(cli):
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(400, 3)))
    rows = pd.DataFrame(X, columns=[*"abc"]).assign(y=X.prod(axis=1) * rng.lognormal(0, 0.05, 400))
    rows[:120].to_csv("train.csv", index=False)
    rows[120:].to_csv("test.csv", index=False)
    assert "Log" in cli("fit", "train.csv", *REGRESSION, "--model", "m").out
    ours = json.loads(cli("evaluate", "m", "test.csv", "--json").out)["metrics"]
    forest = wekaens.WekaRegressor(BASELINES["random-forest"]).fit(X[:120], rows.y[:120])
    assert ours["rmse"] < np.sqrt(((forest.predict(X[120:]) - rows.y[120:]) ** 2).mean())
    cli("export", "m", "--out", "m.model")
    cli("convert", "test.csv", "--like", "m", "--out", "test.arff")
    wekas = plain_weka("weka.classifiers.meta.Vote", "-l", "m.model", "-T", "test.arff")
    assert ours["rmse"] == pytest.approx(wekas_metrics(wekas)["rmse"], abs=5.1e-5)


def test_workers_give_the_same_numbers_and_a_time_limit_leaves_a_model():
    rows, methods = generated(60), {"greedy": {"pool": SMALL}, "m5p": {}}
    job = {"paths": {"d": rows}, "methods": methods, "task": "regression", "folds": 2}
    assert wekaens.run(**job, workers=1).rmse.tolist() == wekaens.run(**job).rmse.tolist()
    endless = "weka.classifiers.functions.MultilayerPerceptron -N 100000000"
    code = (
        "import wekaens\nfrom sklearn.datasets import load_diabetes\n"
        f"model = wekaens.EnsembleRegressor(pool={[endless, BASELINES['linear']]}, time_limit=6)\n"
        "print(*model.fit(*load_diabetes(return_X_y=True)).members_)"
    )
    assert python(code).stdout.split() == [BASELINES["linear"]]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "add --task regression"),
        ([*REGRESSION, "--class", "kind"], "needs a numeric target"),
        ([*REGRESSION, "--method", "hsdu"], "needs classes"),
        ([*REGRESSION, "--method", "knora-e"], "needs classes"),
        ([*REGRESSION, "--method", "j48"], "needs classes"),
        ([*REGRESSION, "--metric", "auc"], "no metric for regression"),
        ([*REGRESSION, "--method=greedy", "--set=metric=auc"], "no metric for regression"),
        ([*REGRESSION, "--cost", "fn=3"], "no threshold"),
        (["--class", "kind", "--metric", "rmse"], "no metric for classification"),
    ],
)
def test_refusals_come_before_training(cli, arff, flags, message):
    err = cli("fit", arff, "--model", "m", *flags, status=2).err
    assert message in err and "Fitting" not in err


def test_a_filter_may_not_rescale_the_target_and_a_classifier_has_no_interval(cli):
    rows, scaling = generated(40), "weka.filters.unsupervised.attribute.Normalize"
    model = wekaens.WekaRegressor(filters=[f"{scaling} -unset-class-temporarily"])
    with pytest.raises(wekaens.WekaensError, match="changes the class"):
        model.fit(rows.iloc[:, :-1], rows.y)
    cli("fit", CASES / "plain.arff", "--model", "m", "--method", "j48")
    err = cli("predict", "m", CASES / "plain.arff", "--interval", 0.9, status=2).err
    assert "needs a regression model" in err


def test_durations_are_refused_as_a_target_since_their_unit_would_be_hidden():
    with pytest.raises(InputError, match="dates or durations"):
        wekaens.WekaRegressor().fit([[1], [2], [3]], pd.to_timedelta([1, 2, 4], unit="D"))
