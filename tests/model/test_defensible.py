"""Groups, thresholds, evaluation, explanation, wide tables and text."""

import html
import io
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from tests.support import BAYES, CASES, J48, ROOT, plain_weka

PATIENTS, MESSAGES = CASES / "repeated-patients.csv", CASES / "messages.csv"
NEAREST, LOGISTIC = "weka.classifiers.lazy.IBk", "weka.classifiers.functions.Logistic"
QUICK = ["--model", "m", "--set", f"pool.learners=['{LOGISTIC}', '{BAYES}']"]
QUICK += ["--set", "pool.validation=out-of-fold"]


def rare(name, rows=600, seed=0):
    """A twelfth of the rows are sick. Two features tell, and three are noise."""
    rng = np.random.default_rng(seed)
    sick = np.arange(rows) % 12 == 0
    frame = pd.DataFrame(rng.normal(size=(rows, 5)) + np.outer(sick, [0, 1.5, 0, 1, 0]))
    frame = frame.add_prefix("f").assign(dx=np.where(sick, "sick", "well"))
    frame.insert(0, "case", [f"c{seed}-{row}" for row in range(rows)])
    frame.to_csv(name, index=False)
    return frame


def percents(text, about):
    return [float(found) for found in re.findall(rf"{about}[^\n%]*?([\d.]+)%", text)]


def test_with_groups_every_printed_estimate_is_near_chance(cli):
    pool = ["--model", "m", "--set", f"pool.learners=['{NEAREST}']", "--nested-cv", 4]
    leaky = cli("fit", PATIENTS, *pool, "--as-weka")
    assert min(percents(leaky.out, "accuracy:")) > 90
    done = cli("fit", PATIENTS, *pool)
    estimates = percents(done.out + done.err, "accuracy:")
    assert max(estimates) < 70 and "8 features" in done.out


@pytest.mark.parametrize("filters", [[], ["weka.filters.supervised.instance.Resample -Z 150"]])
@pytest.mark.parametrize(
    "pool",
    [
        {"validation": "out-of-bag", "bags": 4, "learners": [{"weka": NEAREST, "max_rows": 120}]},
        {"validation": "holdout", "bags": 2, "percent": 50, "learners": [NEAREST]},
        {"validation": "out-of-fold", "refit": True, "learners": [NEAREST]},
    ],
)
def test_groups_hold_in_every_scheme(pool, filters):
    frame = pd.read_csv(PATIENTS)
    model = wekaens.EnsembleClassifier("all", pool=pool, filters=filters)
    X = frame.filter(regex="^m")
    assert model.fit(X, frame.dx, groups=frame.patient_id).validation_accuracy_ < 0.75
    assert model.fit(X, frame.dx).validation_accuracy_ > 0.8


def test_groups_in_a_run_enter_its_keys_and_too_few_are_refused(cli):
    job = {"methods": [NEAREST], "folds": 5, "out": "out"}
    assert wekaens.run(PATIENTS, ignore=["patient_id"], **job).accuracy.mean() > 0.9
    assert wekaens.run(PATIENTS, group="patient_id", **job).accuracy.mean() < 0.7
    assert (
        "too few groups" in cli("run", PATIENTS, "--group=patient_id", "--folds=50", status=2).err
    )
    pd.read_csv(PATIENTS).head(30).assign(g=np.arange(30) % 3).to_csv("d.csv", index=False)
    assert (
        "too few groups"
        in cli("fit", "d.csv", "--model=m", "--class=dx", "--group=g", status=2).err
    )


def test_a_report_states_its_groups_positive_labels_and_goals(cli):
    rare("d.csv", 60)
    Path("job.toml").write_text(
        f"format = 1\nmetric = 'sensitivity'\nprotocol.folds = 2\n"
        f"data = [{{ path = '{PATIENTS}', group = 'patient_id' }}, {{ path = 'd.csv' }}]\n"
        "methods.naive-bayes = { min_sensitivity = 0.8, time_limit = 90 }"
    )
    out = cli("run", "job.toml", "--out", "out").out
    assert "cross-validation in groups by 'patient_id' ('repeated-patients')" in out
    assert "cross-validation on Weka's folds ('d')" in out
    page = html.unescape(Path("out/report.html").read_text())
    assert "'sick' in d" in page
    assert "at most 90 s" in page and "goal.min_sensitivity=0.8" in page


def test_evaluate_prints_wekas_table_with_row_weights(cli):
    header, rows = (ROOT / "arff/glass.arff").read_text().split("@data\n")
    weighted = [f"{row},{{{1 + i % 3}}}" for i, row in enumerate(rows.split("\n")) if row]
    Path("test.arff").write_text(f"{header}@data\n" + "\n".join(weighted))
    cli("fit", ROOT / "arff/glass.arff", "--model", "m", "--method", "naive-bayes")
    ours = cli("evaluate", "m", "test.arff").out
    theirs = plain_weka(BAYES, "-t", ROOT / "arff/glass.arff", "-T", "test.arff", "-o", "-v")
    row = r"((?:-?\d\.\d{3} +){7}\d\.\d{3})"
    tables = [[line.split() for line in re.findall(row, text)] for text in (ours, theirs)]
    assert tables[0] == tables[1] and len(tables[0]) == 7
    answer = json.loads(cli("evaluate", "m", "test.arff", "--json").out)
    kappa = float(re.search(r"Kappa statistic +([\d.]+)", theirs)[1])
    assert (answer["rows"], answer["metrics"]["kappa"]) == (214, pytest.approx(kappa, abs=1e-4))


