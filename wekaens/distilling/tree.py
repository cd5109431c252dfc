"""A small tree as plain arrays."""

from dataclasses import dataclass

from wekaens.base.arrays import Bools, Floats, Ints


@dataclass(eq=False)
class Tree:
    """Arrays by node. Node 0 is the root, and a node's right child follows its left one."""

    # -1 in a leaf.
    left: Ints
    feature: Ints
    # A value up to this goes left. While the tree is taught, it is the number of a bin.
    threshold: Floats
    missing_goes_left: Bools
    # By [node, output]. Only those of the leaves count.
    values: Floats
    # Of the rows that ended in each leaf.
    weights: Floats
