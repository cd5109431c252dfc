"""The selectors."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import wekaens
from benchmarks import made_up
from benchmarks.peers.deslib import METHODS, deslib
from benchmarks.peers.venvs import python_of
from benchmarks.speed.row import Row
from wekaens.base.arrays import Floats
from wekaens.bridge.queue import new_runner
from wekaens.bridge.rows import Rows
from wekaens.core.resampling import bootstrap_sample
from wekaens.data.files import load_training
from wekaens.data.folders import locate
from wekaens.options.recipe import ReadOptions
from wekaens.papers.stopwatch import race
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.selection.acossen import Acossen
from wekaens.selection.catalogue import run_selector
from wekaens.training.pool_fitting import fit_pool


def dynamic() -> Iterator[Row]:
    pool = made_up.pool_with_features(members=100, rows=5000, new_rows=5000, features=10)

    def ours(method: str) -> Floats:
        model = wekaens.select(pool["proba"], pool["y"], method, X=pool["X"])
        return model.apply(pool["new_proba"], X=pool["new_X"]).proba

    def same(labels: np.ndarray, proba: Floats) -> bool:
        """But for ties, which the two break in their own ways."""
        return np.isclose(proba[np.arange(len(labels)), labels], proba.max(axis=1)).mean() > 0.995

    with deslib(pool) as theirs, threadpool_limits(1):
        for method in METHODS:
            seconds = race(partial(theirs, method), partial(ours, method), 3, warm_ups=0, same=same)
            yield Row(f"`{method}`, 100 members, 5,000 + 5,000 rows", "DESlib", seconds)


def greedy() -> Iterator[Row]:
    python = python_of("autogluon")
    proba, y = made_up.pool(100, 5000, 3)

    def ours() -> Floats:
        selection = wekaens.select(proba, y, "greedy", metric="accuracy", steps=50)
        return np.bincount(selection.members, selection.weights, len(proba))

    def equally_good(*both: Floats) -> bool:
        """AutoGluon breaks ties at random, so the two may part ways."""
        scores = [(np.tensordot(one, proba, 1).argmax(axis=1) == y).mean() for one in both]
        return abs(scores[0] - scores[1]) < 0.003

    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "pool.npz"), proba=proba, y=y)
        command = [python, Path(__file__).with_name("autogluon_side.py"), path]
        with subprocess.Popen(command, stdin=-1, stdout=-1, text=True) as peer:

            def theirs() -> Floats:
                print(file=peer.stdin, flush=True)
                return np.array(json.loads(peer.stdout.readline()))

            seconds = race(theirs, ours, 5, same=equally_good)
    work = "`greedy`, 50 steps on accuracy, 100 members x 5,000 rows x 3 classes"
    yield Row(work, "AutoGluon's `EnsembleSelection`", seconds)


def ants() -> Iterator[Row]:
    pool = make_pool("bagged", pool_table("bagged", {}))
    with new_runner() as runner, threadpool_limits(1):  # as in `wekaens run`
        data, rng = (
            load_training(locate("bundled:waveform-5000"), ReadOptions()),
            np.random.default_rng(1),
        )
        table, validation = (
            Rows.of(data),
            fit_pool(pool, data, 1, runner, lambda *_: None).validation,
        )
        samples = [bootstrap_sample(len(table), None, rng) for _ in range(pool.bags)]
        train = partial(runner.map, partial(pool.learners[0].learner.fit, seed=1))
        search = partial(run_selector, Acossen(), validation, 1)
        first = search().members.tolist()
        seconds = race(
            search,
            partial(train, [table.take(rows) for rows in samples]),
            7,
            same=lambda found, trees: found.members.tolist() == first and len(trees) == 20,
        )
    work = "ACOSSEN's search, 20 members x 5,000 rows"
    yield Row(work, "Training its 20 trees on all cores", seconds, is_cost=True)
