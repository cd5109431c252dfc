"""Cruz, Sabourin, Cavalcanti and Ren (2015), META-DES: a dynamic ensemble selection framework."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from wekaens.core.arrays import Bools, Floats
from wekaens.core.neighbours import Neighbours
from wekaens.core.parameters import Count, about
from wekaens.core.predictions import Predictions
from wekaens.core.voting import highest
from wekaens.selection.dynamic import DynamicSelector, Region


@dataclass(frozen=True, kw_only=True)
class MetaDes(DynamicSelector):
    """For each row, the members that a multinomial naive Bayes expects to be right."""

    profiles: Annotated[Count, about("Validation rows with the most similar answers.")] = 5

    def learn(self, regions: Iterator[Region]) -> dict[str, Any]:
        """That classifier's log odds are linear in the evidence, and come from two sums of it."""
        sums, counts = np.ones((2, 2 * self.k + self.profiles + 2)), np.zeros(2)
        for region in regions:
            pool, rows = region.validation, region.own_rows
            weights = pool.covered[:, rows] * pool.row_weights[rows]
            by_outcome = np.stack(
                [weights * ~pool.correct[:, rows], weights * pool.correct[:, rows]]
            )
            counts += by_outcome.sum(axis=(1, 2))
            sums += np.hstack(
                [np.tensordot(by_outcome, part, 2) for part in self._evidence(region)]
            )
        wrong, right = np.log(sums / sums.sum(axis=1, keepdims=True))
        priors = np.log(np.maximum(counts, 1e-300))
        return {"slopes": right - wrong, "intercept": priors[1] - priors[0]}

    def weigh(self, region: Region) -> Bools:
        log_odds, start = region.learnt["intercept"], 0
        for part in self._evidence(region):
            slopes = region.learnt["slopes"][start : start + part.shape[2]]
            log_odds, start = log_odds + np.einsum("mrf,f->mr", part, slopes), start + len(slopes)
        return log_odds > 0

    def _evidence(self, region: Region) -> Iterator[Floats]:
        """The paper's five sets of meta-features, each by [member, row, feature]."""
        pool = region.validation
        hits, on_truth, profiles = _of_validation(pool)
        asked = None if region.own_rows is not None else _profiles(region.proba)
        similar = profiles.nearest(asked, min(self.profiles, len(profiles))).rows
        if region.own_rows is not None:
            similar = similar[region.own_rows]
        yield hits.take(region.neighbours, axis=1)
        yield on_truth.take(region.neighbours, axis=1)
        yield _tenths(region.accuracies)[:, :, None]
        yield hits.take(similar[:, np.arange(self.profiles) % similar.shape[1]], axis=1)
        yield _tenths(highest(region.proba))[:, :, None]


def _tenths(shares: Floats) -> Floats:
    """A multinomial model takes counts."""
    return np.floor(10 * shares + 1e-9)


def _profiles(proba: Floats) -> Floats:
    """Each row's answers from all members."""
    return proba.swapaxes(0, 1).reshape(proba.shape[1], len(proba) * proba.shape[2])


@lru_cache(maxsize=1)
def _of_validation(pool: Predictions) -> tuple[Floats, Floats, Neighbours]:
    """Where a member does not cover a row, its accuracy stands in."""
    assert pool.features
    on_truth = pool.proba[:, np.arange(len(pool.y)), pool.y]
    hits, on_truth = (
        _tenths(np.where(pool.covered, x, pool.accuracies[:, None]))
        for x in (pool.correct, on_truth)
    )
    answers = _profiles(pool.proba)
    numeric = np.zeros(answers.shape[1], dtype=bool)
    return hits, on_truth, Neighbours(answers, numeric, pool.features.neighbours.units, scale=False)
