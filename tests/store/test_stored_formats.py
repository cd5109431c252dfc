"""What users stored with an earlier release must still open. Never rewrite these fixtures."""

import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.support import FIXTURES, results_of

STORED, SECOND, THIRD, FOURTH = (FIXTURES / f"format-{version}" for version in (1, 2, 3, 4))


def test_a_model_file_predicts_as_it_did(cli):
    now = pd.read_csv(io.StringIO(cli("predict", STORED / "model.zip", "bundled:labor").out))
    pd.testing.assert_frame_equal(now, pd.read_csv(STORED / "predicted.csv"))


def test_a_run_folder_reports_and_only_what_leaked_is_made_again(cli):
    shutil.copytree(STORED / "run", "run")
    assert "Run the job again" in cli("report", "run").err
    then = results_of(STORED / "run")
    assert results_of(Path("run"))[then.columns].equals(then)
    assert cli("run", STORED / "job.toml", "--out", "run", "--dry-run").out.endswith(
        "2 done, 2 to do\n"  # greedy's filter was fitted before its inner folds
    )


def test_prediction_files_select_as_they_did(cli):
    files = (STORED / "run/predictions/labor").glob("small-r0-f0-*")
    answer = json.loads(cli("select", *files, "--method", "greedy", "--json").out)
    assert "; ".join(answer["names"]) == results_of(STORED / "run").members[0]


@pytest.mark.parametrize("name", ["threshold", "dynamic", "stacking", "regression"])
def test_a_model_file_of_format_2_predicts_as_it_did(cli, name):
    data = "bundled:iris" if name == "regression" else "bundled:labor"
    now = pd.read_csv(io.StringIO(cli("predict", SECOND / f"{name}.zip", data).out))
    pd.testing.assert_frame_equal(now, pd.read_csv(SECOND / f"{name}.csv"))


def test_a_run_folder_and_prediction_files_of_format_2(cli):
    shutil.copytree(SECOND / "run", "run")
    # That release compared greedy's subsets unfairly, out of bag.
    assert "2 done, 2 to do" in cli("run", SECOND / "job.toml", "--out", "run", "--dry-run").out
    assert "greedy: Release 0.2" in cli("report", "run").err
    then = results_of(SECOND / "run")
    pd.testing.assert_frame_equal(results_of(Path("run"))[then.columns], then)
    files = (SECOND / "run/predictions/iris").glob("bagged-r0-f0-*")
    answer = json.loads(cli("select", *files, "--json").out)
    cli("run", SECOND / "job.toml", "--out", "run")
    assert answer["test_rmse"] == pytest.approx(results_of(Path("run")).rmse[0])


def test_a_model_file_of_format_3_predicts_and_checks_as_it_did(cli):
    said = cli("predict", THIRD / "model.zip", THIRD / "sales.csv", "--interval", 0.8, "--scaled")
    now = pd.read_csv(io.StringIO(said.out))
    pd.testing.assert_frame_equal(now.drop(columns="day"), pd.read_csv(THIRD / "predicted.csv"))
    assert "100% of the scored rows" in said.err


def test_a_run_folder_of_format_3(cli):
    shutil.copytree(THIRD / "run", "run")
    # Its folds in time began too early.
    assert "0 done, 2 to do" in cli("run", THIRD / "job.toml", "--out", "run", "--dry-run").out
    cli("report", "run")
    then = results_of(THIRD / "run")
    pd.testing.assert_frame_equal(results_of(Path("run"))[then.columns], then)


def test_a_model_file_and_a_run_folder_of_format_4(cli):
    said = cli("predict", FOURTH / "model.zip", FOURTH / "visits.csv", "--interval", 0.8)
    now = pd.read_csv(io.StringIO(said.out))
    pd.testing.assert_frame_equal(now, pd.read_csv(FOURTH / "predicted.csv"))
    assert "100% of the scored rows" in said.err
    assert "Cross-fitted RMSE" in cli("show", FOURTH / "model.zip").out
    shutil.copytree(FOURTH / "run", "run")
    assert "2 done, 0 to do" in cli("run", FOURTH / "job.toml", "--out", "run", "--dry-run").out
    cli("report", "run")
    then = results_of(FOURTH / "run")
    pd.testing.assert_frame_equal(results_of(Path("run"))[then.columns], then, check_dtype=False)


def test_a_model_file_and_a_run_folder_of_format_5(cli):
    fifth = FIXTURES / "format-5"
    said = cli("predict", fifth / "model.zip", fifth / "new.csv", "--interval", 0.8)
    now = pd.read_csv(io.StringIO(said.out))
    pd.testing.assert_frame_equal(now, pd.read_csv(fifth / "predicted.csv"))
    assert "For a 'store' that is not in the table" in cli("show", fifth / "model.zip").out
    shutil.copytree(fifth / "run", "run")
    assert "6 done, 0 to do" in cli("run", fifth / "job.toml", "--out", "run", "--dry-run").out
    cli("report", "run")
    pd.testing.assert_frame_equal(results_of(Path("run")), results_of(fifth / "run"))
