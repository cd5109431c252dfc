"""With no flag, a number does not flatter, a file does not leak, and no work is lost."""

import io
import json
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
from sklearn.ensemble import RandomForestClassifier

import wekaens
from tests.support import CASES, load, plain_weka
from wekaens.core.row_digests import matches, row_digests
from wekaens.learners.allowed_types import is_allowed
from wekaens.model.profiling import profile_of
from wekaens.options.verbs import Resources
from wekaens.study.running.cluster import on_cluster

DEFAULTS = CASES / "defaults"
LIGHTGBM = {"python": "lightgbm.LGBMRegressor", "parameters": {"verbose": -1}}


def noise(rows, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, 4)).round(3), columns=[*"abcd"])
    return table.assign(y=rng.permutation(np.resize(["p", "q"], rows)))


def features(table, **options):
    table.to_csv("t.csv", index=False)
    return [column.name for column in load("t.csv", **options).schema.features]


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("No", range(1, 41), False),
        ("编号", range(101, 141), False),
        ("order_id", range(900, 100, -20), False),
        ("year", range(1980, 2020), True),
        ("when", range(1980, 2020), True),
        ("dose", range(40), False),  # the target is noise along it
        ("ticket", range(1000, 1280, 7), False),
    ],
)
def test_an_id_is_no_feature_unless_kept(name, values, is_feature):
    table = noise(40)
    table.insert(0, name, values)
    assert (name in features(table)) == is_feature
    assert name in features(table, keep=(name,))
    assert name in features(table, as_weka=True)


def test_a_sorted_file_does_not_flatter_and_its_id_is_carried(cli):
    path = DEFAULTS / "sorted-with-id.csv"
    assert "--keep" in cli("fit", path, "--model", "m", "--method", "j48").err
    assert 0.55 < wekaens.load("m").estimate_["accuracy"][0] < 0.8
    assert cli("predict", "m", path).out.startswith("id,prediction")
    table = pd.read_csv(path)
    assert wekaens.WekaClassifier().fit(table.iloc[:, :-1], table.y).score(table, table.y) > 0.98


def test_a_subject_is_a_group_and_a_store_a_feature():
    assert load(DEFAULTS / "visits.csv").schema.group_column == "patient"
    model = wekaens.fit(CASES / "repeated-patients.csv", "random-forest")
    assert model.estimate_["accuracy"][0] < 0.7
    table = noise(300)
    table.insert(0, "store_id", np.resize(range(6), 300))
    assert "store_id" in features(table)
    table.insert(0, "patient", np.repeat(range(100), 3))
    table.insert(0, "donor", np.resize(range(60), 300))
    with pytest.raises(wekaens.InputError, match="'patient', 'donor'"):
        features(table)
    assert "donor" in features(table, group="patient")


def test_copies_stay_together_even_under_their_own_ids():
    table = pd.read_csv(DEFAULTS / "copied-rows.csv")
    table.insert(0, "id", range(len(table)))
    features(table)
    assert len(set(load("t.csv").groups)) == len(table.drop(columns="id").drop_duplicates())
    assert load("t.csv", as_weka=True).groups is None
    features((noise(400).iloc[:, :4] > 0).assign(y=np.resize([*"pq"], 400)))
    assert load("t.csv").groups is None
    assert not any(load(f"bundled:{name}").schema.groups_copies for name in ("iris", "segment"))


def test_a_drifting_target_is_judged_forward_in_time(cli):
    path, rmse = DEFAULTS / "drifting.csv", {}
    for flags in ((), ("--shuffle",)):
        cli("run", path, "--task", "regression", "--methods", "random-forest", "--out=o", *flags)
        rmse[flags] = pd.read_csv("o/summary.csv").rmse[0]
    assert rmse[()] > 1.3 * rmse["--shuffle",]
    features(pd.read_csv(path).rename(columns={"day": "born"}), task="regression")
    assert load("t.csv", task="regression").times is not None


