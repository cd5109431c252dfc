"""Fitting a pool: every setting is one unit on the queue, and each learner's best is kept."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import numpy as np

from wekaens.bridge.queue import Lane
from wekaens.core.arrays import Floats
from wekaens.core.dataset import Dataset
from wekaens.core.errors import HeapFullError, TrainingError
from wekaens.core.listener import Listener
from wekaens.core.predictions import Member, Predictions
from wekaens.core.voting import most_probable
from wekaens.ensemble.pool import Candidate, Pool, Setting
from wekaens.ensemble.validation import Validation
from wekaens.learners.learner import FilteredModel, Learner

# Rough relative costs. Starting the slow learners first keeps cores busy to the end.
_COSTS = {
    "SMO": 9,
    "MultilayerPerceptron": 8,
    "RandomForest": 7,
    "AdaBoostM1|Bagging|LogitBoost|SimpleLogistic|LMT": 6,
    "RandomSubSpace|RandomCommittee|JRip|PART|IBk": 5,
    "Logistic|DecisionTable|J48": 4,
}

_LARGEST_NUMBER = 1e150
_ONLY_COMPARES = re.compile(r"weka\.classifiers\.(rules\.|trees\.(?!LMT|M5P|Hoeffding))")

Kept = TypeVar("Kept")
Keep = Callable[[Learner, list[FilteredModel]], Kept]


@dataclass(frozen=True, eq=False)
class FittedPool(Generic[Kept]):
    members: tuple[Member, ...]
    kept: list[Kept]
    # Without rows, if the pool has no validation.
    validation: Predictions
    left_out: tuple[str, ...]


@dataclass(eq=False)
class _Trained:
    """One setting of a contest, validated."""

    index: int
    merit: float
    models: list[FilteredModel]
    proba: Floats

    def beats(self, other: "_Trained | None") -> bool:
        """A tie goes to the earlier setting."""
        if other is None or self.merit > other.merit:
            return True
        return self.merit == other.merit and self.index < other.index


@dataclass(eq=False)
class _Contest:
    """The settings that compete for one place in the pool."""

    candidate: Candidate
    settings: list[Setting]
    bag: int
    finished: int = 0
    best: _Trained | None = None
    member: Member | None = None
    kept: Any = None
    failures: dict[int, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    @contextmanager
    def attempt(self, index: int) -> Iterator[None]:
        """A setting that cannot be trained on this data is left out; a full heap is a failure."""
        try:
            yield
        except HeapFullError:
            raise
        except TrainingError as error:
            self.failures[index] = str(error)


def fit_pool(
    pool: Pool,
    data: Dataset,
    seed: int,
    lane: Lane,
    keep: Keep[Kept],
    listener: Listener | None = None,
) -> FittedPool[Kept]:
    """Filter, train and validate. Each member's models go to `keep`, and then leave memory."""
    validation = Validation(pool, data, seed, lane)
    contests, left_out = lane.call(lambda: _contests(pool, data, validation))
    trainer = _Trainer(validation, seed, keep, _Progress(len(contests), listener or Listener()))
    if pool.schedule == "paper":
        rounds = [[contest] for contest in contests]
    else:
        rounds = [sorted(contests, key=lambda contest: -_cost(contest.candidate))]
    for together in rounds:
        units = [(one, index) for one in together for index in reversed(range(len(one.settings)))]
        lane.map(trainer.run, units)
    left_out += [text for one in contests for _, text in sorted(one.failures.items())]
    placed = [(one.member, one.best, one.kept) for one in contests if one.member and one.best]
    if not placed:
        raise TrainingError(f"{left_out[0].rstrip('.')}. Choose another learner or other options.")
    members = _with_distinct_names([member for member, _, _ in placed])
    predictions = Predictions(
        np.array([best.proba for _, best, _ in placed]),
        trainer.y,
        validation.rows.labels,
        tuple(member.name for member in members),
        trainer.weights,
        partial=pool.validation == "out-of-bag",
        positive=data.header.positive_index,
    )
    kept = [item for _, _, item in placed]
    return FittedPool(members, kept, predictions, tuple(dict.fromkeys(left_out)))


def _overflow(data: Dataset) -> str | None:
    """Learners that scale or square such numbers can loop for ever."""
    sizes = abs(data.values) > _LARGEST_NUMBER
    columns = np.flatnonzero(sizes.sum(axis=0))
    if not len(columns):
        return None
    name = data.header.columns[columns[0]].name
    return (
        f"column {name!r} holds numbers beyond {_LARGEST_NUMBER:g}; rescale it, or write ? for them"
    )


