"""What release 0.1.0 computed and stored still holds. Never rewrite these fixtures."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import wekaens
from tests.support import FIXTURES, results_of

RELEASE = FIXTURES / "release-0.1.0"


def assert_same_numbers(now, then):
    # That release counted a fold's training rows after its filters.
    columns = then.columns.drop("train_rows")
    pd.testing.assert_frame_equal(now[columns], then[columns], rtol=1e-9)


@pytest.mark.parametrize("job", ["job", "filtered"])
def test_the_same_job_gives_the_same_numbers(cli, job):
    cli("run", RELEASE / f"{job}.toml", "--out", "out")
    assert_same_numbers(results_of(Path("out")), results_of(RELEASE / job))


@pytest.mark.parametrize(("job", "entries"), [("job", 100), ("filtered", 12)])
def test_its_folder_resumes_with_nothing_to_do(cli, job, entries):
    shutil.copytree(RELEASE / job, "out")
    command = ["run", RELEASE / f"{job}.toml", "--out", "out"]
    assert cli(*command, "--dry-run").out.endswith(f"{entries} done, 0 to do\n")
    cli("report", "out")
    assert_same_numbers(results_of(Path("out")), results_of(RELEASE / job))


@pytest.mark.parametrize("name", ["ensemble", "ants", "tree"])
def test_its_pickles_and_model_files_predict_the_same(name):
    X = wekaens.read_arff("bundled:labor").iloc[:, :-1]
    then = np.loadtxt(RELEASE / f"{name}.csv", delimiter=",")
    unpickled = pickle.loads((RELEASE / f"{name}.pickle").read_bytes())
    for model in (unpickled, wekaens.load(RELEASE / f"{name}.zip")):
        assert model.predict_proba(X) == pytest.approx(then, abs=1e-9)
    assert clone(unpickled).get_params() == unpickled.get_params()


def test_its_pickled_selection_still_votes():
    selection = pickle.loads((RELEASE / "selection.pickle").read_bytes())
    proba = np.array([[[0.9, 0.1], [0.6, 0.4]], [[0.4, 0.6], [0.1, 0.9]]])
    assert selection.apply(proba).predicted.tolist() == [0, 1]