@pytest.mark.parametrize("method", ["auto", "acossen", "j48"])
def test_on_random_labels_no_printed_score_flatters(cli, method):
    noise(100).to_csv("t.csv", index=False)
    shown = cli("fit", "t.csv", "--model", "m", "--method", method).out
    value, low, high = wekaens.load("m").estimate_["accuracy"]
    assert low < value < high and low < 0.5 and value < 0.65
    assert f"{value:.2%} (an estimate for new rows" in shown and "Validation" not in shown
    assert f"{value:.2%}" in cli("show", "m").out


def test_with_no_cheap_estimate_none_is_given(cli):
    noise(600).to_csv("t.csv", index=False)
    flags = "--method", "acossen", "--set", "pool.bags=3"
    assert "--nested-cv" in cli("fit", "t.csv", "--model", "m", *flags).out
    assert wekaens.load("m").estimate_ is None


def test_intervals_cover_new_rows_and_follow_errors_that_grow():
    rng, covered = np.random.default_rng(0), []
    for _ in range(6):
        X = rng.normal(size=(600, 5))
        y = X[:, 0] + rng.normal(size=600)
        model = wekaens.EnsembleRegressor("greedy", pool="forest").fit(X[:100], y[:100])
        low, high = model.predict_interval(X[100:]).T
        covered.append(np.mean((low <= y[100:]) & (y[100:] <= high)))
    assert np.mean(covered) > 0.88
    X = rng.uniform(1, 100, size=(400, 1))
    model = wekaens.EnsembleRegressor("linear").fit(X, X[:, 0] * rng.normal(1, 0.2, 400))
    narrow, wide = np.diff(model.predict_interval([[10], [90]])).ravel()
    assert wide > 3 * narrow


def test_units_and_weights_do_not_matter(cli):
    table = pd.read_csv(DEFAULTS / "tiny-units.csv")
    X, y = table.iloc[:, :-1], table.y
    large = X.assign(a=X.a * 1e5, b=X.b * 1e5)
    expected = wekaens.WekaClassifier().fit(large, y).predict(large).tolist()
    assert wekaens.WekaClassifier().fit(X, y).predict(X).tolist() == expected
    weights = np.full(len(y), 0.01)
    assert wekaens.WekaClassifier().fit(large, y, weights).predict(large).tolist() == expected
    assert wekaens.WekaClassifier(as_weka=True).fit(X, y).score(X, y) < 0.7
    cli("fit", DEFAULTS / "tiny-units.csv", "--model", "m", "--method", "j48")
    assert in_plain_weka(cli, DEFAULTS / "tiny-units.csv") == expected


def test_a_target_in_any_unit_gives_the_same_tree_in_weka_too(cli):
    table = noise(200).drop(columns="y")
    table["d"] = (table.a + table.b) / (table.a + table.b).std(ddof=0)
    plain = wekaens.fit(table, "weka.classifiers.trees.REPTree", task="regression").predict(table)
    for scale, offset in ((1e-6, 0), (1, 1e9)):
        table.assign(d=table.d * scale + offset).to_csv("t.csv", index=False)
        cli(
            "fit",
            "t.csv",
            "--model=m",
            "--task=regression",
            "--method=weka.classifiers.trees.REPTree",
        )
        ours = wekaens.load("m").predict(table)
        assert np.isclose((ours - offset) / scale, plain, atol=1e-5).mean() > 0.95  # but for ties
    cli("export", "m", "--out", "e.model")
    cli("convert", "t.csv", "--like", "m", "--out", "test.arff")
    printed = plain_weka("weka.classifiers.meta.Vote", "-l", "e.model", "-T", "test.arff", "-p", 0)
    rows = [line.split() for line in printed.splitlines() if line.strip()[:1].isdigit()]
    assert [float(row[2]) for row in rows] == pytest.approx(ours, abs=1e-3)


