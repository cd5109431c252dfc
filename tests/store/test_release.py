"""What each release computed and stored still holds. Never rewrite these fixtures."""

import pickle
import re
import runpy
import shutil
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from tests.support import FIXTURES, results_of

FIRST, SECOND, THIRD, FOURTH = (FIXTURES / f"release-0.{minor}.0" for minor in (1, 2, 3, 4))
OF_THE_FOURTH = runpy.run_path(FOURTH / "models.py")
RECORDED, OF_THE_THIRD = (runpy.run_path(folder / "models.py") for folder in (SECOND, THIRD))
same_scikit_learn = pytest.mark.skipif(
    version("scikit-learn") != "1.9.1", reason="The answers were recorded with this version"
)
JOBS = [
    (FIRST / "job", 100),
    (FIRST / "filtered", 12),
    (SECOND / "classes", 30),
    (SECOND / "columns", 16),
    (SECOND / "regression", 14),
    (THIRD / "selectors", 14),
    (THIRD / "dynamic", 12),
    (THIRD / "time", 8),
    (THIRD / "stored", 6),
]
# Their thresholds were set on the rows that had chosen their members.
CORRECTED = ["sensitive", "g-mean"]


def is_corrected(results):
    """Folds in time tested the first periods too, from far too few rows."""
    return results.method.isin(CORRECTED) | (results.dataset == "sales")


WITH_PYTHON = pytest.param(SECOND / "python", 8, marks=same_scikit_learn)


def assert_same_numbers(now, then, as_stored=False):
    # Release 0.1 counted a fold's training rows after its filters.
    columns = then.columns.drop("train_rows")
    rows = ~is_corrected(then) | as_stored
    pd.testing.assert_frame_equal(now[columns][rows], then[columns][rows], rtol=1e-9)


def assert_fits_the_same(now, then, name, near=1e-9):
    """But for intervals and thresholds, which are now cross-fitted."""
    if name in ("regression", "derived", "grouped"):
        now, then = now.mean(axis=1), then.mean(axis=1)
    if name == "evolved":
        now, then = now[:, :2], then[:, :2]
    assert now == pytest.approx(then, abs=near)


@pytest.mark.parametrize(("folder", "_"), [*JOBS, WITH_PYTHON])
def test_the_same_job_gives_the_same_numbers(folder, _):
    wekaens.run(folder.with_suffix(".toml")).to_csv("results.csv", index=False)
    assert_same_numbers(results_of(Path()), results_of(folder))


def test_a_folder_with_users_code_opens_and_then_resumes_under_its_new_keys(cli):
    shutil.copytree(SECOND / "python", "out")
    wekaens.Study("out").results.to_csv("results.csv", index=False)
    assert_same_numbers(results_of(Path()), results_of(SECOND / "python"))
    cli(*(command := ["run", SECOND / "python.toml", "--out", "out"]))
    assert cli(*command, "--dry-run").out.endswith("6 done, 2 to do\n")  # the user's selector


@pytest.mark.parametrize(("folder", "entries"), JOBS)
def test_its_folder_resumes_with_only_the_corrected_to_do(cli, folder, entries):
    shutil.copytree(folder, "out")
    command = ["run", folder.with_suffix(".toml"), "--out", "out"]
    left = is_corrected(results_of(folder)).sum()
    assert cli(*command, "--dry-run").out.endswith(f"{entries - left} done, {left} to do\n")
    wekaens.Study("out").results.to_csv("results.csv", index=False)
    assert_same_numbers(results_of(Path()), results_of(folder), as_stored=True)


def test_columns_keep_their_places(cli):
    shutil.copytree(SECOND / "columns", "out")
    cli("report", "out")
    for name in ("results.csv", "summary.csv"):
        then = list(pd.read_csv(SECOND / "columns" / name))
        assert list(pd.read_csv(Path("out", name)))[: len(then)] == then


