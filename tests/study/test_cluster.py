"""Dask on loopback, with schedulers and workers that the tests start themselves."""

import json
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import distributed
import pytest

from tests.support import COMMAND, process, results_of, wait_for

JOB = ["run", "bundled:glass", "bundled:labor", "--methods", "acossen,greedy,j48", "--folds", "6"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*command, folder="."):
            Path(folder).mkdir(exist_ok=True)
            started = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
            stack.enter_context(started)
            stack.callback(started.kill)
            return started

        yield start


def cluster(start, *flags_of_workers):
    dask, file = [sys.executable, "-m", "dask"], Path("scheduler.json")
    start(*dask, "scheduler", "--port", "0", "--scheduler-file", file, *LOOPBACK)
    wait_for(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    command = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *LOOPBACK]
    workers = [start(*command, *more, folder=f"w{i}") for i, more in enumerate(flags_of_workers)]
    if workers:
        with distributed.Client(address) as client:
            client.wait_for_workers(len(workers), timeout=120)
    return address, workers


def test_equal_results_in_process_on_local_workers_and_with_a_worker_lost(cli, start):
    cli(*JOB, "--out", "here")
    local = process(*JOB, "--out", "local", "--workers", 2)
    assert local.returncode == 0 and "distributed" not in local.stderr, local.stderr
    address, workers = cluster(start, [], [])
    run = start(*COMMAND, *JOB, "--out", "remote", "--scheduler", address)
    wait_for(lambda: len(list(Path("remote/store/selections").glob("*/*"))) > 10)
    workers[0].kill()
    assert not Path("remote/results.csv").exists()
    assert run.wait(timeout=300) == 0
    for folder in ("local", "remote"):
        assert results_of(Path(folder)).equals(results_of(Path("here")))
    assert not [*Path("w0").iterdir(), *Path("w1").iterdir()]


def test_a_worker_of_another_version_is_refused(start, tmp_path):
    older = tmp_path / "older.py"
    older.write_text("import wekaens.base.version\nwekaens.base.version.VERSION = '0.0.1'\n")
    address, _ = cluster(start, ["--preload", older])
    done = process(*JOB, "--scheduler", address)
    assert done.returncode == 2 and "runs wekaens 0.0.1" in done.stderr


def test_a_run_says_that_it_waits_for_workers(start):
    address, _ = cluster(start)
    command = [*COMMAND, *JOB, "--scheduler", address]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as run:
        told = next((line for line in run.stderr if "no workers" in line), None)
        run.kill()
    assert f"dask worker {address}" in told


@pytest.mark.slow
def test_a_workers_heap_is_never_ignored_in_silence(start):
    address, _ = cluster(start, ["--memory-limit", "2GiB"])
    job = ["run", "bundled:iris", "--methods", "j48", "--folds", 2, "--scheduler", address]
    assert "would pause it for good" in process(*job, "--heap", "2g").stderr
    assert "Warning" not in process(*job, "--heap", "128m").stderr
    assert "keeps the heap of" in process(*job, "--heap", "512m", "--out", "other").stderr
