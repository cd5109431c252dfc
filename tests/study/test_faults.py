"""Real processes, stopped and starved."""

import os
import re
import resource
import signal
import subprocess
from pathlib import Path

import pandas as pd
import psutil
import pytest

from tests.support import CASES, COMMAND, process, results_of, wait_for
from wekaens.store.run_folder import RunFolder

JOB = ["run", "bundled:glass", "--methods", "acossen,j48", "--repeats", "2"]
ENDLESS = "weka.classifiers.functions.MultilayerPerceptron -N 100000000"
PLAIN = CASES / "plain.arff"


def records(folder):
    return len(list(Path(folder, "store/selections").glob("*/*.gz")))


def test_a_run_killed_at_several_points_resumes_to_the_same_results(cli):
    for point in (1, 10, 20):
        with subprocess.Popen([*COMMAND, *JOB, "--out", "out"], stderr=subprocess.DEVNULL) as run:
            wait_for(lambda point=point: records("out") >= point)
            run.kill()
    done = records("out")
    assert 20 <= done < 40
    assert cli(*JOB, "--out", "out", "--dry-run").out.endswith(f"{done} done, {40 - done} to do\n")
    assert "folds are done" in cli("report", "out", status=1).err
    cli(*JOB, "--out", "out")
    cli(*JOB, "--out", "whole")
    assert results_of(Path("out")).equals(results_of(Path("whole")))
    assert not list(Path("out").rglob("*part"))


@pytest.mark.parametrize("where", [[], ["--workers", "2"]])
def test_ctrl_c_during_a_long_training(where, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    command = [*COMMAND, "run", PLAIN, "--methods", "j48", "--methods", ENDLESS, *where]
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=env, process_group=0
    ) as run:
        try:
            wait_for(lambda: records("wekaens-results"))
            children = psutil.Process(run.pid).children(recursive=True)
            os.killpg(run.pid, signal.SIGINT)  # as a terminal does
            err = run.communicate(timeout=60)[1]
        except BaseException:
            os.killpg(run.pid, signal.SIGKILL)  # or the workers would train for ever
            raise
    assert run.returncode == 130 and "again to resume" in err
    assert "Traceback" not in err and not re.search(r"\wWarning", err)  # one of Python's
    wait_for(lambda: all(not c.is_running() or c.status() == "zombie" for c in children), 30)
    assert not list(scratch.iterdir())


def test_a_full_heap_fails_only_its_own_task():
    forest = "weka.classifiers.trees.RandomForest -I 100000000"
    job = ["run", "bundled:waveform-5000", "--methods", forest, "--methods", "naive-bayes"]
    done = process(*job, "--folds", 2, "--heap", "64m")
    assert done.returncode == 1 and "--heap" in done.stderr and "Traceback" not in done.stderr
    assert pd.read_csv("wekaens-results/results.csv").method.tolist() == ["naive-bayes"] * 2


def test_a_time_limit_and_a_throwing_learner_fail_alone_and_are_not_cached(cli):
    throwing = "weka.classifiers.meta.CostSensitiveClassifier"
    job = [
        "run",
        PLAIN,
        "--folds",
        2,
        "--methods",
        "j48",
        "--methods",
        ENDLESS,
        "--methods",
        throwing,
    ]
    err = cli(*job, "--timeout", 3, status=1).err
    assert "Raise --timeout" in err and f"Failed: plain, {throwing}, 2 folds" in err
    assert pd.read_csv("wekaens-results/summary.csv").accuracy.notna().tolist() == [
        True,
        False,
        False,
    ]
    assert "Raise --timeout" in Path("wekaens-results/report.html").read_text()
    assert cli(*job, "--dry-run").out.endswith("2 done, 4 to do\n")


def test_a_failed_write_loses_nothing_and_resumes(cli):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    job = ["run", "bundled:glass", "--methods", "j48,acossen", "--folds", 3, "--threads", 1]
    done = process(*job, "--out", "out", preexec_fn=small_files_only)
    assert done.returncode == 1 and "Cannot write" in done.stderr and "Traceback" not in done.stderr
    assert records("out") >= 1 and not list(Path("out").rglob("*part"))
    cli(*job, "--out", "out")
    cli(*job, "--out", "whole")
    assert results_of(Path("out")).equals(results_of(Path("whole")))


def test_a_second_run_on_a_folder_is_refused():
    with RunFolder(Path("out")).locked():
        done = process("run", PLAIN, "--out", "out")
    assert done.returncode == 2 and "in use by another" in done.stderr


def test_the_time_limit_gives_up_a_thread_and_the_others_finish():
    Path("loop.py").write_text(
        "import wekaens\nclass Loop(wekaens.Selector):\n"
        "    def select(self, predictions, rng):\n        while True: pass"
    )
    job = ["run", "bundled:waveform-5000", "--test-percent", 90, "--threads", 1, "--timeout", 4]
    job += ["--set", "best.pool.bags=2", "--set", "loop:Loop.pool.bags=2"]
    slow = "weka.classifiers.meta.Bagging -I 500 -W weka.classifiers.lazy.KStar"
    done = process(*job, "--methods", slow, "--methods", "loop:Loop,best,j48", timeout=200)
    assert done.returncode == 1 and done.stderr.count("Raise --timeout") == 2
    assert pd.read_csv("wekaens-results/results.csv").method.tolist() == ["best", "j48"]


def test_numbers_that_overflow_leave_out_the_learners_that_would_loop(cli):
    Path("d.csv").write_text("x,y,c\n1e308,1,a\n-1e308,6,b\n" + "1,1,a\n2,6,b\n" * 10)
    assert "Left out: " in cli("fit", "d.csv", "--model", "m").out
    assert "column 'x' holds numbers beyond" in cli("show", "m").out
    Path("d.arff").write_text(PLAIN.read_text().rstrip() + ",{1e308}\n")
    assert "row weight is 1e308" in cli("run", "d.arff", status=2).err


@pytest.mark.parametrize(
    ("flag", "variable"),
    [("--repeats=1000000000", "MAX_TASKS"), ("--set=acossen.pool.repeats=9999", "POOL_REPEATS")],
)
def test_an_enormous_job_is_refused(cli, flag, variable):
    assert variable in cli("run", PLAIN, flag, status=2).err


def test_a_full_temporary_folder_is_named(tmp_path):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (tmp_path / "tmp").mkdir()
    env = {"TMPDIR": str(tmp_path / "tmp")}
    done = process("fit", PLAIN, "--model", "m", env=env, preexec_fn=small_files_only)
    assert "Error: Cannot write in the temporary folder" in done.stderr


def test_patterns_and_names_that_windows_reserves(cli):
    Path("data").mkdir()
    for name in ("aux", "b"):
        Path(f"data/{name}.arff").write_text(PLAIN.read_text())
    cli("run", "data/*.arff", "--methods", "j48", "--folds", 2, "--out", "out")
    assert pd.read_csv("out/summary.csv").dataset.tolist() == ["aux", "b"]
    assert Path("out/predictions/aux_").exists()
