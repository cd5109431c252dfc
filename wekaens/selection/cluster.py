"""Giacinto, Roli and Fumera (2000), Design of effective multiple classifier systems by clustering
of classifiers."""

from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.counts import share
from wekaens.selection.ordering import LONGEST_PREFIX
from wekaens.selection.scorer import DECIMALS, scorer_for
from wekaens.selection.selector import KeptVote, Selector


@dataclass(frozen=True, kw_only=True)
class Cluster(Selector):
    """It clusters the members that err on the same rows, and keeps one from each cluster.

    Members are clustered by their double faults, with complete linkage, and each cluster gives the
    member farthest from the others. Every number of clusters is tried, and the one whose vote
    validates best is taken.
    """

    vote: KeptVote = "majority"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        from scipy.cluster.hierarchy import cut_tree, linkage

        if len(predictions) == 1:
            return predictions.choose([0], vote=self.vote)
        distances = 1 - _double_faults(predictions)
        tree = linkage(distances[np.triu_indices(len(predictions), k=1)], "complete")
        most = min(self.max_size or LONGEST_PREFIX, len(predictions))
        cuts = cut_tree(tree).T[::-1][:most]  # from one cluster up
        subsets = np.array([_one_of_each(cut, distances, predictions.merits) for cut in cuts])
        scores = scorer_for(predictions, self.vote).merits(subsets)
        trace = np.maximum.accumulate(scores)
        return predictions.choose(
            subsets[scores.argmax()], vote=self.vote, evaluations=most, trace=trace
        )


def _double_faults(predictions: Predictions) -> Floats:
    """For every two members: of the rows that both cover, the share on which both are wrong."""
    covered, weights = predictions.covered, predictions.row_weights
    wrong = covered & ~predictions.correct
    return share(wrong * weights @ wrong.T, covered * weights @ covered.T).round(DECIMALS)


def _one_of_each(clusters: Ints, distances: Floats, merits: Floats) -> Bools:
    """The member farthest from those of the other clusters; of equals, the best alone."""
    remoteness = (distances * (clusters[:, None] != clusters)).sum(axis=1).round(DECIMALS)
    order = np.lexsort((-merits, -remoteness))
    _, first = np.unique(clusters[order], return_index=True)
    return np.isin(np.arange(len(clusters)), order[first])
