"""Runs in DESlib's venv: deslib_side.py POOL.npz. For each method named on a line of its input, it
fits and predicts from the pool's stored probabilities, and prints the labels."""

import json
import sys
from functools import partial

import numpy as np
from deslib.dcs import LCA, MCB, OLA
from deslib.des import DESKNN, DESP, KNOP, KNORAE, KNORAU, METADES
from sklearn.base import BaseEstimator, ClassifierMixin

METHODS = {"knora-e": KNORAE, "knora-u": KNORAU, "ola": OLA, "lca": LCA, "des-p": DESP}
METHODS |= {"meta-des": METADES, "knop": KNOP, "des-knn": DESKNN}
METHODS["mcb"] = partial(MCB, selection_method="best")  # by default it draws among near equals
pool = dict(np.load(sys.argv[1]))
place_of = {row.tobytes(): place for place, row in enumerate(np.vstack([pool["X"], pool["new_X"]]))}
last = {"X": np.empty(0), "places": None}


def places(X):
    """Looked up once for all members, so that they cost DESlib next to nothing."""
    if X is not last["X"]:
        last.update(X=X, places=np.array([place_of[row.tobytes()] for row in X]))
    return last["places"]


class Stored(ClassifierMixin, BaseEstimator):
    def __init__(self, proba=None):
        self.proba = proba
        self.classes_, self.labels_ = np.arange(proba.shape[1]), proba.argmax(axis=1)

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.labels_[places(X)]

    def predict_proba(self, X):
        return self.proba[places(X)]


members = [Stored(proba) for proba in np.concatenate([pool["proba"], pool["new_proba"]], axis=1)]
for line in sys.stdin:
    model = METHODS[line.strip()](members, k=7).fit(pool["X"], pool["y"])
    print(json.dumps(model.predict(pool["new_X"]).tolist()), flush=True)
