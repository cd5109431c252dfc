"""One place in a pool, and the training of the settings that compete for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekaens.bridge.sampling import tree_seed
from wekaens.core.arrays import Floats, Ints
from wekaens.core.errors import HeapFullError, TrainingError
from wekaens.core.predictions import Member
from wekaens.core.voting import abstention
from wekaens.learners.learner import FilteredModel, Learner
from wekaens.learners.short_cuts import PlainWay
from wekaens.recipe.candidate import Candidate, Setting
from wekaens.training.validation import Part, Validation

Keep = Callable[[Learner, list[FilteredModel]], Any]


@dataclass(eq=False)
class Attempt:
    """One setting, validated on the first so many parts."""

    index: int
    # By training row: the sum of its outputs there, and how many those are.
    total: Floats
    votes: Floats
    parts_done: int = 0
    models: list[FilteredModel] = field(default_factory=list)
    merit: float = 0.0

    @property
    def outputs(self) -> Floats:
        return self.total / np.maximum(self.votes, 1)[:, None]

    def beats(self, other: "Attempt | None") -> bool:
        """A tie goes to the earlier setting."""
        if other is None or self.merit > other.merit:
            return True
        return self.merit == other.merit and self.index < other.index


@dataclass(eq=False)
class Contest:
    # Among all the places of the pool.
    place: int
    candidate: Candidate
    settings: list[Setting]
    bag: int
    # Where a race has taken its one setting so far.
    begun: Attempt | None = None
    # Once set, work on it that is still running leaves no trace.
    is_late: bool = False
    finished: int = 0
    best: Attempt | None = None
    member: Member | None = None
    kept: Any = None
    # How its settings are trained, and what they share on each part while they are.
    way: type[PlainWay] = PlainWay
    ways: dict[Part, PlainWay] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def units(self) -> list[tuple["Contest", list[int]]]:
        """Its settings, from the last. Those that share work are one unit."""
        indices = list(reversed(range(len(self.settings))))
        return [(self, [one]) for one in indices] if self.way is PlainWay else [(self, indices)]

    def way_on(self, part: Part) -> PlainWay:
        return self.ways.setdefault(part, self.way())


class Trainer:
    def __init__(
        self, validation: Validation, seed: int, keep: Keep, on_member: Callable[[], None]
    ) -> None:
        self._validation, self._seed = validation, seed
        self._keep, self._on_member = keep, on_member
        self.keeping_seconds = 0.0

    def begin(self, contest: Contest, parts: int) -> None:
        with self._may_fail(contest, 0):
            contest.begun = self._advance(contest, 0, parts)

    def run(self, unit: tuple[Contest, list[int]]) -> None:
        contest, indices = unit
        for index in indices:
            self._run(contest, index)

    def _run(self, contest: Contest, index: int) -> None:
        validation, attempt = self._validation, None
        with self._may_fail(contest, index):
            attempt = self._advance(contest, index, None)
            if len(validation.judged):
                attempt.merit = validation.predictions([attempt.outputs]).merits[0]
        with contest.lock:
            if attempt and attempt.beats(contest.best):
                contest.best = attempt
            contest.finished += 1
            last = contest.finished == len(contest.settings)
        if last and contest.best:
            self._crown(contest, contest.best)
        if last:
            contest.ways.clear()

    @contextmanager
    def _may_fail(self, contest: Contest, index: int) -> Iterator[None]:
        """A setting that cannot be trained on this data is left out; a full heap is a failure."""
        try:
            yield
        except HeapFullError:
            raise
        except TrainingError as error:
            if not contest.is_late:
                contest.failures[index] = str(error)

    def _advance(self, contest: Contest, index: int, parts: int | None) -> Attempt:
        validation, rows = self._validation, self._validation.rows
        fresh = Attempt(index, np.zeros((len(rows), rows.outputs)), np.zeros(len(rows)))
        attempt = contest.begun or fresh
        for part in validation.parts(contest.bag)[attempt.parts_done : parts]:
            part = validation.seen_as(part, contest.candidate.features)
            sample = validation.sample(part, contest.bag, contest.candidate.max_rows)
            model = self._fit(contest, index, part, sample)
            if len(part.held_out):
                attempt.total[part.split.test] += contest.way_on(part).predict(
                    model.model, part.held_out
                )
                attempt.votes[part.split.test] += 1
            attempt.total[validation.in_bag(part, sample)] = abstention(rows.outputs)
            if not validation.refit:
                attempt.models.append(model)
            attempt.parts_done += 1
        return attempt

    def _fit(self, contest: Contest, index: int, part: Part, sample: Ints) -> FilteredModel:
        if contest.is_late:
            raise TrainingError("The time limit has come.")
        learner, bag = contest.settings[index].learner, contest.bag
        if self._validation.is_forest:
            _, learner = learner.with_option("S", str(tree_seed(self._seed, bag)), inner=False)
        rows = self._validation.rows_of(part, sample, bag)
        return FilteredModel(
            part.filters, contest.way_on(part).fit(learner, rows, self._seed + bag)
        )

    def _crown(self, contest: Contest, best: Attempt) -> None:
        setting, cap = contest.settings[best.index], contest.candidate.max_rows
        models, best.models = best.models, []
        part = self._validation.final_parts(contest.bag)[0]
        part = self._validation.seen_as(part, contest.candidate.features)
        if self._validation.refit:
            with self._may_fail(contest, best.index):
                sample = self._validation.sample(part, contest.bag, cap)
                models = [self._fit(contest, best.index, part, sample)]
        if not models or contest.is_late:
            return
        began = time.monotonic()
        contest.kept = self._keep(setting.learner, models)
        self.keeping_seconds += time.monotonic() - began
        row_cap = cap if cap and cap < len(part.available) else None
        counts = [count for _, model in models if (count := model.nodes())]
        nodes = sum(counts) if len(counts) == len(models) else None
        contest.member = Member(setting.name, setting.learner.options, len(models), row_cap, nodes)
        self._on_member()
