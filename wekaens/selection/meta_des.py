"""Cruz, Sabourin, Cavalcanti and Ren (2015), META-DES: a dynamic ensemble selection framework."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.parameters import Count
from wekaens.base.voting import highest
from wekaens.core.predictions import Predictions
from wekaens.selection.dynamic import DynamicSelector, Region, with_similar_answers


@dataclass(frozen=True, kw_only=True)
class MetaDes(DynamicSelector):
    """For each row, the members vote that a naive Bayes model expects to be right.

    That model learns from how each member did on the validation rows and their neighbours.
    """

    profiles: Annotated[Count, "Validation rows with the most similar answers."] = 5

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
        hits, on_truth = _of_validation(region.validation)
        similar = with_similar_answers(region, self.profiles).rows
        yield hits.take(region.neighbours, axis=1)
        yield on_truth.take(region.neighbours, axis=1)
        yield _tenths(region.accuracies)[:, :, None]
        yield hits.take(similar[:, np.arange(self.profiles) % similar.shape[1]], axis=1)
        yield _tenths(highest(region.proba))[:, :, None]


def _tenths(shares: Floats) -> Floats:
    """A multinomial model takes counts."""
    return np.floor(10 * shares + 1e-9)


@lru_cache(maxsize=1)
def _of_validation(pool: Predictions) -> tuple[Floats, Floats]:
    """Where a member does not cover a row, its accuracy stands in."""
    on_truth = pool.proba[:, np.arange(len(pool.y)), pool.y]
    hits, on_truth = (
        _tenths(np.where(pool.covered, x, pool.accuracies[:, None]))
        for x in (pool.correct, on_truth)
    )
    return hits, on_truth