def _contests(
    pool: Pool, data: Dataset, validation: Validation
) -> tuple[list[_Contest], list[str]]:
    contests, left_out, overflow = [], [], _overflow(data)
    rows = validation.parts(0)[0].source
    for candidate in pool.learners:
        reason = None if _ONLY_COMPARES.match(candidate.learner.options) else overflow
        if candidate.max_columns and rows.features > candidate.max_columns:
            reason = f"it would be too slow on more than {candidate.max_columns:,} features"
        if reason := reason or candidate.learner.objection(rows):
            left_out.append(f"{candidate.title} cannot take this data: {reason}.")
            continue
        settings = candidate.settings()
        groups = [[setting] for setting in settings] if pool.keep == "all" else [settings]
        bags = range(max(pool.bags, 1))
        contests += [_Contest(candidate, group, bag) for group in groups for bag in bags]
    return contests, left_out


def _cost(candidate: Candidate) -> int:
    options = candidate.learner.options
    return max((cost for name, cost in _COSTS.items() if re.search(name, options)), default=0)


def _with_distinct_names(members: list[Member]) -> tuple[Member, ...]:
    total, seen = Counter(member.name for member in members), Counter[str]()
    named = []
    for member in members:
        seen[member.name] += 1
        number = f" #{seen[member.name]}" if total[member.name] > 1 else ""
        named.append(replace(member, name=member.name + number))
    return tuple(named)


class _Progress:
    def __init__(self, total: int, listener: Listener) -> None:
        self._total, self._listener = total, listener
        self._scores: list[tuple[float, str]] = []

    def add(self, name: str, score: float) -> None:
        self._scores.append((score, name))
        best, leader = max(self._scores)
        so_far = "" if np.isnan(best) else f"; the best so far validates at {best:.2%} ({leader})"
        self._listener.progress(f"{len(self._scores)}/{self._total} learners trained{so_far}")


class _Trainer:
    def __init__(
        self, validation: Validation, seed: int, keep: Keep[Any], progress: _Progress
    ) -> None:
        self._validation, self._seed, self._keep, self._progress = validation, seed, keep, progress
        self.y = validation.rows.y[validation.judged]
        weights = validation.rows.weights[validation.judged]
        self.weights = weights if weights.any() else np.ones(len(weights))

    def run(self, unit: tuple[_Contest, int]) -> None:
        contest, index = unit
        trained = None
        with contest.attempt(index):
            trained = self._validate(contest, index)
        with contest.lock:
            if trained and trained.beats(contest.best):
                contest.best = trained
            contest.finished += 1
            last = contest.finished == len(contest.settings)
        if last and contest.best:
            self._crown(contest, contest.best)

    def _validate(self, contest: _Contest, index: int) -> _Trained:
        validation, learner = self._validation, contest.settings[index].learner
        total = np.zeros((len(validation.rows), validation.rows.outputs))
        votes, models = np.zeros(len(total)), []
        for part in validation.parts(contest.bag):
            sample = validation.sample(part, contest.bag, contest.candidate.max_rows)
            model = learner.fit(part.source.take(sample), self._seed + contest.bag)
            if len(part.held_out):
                total[part.split.test] += model.predict(part.held_out)
                votes[part.split.test] += 1
            total[validation.in_bag(part, sample)] = 0
            if not validation.refit:
                models.append(FilteredModel(part.filters, model))
        proba = total[validation.judged] / votes[validation.judged, None]
        right = self.weights[most_probable(proba) == self.y].sum()
        return _Trained(index, float(right), models, proba)

    def _crown(self, contest: _Contest, best: _Trained) -> None:
        setting, cap = contest.settings[best.index], contest.candidate.max_rows
        models, best.models = best.models, []
        part = self._validation.final_parts(contest.bag)[0]
        if self._validation.refit:
            rows = part.source.take(self._validation.sample(part, contest.bag, cap))
            with contest.attempt(best.index):
                model = setting.learner.fit(rows, self._seed + contest.bag)
                models = [FilteredModel(part.filters, model)]
        if not models:
            return
        row_cap = cap if cap and cap < len(part.available) else None
        contest.kept = self._keep(setting.learner, models)
        contest.member = Member(setting.name, setting.learner.options, len(models), row_cap)
        judged = self.weights[best.proba.any(axis=1)].sum()
        self._progress.add(setting.name, best.merit / judged if judged else np.nan)
