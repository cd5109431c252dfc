"""Which trained Weka objects change while they predict, and which cannot train side by side."""

import re
import threading
from contextlib import AbstractContextManager, nullcontext

from wekaens.bridge.handles import class_name, field, set_field
from wekaens.bridge.jvm import JavaObject

_ANY_CLASS = re.compile(r"\b[a-z]\w*(?:\.\w+)+")

# Prediction changes nothing in these, whatever their options, but for the one below. Most others
# pass each row through a filter that they own, and give wrong numbers, with no error, when two
# threads share them.
_SHAREABLE = {
    *("AdaBoostM1", "Bagging", "DecisionStump", "J48", "JRip", "NaiveBayes", "OneR", "PART"),
    *("RandomCommittee", "RandomForest", "RandomTree", "REPTree", "ZeroR"),
}
_DISCRETISING_BAYES = re.compile(r"NaiveBayes\b.* -D\b")
# These filters count rows, or look back at earlier ones. KStar caches between rows.
_REMEMBERING = re.compile(r"\.(AddID|TimeSeriesDelta|TimeSeriesTranslate|KStar)\b")
_one_at_a_time = threading.Lock()


def is_shareable(options: str) -> bool:
    """May several threads predict with one such model? `options` are spelt out in full."""
    classes = [name.rpartition(".")[2] for name in _ANY_CLASS.findall(options)]
    known = bool(classes) and _SHAREABLE.issuperset(classes)
    return known and not _DISCRETISING_BAYES.search(options)


def remembers_rows(options: str) -> bool:
    """Does an answer depend on the rows predicted before it?

    A distance widens its ranges by each row it sees. It uses them to normalise, unless it has -D,
    and for missing values.
    """
    harmless = "(?! -D)" if "ReplaceMissingValues" in options else ""
    widens = re.search(rf"weka\.core\.\w+Distance\b{harmless}", options)
    return bool(widens or _REMEMBERING.search(options))


def in_its_turn(options: str) -> AbstractContextManager[object]:
    """Around training. LibSVM and LibLINEAR each draw from one generator for the whole JVM."""
    return _one_at_a_time if re.search(r"\bLib(SVM|LINEAR)\b", options) else nullcontext()


def forget_last_row(one: JavaObject) -> None:
    """A perceptron and an expression keep the last row that they saw, and with it its table."""
    match class_name(one):
        case "MultilayerPerceptron":
            set_field(one, "m_currentInstance", None)
        case "MathExpression" if (helper := field(one, "m_InstancesHelper")) is not None:
            set_field(helper, "instance", None)
        case "FilteredClassifier":
            forget_last_row(one.getFilter())
            forget_last_row(one.getClassifier())
        case "AddClassification" if (inner := field(one, "m_ActualClassifier")) is not None:
            forget_last_row(inner)
        case "MultiFilter":
            for inner in one.getFilters():
                forget_last_row(inner)
        case "AdditiveRegression":
            for inner in list(field(one, "m_Classifiers") or ())[:1]:  # as a rescaled target has
                forget_last_row(inner)
