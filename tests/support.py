"""What several test files share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from wekaens.bridge import jvm
from wekaens.bridge.installs import weka_jar
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.core.predictions import Predictions
from wekaens.data.files import load_training
from wekaens.data.folders import locate
from wekaens.options.recipe import ReadOptions

ROOT = Path(__file__).parent.parent
CASES = ROOT / "tests/cases"
FIXTURES = ROOT / "tests/fixtures"
REFERENCE_DATA = ROOT.parent / "shared/data"
COMMAND = [sys.executable, "-P", str(ROOT / "tests/command.py")]
CLOCKS = ["seconds", "select_seconds", "predict_seconds"]
J48, BAYES = "weka.classifiers.trees.J48", "weka.classifiers.bayes.NaiveBayes"


def load(path, **options):
    return load_training(locate(path), ReadOptions(**options))


def process(*arguments, env=None, **options):
    """The command line in a process of its own."""
    command, env = [*COMMAND, *map(str, arguments)], os.environ | (env or {})
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=env, **options)


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done


def plain_weka(*arguments):
    """Weka's own command line, with none of our code."""
    java = jvm.java_install().program
    opens = ["--add-opens", "java.base/java.lang=ALL-UNNAMED", f"-DWEKA_HOME={os.devnull}"]
    quick = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    command = [java, *opens, *quick, "-cp", weka_jar().with_name("*"), *arguments]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    assert done.stdout.strip(), done.stderr[:500]
    return done.stdout


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)


def results_of(folder):
    """results.csv without its clocks."""
    return pd.read_csv(folder / "results.csv").drop(columns=CLOCKS, errors="ignore")


def mixed_data(rows=150, seed=0):
    """Three classes from nominal and numeric columns, with a tenth of the values missing."""
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=rows)
    numbers = rng.normal(size=(rows, 3)) * [1, 10, 1] + y[:, None] * [1, 5, 0]
    labels = np.where(rng.random((rows, 2)) < 0.5, y[:, None], rng.integers(3, size=(rows, 2)))
    values = np.column_stack([numbers, labels])
    values[rng.random(values.shape) < 0.1] = np.nan
    columns = [Column(name) for name in "uvw"]
    columns += [Column(name, "nominal", ("a", "b", "c")) for name in ("m", "n", "class")]
    return Dataset(Schema(tuple(columns), 5), np.column_stack([values, y]), np.ones(rows))


def as_predictions(proba, y):
    proba = np.asarray(proba, dtype=float)
    names, labels = (tuple(map(str, range(count))) for count in proba.shape[::2])
    return Predictions(proba, np.asarray(y), labels, names, np.ones(len(y)))


def random_pool(members=8, rows=60, classes=3, seed=0, coarse=False):
    """Members of unequal skill. Coarse probabilities make many ties."""
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    skill = rng.random((members, 1, 1))
    scores = rng.random((members, rows, classes)) + 0.5 * skill * np.eye(classes)[y]
    scores = np.floor(2 * scores) + 1 if coarse else scores**3
    return as_predictions(scores / scores.sum(axis=2, keepdims=True), y)


def right_or_wrong(*members):
    """Two classes, from one string a member: 1 where it is right, and 0 where it is wrong."""
    right = np.array([[int(mark) for mark in member] for member in members])
    return np.stack([1 - right, right], axis=2), np.ones(right.shape[1], dtype=int)
