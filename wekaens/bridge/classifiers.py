"""Training a Weka classifier, and getting its answers."""

import jpype
import numpy as np

from wekaens.bridge import handles
from wekaens.bridge.jvm import JavaObject, java, java_errors, reason
from wekaens.bridge.options import build
from wekaens.bridge.rows import Rows
from wekaens.core.arrays import Floats
from wekaens.core.errors import TrainingError

CLASSIFIER = "weka.classifiers.Classifier"


def train(options: str, rows: Rows) -> JavaObject:
    with java_errors(f"Training {options}"):
        classifier = build(options)
        classifier.buildClassifier(rows.instances)
        return classifier


def distributions(classifier: JavaObject, rows: Rows) -> Floats:
    """Row by row, inside Java. The committees' batch method hides failures behind zeros."""
    if not len(rows):
        return np.empty((0, rows.outputs))
    with java_errors(f"Predicting with {classifier.getClass().getSimpleName()}"):
        of_row = handles.method(
            CLASSIFIER, "distributionForInstance", "double[]", "weka.core.Instance"
        )
        answers = rows.instances.stream().map(handles.as_function(of_row.bindTo(classifier)))
        # Java joins the rows, since JPype would hold the GIL to copy them one by one.
        cells = answers.flatMapToDouble(handles.doubles_as_stream()).toArray()
        proba = np.array(cells).reshape(len(rows), -1)
    if not np.isfinite(proba).all():  # Weka leaves such a row unclassified
        if not rows.labels:
            raise TrainingError(f"{classifier.getClass().getSimpleName()} gives a row no number.")
        proba[~np.isfinite(proba).all(axis=1)] = 0
    return proba


def objection(options: str, rows: Rows) -> str | None:
    """Why a learner cannot take this data, if it cannot."""
    with java_errors(f"Checking {options}"):
        try:
            build(options).getCapabilities().testWithFail(rows.instances)
        except jpype.JException as error:
            if not isinstance(error, java("weka.core.WekaException")):
                raise
            return reason(error).rpartition(": ")[2].rstrip("!.")
    return None
