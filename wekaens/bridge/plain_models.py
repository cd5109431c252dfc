"""Weka's classifiers and filters as plain steps. A row here has a place for the class too."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

import jpype
import numpy as np

from wekaens.base.arrays import Floats
from wekaens.bridge import plain_trees
from wekaens.bridge.handles import class_name, field
from wekaens.bridge.jvm import JavaObject, java
from wekaens.bridge.serialization import copy_of
from wekaens.core import plain
from wekaens.core.derived import Derived
from wekaens.core.plain import Node, Step

# Each of their columns is a copy of one number, or a function of one label.
_COLUMN_BY_COLUMN = (
    *("NominalToBinary", "Remove", "RemoveByName", "RemoveUseless", "ReplaceMissingValues"),
    "AttributeSelection",
)
_ARITHMETIC = re.compile(r"(?:[-+*/(),<>\d. ]|A\b|MIN|MAX|MEAN|ifelse|abs|exp|log|sqrt)+")
_SIGMOID = "v < -45 ? 0 : v > 45 ? 1 : 1 / (1 + exp(-v))"
# The options that a translation follows, or that matter only in training. Any other is refused.
_HARMLESS = (
    "-output-debug-info -do-not-check-capabilities -num-decimal-places -batch-size -num-slots "
    "-additional-stats -print"
)
_OF_RANDOM_TREES = "-K -M -V -S -depth -N -B"
_KNOWN_OPTIONS = {
    "AdditiveRegression": "-S -I -A -W -resume",
    "ClassificationViaRegression": "-W",
    "FilteredClassifier": "-F -S -W -doNotCheckForModifiedClassAttribute",
    "J48": "-U -O -C -M -R -N -S -L -J -Q -doNotMakeSplitPointActualValue",
    "LinearRegression": "-S -C -R -minimal -use-qr",
    "Logistic": "-R -M -C -S",
    "LogitBoost": "-Q -P -L -H -Z -O -E -S -I -W -use-estimated-priors -resume",
    "M5P": "-N -U -M -L -R",
    "MultilayerPerceptron": "-L -M -N -V -S -E -H -B -C -I -R -D -resume",
    "RandomCommittee": "-S -I -W",
    "RandomForest": f"-P -O -I -attribute-importance {_OF_RANDOM_TREES}",
    "RandomTree": _OF_RANDOM_TREES,
}


def steps_of(model: JavaObject, outputs: int) -> list[Step]:
    if class_name(model) not in _MODELS:
        raise plain.untranslatable(class_name(model))
    _check_options(model)
    fallback = _FALLBACKS.get(class_name(model))
    if fallback and (simple := field(model, fallback)) is not None:
        return steps_of(simple, outputs)
    return _MODELS[class_name(model)](model, outputs)


def _check_options(model: JavaObject) -> None:
    """Those after -- belong to an inner model, which is checked by itself."""
    own = takewhile("--".__ne__, map(str, model.getOptions()))
    known = f"{_HARMLESS} {_KNOWN_OPTIONS.get(class_name(model), '')}".split()
    for word in own:
        if re.fullmatch(r"-[A-Za-z][\w-]*", word) and word not in known:
            raise plain.untranslatable(f"{class_name(model)} with {word}")


def _tree(translate: Callable[[JavaObject], Node]) -> Callable[[JavaObject, int], list[Step]]:
    return lambda model, outputs: [plain.trees([(0, translate(model))], [0] * outputs)]


def _zero_r(model: JavaObject, outputs: int) -> list[Step]:
    return [plain.trees([], field(model, "m_Counts") or [field(model, "m_ClassValue")])]


def _summed(members: Sequence[JavaObject], outputs: int) -> Step:
    return plain.models((steps_of(member, outputs) for member in members), "summed")


def _committee(model: JavaObject, outputs: int) -> list[Step]:
    members = field(model, "m_Classifiers")
    mean = "normalise" if outputs > 1 else f"v / {len(members)}"
    return [_summed(members, outputs), plain.each(mean)]


def _additive(model: JavaObject, outputs: int) -> list[Step]:
    start = float(field(model, "m_InitialPrediction"))
    if not field(model, "m_SuitableData"):
        return [plain.trees([], [start])]
    stages = _summed(field(model, "m_Classifiers"), 1)
    return [stages, plain.layer([[model.getShrinkage()]], [start])]


def _logit_boost(model: JavaObject, outputs: int) -> list[Step]:
    """Of two classes, only the first has trees, and the second their negative."""
    rounds, own = list(field(model, "m_Classifiers")), 1 if outputs == 2 else outputs
    sums = [[_summed([stage[label] for stage in rounds], 1)] for label in range(own)]
    weights = np.array([[1], [-1]]) if outputs == 2 else np.eye(outputs)
    weights = weights * model.getShrinkage() * (outputs - 1) / outputs
    start = field(model, "m_InitialFs")
    return [plain.models(sums, "beside"), plain.layer(weights, start), plain.each("softmax")]


def _via_regression(model: JavaObject, outputs: int) -> list[Step]:
    parts = (steps_of(one, 1) for one in field(model, "m_Classifiers"))
    clipped = plain.each("v > 1 ? 1 : v < 0 ? 0 : v")
    return [plain.models(parts, "beside"), clipped, plain.each("normalise")]


def _m5p(model: JavaObject, outputs: int) -> list[Step]:
    filters = (
        field(model, f"m_{name}") for name in ("replaceMissing", "nominalToBinary", "removeUseless")
    )
    root = plain_trees.model_tree(model.getM5RootNode())
    return [*filter_steps(list(filters)), plain.trees([(0, root)], [0])]


def _linear(weights: Floats, biases: Floats, class_index: int) -> Step:
    return plain.layer(np.insert(weights, class_index, 0, axis=1), biases)


def _logistic(model: JavaObject, outputs: int) -> list[Step]:
    names = ("m_ReplaceMissingValues", "m_AttFilter", "m_NominalToBinary")
    table = np.column_stack([np.array(model.coefficients()), np.zeros(len(model.coefficients()))])
    line = _linear(table[1:].T, table[0], int(field(model, "m_ClassIndex")))
    return [*filter_steps([field(model, name) for name in names]), line, plain.each("softmax")]


def _linear_regression(model: JavaObject, outputs: int) -> list[Step]:
    *slopes, constant = model.coefficients()
    filters = [field(model, "m_TransformFilter"), field(model, "m_MissingFilter")]
    return [*filter_steps(filters), plain.layer([slopes], [constant])]


def _simple_line(model: JavaObject, outputs: int) -> list[Step]:
    at, missing = int(model.getAttributeIndex()), float(field(model, "m_classMeanForMissing"))
    slopes = {at: float(model.getSlope())} if model.foundUsefulAttribute() else {}
    return [
        plain.trees([(0, plain.linear_leaf(float(model.getIntercept()), slopes, missing))], [0])
    ]


def _perceptron(model: JavaObject, outputs: int) -> list[Step]:
    if field(model, "m_useDefaultModel"):
        return _zero_r(field(model, "m_ZeroR"), outputs)
    steps = filter_steps(
        [field(model, "m_nominalToBinaryFilter")] * bool(model.getNominalToBinaryFilter())
    )
    bases, ranges = (np.array(field(model, f"m_attribute{name}")) for name in ("Bases", "Ranges"))
    inputs = [int(field(end, "m_link")) for end in field(model, "m_inputs")]
    scale = bool(model.getNormalizeAttributes())
    scaled = (
        Derived(at).then("standardised", bases[at] * scale, ranges[at] * scale or 1, gap=0)
        for at in inputs
    )
    steps.append(plain.columns(plain.formula(one, one.source) for one in scaled))
    layers, nodes = list[Step](), [end.getInputs()[0] for end in field(model, "m_outputs")]
    # From the outputs back, where each takes all before it.
    while class_name(nodes[0]) == "NeuralNode":
        weights = np.array(
            [np.array(node.getWeights())[: node.getNumInputs() + 1] for node in nodes]
        )
        is_linear = outputs == 1 and not layers
        squash = [] if is_linear else [plain.each(_SIGMOID)]
        layers[:0] = [plain.layer(weights[:, 1:], weights[:, 0]), *squash]
        nodes = list(nodes[0].getInputs())[: nodes[0].getNumInputs()]
    if outputs > 1:
        return [*steps, *layers, plain.each("normalise")]
    at = field(model, "m_instances").classIndex()
    back = [plain.layer([[ranges[at]]], [bases[at]])] * bool(model.getNormalizeNumericClass())
    return [*steps, *layers, *back]


def _filtered(model: JavaObject, outputs: int) -> list[Step]:
    return [*filter_steps([model.getFilter()]), *steps_of(model.getClassifier(), outputs)]


_MODELS: dict[str, Callable[[JavaObject, int], list[Step]]] = {
    "AdditiveRegression": _additive,
    "ClassificationViaRegression": _via_regression,
    "DecisionStump": _tree(plain_trees.stump),
    "FilteredClassifier": _filtered,
    "J48": _tree(plain_trees.j48),
    "LinearRegression": _linear_regression,
    "Logistic": _logistic,
    "LogitBoost": _logit_boost,
    "M5P": _m5p,
    "MultilayerPerceptron": _perceptron,
    "RandomCommittee": _committee,
    "RandomForest": _committee,
    "RandomTree": _tree(plain_trees.random_tree),
    "SimpleLinearRegression": _simple_line,
    "ZeroR": _zero_r,
}
# Where a class keeps the ZeroR that answers for it if the data had no feature.
_FALLBACKS = {"DecisionStump": "m_ZeroR", "LogitBoost": "m_ZeroR", "RandomTree": "m_zeroR"}


def filter_steps(filters: Sequence[JavaObject]) -> list[Step]:
    steps = []
    for one in filters:
        if class_name(one) == "MultiFilter":
            steps += filter_steps(list(one.getFilters()))
        elif class_name(one) == "MathExpression":
            steps.append(_arithmetic(one))
        elif class_name(one) == "AddClassification" and _only_adds_a_number(one):
            answer = steps_of(field(one, "m_ActualClassifier"), 1)
            steps.append(plain.models([[], answer], "beside"))
        elif class_name(one) in _COLUMN_BY_COLUMN and "PrincipalComp" not in " ".join(
            map(str, getattr(one, "getOptions", list)())
        ):
            steps.append(_by_trying(one))
        else:
            raise plain.untranslatable(f"the filter {class_name(one)}")
    return steps


def _only_adds_a_number(adder: JavaObject) -> bool:
    before, after = field(adder, "m_InputFormat"), adder.getOutputFormat()
    adds_one = after.numAttributes() == before.numAttributes() + 1
    return adds_one and adder.getOutputClassification() and before.classAttribute().isNumeric()


def _arithmetic(math: JavaObject) -> Step:
    if not _ARITHMETIC.fullmatch(text := str(math.getExpression())):
        raise plain.untranslatable(f"the expression {text}")
    formulas = []
    for at, stats in enumerate(field(math, "m_attStats")):
        own = plain.cell(at)
        is_chosen = field(math, "m_SelectCols").isInRange(at)
        if stats is not None and is_chosen and math.getOutputFormat().attribute(at).isNumeric():
            ends = {"MIN": float(stats.min), "MAX": float(stats.max), "MEAN": float(stats.mean)}
            named = {name: f"({value!r})".replace("nan", "NaN") for name, value in ends.items()}
            # JavaScript would take 010 for an octal number, and -- for one operator.
            words = re.findall(r"\d*\.?\d+\.?|\w+|\S", text)
            numbers = {word: repr(float(word)) for word in words if word[0] in "0123456789."}
            parts = (({"A": own} | named | numbers).get(word, word) for word in words)
            own = f"ismissing({own}) ? NaN : finite({' '.join(parts)})"
        formulas.append(own)
    return plain.columns(formulas)


def _by_trying(fitted: JavaObject) -> Step:
    """Find what each column is made from, by changing one value at a time."""
    fitted, header = copy_of(fitted), field(fitted, "m_InputFormat")

    def through(at: int, value: float) -> Floats:
        values = np.zeros(header.numAttributes())
        values[at] = value
        row = java("weka.core.DenseInstance")(1.0, jpype.JArray.of(values))
        row.setDataset(header)
        fitted.input(row)
        fitted.batchFinished()
        return np.array(fitted.output().toDoubleArray())

    usual = through(0, 0)
    formulas = [repr(float(value)).replace("nan", "NaN") for value in usual]
    for at in range(header.numAttributes()):
        labels = header.attribute(at).numValues()
        *found, gaps = (through(at, value) for value in [*range(labels or 2), np.nan])
        for place in np.flatnonzero((np.array([*found, gaps]) != usual).any(axis=0)):
            gap = None if np.isnan(gaps[place]) else float(gaps[place])
            table = (
                ("mean target", [row[place] for row in found])
                if labels
                else ("standardised", [0, 1])
            )
            formulas[place] = plain.formula(Derived(at).then(table[0], *table[1], gap=gap), at)
    return plain.columns(formulas)
