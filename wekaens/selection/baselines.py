"""Selectors that do not search."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.parameters import Count
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.budgets import those_that_fit
from wekaens.selection.selector import KeptVote, MaxBytes, Selector


@dataclass(frozen=True, kw_only=True)
class Alone(Selector):
    """It keeps the one learner of its pool, and needs validation rows only to set a threshold."""

    needs_classes = False

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        if len(predictions.y):
            return predictions.choose([0])
        return Selection(np.zeros(1, dtype=int), np.ones(1), "average", score=np.nan)


@dataclass(frozen=True, kw_only=True)
class All(Selector):
    """It keeps the whole pool, with equal weights."""

    needs_classes = False
    lacks = ("size", "max_nodes")

    vote: KeptVote = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        return predictions.choose(range(self.most_members(predictions)), vote=self.vote)


@dataclass(frozen=True, kw_only=True)
class TopK(Selector):
    """It keeps the k members that are most accurate alone."""

    needs_classes = False

    k: Annotated[Count, "How many to keep."] = 5
    vote: KeptVote = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        ranked = np.argsort(-predictions.merits, kind="stable")
        kept = ranked[: min(self.size or self.k, self.most_members(predictions))]
        return predictions.choose(kept, vote=self.vote, evaluations=len(predictions), order=ranked)


@dataclass(frozen=True, kw_only=True)
class Best(Selector):
    """It keeps only the most accurate member."""

    needs_classes = False
    lacks = ("size",)

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        return predictions.choose([predictions.merits.argmax()], evaluations=len(predictions))


@dataclass(frozen=True, kw_only=True)
class RandomSubset(Selector):
    """It keeps k members that are drawn at random."""

    needs_classes = False

    k: Annotated[Count | None, "How many to keep. Under a varied budget, all that fit."] = 5
    max_bytes: MaxBytes = None
    vote: KeptVote = "average"

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        order, most = rng.permutation(len(predictions)), self.most_members(predictions)
        shares = predictions.bytes_within(self.max_bytes), predictions.nodes_within(self.max_nodes)
        kept = those_that_fit(order.tolist(), *shares)[: min(self.size or self.k or most, most)]
        return predictions.choose(kept, vote=self.vote)
