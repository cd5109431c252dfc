"""Work that a sweep's settings share: the first members of a committee, and IBk's one search."""

import re

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.options import build, full_options
from wekaens.bridge.rows import Rows
from wekaens.bridge.state import remembers_rows

# Each draws its members' seeds in order, and tests find its prefix equal to separate training.
_COMMITTEE = re.compile(
    r"weka\.classifiers\.\w+\.(AdaBoostM1|Bagging|LogitBoost|RandomCommittee|RandomForest)\b"
)
# These options look at all members at once, or keep state for more of them.
_OF_THE_WHOLE = {"-O", "-store-out-of-bag-predictions", "-output-out-of-bag-complexity-statistics"}
_OF_THE_WHOLE |= {"-resume", "-attribute-importance"}
_COUNTS = ("m_NumIterationsPerformed", "m_NumItsThisSession", "m_NumGenerated", "m_NumItsPerformed")


def has_prefixes(options: str) -> bool:
    """Is a model with a lower -I the start of one with a higher?"""
    if not _COMMITTEE.match(options) or _OF_THE_WHOLE & set(options.split()):
        return False
    return not remembers_rows(full_options(build(options)))  # the models share their members


def prefix_of(larger: JavaObject, options: str) -> JavaObject:
    """What these options would train. It shares its members with the larger model."""
    smaller = build(options)
    count = smaller.getNumIterations()
    for field in _fields(larger):
        name, value = str(field.getName()), field.get(larger)
        if name in _COUNTS:
            field.setInt(smaller, min(value, count))
        elif name in ("m_Classifiers", "m_Betas") and value is not None:
            field.set(smaller, _first(value, count))
        elif name != "m_NumIterations":
            field.set(smaller, value)
    return smaller


def _fields(model: JavaObject) -> list[JavaObject]:
    fields, kind = [], model.getClass()
    while kind is not None:
        own = kind.getDeclaredFields()
        fields += [
            f for f in own if not java("java.lang.reflect.Modifier").isStatic(f.getModifiers())
        ]
        kind = kind.getSuperclass()
    for field in fields:
        field.setAccessible(True)
    return fields


def _first(members: JavaObject, count: int) -> JavaObject:
    count = min(count, len(members))
    if isinstance(members, java("java.util.ArrayList")):
        return java("java.util.ArrayList")(members.subList(0, count))
    return java("java.util.Arrays").copyOf(members, count)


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
