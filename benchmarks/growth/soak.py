"""Many tasks so small that nearly all their cost is bookkeeping."""

import logging
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.growth.files import measure
from benchmarks.tables import print_header, print_row
from wekaens.base.errors import PROGRESS, log
from wekaens.bridge.jvm import java
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.job_file import load_job
from wekaens.study.running.plan import load_plan
from wekaens.study.running.running import execute

DATA, METHOD, REPEATS = "bundled:iris", "weka.classifiers.rules.ZeroR", 5000
MARKS = (1000, 2000, 10_000, 25_000, 50_000)


class Gauge(logging.Handler):
    """It hears of each task's end from the run's progress."""

    def emit(self, record: logging.LogRecord) -> None:
        if record.getMessage().startswith("0 done"):
            self._done, self._began = 0, time.perf_counter()
            print_header("Tasks done", "ms a task", "Process memory, MB", "Live Java heap, MB")
            return
        self._done += 1
        if self._done in MARKS:
            each = 1000 * (time.perf_counter() - self._began) / self._done
            runtime = java("java.lang.Runtime").getRuntime()
            runtime.gc()
            sizes = psutil.Process().memory_info().rss, runtime.totalMemory() - runtime.freeMemory()
            print_row([f"{self._done:,}", f"{each:.1f}", *(f"{size / 1e6:.0f}" for size in sizes)])


def soak() -> None:
    job = load_job([DATA], {"methods": [METHOD], "repeats": REPEATS, "heap": "256m"})
    with tempfile.TemporaryDirectory() as out:
        run = ["run", DATA, "--methods", METHOD, "--repeats", REPEATS, "--out", out]
        planning = measure(*run, "--dry-run")
        with (folder := RunFolder(Path(out))).locked():
            plan = load_plan(job)
            log.addHandler(Gauge())
            log.setLevel(PROGRESS)
            execute(plan, folder)
        print_header(f"{10 * REPEATS:,} tasks", "Seconds", "Peak memory, MB")
        print_row(["Planning, none done", *planning])
        print_row(["Planning, all done", *measure(*run, "--dry-run")])
        print_row(["`wekaens report`", *measure("report", out)])
