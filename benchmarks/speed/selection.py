"""The selectors."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import wekaens
from benchmarks import made_up
from benchmarks.speed.row import Row
from wekaens.bridge.instances import Table
from wekaens.bridge.models import Model
from wekaens.bridge.workers import one_lane
from wekaens.core.arrays import Floats
from wekaens.loading.files import load_training
from wekaens.loading.folders import locate
from wekaens.loading.sheet import ReadOptions
from wekaens.reproduction.stopwatch import race
from wekaens.selection.acossen import Acossen
from wekaens.selection.catalogue import run_selector
from wekaens.training.pool import make_pool
from wekaens.training.sweep import train_pool
from wekaens.training.validation import Bags

AUTOGLUON, AUTOGLUON_VENV = "autogluon.core==1.6.3", Path("runs/autogluon-venv")


def greedy() -> Iterator[Row]:
    python = AUTOGLUON_VENV / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", AUTOGLUON_VENV], check=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", AUTOGLUON], check=True)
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
    yield Row(work, "AutoGluon's `EnsembleSelection`", seconds, 200)


def ants() -> Iterator[Row]:
    pool = make_pool("bagged", {})
    with one_lane() as lane, threadpool_limits(1):  # as in `wekaens run`
        table = Table.of(load_training(locate("bundled:waveform-5000"), ReadOptions()))
        validation = train_pool(pool, table, 1, lane, len).validation
        samples = [Bags(pool, 1).sample(np.arange(len(table)), bag) for bag in range(pool.bags)]
        train = partial(lane.map, partial(Model.train, pool.learners[0].weka))
        search = partial(run_selector, Acossen(), validation, 1)
        first = search().members.tolist()
        seconds = race(
            search,
            partial(train, [table.take(rows) for rows in samples]),
            7,
            same=lambda found, trees: found.members.tolist() == first and len(trees) == 20,
        )
    work = "ACOSSEN's search, 20 members x 5,000 rows"
    yield Row(work, "Training its 20 trees on all cores", seconds, 0.05, at_most=True)
