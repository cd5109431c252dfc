"""Caruana, Niculescu-Mizil, Crew and Ksikes (2004), Ensemble selection from libraries of models."""

from dataclasses import dataclass

import numpy as np

from wekaens.core.arrays import Bools
from wekaens.core.metrics import LOWER_IS_BETTER
from wekaens.core.parameters import Count, Share, Whole
from wekaens.core.predictions import Predictions, Selection
from wekaens.selection.losses import Metric, RunningLoss, running_loss
from wekaens.selection.scorer import DECIMALS
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class Greedy(Selector):
    """Forward selection with replacement (Caruana and others)."""

    steps: Count = 50
    metric: Metric = "brier"
    sorted_start: Whole = 0
    bags: Count = 1
    bag_fraction: Share = 0.5
    best_prefix: bool = True

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        members, most = len(predictions), self.most_members(predictions)
        loss = running_loss(predictions, self.metric)
        bag_size = max(round(self.bag_fraction * members), 1) if self.bags > 1 else members
        weights, evaluations = np.zeros(members), 0
        for _ in range(self.bags):
            picks, losses = self._climb(loss, rng.permutation(members) < bag_size, most)
            evaluations += bag_size * len(picks)
            if self.best_prefix:
                start = max(min(self.sorted_start, bag_size, most), 1)
                picks = picks[: start + int(np.argmin(losses[start - 1 :]))]
            weights += np.bincount(picks, minlength=members) / len(picks)
        kept = np.argsort(-weights, kind="stable")[:most]
        lowest = np.minimum.accumulate(losses)
        trace = lowest if self.metric in LOWER_IS_BETTER else 1 - lowest
        return predictions.choose(kept, weights[kept], evaluations=evaluations, trace=trace)

    def _climb(self, loss: RunningLoss, allowed: Bools, most: int) -> tuple[list[int], list[float]]:
        """The members added, and the loss after each."""
        loss.reset()
        picks: list[int] = []
        losses: list[float] = []
        start: list[int] = []
        while len(picks) < len(start) + self.steps:
            candidates = np.where(allowed, loss.losses().round(DECIMALS), np.inf)
            if not picks:
                count = min(self.sorted_start, allowed.sum(), most)
                start = np.argsort(candidates, kind="stable")[:count].tolist()
            pick = start[len(picks)] if len(picks) < len(start) else int(candidates.argmin())
            loss.add(pick)
            picks.append(pick)
            losses.append(float(candidates[pick]))
            if len(set(picks)) == most:
                allowed = np.bincount(picks, minlength=len(allowed)) > 0
        return picks, losses
