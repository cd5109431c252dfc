"""Whole processes, from start to exit."""

import gzip
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.speed.row import Row
from wekaens.bridge import jvm
from wekaens.bridge.installs import weka_jar
from wekaens.data.folders import locate
from wekaens.papers.stopwatch import race

WEKAENS = Path(sys.executable).with_name("wekaens")


def output_of(*command: object) -> str:
    return subprocess.run([*map(str, command)], capture_output=True, text=True, check=True).stdout


def accuracy_of_run(*arguments: object, before: tuple[str, ...] = ()) -> float:
    with tempfile.TemporaryDirectory() as out:
        output_of(*before, WEKAENS, "run", *arguments, "--out", out)
        return pd.read_csv(Path(out, "summary.csv")).accuracy.item()


def help_text() -> Iterator[Row]:
    ours = partial(output_of, WEKAENS, "--help")
    theirs = partial(output_of, sys.executable, "-c", "import numpy")
    seconds = race(ours, theirs, 21, same=lambda text, _: "reproduce" in text)
    yield Row("`wekaens --help`", '`python -c "import numpy"`', seconds, is_cost=True)


def forest() -> Iterator[Row]:
    java = jvm.java_install().program
    flags = ["--add-opens", "java.base/java.lang=ALL-UNNAMED", f"-DWEKA_HOME={os.devnull}"]
    weka = [java, *flags, "-cp", weka_jar().with_name("*")]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "waveform.arff")
        path.write_bytes(gzip.decompress(locate("bundled:waveform-5000").read_bytes()))

        def theirs() -> float:
            text = output_of(*weka, "weka.classifiers.trees.RandomForest", "-t", path, "-o", "-v")
            return float(re.findall(r"Correctly Classified.* ([\d.]+) +%", text)[-1]) / 100

        ours = partial(accuracy_of_run, path, "--methods", "random-forest")
        seconds = race(theirs, ours, 3, warm_ups=0, same=lambda a, b: abs(a - b) < 1e-6)
    work = "`wekaens run`, 10-fold RandomForest on waveform-5000"
    yield Row(work, "Weka's command line with `-o -v`", seconds)


def hsdu() -> Iterator[Row]:
    run = partial(accuracy_of_run, "bundled:segment", "--methods", "hsdu", "--folds", 4)
    # One thread that is not pinned would leave Java's compiler and collector a core of their own.
    seconds = race(partial(run, before=("taskset", "-c", "0")), run, 3, warm_ups=0)
    yield Row("`wekaens run`, 4-fold HSDU on Segment", "The same, pinned to one core", seconds)
