"""Finding the splits of one tree: best first, and then again with the leaves held fixed."""

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.distilling.binned import Binned
from wekaens.distilling.tree import Tree

_FEWEST_ROWS = 5


def gains_of_splits(sums: Floats) -> Floats:
    """How much each would lower the squared error. The last of the values is the weight."""
    whole = sums[:, -1:, :, -1:]
    on_left, on_right = sums[..., -1], whole[..., -1] - sums[..., -1]
    surplus = sums[..., :-1] - on_left[..., None] * (whole[..., :-1] / whole[..., -1:])
    gains = (
        np.einsum("...k,...k->...", surplus, surplus)
        * whole[..., -1]
        / np.maximum(on_left * on_right, 1e-9)
    )
    return np.where(np.minimum(on_left, on_right) < _FEWEST_ROWS, 0, gains)


def grow(
    table: Binned, columns: Ints, targets: Floats, weights: Floats, splits: int
) -> tuple[Tree, Ints]:
    """A tree of at most so many splits on these columns, with no values; and each row's leaf."""
    size, weighted = 2 * splits + 1, np.column_stack([targets * weights[:, None], weights])
    tree = Tree(
        np.full(size, -1),
        np.zeros(size, int),
        np.zeros(size),
        np.zeros(size, bool),
        np.zeros(size),
        np.zeros(size),
    )
    leaf, gains = np.zeros(len(weights), dtype=int), np.zeros(size)
    rows, fresh, count = np.arange(len(weights)), 0, 1
    while count < size:
        new = np.arange(fresh, count)
        found = gains_of_splits(table.sums(rows, columns, leaf[rows] - fresh, weighted[rows]))
        gains[new] = _take_the_best(tree, new, columns, found)
        # Several leaves are opened at once, but so few that it is nearly best first.
        opened = np.argsort(-gains, kind="stable")[: min(count // 6 + 1, (size - count) // 2)]
        if not len(opened := opened[gains[opened] > 1e-9]):
            break
        tree.left[opened], gains[opened] = count + 2 * np.arange(len(opened)), 0
        rows = np.flatnonzero(tree.left[leaf] >= 0)
        leaf[rows] = table.step(tree, rows, leaf[rows])
        fresh, count = count, count + 2 * len(opened)
    return Tree(*(array[:count] for array in vars(tree).values())), leaf


def _take_the_best(tree: Tree, nodes: Ints, columns: Ints, gains: Floats) -> Floats:
    """Give each of these nodes its split of the greatest gain. Returns those gains."""
    flat = gains.reshape(len(nodes), -1)
    side, column, last_bin = np.unravel_index(flat.argmax(axis=1), gains.shape[1:])
    tree.feature[nodes], tree.threshold[nodes] = columns[column], last_bin + 1
    tree.missing_goes_left[nodes] = side == 1
    return flat.max(axis=1)


def move_splits(tree: Tree, table: Binned, columns: Ints, targets: Floats, weights: Floats) -> Ints:
    """From the root down, each split sends rows to whichever subtree now serves them better.

    This is the alternating optimisation of Carreira-Perpiñán and Tavallali (2018). Unlike growing,
    it knows what the leaves can hold. Returns each row's leaf.
    """
    node, rows = np.zeros(len(weights), dtype=int), np.arange(len(weights))
    squares = (tree.values**2).sum(axis=1)
    while len(rows := rows[tree.left[node[rows]] >= 0]):
        left, right = (table.leaves(tree, rows, tree.left[node[rows]] + side) for side in (0, 1))
        along = np.einsum("rk,rk->r", targets[rows], tree.values[left] - tree.values[right])
        gain_on_left = weights[rows] * (2 * along - squares[left] + squares[right])
        inner, place = np.unique(node[rows], return_inverse=True)
        _take_the_best(
            tree, inner, columns, table.sums(rows, columns, place, gain_on_left[:, None])[..., 0]
        )
        node[rows] = table.step(tree, rows, node[rows])
    return node