@pytest.mark.parametrize("name", ["ensemble", "ants", "tree"])
def test_pickles_and_model_files_of_the_first_release_predict_the_same(name):
    X = wekaens.read_arff("bundled:labor").iloc[:, :-1]
    then = np.loadtxt(FIRST / f"{name}.csv", delimiter=",")
    unpickled = pickle.loads((FIRST / f"{name}.pickle").read_bytes())
    for model in (unpickled, wekaens.load(FIRST / f"{name}.zip")):
        assert model.predict_proba(X) == pytest.approx(then, abs=1e-9)
    assert clone(unpickled).get_params() == unpickled.get_params()


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[same_scikit_learn] if name == "python" else [])
        for name in RECORDED["MODELS"]
    ],
)
def test_estimators_of_the_second_release_load_unpickle_and_fit_the_same(name):
    X, y, more = RECORDED["rows"](name)
    then = np.loadtxt(SECOND / f"{name}.csv", delimiter=",")
    unpickled = pickle.loads((SECOND / f"{name}.pickle").read_bytes())
    loaded = wekaens.load(SECOND / f"{name}.zip")
    refitted = [clone(one).fit(X, y, **more) for one in (RECORDED["MODELS"][name], loaded)]
    for model in (unpickled, loaded):
        assert RECORDED["answers"](model, X) == pytest.approx(then, abs=1e-9)
    # Where scikit-learn's solver stops depends on BLAS, and so on the processor.
    near = 1e-3 if name == "python" else 1e-9
    for model in refitted:
        assert_fits_the_same(RECORDED["answers"](model, X), then, name, near)


@pytest.mark.parametrize("name", OF_THE_THIRD["MODELS"])
def test_models_of_the_third_release_load_unpickle_and_fit_the_same(cli, name):
    then = np.loadtxt(THIRD / f"{name}.csv", delimiter=",")
    unpickled = pickle.loads((THIRD / f"{name}.pickle").read_bytes())
    loaded, again = wekaens.load(THIRD / f"{name}.zip"), OF_THE_THIRD["fitted"](name)
    rows = wekaens.read(OF_THE_THIRD["MODELS"][name][0])
    clones = [clone(one).fit(rows.iloc[:, :-1], rows.iloc[:, -1]) for one in (unpickled, loaded)]
    for model in (unpickled, loaded):
        assert OF_THE_THIRD["answers"](model, name) == pytest.approx(then, abs=1e-9)
    for model in (again, *clones):
        assert_fits_the_same(OF_THE_THIRD["answers"](model, name), then, name)
    again.save("m")
    nested = [re.findall("Nested.*", cli("show", m).out) for m in ("m", THIRD / f"{name}.zip")]
    assert nested[0] == nested[1] or not nested[1] or name in ("evolved", "derived")


def test_pickled_selections_still_vote():
    selection = pickle.loads((FIRST / "selection.pickle").read_bytes())
    proba = np.array([[[0.9, 0.1], [0.6, 0.4]], [[0.4, 0.6], [0.1, 0.9]]])
    assert selection.apply(proba).predicted.tolist() == [0, 1]
    chooser = pickle.loads((SECOND / "chooser.pickle").read_bytes())
    X = pd.DataFrame({"x": [8, 1], "c": ["b", "a"]})
    assert chooser.apply([[[1, 0], [1, 0]], [[0, 1], [0, 1]]], X).predicted.tolist() == [1, 0]


@pytest.mark.parametrize("name", OF_THE_FOURTH["MODELS"])
def test_models_of_the_fourth_release_load_and_unpickle(cli, name):
    then = np.loadtxt(FOURTH / f"{name}.csv.gz", delimiter=",")
    unpickled = pickle.loads((FOURTH / f"{name}.pickle").read_bytes())
    for model in (unpickled, wekaens.load(FOURTH / f"{name}.zip")):
        assert OF_THE_FOURTH["answers"](model, name) == pytest.approx(then, abs=1e-9)
    has_text = "Left out: SGD cannot take this data" in cli("show", FOURTH / f"{name}.zip").out
    assert has_text == (name == "left-out")


def test_a_pickled_pool_with_the_old_names_of_its_keys_fits():
    iris, then = wekaens.read("bundled:iris"), FOURTH / "left-out.csv.gz"
    model = pickle.loads((FOURTH / "unfitted.pickle").read_bytes()).fit(
        iris.iloc[:, :4], iris["class"]
    )
    assert model.predict_proba(iris) == pytest.approx(np.loadtxt(then, delimiter=","))


def test_a_folder_of_the_fourth_release_keeps_its_numbers_and_its_texts(cli):
    shutil.copytree(FOURTH / "decided", "out")
    command = ["run", FOURTH / "decided.toml", "--out"]
    assert cli(*command, "out", "--dry-run", status=1).out.endswith("24 done, 0 to do\n")
    assert "Failed: broken: broken.csv: Line 2" in cli("report", "out", status=1).err
    assert "is a subject" in Path("out/report.html").read_text(encoding="utf-8")
    cli(*command, "again", status=1)
    for folder in ("out", "again"):
        assert_same_numbers(results_of(Path(folder)), results_of(FOURTH / "decided"))