def test_an_offset_ruins_neither_a_forest_nor_lightgbm():
    table = pd.read_csv(CASES / "large-target.csv")
    X, y = table.iloc[:, :-1], table.iloc[:, -1]
    assert wekaens.EnsembleRegressor("random-forest").fit(X, y).score(X, y) > 0.9
    model = wekaens.EnsembleRegressor("best", pool=[LIGHTGBM])
    assert model.fit(X, y).score(X, y) > 0.8


@pytest.mark.parametrize("given", [{"is_unbalance": True}, {"num_iterations": 2000}])
def test_lightgbm_stops_neither_at_once_nor_never(given):
    from lightgbm import LGBMClassifier

    X = np.random.default_rng(0).normal(size=(2000, 4))
    y = X.sum(axis=1) + np.random.default_rng(1).normal(size=2000) > 3.5
    learner = {"python": LGBMClassifier(verbose=-1, **given), "patience": 20}
    model = wekaens.EnsembleClassifier("best", pool={"learners": [learner]}).fit(X, y)
    assert 3 < model._ensemble.members[0][0].model._estimator.booster_.num_trees() < 500


def test_prune_and_select_refuse_what_would_mislead():
    table = noise(100)
    X, y = table.iloc[:, :-1], table.y
    forest = RandomForestClassifier(10, max_samples=0.5, random_state=0).fit(X, y)
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune(forest, X, y)
    with pytest.raises(wekaens.InputError, match="from 0 or from 1"):
        wekaens.select(np.eye(3)[[[0, 1], [1, 2]]], [1, 2], "best")


def in_plain_weka(cli, path):
    command = cli("export", "m", "--out", "e.model").out.splitlines()[-1]
    cli("convert", path, "--like", "m", "--out", "test.arff")
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True)
    rows = [line.split() for line in done.stdout.splitlines() if line.strip()[:1].isdigit()]
    return [row[2].partition(":")[2] for row in rows]


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("names-differ-in-case.csv", ["--method", "j48"]),
        ("sure-forest.csv", ["--method", "j48", "--min-sensitivity", "0.7"]),
    ],
)
def test_the_printed_command_gives_the_models_labels(cli, name, flags):
    cli("fit", DEFAULTS / name, "--model", "m", *flags)
    ours = pd.read_csv(io.StringIO(cli("predict", "m", DEFAULTS / name).out)).prediction
    assert in_plain_weka(cli, DEFAULTS / name) == ours.tolist()
    assert Path("e-risks.model").exists() == ("--min-sensitivity" in flags)


@pytest.mark.draws
def test_neither_a_model_nor_a_page_holds_a_name(cli):
    table = pd.read_csv(DEFAULTS / "names.csv")
    table.insert(0, "doctor", [f"Name {row // 2}" if row > 50 else "Dr" for row in range(100)])
    table.to_csv("t.csv", index=False)
    cli("fit", "t.csv", "--model", "m", "--ignore", "note", "--keep", "doctor")
    with zipfile.ZipFile("m") as model:
        assert not any(b"Name " in model.read(name) for name in model.namelist())
    cli("evaluate", "m", "t.csv", "--out", "page")
    page = Path("page/report.html").read_text(encoding="utf-8")
    assert "Name 0" not in page and "private note" not in page
    assert "private note" in Path("page/predictions.csv").read_text()


def test_a_third_of_strangers_match_the_marks_of_the_training_rows(cli):
    for seed, name in enumerate(("t.csv", "new.csv")):
        noise(900, seed).to_csv(name, index=False)
    new = row_digests(load("new.csv"))
    assert 0.28 < matches(new, profile_of(load("t.csv")).marks)[0] / len(new) < 0.4
    cli("fit", "t.csv", "--model", "m", "--method", "j48")
    assert "training rows" not in cli("evaluate", "m", "new.csv").err
    pd.concat([noise(900)[:200], noise(900, 1)[:600]]).to_csv("mixed.csv", index=False)
    assert "were among the model's training rows" in cli("evaluate", "m", "mixed.csv").err


