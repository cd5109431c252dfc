"""The rows that a tree learns from, with each number in a bin."""

import numpy as np
from scipy.sparse import csc_array

from wekaens.base.arrays import Floats, Ints
from wekaens.distilling.tree import Tree


class Binned:
    """Each number as its bin, from 1. Bin 0 is for missing values."""

    def __init__(self, X: Floats, count: int) -> None:
        self.count, self.gappy = count, np.isnan(X).sum(axis=0) > 0
        # By [column, bin]: the greatest value in it. A split after the last parts off the gaps.
        self.edges = np.full((X.shape[1], count), np.finfo(np.float32).max, dtype=float)
        self.bins = np.zeros(X.shape, dtype=np.uint8)
        for at, cells in enumerate(X.T):
            edges = _edges(cells[known := ~np.isnan(cells)], count - 2)
            self.edges[at, 1 : len(edges) + 1] = edges
            self.bins[known, at] = 1 + np.searchsorted(edges, cells[known])

    def step(self, tree: Tree, rows: Ints, nodes: Ints) -> Ints:
        cells = self.bins[rows, tree.feature[nodes]]
        goes_left = np.where(
            cells == 0, tree.missing_goes_left[nodes], cells <= tree.threshold[nodes]
        )
        return tree.left[nodes] + ~goes_left

    def leaves(self, tree: Tree, rows: Ints, nodes: Ints) -> Ints:
        """Where these rows end, if they start at these nodes."""
        nodes, moving = nodes.copy(), np.arange(len(rows))
        while len(moving := moving[tree.left[nodes[moving]] >= 0]):
            nodes[moving] = self.step(tree, rows[moving], nodes[moving])
        return nodes

    def sums(self, rows: Ints, columns: Ints, nodes: Ints, values: Floats) -> Floats:
        """Of these rows' values, by [node, side, column, bin, value]: those that would go left.

        Gaps go right on side 0, and left on side 1, which exists only where there are any. The
        last bin of the last side thus has all the rows of a node.
        """
        width, count = len(columns), nodes.max() + 1
        cells = self.bins[rows][:, columns] + np.arange(width, dtype=np.int32) * self.count
        cells += (nodes * width * self.count).astype(np.int32)[:, None]
        starts = np.arange(0, cells.size + 1, width, dtype=np.int32)
        shape = count * width * self.count, len(rows)
        marks = csc_array((np.ones(cells.size, np.float32), cells.ravel(), starts), shape)
        by_bin = (marks @ values.astype(np.float32)).reshape(count, 1, width, self.count, -1)
        left = np.cumsum(by_bin[..., 1:, :], axis=3)
        return (
            np.concatenate([left, left + by_bin[..., :1, :]], axis=1) if self.gappy.any() else left
        )


def _edges(cells: Floats, most: int) -> Floats:
    """Halfway between values."""
    distinct = np.unique(cells)
    middles = (distinct[1:] + distinct[:-1]) / 2
    if len(middles) <= most:
        return middles
    wanted = np.quantile(cells, np.linspace(0, 1, most + 2)[1:-1])
    return np.unique(middles[np.searchsorted(middles, wanted).clip(max=len(middles) - 1)])
