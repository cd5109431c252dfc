"""AutoGluon's answers on a pair of CSV files."""

import os
import subprocess
from pathlib import Path

import pandas as pd

from benchmarks.peers.venvs import python_of


def autogluon(
    train: Path, test: Path, preset: str, limit: float | None = None, metric: str = ""
) -> tuple[pd.DataFrame, float]:
    """Probabilities or values for the test rows, and the CPU seconds of the fit. Kept on disk.

    With no `metric`, AutoGluon aims at accuracy or RMSE.
    """
    out = test.with_name(f"{test.stem}-autogluon-{preset}-{limit}{metric}.csv")
    if not out.exists():
        script = Path(__file__).with_name("tabular_side.py")
        command = [python_of("autogluon-tabular"), "-P", script, train, test, out, preset, metric]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run([*command, *([str(limit)] if limit else [])], check=True, env=one_thread)
    answers = pd.read_csv(out)
    return answers.drop(columns="seconds"), float(answers.seconds[0])
