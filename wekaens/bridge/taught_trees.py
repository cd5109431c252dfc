"""Taught trees as Weka's own RandomTree or REPTree."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import jpype
import numpy as np

from wekaens.bridge.classifiers import train
from wekaens.bridge.handles import private_field, set_field
from wekaens.bridge.jvm import JavaObject, java
from wekaens.bridge.reader import columns_of
from wekaens.bridge.rows import Rows, empty_instances
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.distilling.tree import Tree

_TREES = "weka.classifiers.trees"
# The field of a node that holds its answer.
_ANSWER = {"RandomTree": "m_ClassDistribution", "REPTree": "m_ClassProbs"}
TEACHABLE = tuple(_ANSWER)


def weka_trees(trees: Sequence[Tree], kind: str, header: JavaObject) -> list[JavaObject]:
    """Their own header calls every feature a number, so that a split on labels has two sides."""
    target, columns = int(header.classIndex()), list(columns_of(header))
    numeric = [one if at == target else Column(one.name) for at, one in enumerate(columns)]
    own_header = empty_instances(numeric, target)
    return [_weka_tree(tree, kind, own_header) for tree in trees]


def _weka_tree(tree: Tree, kind: str, header: JavaObject) -> JavaObject:
    model, node_class = java(f"{_TREES}.{kind}")(), f"{_TREES}.{kind}$Tree"
    (constructor := java(node_class).class_.getDeclaredConstructors()[0]).setAccessible(True)
    nodes, doubles = [constructor.newInstance(model) for _ in tree.left], jpype.JDouble[:]
    field_named = partial(private_field, node_class)
    sides, target = [doubles([0, 1]), doubles([1, 0])], int(header.classIndex())
    nothing = doubles(max(tree.values.shape[1], 2))
    for at, (node, left) in enumerate(zip(nodes, tree.left.tolist(), strict=True)):
        if kind == "REPTree":  # which prints these for each leaf
            field_named("m_Info").set(node, header)
            field_named("m_HoldOutDist").set(node, nothing)
        if left < 0:
            field_named("m_Attribute").setInt(node, -1)
            field_named(_ANSWER[kind]).set(node, doubles(tree.values[at]))
            field_named("m_Distribution").set(node, nothing)
            continue
        feature = int(tree.feature[at])
        field_named("m_Attribute").setInt(node, feature + (feature >= target))
        field_named("m_SplitPoint").setDouble(node, math.nextafter(tree.threshold[at], math.inf))
        field_named("m_Prop").set(node, sides[int(tree.missing_goes_left[at])])
        field_named("m_Successors").set(node, java(node_class)[:](nodes[left : left + 2]))
    set_field(model, "m_Tree", nodes[0])
    if kind == "RandomTree":
        set_field(model, "m_Info", header)
    return model


def empty_forest(header: JavaObject) -> JavaObject:
    """A RandomForest that counts as trained, and holds nothing of any real row."""
    numbers = [
        replace(one, weight=1, kind="nominal" if one.labels else "numeric")
        for one in columns_of(header)
    ]
    schema = Schema(tuple(numbers), int(header.classIndex()))
    rows = Rows.of(Dataset(schema, np.zeros((2, len(numbers))), np.ones(2)))
    return train(f"{_TREES}.RandomForest -I 1", rows)
