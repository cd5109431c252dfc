"""Runs in phem's venv: phem_side.py POOL.npz. For each method and seed on a line of its input, it
prints the weights that it finds for accuracy in 50 trials a member.

phem 0.0.0.2 has QDO-ES but not CMA-ES. For that, the package `cma` runs here with the authors'
settings, and phem scores each trial.
"""

import json
import sys

import cma
import numpy as np
from phem.base_utils.metrics import make_metric
from phem.framework.abstract_weighted_ensemble import AbstractWeightedEnsemble
from phem.methods.ensemble_selection.qdo.behavior_spaces import (
    get_bs_ensemble_size_and_loss_correlation,
)
from phem.methods.ensemble_selection.qdo.qdo_es import QDOEnsembleSelection
from sklearn.dummy import DummyClassifier
from sklearn.metrics import accuracy_score

STEPS, pool = 50, np.load(sys.argv[1])
proba, y = list(pool["proba"]), pool["y"]
metric = make_metric(accuracy_score, "accuracy", True, True, True, 1)


def qdo_es(seed):
    members = [DummyClassifier().fit(y[:, None], y) for _ in proba]
    space = get_bs_ensemble_size_and_loss_correlation()
    options = {"emitter_vars": {"crossover": "two_point_crossover"}, "n_jobs": 1}
    search = QDOEnsembleSelection(members, STEPS, metric, space, random_state=seed, **options)
    return search.ensemble_fit(proba, y).weights_


def cma_es(seed):
    def weights(point):
        counts = np.rint(STEPS * np.exp(point) / np.exp(point).sum())
        return counts / counts.sum() if counts.any() else np.full(len(point), 1 / len(point))

    def loss(shares):
        answers = AbstractWeightedEnsemble._ensemble_predict(proba, shares, False)
        return metric(y, answers, to_loss=True, checks=False)

    start = min(np.eye(len(proba)), key=loss)
    search = cma.CMAEvolutionStrategy(start, 0.2, {"seed": seed, "verbose": -9})
    for _ in range((STEPS - 1) * len(proba) // search.popsize):
        points = search.ask()
        search.tell(points, [loss(weights(point)) for point in points])
    return min(start, weights(search.result.xbest), key=loss)


for line in sys.stdin:
    method, seed = line.split()
    found = {"qdo-es": qdo_es, "cma-es": cma_es}[method](int(seed))
    print(json.dumps(found.tolist()), flush=True)
