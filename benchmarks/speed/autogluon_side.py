"""Runs in AutoGluon's own venv: for each line of input, select once and print the weights."""

import json
import sys

import numpy as np
from autogluon.core.metrics import accuracy
from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection

pool = np.load(sys.argv[1])
proba, y = pool["proba"], pool["y"]
for _ in sys.stdin:
    selector = EnsembleSelection(ensemble_size=50, problem_type="multiclass", metric=accuracy)
    selector.fit(list(proba), y)
    print(json.dumps(selector.weights_.tolist()), flush=True)
