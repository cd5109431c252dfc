"""A few small trees whose average gives a teacher's answers. docs/evidence has the measurements."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array

from wekaens.base import voting
from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.base.errors import PROGRESS, InputError, counted, log, option
from wekaens.core.units import centre_and_spread
from wekaens.distilling.binned import Binned
from wekaens.distilling.growing import gains_of_splits, grow, move_splits
from wekaens.distilling.made_up import made_up_rows
from wekaens.distilling.tree import Tree

# How many rows are made up.
_USUAL_ROWS, _MOST_FOR_A_ROW, _MOST_ROWS, _MOST_CELLS = 20_000, 50, 300_000, 2**25
_MOST_COLUMNS, _SHARE_OF_COLUMNS, _MOST_NODES_OF_A_TREE = 24, 0.8, 2001
# A real row counts as up to so many made-up ones.
_REAL_WEIGHT = 3.0


class _Settings(NamedTuple):
    bins: int
    most_trees: int
    # A leaf leans toward its last value, as if so many rows had that.
    ridge: float
    # How often all leaves are fitted again, and in how many of those rounds the splits move too.
    rounds: int
    moving_rounds: int


_OF_CLASSES, _OF_NUMBERS = _Settings(48, 18, 3.0, 4, 2), _Settings(255, 60, 40.0, 2, 0)
_RATE_OF_NUMBERS = 0.25


def teach(
    X: Floats,
    nominal: Bools,
    answer: Callable[[Floats], Floats],
    nodes: int,
    seed: int,
    most_trees: int | None = None,
    tells_progress: bool = False,
) -> list[Tree]:
    """Trees of at most so many nodes in all. `answer` gives probabilities, or a column of numbers.

    A label counts as its number, so that every split has two sides.
    """
    if nodes < 3:
        raise InputError(
            f"A budget of {counted(nodes, 'node')} is too small for one split, which needs 3. "
            f"Raise {option('max_nodes')}."
        )
    if len(X) < 5:
        raise InputError(f"{counted(len(X), 'row')} cannot show where the rows lie. Give more.")
    rng = np.random.default_rng(seed)
    most = min(_MOST_ROWS, max(_MOST_CELLS // X.shape[1], 2000))
    X = X[rng.permutation(len(X))[: most // 2]]
    count = max(min(_USUAL_ROWS, _MOST_FOR_A_ROW * len(X)), 2 * nodes)
    rows = np.vstack([X, made_up_rows(X, nominal, min(count, most), rng)])
    # The teacher knows the real rows by heart, and a pupil with room to spare would copy that.
    real_weight = np.clip(1.5 * len(X) / nodes, 1, _REAL_WEIGHT)
    weights = np.where(np.arange(len(rows)) < len(X), real_weight, 1.0)
    answers = answer(rows)
    weights[~voting.answers(answers)] = 1e-6  # where the teacher abstains
    pupil = _Pupil(rows, np.nan_to_num(answers), weights, rng)
    nodes = min(nodes, 2 * len(rows))  # more would only learn these rows by heart
    for share in pupil.learn(nodes, min(pupil.tree_count(nodes), most_trees or nodes)):
        if tells_progress:
            log.log(PROGRESS, f"Teaching [{'#' * round(30 * share):30}] {share:.0%}")
    return pupil.trees()


class _Pupil:
    def __init__(
        self, X: Floats, answers: Floats, weights: Floats, rng: np.random.Generator
    ) -> None:
        self._has_classes, self._weights, self._rng = answers.shape[1] > 1, weights, rng
        self._settings = _OF_CLASSES if self._has_classes else _OF_NUMBERS
        self._table = Binned(X, self._settings.bins)
        # Numbers are standardised, since the sums are in single precision.
        self._centre, self._spread = (
            (0.0, 1.0) if self._has_classes else centre_and_spread(answers[:, 0])
        )
        self._answers = (answers - self._centre) / self._spread
        # Each tree with its columns and each row's leaf; and the sum of all the trees' outputs.
        self._trees: list[tuple[Tree, Ints, Ints]] = []
        self._total = np.zeros_like(self._answers)

    def tree_count(self, nodes: int) -> int:
        """A leaf holds probabilities, so each tree must tell many classes apart by itself."""
        per_root = 0.4 / (self._answers.shape[1] / 2) ** 0.4 if self._has_classes else 1.5
        count = min(round(per_root * nodes**0.5), self._settings.most_trees, nodes // 7)
        return max(count, math.ceil(nodes / _MOST_NODES_OF_A_TREE))

    def learn(self, nodes: int, count: int) -> Iterator[float]:
        """It yields the share of its work that is done."""
        steps, chances = count * (1 + self._settings.rounds), self._chances_of_columns()
        for done in range(count):
            used = sum(len(tree.left) for tree, _, _ in self._trees)
            self._add_tree(chances, ((nodes - used) // (count - done) - 1) // 2, count)
            yield (done + 1) / steps
        for round_ in range(self._settings.rounds):
            for place in range(count):
                self._refit(place, round_ < self._settings.moving_rounds)
                yield ((round_ + 1) * count + place + 1) / steps

    def trees(self) -> list[Tree]:
        return [self._finished(tree) for tree, _, _ in self._trees]

    def _chances_of_columns(self) -> Floats:
        """A column that tells much by itself is drawn for more of the trees."""
        rows = self._rng.permutation(len(self._weights))[:5000]
        values = np.column_stack([self._answers[rows], np.ones(len(rows))])
        columns = np.arange(len(self._table.edges))
        gains = gains_of_splits(self._table.sums(rows, columns, 0 * rows, values))
        merits = np.sqrt(gains.max(axis=(0, 1, 3)).astype(float)) + 1e-6
        return (merits + merits.mean() / 2) / (1.5 * merits.sum())

    def _add_tree(self, chances: Floats, splits: int, count: int) -> None:
        width = max(
            min(round(_SHARE_OF_COLUMNS * len(chances)), _MOST_COLUMNS), min(len(chances), 3)
        )
        columns = np.sort(self._rng.choice(len(chances), width, replace=False, p=chances))
        if self._has_classes:  # what would make the average of the trees so far right
            lacking = targets = (len(self._trees) + 1) * self._answers - self._total
        else:  # a part of what the whole average still lacks, as in boosting
            lacking = self._answers - self._total / count
            targets = max(_RATE_OF_NUMBERS * count, min(count, 2)) * lacking
        # Of two classes, one tells all.
        telling = lacking[:, :1] if lacking.shape[1] == 2 else lacking
        tree, leaves = grow(self._table, columns, telling, self._weights, splits)
        tree.values = np.tile(self._answers.mean(axis=0), (len(tree.left), 1))
        self._fit_leaves(tree, leaves, targets)
        self._trees.append((tree, columns, leaves))

    def _refit(self, place: int, moves_splits: bool) -> None:
        tree, columns, leaves = self._trees[place]
        self._total -= tree.values[leaves]
        targets = len(self._trees) * self._answers - self._total
        if moves_splits:
            leaves = move_splits(tree, self._table, columns, targets, self._weights)
        self._fit_leaves(tree, leaves, targets)
        self._trees[place] = tree, columns, leaves

    def _fit_leaves(self, tree: Tree, leaves: Ints, targets: Floats) -> None:
        ridge, shape = self._settings.ridge, (len(tree.left), len(leaves))
        tree.weights = np.bincount(leaves, self._weights, len(tree.left)).astype(float)
        sums = csc_array((self._weights, leaves, np.arange(len(leaves) + 1)), shape) @ targets
        means = (sums + ridge * tree.values) / (tree.weights + ridge)[:, None]
        tree.values = _nearest_probabilities(means) if self._has_classes else means
        self._total += tree.values[leaves]

    def _finished(self, tree: Tree) -> Tree:
        """In the table's own units. With no gaps to learn from, one goes where most rows go."""
        for node in np.flatnonzero(tree.left >= 0)[::-1]:
            both = tree.weights[tree.left[node] :][:2]
            tree.weights[node] = both.sum()
            if not self._table.gappy[tree.feature[node]]:
                tree.missing_goes_left[node] = both[0] >= both[1]
        threshold = self._table.edges[tree.feature, tree.threshold.astype(int)]
        return replace(tree, threshold=threshold, values=tree.values * self._spread + self._centre)


def _nearest_probabilities(values: Floats) -> Floats:
    """Each row less the one number after which its positive values sum to 1."""
    falling = -np.sort(-values, axis=1)
    shift = ((falling.cumsum(axis=1) - 1) / np.arange(1, values.shape[1] + 1)).max(axis=1)
    return np.maximum(values - shift[:, None], 0)
