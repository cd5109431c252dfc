"""Training a Weka classifier, and getting its answers."""

import re
from functools import cache

import jpype
import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import TrainingError
from wekaens.bridge import handles
from wekaens.bridge.handles import class_name
from wekaens.bridge.jvm import JavaObject, java, java_errors, reason
from wekaens.bridge.options import build
from wekaens.bridge.rows import Rows
from wekaens.bridge.state import in_its_turn
from wekaens.core.units import centre_and_spread, is_far_from_zero

CLASSIFIER = "weka.classifiers.Classifier"
_INSTANCE = "weka.core.Instance"
_ADDITIVE = "weka.classifiers.meta.AdditiveRegression"
_REDUCED_ERROR = re.compile(r"\.(J48|PART)( --)?( -[A-Z]\w*| [\d.]+)* -R\b")
_BUFFER = "java.nio.DoubleBuffer"


def train(options: str, rows: Rows) -> JavaObject:
    with java_errors(f"Training {options}"), in_its_turn(options):
        classifier = build(options)
        if _REDUCED_ERROR.search(options):
            raise TrainingError(
                "-R of J48 and PART fails in Weka 3.9.7 itself, though it worked in 3.9.6. REPTree "
                "prunes by reduced error too"
            )
        classifier.buildClassifier(_as_it_takes(classifier, rows))
        return classifier


def _as_it_takes(classifier: JavaObject, rows: Rows) -> JavaObject:
    """Weka would refuse weighted columns to a learner that does not heed their weights."""
    instances = rows.instances
    if isinstance(classifier, java("weka.core.WeightedAttributesHandler")) or not _has_weights(
        instances
    ):
        return instances
    plain = java("weka.core.Instances")(instances)
    for at in range(plain.numAttributes()):
        plain.setAttributeWeight(jpype.JInt(at), 1.0)
    return plain


def _has_weights(instances: JavaObject) -> bool:
    return not instances.allAttributeWeightsIdentical() or instances.attribute(0).weight() != 1


def train_in_plain_unit(options: str, rows: Rows) -> JavaObject:
    """Train on a rescaled target, inside the one class of Weka's that can scale an answer back."""
    centre, spread = centre_and_spread(rows.y)
    # A target near zero keeps its sign, since a learner may take its logarithm.
    centre = centre if is_far_from_zero(rows.y) else 0.0
    wrapper = train(f"{_ADDITIVE} -I 1 -W weka.classifiers.rules.ZeroR", rows)
    wrapper.setShrinkage(spread)
    handles.private_field(_ADDITIVE, "m_InitialPrediction").setDouble(wrapper, centre)
    stages = handles.field(wrapper, "m_Classifiers")
    stages.clear()
    stages.add(train(options, rows.with_target((rows.y - centre) / spread)))
    wrapper.setClassifier(build(options))  # by which it is known whether threads may share it
    return wrapper


def distributions(classifier: JavaObject, rows: Rows) -> Floats:
    """Row by row, inside Java. The committees' batch method hides failures behind zeros."""
    if not len(rows):
        return np.empty((0, rows.outputs))
    name = class_name(classifier)
    with java_errors(f"Predicting with {name}"):
        cells = java(_BUFFER).allocate(len(rows) * rows.outputs)
        _prediction_loop().invokeWithArguments(rows.instances, cells, classifier)
        if cells.hasRemaining():
            raise TrainingError(f"{name} does not give a probability for every class.")
        proba = np.array(cells.array()).reshape(len(rows), rows.outputs)
    if not np.isfinite(proba).all():  # Weka leaves such a row unclassified
        if rows.is_regression:
            raise TrainingError(f"{name} gives a row no number.")
        proba[~np.isfinite(proba).all(axis=1)] = 0
    return proba


@cache
def _prediction_loop() -> JavaObject:
    """`for (row : rows) cells.put(classifier.distributionForInstance(row))`.

    A stream would call a proxy for each row, and two threads then run little faster than one.
    """
    combinators = handles.handles()
    of_row = handles.method(CLASSIFIER, "distributionForInstance", "double[]", _INSTANCE)
    step = combinators.collectArguments(
        handles.method(_BUFFER, "put", _BUFFER, "double[]"), 1, of_row
    )
    step = step.asType(handles.signature("void", _BUFFER, CLASSIFIER, _INSTANCE))
    # A loop's body takes the row, and then the loop's own arguments.
    arguments = handles.signature("void", _INSTANCE, "java.lang.Iterable", _BUFFER, CLASSIFIER)
    body = combinators.permuteArguments(step, arguments, 2, 3, 0)
    return combinators.iteratedLoop(None, None, body)


def nodes(classifier: JavaObject) -> int | None:
    """Of a tree, or of a committee or bag of trees."""
    if not isinstance(classifier, java("weka.core.PartitionGenerator")):
        return None
    try:
        return int(classifier.numElements())
    except java("java.lang.Exception"):  # its own members are no trees
        return None


def log_odds(classifier: JavaObject) -> dict[str, float]:
    """Of a Logistic with two labels: each input's coefficient for the first of them."""
    if not isinstance(classifier, java("weka.classifiers.functions.Logistic")):
        return {}
    header = handles.field(classifier, "m_structure")
    places = [at for at in range(header.numAttributes()) if at != header.classIndex()]
    slopes = np.array(classifier.coefficients())[1:, 0].tolist()
    return {str(header.attribute(at).name()): b for at, b in zip(places, slopes, strict=True)}


def suits(options: str, is_regression: bool) -> bool:
    kinds = java("weka.core.Capabilities$Capability")
    with java_errors(f"Checking {options}"):
        handles_kind = build(options).getCapabilities().handles
        return bool(handles_kind(kinds.NUMERIC_CLASS if is_regression else kinds.BINARY_CLASS))


def boosted_members(options: str, rounds: int, rows: Rows) -> list[JavaObject]:
    """The classifiers of AdaBoostM1 over this learner. It may stop before its last round."""
    name, _, flags = options.strip().partition(" ")
    boosted = train(f"weka.classifiers.meta.AdaBoostM1 -I {rounds} -W {name} -- {flags}", rows)
    done = int(handles.field(boosted, "m_NumIterationsPerformed"))
    return list(handles.field(boosted, "m_Classifiers"))[:done]


def objection(options: str, rows: Rows) -> str | None:
    """Why a learner cannot take this data, if it cannot."""
    with java_errors(f"Checking {options}"):
        try:
            (built := build(options)).getCapabilities().testWithFail(_as_it_takes(built, rows))
        except jpype.JException as error:
            if not isinstance(error, java("weka.core.WekaException")):
                raise
            return reason(error).rpartition(": ")[2].rstrip("!.")
    return None