def test_intervals_are_wider_by_group(cli):
    cli("fit", PATIENTS, "--model", "m", "--method", "naive-bayes", "--ignore", "patient_id")
    widths = []
    for flags in ([], ["--group", "patient_id"]):
        answer = json.loads(cli("evaluate", "m", PATIENTS, "--json", *flags).out)
        widths.append(np.ptp(answer["intervals"]["accuracy"]))
    p = answer["metrics"]["accuracy"]
    assert widths[0] == pytest.approx(2 * 1.96 * np.sqrt(p * (1 - p) / 200), rel=0.15)
    assert widths[1] > 1.6 * widths[0]


def test_a_threshold_finds_the_rare_class_and_is_saved_exported_and_estimated(cli):
    rare("train.csv"), rare("new.csv", 2400, seed=1)
    plain = cli("fit", "train.csv", *QUICK)
    assert "--min-sensitivity" in plain.err and "Positive label: 'sick'" in plain.out
    assert json.loads(cli("evaluate", "m", "new.csv", "--json").out)["metrics"]["sensitivity"] < 0.5
    cli("fit", "train.csv", *QUICK, "--min-sensitivity", 0.9, "--nested-cv", 3, "--report", "page")
    metrics = json.loads(cli("evaluate", "m", "new.csv", "--json").out)["metrics"]
    assert metrics["sensitivity"] == pytest.approx(0.9, abs=0.08) and metrics["specificity"] > 0.5
    shown = cli("show", "m").out
    assert "Nested 3-fold CV sensitivity" in shown
    rows = pd.read_csv("page/predictions.csv")
    assert rows.case.tolist() == [f"c0-{row}" for row in range(600)]
    found = (rows.prediction[rows.truth == "sick"] == "sick").mean()
    assert percents(shown, "CV sensitivity") == [round(100 * found, 2)] and found > 0.75

    ours = pd.read_csv(io.StringIO(cli("predict", "m", "new.csv").out)).prediction
    assert wekaens.load("m").predict(pd.read_csv("new.csv")).tolist() == ours.tolist()
    cli("export", "m", "--out", "x.model")
    pd.read_csv("new.csv").iloc[::-1, ::-1].to_csv("other-order.csv", index=False)
    cli("convert", "other-order.csv", "--like", "m", "--out", "test.arff")
    printed = plain_weka("weka.classifiers.meta.Vote", "-l", "x.model", "-T", "test.arff", "-p", 0)
    assert re.findall(r":\w+ +\d:(\w+)", printed) == ours.tolist()[::-1]


@pytest.mark.parametrize("method", ["j48", "acossen", "best", "reduced-error", "greedy"])
def test_a_goal_works_with_any_method_and_trains_no_second_pool(method):
    rare("d.csv", 360)
    job = {
        "folds": 2,
        "out": "out",
        "parameters": {method: {"pool": {"bags": 5}}} if method != "j48" else {},
    }
    plain = wekaens.run("d.csv", method, **job)
    aimed = wekaens.run("d.csv", method, cost={"fn": 30}, **job)
    assert (
        plain.threshold.isna().all() and aimed.sensitivity.mean() > plain.sensitivity.mean() + 0.2
    )
    files = set(Path("out/predictions").rglob("*.arff"))
    assert wekaens.run("d.csv", method, goal="g_mean", **job).threshold.notna().all()
    assert set(Path("out/predictions").rglob("*.arff")) == files


def test_the_goal_chooses_the_members():
    frame = rare("d.csv")
    X, pool = frame.filter(regex="^f"), ["weka.classifiers.rules.ZeroR", NEAREST]
    model = wekaens.EnsembleClassifier("best", pool=pool)
    assert model.fit(X, frame.dx).members_ == pool[:1]
    model.set_params(metric="mcc").fit(X, frame.dx).save("m")
    assert model.members_ == pool[1:]
    assert clone(wekaens.load("m")).fit(X, frame.dx).threshold_ == model.threshold_


def test_what_cannot_carry_or_set_a_threshold_says_why(cli):
    rare("d.csv", 120)
    cli("fit", "d.csv", "--model=m", "--method=acossen", "--set=pool.bags=3", "--cost=fn=5,fp=1")
    assert "--vote average" in cli("export", "m", "--out", "x.model", status=2).err
    assert "--positive" in cli("fit", "bundled:iris", "--model=m", "--cost=fn=5", status=2).err
    assert "Did you mean 'sick'" in cli("fit", "d.csv", "--model=m", "--positive=sik", status=2).err


