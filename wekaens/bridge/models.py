"""Training one Weka classifier, and predicting with it from any thread."""

import re
from queue import SimpleQueue

import jpype
import numpy as np

from wekaens.bridge.handles import doubles_as_stream
from wekaens.bridge.instances import Table
from wekaens.bridge.jvm import JavaObject, java, java_errors, reason
from wekaens.bridge.options import CLASS_NAME, build, full_options
from wekaens.bridge.serialization import from_own_bytes, to_bytes
from wekaens.core.arrays import Floats

# Prediction changes nothing in these. Most others pass each row through a filter that they own,
# and give wrong numbers, with no error, when two threads share them.
_SHAREABLE = {
    *("AdaBoostM1", "Bagging", "DecisionStump", "J48", "JRip", "NaiveBayes", "OneR", "PART"),
    *("RandomCommittee", "RandomForest", "RandomTree", "REPTree", "ZeroR"),
}


def _remembers_rows(options: str) -> bool:
    """Does an answer depend on the rows predicted before it?

    A distance widens its ranges by each row it sees. It uses them to normalise, unless it has -D,
    and for missing values. KStar caches between rows.
    """
    harmless = "(?! -D)" if "ReplaceMissingValues" in options else ""
    return bool(re.search(rf"weka\.core\.\w+Distance\b{harmless}|lazy\.KStar", options))


class Model:
    """A trained classifier."""

    def __init__(self, classifier: JavaObject) -> None:
        self.classifier = classifier
        options = full_options(classifier)
        classes = [name.rpartition(".")[2] for name in CLASS_NAME.findall(options)]
        self._name = options.split()[0].rpartition(".")[2]
        self._shareable = bool(classes) and _SHAREABLE.issuperset(classes)
        self.remembers_rows = _remembers_rows(options)
        self._idle: SimpleQueue[JavaObject] = SimpleQueue()
        self._idle.put(classifier)
        self._copies = 1

    @classmethod
    def train(cls, options: str, table: Table) -> "Model":
        with java_errors(f"Training {options}"):
            classifier = build(options)
            classifier.buildClassifier(table.instances)
            return cls(classifier)

    def to_bytes(self) -> bytes:
        return to_bytes(self.classifier)

    def fresh(self) -> "Model":
        """A model whose predictions leave no trace in this one."""
        return Model(from_own_bytes(self.to_bytes())) if self.remembers_rows else self

    def lacks(self, threads: int) -> bool:
        return not self._shareable and self._copies < threads

    def reserve(self, threads: int) -> None:
        """Make and keep the copies that let so many threads predict at once, not in turn."""
        idle = self._idle.get()
        try:
            while self.lacks(threads):
                self._idle.put(from_own_bytes(to_bytes(idle)))
                self._copies += 1
        finally:
            self._idle.put(idle)

    def predict(self, table: Table) -> Floats:
        """Probabilities for all rows, whatever was predicted before."""
        return self.fresh().predict_next(table)

    def predict_next(self, table: Table) -> Floats:
        """Probabilities for rows that follow those predicted before."""
        if self._shareable:
            return self._distributions(self.classifier, table)
        classifier = self._idle.get()
        try:
            return self._distributions(classifier, table)
        finally:
            self._idle.put(classifier)

    def _distributions(self, classifier: JavaObject, table: Table) -> Floats:
        if not len(table):
            return np.empty((0, len(table.labels)))
        with java_errors(f"Predicting with {self._name}"):
            rows = classifier.distributionsForInstances(table.instances)
            # Java joins the rows, since JPype would hold the GIL to copy them one by one.
            cells = java("java.util.Arrays").stream(rows).flatMapToDouble(doubles_as_stream())
            proba = np.array(cells.toArray()).reshape(len(table), -1)
        if not np.isfinite(proba).all():  # Weka leaves such a row unclassified
            proba[~np.isfinite(proba).all(axis=1)] = 0
        return proba


def objection(options: str, table: Table) -> str | None:
    """Why a learner cannot take this data, if it cannot."""
    with java_errors(f"Checking {options}"):
        try:
            build(options).getCapabilities().testWithFail(table.instances)
        except jpype.JException as error:
            if not isinstance(error, java("weka.core.WekaException")):
                raise
            return reason(error).rpartition(": ")[2].rstrip("!.")
    return None
