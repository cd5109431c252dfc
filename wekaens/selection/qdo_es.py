"""Purucker, Schneider, Anastacio, Beel, Bischl and Hoos (2023), Q(D)O-ES: population-based quality
(diversity) optimisation for post hoc ensemble selection in AutoML.

An ensemble is a count for each member. Its niche comes from its size and from how its members'
losses correlate, and each niche keeps its best ensemble as a parent for the next.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.parameters import Count
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.counts import share
from wekaens.selection.scorer import BestWeights, heaviest
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class QdoEs(Selector):
    """It evolves ensembles of many sizes and degrees of diversity, and keeps the best.

    An ensemble's niche comes from its size, and from how its members' losses correlate. Crossover
    and mutation have fixed chances, where the authors' package phem adapts them.
    """

    needs_classes = False

    steps: Annotated[Count, "Trials for each member of the pool."] = 50
    batch: Annotated[Count, "Trials in a generation."] = 40
    grid: Annotated[Count, "Niches along size, and along correlation."] = 7

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        members, most = len(predictions), self.most_members(predictions)
        best, correlations = BestWeights(predictions), _loss_correlations(predictions)
        elites = np.eye(members, dtype=np.int32)
        merits, seen = best.offer(elites), np.empty((0, 2))
        for done in range(members, self.steps * members, self.batch):
            count = min(self.batch, self.steps * members - done)
            children = heaviest(_children(elites, merits, count, rng), most)
            seen = np.vstack([seen, _behaviour(children, correlations)])
            elites, merits = np.vstack([elites, children]), np.append(merits, best.offer(children))
            kept = self._best_of_each_niche(_behaviour(elites, correlations), merits, seen)
            elites, merits = elites[kept], merits[kept]
        best.offer(heaviest(elites.sum(axis=0, keepdims=True, dtype=np.int32), most))
        return best.selection()

    def _best_of_each_niche(self, behaviour: Floats, merits: Floats, seen: Floats) -> Ints:
        """The niches' borders slide, so that each has had about as many trials."""
        borders = np.quantile(seen, np.arange(1, self.grid) / self.grid, axis=0)
        niches = (behaviour[:, None] > borders).sum(axis=1) @ [self.grid, 1]
        order = np.argsort(-merits, kind="stable")
        return order[np.unique(niches[order], return_index=True)[1]]


def _children(elites: Ints, merits: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Half come by two-point crossover. The others, and half of those, gain a member."""
    mothers, fathers = rng.integers(len(elites), size=(2, count))
    mothers[rng.random(count) < 0.5] = merits.argmax()
    places, is_crossed = np.arange(elites.shape[1]), rng.random(count) < 0.5
    start, stop = np.sort(rng.integers(len(places) + 1, size=(2, count, 1)), axis=0)
    from_father = is_crossed[:, None] & (start <= places) & (places < stop)
    children = np.where(from_father, elites[fathers], elites[mothers])
    is_same = (children == elites[mothers]).all(axis=1) | (children == elites[fathers]).all(axis=1)
    gains = is_same | ~children.any(axis=1) | (rng.random(count) < 0.5)
    children[np.arange(count), rng.integers(len(places), size=count)] += gains
    return children


def _behaviour(counts: Ints, correlations: Floats) -> Floats:
    """Each ensemble's size, and the mean correlation over its pairs of members."""
    used = (counts > 0).astype(float)
    sizes = used.sum(axis=1)
    mean = share((used @ correlations * used).sum(axis=1), sizes * (sizes - 1))
    return np.column_stack([sizes, mean.round(9)])


def _loss_correlations(predictions: Predictions) -> Floats:
    """Absolute, and 0 on the diagonal. A row that a member does not cover adds nothing."""
    proba, y, covered = predictions.proba, predictions.y, predictions.covered
    losses = proba[..., 0] - y if predictions.is_regression else 1 - proba[:, np.arange(len(y)), y]
    losses, weights = np.nan_to_num(losses), covered * predictions.row_weights
    means = share((losses * weights).sum(axis=1), weights.sum(axis=1))
    centred = (losses - means[:, None]) * np.sqrt(weights)
    lengths = np.linalg.norm(centred, axis=1)
    return np.abs(share(centred @ centred.T, np.outer(lengths, lengths))) * (1 - np.eye(len(proba)))
