"""Caruana, Niculescu-Mizil, Crew and Ksikes (2004), Ensemble selection from libraries of models."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.base.errors import InputError
from wekaens.base.parameters import Count, Share, Whole
from wekaens.core.predictions import Predictions, Selection
from wekaens.metrics.catalogue import METRICS, Metric, MetricName
from wekaens.selection.losses import RunningLoss, running_loss
from wekaens.selection.scorer import DECIMALS
from wekaens.selection.selector import MaxBytes, Selector


@dataclass(frozen=True, kw_only=True)
class Greedy(Selector):
    """It adds, again and again, the member that improves the average most (Caruana and others).

    A member can be added many times, and its weight is how often it was.
    """

    needs_classes = False

    steps: Annotated[Count, "Members added, with replacement."] = 50
    metric: Annotated[MetricName, "What each step improves; rmse for numbers."] = "brier"
    sorted_start: Annotated[Whole, "Begin with so many of the best members."] = 0
    bags: Annotated[Count, "Searches to average."] = 1
    bag_fraction: Annotated[Share, "The share of the pool in each of them."] = 0.5
    best_prefix: Annotated[bool, "Drop the steps after the best one."] = True
    max_bytes: MaxBytes = None

    @property
    def heeds_positive(self) -> bool:
        return (
            self.metric == "auprc" or METRICS[self.metric].needs_positive or super().heeds_positive
        )

    def __post_init__(self) -> None:
        if self.max_bytes and (self.bags > 1 or self.sorted_start):
            raise ValueError("max_bytes takes neither bags nor a sorted start. Remove one.")

    def check_suits(self, is_regression: bool) -> None:
        if self.metric != Greedy.metric:
            METRICS[self.metric].check_suits(is_regression)

    def metric_for(self, predictions: Predictions) -> Metric:
        goal, own = predictions.goal, METRICS[self.metric]
        return METRICS[goal.metric] if goal and goal.metric and not own.for_regression else own

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection:
        members, most = len(predictions), self.most_members(predictions)
        metric = self.metric_for(predictions)
        if metric.needs_positive and predictions.positive is None:
            raise InputError(f"The metric {metric.name} needs a positive label. Name one.")
        loss = running_loss(predictions, metric)
        bag_size = max(round(self.bag_fraction * members), 1) if self.bags > 1 else members
        weights, evaluations = np.zeros(members), 0
        sizes = predictions.bytes_within(self.max_bytes)
        for _ in range(self.bags):
            picks, losses = self._climb(loss, rng.permutation(members) < bag_size, most, sizes)
            evaluations += bag_size * len(picks)
            order = picks if self.bags == 1 else []
            if self.best_prefix:
                start = max(min(self.sorted_start, bag_size, most), 1)
                picks = picks[: start + int(np.argmin(losses[start - 1 :]))]
            weights += np.bincount(picks, minlength=members) / len(picks)
        kept = np.argsort(-weights, kind="stable")[:most]
        lowest = np.minimum.accumulate(losses)
        trace = lowest if metric.lower_is_better else 1 - lowest
        return predictions.choose(
            kept, weights[kept], evaluations=evaluations, trace=trace, order=order
        )

    def _climb(
        self, loss: RunningLoss, allowed: Bools, most: int, sizes: Floats
    ) -> tuple[list[int], list[float]]:
        """The members added, and the loss after each."""
        loss.reset()
        picks: list[int] = []
        losses: list[float] = []
        start: list[int] = []
        while len(picks) < len(start) + self.steps:
            is_in = np.bincount(picks, minlength=len(allowed)) > 0
            fits = is_in | (sizes + sizes[is_in].sum() <= 1)
            candidates = np.where(allowed & fits, loss.losses().round(DECIMALS), np.inf)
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