def test_a_threshold_that_gives_one_answer_is_warned_of(cli):
    rare("d.csv", 120)
    fit = ["fit", "d.csv", "--model=m", "--min-sensitivity=0.9", "--method"]
    assert "always answers 'sick'" in cli(*fit, "weka.classifiers.rules.ZeroR").err
    assert "answers 'sick'" not in cli(*fit, BAYES).err


def test_a_text_that_would_not_be_read_is_refused(cli):
    fit = ["fit", PATIENTS, "--model=m", "--group=patient_id", "--text=patient_id"]
    assert "its words would not be read" in cli(*fit, status=2).err


@pytest.mark.draws
def test_planted_features_come_out_on_top(cli):
    rare("train.csv"), rare("new.csv", seed=1)
    cli("fit", "train.csv", *QUICK, "--select-features", 3)
    bare = json.loads(cli("explain", "m", "--json").out)
    assert {one["name"] for one in bare["features"] if one["share"] == 1} >= {"f1", "f3"}
    assert {one["importance"] for one in bare["features"]} == {None}
    assert all(0.8 < member["validation_score"] < 1 for member in bare["members"])
    measured = json.loads(cli("explain", "m", "new.csv", "--json", "--out", "page").out)["features"]
    assert [one["name"] for one in measured[:2]] == ["f1", "f3"]
    assert Path("page/plots/importance.png").exists()


def test_show_prints_wekas_own_text_of_a_member(cli):
    cli("fit", "bundled:iris", "--model", "m", "--method", "j48")
    tree = plain_weka(J48, "-t", ROOT / "arff/iris.arff", "-no-cv").split("---\n")[1]
    assert tree.partition("Number of")[0].strip() in cli("show", "m", "--member", 1).out


def test_wide_noise_stays_near_chance(cli):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3000))).add_prefix("g")
    frame.assign(c=["a", "b"] * 40).to_csv("d.csv", index=False)
    out = cli("fit", "d.csv", *QUICK, "--select-features", 20, "--nested-cv", 3).out
    assert max(percents(out, "accuracy:")) < 68
    assert len(json.loads(cli("explain", "m", "--json").out)["features"]) <= 5 * 20


def test_words_become_features_and_the_model_saves_loads_and_exports(cli):
    frame = pd.read_csv(MESSAGES)
    frame[:100].to_csv("train.csv", index=False), frame[100:].to_csv("new.csv", index=False)
    assert "use --text" in cli("info", "train.csv").err
    cli("fit", "train.csv", *QUICK, "--text", "message")
    assert json.loads(cli("evaluate", "m", "new.csv", "--json").out)["metrics"]["accuracy"] > 0.95
    assert (
        clone(wekaens.load("m"))
        .fit(frame[["message"]], frame.label)
        .score(frame[["message"]], frame.label)
        > 0.95
    )
    assert (
        json.loads(cli("explain", "m", "new.csv", "--json").out)["features"][0]["name"] == "message"
    )
    cli("export", "m", "--out", "x.model")
    cli("convert", "new.csv", "--like", "m")
    printed = plain_weka("weka.classifiers.meta.Vote", "-l", "x.model", "-T", "new.arff")
    assert int(re.search(r"Correctly Classified Instances +(\d+)", printed)[1]) > 47


def test_a_method_that_reads_text_gets_it_and_changes_no_other():
    native = "weka.classifiers.bayes.NaiveBayesMultinomialText"
    both = wekaens.run(MESSAGES, [native, "j48"], folds=3).groupby("method").accuracy.mean()
    assert (
        both[native] > 0.95 and both["j48"] == wekaens.run(MESSAGES, "j48", folds=3).accuracy.mean()
    )
    words = ["weka.filters.unsupervised.attribute.StringToWordVector"]
    assert wekaens.run(MESSAGES, "smo", folds=3, filters=words).accuracy.mean() > 0.95
    assert wekaens.run(MESSAGES, "smo", text=["message"], test=MESSAGES).accuracy[0] == 1


def test_convert_like_a_model_with_dates_and_its_class_first(cli):
    rows = [f"{'ab'[day > 15]},note {day},2024-01-{day:02}" for day in range(1, 31)]
    for name, columns in (("d.csv", slice(None)), ("e.csv", slice(None, None, 2))):
        pd.read_csv(io.StringIO("\n".join(["c,note,day", *rows]))).iloc[:, columns].to_csv(
            name, index=False
        )
        cli("fit", name, "--model", "m", "--class", "c", "--method", "j48")
        cli("export", "m", "--out", "x.model")
        cli("convert", "d.csv", "--like", "m", "--out", "test.arff")
        printed = plain_weka(
            "weka.classifiers.meta.Vote", "-l", "x.model", "-T", "test.arff", "-c", 1
        )
        assert re.search(r"Correctly Classified Instances +30 ", printed)