def test_only_listed_types_are_allowed():
    assert is_allowed("sklearn.tree._tree.Tree")
    assert not is_allowed("sklearn.utils._testing.TempMemmap")
    assert not is_allowed("sklearn.datasets._base.urlretrieve")


def test_local_workers_listen_only_with_credentials():
    def listening():
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        found = (one for process in processes for one in process.net_connections())
        return {one.laddr.port for one in found if one.status == psutil.CONN_LISTEN}

    before = listening()
    with on_cluster(Resources(workers=1), ()) as executor:
        about = executor._client.scheduler_info()
        [(address, worker)] = about["workers"].items()
        addresses = [about["address"], address, worker["nanny"]]
        assert all(one.startswith("tls://") for one in addresses)
        assert listening() - before == {int(one.rpartition(":")[2]) for one in addresses}


def test_what_a_user_changed_is_kept(cli):
    cli("run", "bundled:iris", "--methods", "j48", "--out", "o")
    Path("o/summary.csv").write_text("mine")
    cli("run", "bundled:iris", "--methods", "j48", "--out", "o")
    assert [path.read_text() for path in Path("o").rglob("*.kept-*")] == ["mine"]
    cli("fit", "bundled:iris", "--model", "m", "--method", "j48")
    for _ in range(2):
        cli("predict", "m", "bundled:iris", "--out", "p.csv")
    assert not Path("p.kept-1.csv").exists()
    pd.read_csv("p.csv").assign(checked="yes").to_csv("p.csv", index=False)
    cli("predict", "m", "bundled:iris", "--out", "p.csv")
    assert "checked" in pd.read_csv("p.kept-1.csv")


def test_certain_risks_are_left_out_of_the_calibration_slope(cli):
    from sklearn.linear_model import LogisticRegression

    cli("fit", DEFAULTS / "sure-forest.csv", "--model", "m", "--method", "random-forest")
    new, model = pd.read_csv(DEFAULTS / "sure-forest-new.csv"), wekaens.load("m")
    found = json.loads(cli("evaluate", "m", DEFAULTS / "sure-forest-new.csv", "--json").out)
    risk = model.predict_proba(new)[:, list(model.classes_).index(found["positive"])]
    rows = (risk > 0) & (risk < 1)
    odds, event = np.log(risk[rows] / (1 - risk[rows])), new.status[rows] == found["positive"]
    slope = LogisticRegression(C=1e9, tol=1e-9).fit(odds[:, None], event).coef_[0, 0]
    assert not rows.all() and found["metrics"]["calibration_slope"] == pytest.approx(slope, 1e-4)


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("pool", ["auto", "mixed"])
def test_no_member_of_a_default_pool_holds_a_training_row(cli, pool, task):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4)), columns=[*"abcd"])
    table["d"] = np.exp(table.d) if task == "regression" else np.where(table.d > 0, "p", "q")
    changes = {"use": pool, "race": False, "validation": "holdout"}
    wekaens.fit(table, "all", task=task, pool=changes, model="m")
    with zipfile.ZipFile("m") as model:
        stored = b"".join(map(model.read, model.namelist()))
    # A split or a knot may be one value of a row, but never two in a row.
    pairs = (
        row.astype(kind).tobytes() for row in table.to_numpy()[:, :2] for kind in (">f8", "<f8")
    )
    assert not any(pair in stored for pair in pairs)
    nearest = "weka.classifiers.lazy.IBk"
    assert "holds training rows" in cli("fit", "bundled:iris", "--model=m", "--method", nearest).err


def test_a_file_of_wekas_own_gets_a_true_refusal(cli):
    plain_weka("weka.classifiers.trees.J48", "-t", CASES / "plain.arff", "-d", "tree.model")
    assert "a model of Weka's own" in cli("show", "tree.model", status=2).err
    assert "a model of Weka's" in cli("info", "tree.model", status=2).err
