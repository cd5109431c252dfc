"""Selectors that do not search."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.core.parameters import Count, about
from wekaens.core.predictions import Predictions, Selection
from wekaens.core.voting import Vote
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class Alone(Selector):
    """For a pool of one learner, which needs validation rows only to set a threshold."""

    needs_classes = False

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        if len(predictions.y):
            return predictions.choose([0])
        return Selection(np.zeros(1, dtype=int), np.ones(1), "average", score=np.nan)


@dataclass(frozen=True, kw_only=True)
class All(Selector):
    """The whole pool, equally weighted."""

    needs_classes = False

    vote: Annotated[Vote, about("How the kept members vote.")] = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        return predictions.choose(range(self.most_members(predictions)), vote=self.vote)


@dataclass(frozen=True, kw_only=True)
class TopK(Selector):
    """The k most accurate members."""

    needs_classes = False

    k: Annotated[Count, about("How many to keep.")] = 5
    vote: Annotated[Vote, about("How the kept members vote.")] = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        ranked = np.argsort(-predictions.merits, kind="stable")
        kept = ranked[: min(self.k, self.most_members(predictions))]
        return predictions.choose(kept, vote=self.vote, evaluations=len(predictions), order=ranked)


@dataclass(frozen=True, kw_only=True)
class Best(Selector):
    """The most accurate member alone."""

    needs_classes = False

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        return predictions.choose([predictions.merits.argmax()], evaluations=len(predictions))


@dataclass(frozen=True, kw_only=True)
class RandomSubset(Selector):
    """k members drawn at random."""

    needs_classes = False

    k: Annotated[Count, about("How many to keep.")] = 5
    vote: Annotated[Vote, about("How the kept members vote.")] = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        kept = rng.permutation(len(predictions))[: min(self.k, self.most_members(predictions))]
        return predictions.choose(kept, vote=self.vote)
