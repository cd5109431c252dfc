"""Weka's trees as plain values. Each copies the arithmetic of its class, gaps included."""

import math

import numpy as np

from wekaens.base.voting import normalised
from wekaens.bridge.handles import field
from wekaens.bridge.jvm import JavaObject
from wekaens.core import plain
from wekaens.core.plain import Node


def random_tree(model: JavaObject) -> Node:
    header = field(model, "m_Info")
    has_classes = header.classAttribute().isNominal()
    is_nominal = [header.attribute(at).isNominal() for at in range(header.numAttributes())]

    def node(tree: JavaObject, above: Node) -> Node:
        if (counts := field(tree, "m_ClassDistribution")) is not None:
            values = np.array(counts)
            above = (values / values.sum() if len(values) > 1 else values).tolist()
        if (at := int(field(tree, "m_Attribute"))) < 0:
            return above
        children = [node(child, above) for child in field(tree, "m_Successors")]
        below = math.nextafter(float(field(tree, "m_SplitPoint")), -math.inf)  # it tests with <
        rule = list(range(len(children))) if is_nominal[at] else below
        # These take most of a forest's page, and a mean of probabilities needs few digits.
        shares = np.array(field(tree, "m_Prop")).round(7 if has_classes else 12).tolist()
        return plain.split(at, rule, children, shares)

    return node(field(model, "m_Tree"), None)


def stump(model: JavaObject) -> Node:
    """Its third leaf is for a missing value."""
    at, point = int(field(model, "m_AttIndex")), float(field(model, "m_SplitPoint"))
    column = field(model, "m_Instances").attribute(at)
    rule = (
        [int(code != point) for code in range(column.numValues())] if column.isNominal() else point
    )
    return plain.split(at, rule, np.array(field(model, "m_Distribution")).tolist(), [0, 0, 1])


def j48(model: JavaObject) -> Node:
    def node(tree: JavaObject) -> Node:
        test = field(tree, "m_localModel")
        counts = np.array(test.distribution().matrix())
        whole = normalised(counts.sum(axis=0)).tolist()
        if field(tree, "m_isLeaf"):
            return whole
        sons, at = list(field(tree, "m_sons")), int(test.attIndex())
        is_empty = np.array([bool(field(son, "m_isEmpty")) for son in sons])
        children = [
            whole if empty else node(son) for son, empty in zip(sons, is_empty, strict=True)
        ]
        is_nominal = field(tree, "m_train").attribute(at).isNominal()
        rule = list(range(len(sons))) if is_nominal else float(test.splitPoint())
        return plain.split(at, rule, children, counts.sum(axis=1) / counts.sum() * ~is_empty)

    return node(field(model, "m_root"))


def model_tree(node: JavaObject) -> Node:
    """Of M5P, whose leaves hold their smoothing, and whose filters leave no gaps."""
    if not node.isLeaf():
        children = [model_tree(node.leftNode()), model_tree(node.rightNode())]
        return plain.split(int(node.splitAtt()), float(node.splitVal()), children, [1, 0])
    line = node.getModel()
    slopes = {at: float(slope) for at, slope in enumerate(line.coefficients()) if slope}
    return plain.linear_leaf(float(line.intercept()), slopes)
