"""IBk's answers for every lower K, from one search for neighbours."""

import re

import numpy as np

from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.rows import Rows
from wekaens.core.arrays import Floats

# Only in the form of the pool `hsdu`, in which no answer depends on the rows before it.
_PLAIN_IBK = re.compile(
    r"weka\.classifiers\.meta\.FilteredClassifier -F \"weka\.filters\.MultiFilter"
    r" -F \S+\.ReplaceMissingValues -F \S+\.Normalize\" -W weka\.classifiers\.lazy\.IBk --"
    r" -A \"\S+\.LinearNNSearch -A \\\"weka\.core\.EuclideanDistance -D\\\"\""
)


def is_plain_ibk(options: str) -> bool:
    return bool(_PLAIN_IBK.fullmatch(options))


class NeighbourVotes:
    """For classes, and for training rows of weight 1: the order of a sum then does not matter."""

    def __init__(self, model: JavaObject, rows: Rows) -> None:
        ibk, self._classes = model.getClassifier(), rows.outputs
        self._stored, self._found = int(ibk.getNumTraining()), []
        search = ibk.getNearestNeighbourSearchAlgorithm()
        distance = search.getDistanceFunction().distance
        with java_errors("Predicting with IBk"):
            for row in java("weka.filters.Filter").useFilter(rows.instances, model.getFilter()):
                nearest = search.kNearestNeighbours(row, ibk.getKNN())
                # Weka finds ties among the squares, and two of those can have the same root.
                squares = np.array([distance(row, other, np.inf) for other in nearest])
                classes = np.array(nearest.attributeToDoubleArray(nearest.classIndex()), dtype=int)
                self._found.append((squares, classes))

    def distributions(self, model: JavaObject) -> Floats:
        k, counts = model.getClassifier().getKNN(), []
        for squares, classes in self._found:
            is_near = squares <= np.sort(squares)[:k][-1]
            counts.append(np.bincount(classes[is_near], minlength=self._classes))
        votes = np.array(counts)
        # Weka starts from a small prior and adds the votes one by one, rounding each time.
        ones = np.ones(votes.sum(axis=1).max())
        for_class, for_all = (np.cumsum([n / self._stored, *ones]) for n in (1, self._classes))
        return for_class[votes] / for_all[votes.sum(axis=1), None]
