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
}


def python_of(peer: str) -> Path:
    venv = Path(f"runs/{peer}-venv").absolute()
    python, finished = venv / "bin/python", venv / "installed"
    if not finished.exists():
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *_REQUIREMENTS[peer]], check=True)
        finished.touch()
    return python
