"""Whole commands against release 0.4.0, each checked to give the same numbers."""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd
import psutil

import wekaens
from benchmarks.growth.files import peak_until_ended
from benchmarks.peers.venvs import python_of
from benchmarks.speed.processes import WEKAENS
from benchmarks.speed.row import Row
from wekaens.papers.stopwatch import race

Work = Callable[["Side"], object]


class Side:
    """One installation, with a folder of its own."""

    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder, self.peak_bytes = program, folder, 0
        folder.mkdir()

    def __call__(self, *arguments: object) -> str:
        command, log = [self.program, *map(str, arguments)], self.folder / "stdout"
        with log.open("w") as out:
            process = psutil.Popen(command, stdout=out, stderr=subprocess.DEVNULL, cwd=self.folder)
            self.peak_bytes = max(self.peak_bytes, peak_until_ended(process))
        assert process.returncode == 0, command
        return log.read_text()

    def results(self, out: object) -> str:
        table = pd.read_csv(self.folder / str(out) / "results.csv")
        return table[["accuracy", "auc", "log_loss", "members", "weights"]].to_csv()

    def run(self, *arguments: object) -> str:
        with tempfile.TemporaryDirectory() as out:
            self("run", *arguments, "--out", out)
            return self.results(out)


def _rows(works: dict[str, tuple[Work, int]], prepare: Work = id) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        old = Side(python_of("release").with_name("wekaens"), Path(folder, "old"))
        new = Side(WEKAENS, Path(folder, "new"))
        prepare(old)
        prepare(new)
        for title, (work, rounds) in works.items():
            old.peak_bytes = new.peak_bytes = 0
            seconds = race(partial(work, old), partial(work, new), rounds, warm_ups=0)
            peaks = f"peak {new.peak_bytes >> 20} against {old.peak_bytes >> 20} MB"
            yield Row(title, f"Release 0.4.0; {peaks}", seconds)


def small_commands() -> Iterator[Row]:
    job = ("bundled:iris", "bundled:glass", "--methods", "acossen,j48,kappa")

    def prepare(side: Side) -> None:
        side("fit", "bundled:glass", "--method", "j48", "--model", "glass")
        side("run", *job, "--out", "done")

    def fit(*arguments: str) -> Work:
        return lambda side: re.findall(r"accuracy: \S+", side("fit", *arguments, "--model", "m"))

    def again(side: Side) -> str:
        side("run", *job, "--out", "done")
        return side.results("done")

    works = {
        "`predict` on Glass with J48": (lambda side: side("predict", "glass", "bundled:glass"), 11),
        "`fit` of Glass with J48": (fit("bundled:glass", "--method", "j48"), 11),
        "`fit` of Pima with `auto`": (fit("bundled:pima-diabetes"), 7),
        "`run` of three methods on Iris and Glass": (lambda side: side.run(*job), 5),
        "The same again, with nothing to do": (again, 5),
    }
    return _rows(works, prepare)


def hsdu_runs() -> Iterator[Row]:
    segment = ("bundled:segment", "--methods", "hsdu", "--folds", 3)
    works = {
        "HSDU, 3 folds of segment": (lambda side: side.run(*segment), 3),
    }
    return _rows(works)


def large_file() -> Iterator[Row]:
    def prepare(side: Side) -> None:
        letter = wekaens.read("bundled:letter")
        letter.to_csv(side.folder / "train.csv", index=False)
        pd.concat([letter] * 10).to_csv(side.folder / "large.csv", index=False)
        side("fit", "train.csv", "--method", "j48", "--model", "m")

    def predict(side: Side) -> bytes:
        side("predict", "m", "large.csv", "--out", "p.csv")
        written = (side.folder / "p.csv").read_bytes()
        (side.folder / "p.csv").unlink()
        return written

    works = {
        "`info` on 200,000 rows of CSV": (lambda side: side("info", "large.csv"), 5),
        "`predict` on them with one J48": (predict, 3),
    }
    return _rows(works, prepare)


def many_tasks() -> Iterator[Row]:
    job = ("bundled:iris", "--methods", "weka.classifiers.rules.ZeroR", "--repeats", 1000)

    def plan_and_report(side: Side) -> tuple[str, str]:
        planned = side("run", *job, "--out", "out", "--dry-run")
        side("report", "out")
        return planned, side.results("out")

    works = {"Planning and `report`, 10,000 finished tasks": (plan_and_report, 3)}
    return _rows(works, lambda side: side("run", *job, "--out", "out"))
