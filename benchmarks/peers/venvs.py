"""The peers' venvs, which are made when first needed."""

import subprocess
import sys
from pathlib import Path

_REQUIREMENTS = {
    "autogluon": ["autogluon.core==1.6.3"],
    "autogluon-tabular": [
        "torch==2.13.0",
        "autogluon.tabular[lightgbm,catboost,xgboost,fastai]==1.6.3",
    ],
    "deslib": ["deslib==0.3.7", "scikit-learn<1.6"],
    "phem": ["ribs==0.4.0", "numpy<2", "cma", "more_itertools", "typing_extensions", "matplotlib"],
    "release": ["-c", "constraints.txt", f"git+{Path.cwd().as_uri()}@e4e4322"],
}
# phem asks for packages that no longer build, and that its selectors do not use.
_WITHOUT_DEPENDENCIES = {"phem": "phem==0.0.0.2"}


def python_of(peer: str) -> Path:
    venv = Path(f"runs/{peer}-venv").absolute()
    python, finished = venv / "bin/python", venv / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        install = [python, "-m", "pip", "install", "-q"]
        subprocess.run([*install, *_REQUIREMENTS[peer]], check=True)
        if peer in _WITHOUT_DEPENDENCIES:
            subprocess.run([*install, "--no-deps", _WITHOUT_DEPENDENCIES[peer]], check=True)
        finished.touch()
    return python
