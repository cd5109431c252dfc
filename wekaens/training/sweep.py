"""One place in a pool, and the training of the settings that compete for it."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import PROGRESS, HeapFullError, TrainingError, log
from wekaens.base.voting import abstention
from wekaens.bridge.classifiers import boosted_members
from wekaens.bridge.jvm import JavaObject
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.bridge.sampling import tree_seed
from wekaens.bridge.sweeps import NeighbourVotes, has_prefixes, is_plain_ibk, prefix_of
from wekaens.core.predictions import Member, Predictions
from wekaens.learners.learner import FilteredModel, Learner, Model, Trained
from wekaens.learners.weka_learner import WekaLearner, WekaModel
from wekaens.recipe.candidate import Candidate, Setting
from wekaens.selection.greedy import Greedy
from wekaens.training.validation import Part, Validation


class SeparateTraining:
    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        return learner.fit(rows, seed)

    def predict(self, model: Model, rows: Rows) -> Floats:
        return model.predict(rows)


class _Prefixes(SeparateTraining):
    _largest: Model | None = None

    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        if isinstance(self._largest, WekaModel):
            return WekaModel(prefix_of(self._largest.classifier, learner.options))
        self._largest = learner.fit(rows, seed)
        return self._largest


class _OneSearch(SeparateTraining):
    _votes: NeighbourVotes | None = None

    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        self._can_share = not rows.is_regression and len(rows) > 0 and (rows.weights == 1).all()
        return learner.fit(rows, seed)

    def predict(self, model: Model, rows: Rows) -> Floats:
        if not self._can_share or not isinstance(model, WekaModel):
            return model.predict(rows)
        self._votes = self._votes or NeighbourVotes(model.classifier, rows)
        return self._votes.distributions(model.classifier)


def training_for_sweep(learner: Learner, option: str, inner: bool) -> type[SeparateTraining]:
    if not isinstance(learner, WekaLearner) or learner.filters:
        return SeparateTraining
    if option.removeprefix("-") == "I" and not inner and has_prefixes(learner.options):
        return _Prefixes
    if option.removeprefix("-") == "K" and inner and is_plain_ibk(learner.options):
        return _OneSearch
    return SeparateTraining


Keep = Callable[[Trained], Any]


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
class Trial:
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
    training: Callable[[], SeparateTraining] = SeparateTraining
    trainings: dict[Part, SeparateTraining] = field(default_factory=dict)
    failures: dict[int, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def units(self) -> list[tuple["Trial", list[int]]]:
        """Its settings, from the last. Those that share work are one unit."""
        indices = list(reversed(range(len(self.settings))))
        return (
            [(self, [index]) for index in indices]
            if self.training is SeparateTraining
            else [(self, indices)]
        )

    def training_on(self, part: Part) -> SeparateTraining:
        return self.trainings.setdefault(part, self.training())


class Trainer:
    def __init__(
        self, validation: Validation, seed: int, keep: Keep, on_member: Callable[[], None]
    ) -> None:
        self._validation, self._seed = validation, seed
        self._keep, self._on_member = keep, on_member
        self.keeping_seconds = 0.0
        self._boosted: dict[tuple[Learner, Part], list[JavaObject]] = {}

    def begin(self, trial: Trial, parts: int) -> None:
        with self._may_fail(trial, 0):
            trial.begun = self._advance(trial, 0, parts)

    def run(self, unit: tuple[Trial, list[int]]) -> None:
        trial, indices = unit
        for index in indices:
            self._run(trial, index)

    def _run(self, trial: Trial, index: int) -> None:
        validation, attempt = self._validation, None
        with self._may_fail(trial, index):
            attempt = self._advance(trial, index, None)
            if len(validation.judged):
                attempt.merit = validation.predictions([attempt.outputs]).merits[0]
        with trial.lock:
            if attempt and attempt.beats(trial.best):
                trial.best = attempt
            trial.finished += 1
            last = trial.finished == len(trial.settings)
        if last and trial.best:
            self._keep_best(trial, trial.best)
        if last:
            trial.trainings.clear()

    @contextmanager
    def _may_fail(self, trial: Trial, index: int) -> Iterator[None]:
        """A setting that cannot be trained on this data is left out; a full heap is a failure."""
        try:
            yield
        except HeapFullError:
            raise
        except TrainingError as error:
            if not trial.is_late:
                trial.failures[index] = str(error)

    def _advance(self, trial: Trial, index: int, parts: int | None) -> Attempt:
        validation, rows = self._validation, self._validation.rows
        fresh = Attempt(index, np.zeros((len(rows), rows.outputs)), np.zeros(len(rows)))
        attempt = trial.begun or fresh
        for part in validation.parts(trial.bag)[attempt.parts_done : parts]:
            part = validation.for_member(part, trial.candidate.features, trial.place)
            sample = validation.sample(part, trial.bag, trial.candidate.max_rows)
            model = self._fit(trial, index, part, sample)
            if len(part.held_out):
                attempt.total[part.split.test] += trial.training_on(part).predict(
                    model.model, part.held_out
                )
                attempt.votes[part.split.test] += 1
            attempt.total[validation.in_bag(part, sample)] = abstention(rows.outputs)
            if not validation.refit:
                attempt.models.append(model)
            attempt.parts_done += 1
        return attempt

    def _fit(self, trial: Trial, index: int, part: Part, sample: Ints) -> FilteredModel:
        if trial.is_late:
            raise TrainingError("The time limit has come.")
        learner, bag = trial.settings[index].learner, trial.bag
        if self._validation.is_forest:
            _, learner = learner.with_option("S", str(tree_seed(self._seed, bag)), inner=False)
        rows = self._validation.rows_of(part, sample, bag)
        if self._validation.boosting_rounds:
            return FilteredModel(part.filters, self._boosted_member(learner, part, rows, bag))
        return FilteredModel(
            part.filters, trial.training_on(part).fit(learner, rows, self._seed + bag)
        )

    def _boosted_member(self, learner: Learner, part: Part, rows: Rows, place: int) -> Model:
        """Boosting runs once on each part, for all the members."""
        rounds = self._validation.boosting_rounds
        with part.lock:
            if (learner, part) not in self._boosted:
                self._boosted[learner, part] = boosted_members(learner.options, rounds, rows)
        if place >= len(members := self._boosted[learner, part]):
            raise TrainingError(f"AdaBoostM1 stopped before its {rounds} rounds were done.")
        return WekaModel(members[place])

    def _keep_best(self, trial: Trial, best: Attempt) -> None:
        setting, cap = trial.settings[best.index], trial.candidate.max_rows
        models, best.models = best.models, []
        part = self._validation.final_parts(trial.bag)[0]
        part = self._validation.for_member(part, trial.candidate.features, trial.place)
        if self._validation.refit:
            with self._may_fail(trial, best.index):
                sample = self._validation.sample(part, trial.bag, cap)
                models = [self._fit(trial, best.index, part, sample)]
        if not models or trial.is_late:
            return
        began = time.monotonic()
        serialised = [model.to_bytes() for _, model in models]
        trial.kept = self._keep(Trained(setting.learner, models, serialised))
        self.keeping_seconds += time.monotonic() - began
        row_cap = cap if cap and cap < len(part.available) else None
        counts = [count for _, model in models if (count := model.nodes())]
        nodes = sum(counts) if len(counts) == len(models) else None
        size, options = sum(map(len, serialised)), setting.learner.options
        trial.member = Member(
            setting.name, options, len(models), row_cap, nodes, size, learner=trial.candidate.title
        )
        self._on_member()


# It is judged on the first folds that hold so many rows, but on no more than half of them.
_ROWS = 100
_JUDGE = Greedy(steps=25, max_size=8, best_prefix=False)


class Race(NamedTuple):
    """What every starter answered, and the places of those rows among the training rows."""

    predictions: Predictions
    rows: Ints


def race(
    trials: list[Trial],
    trainer: Trainer,
    validation: Validation,
    runner: Runner,
    tells_progress: bool,
    is_late: Callable[[], bool],
) -> tuple[list[Trial], Race | None]:
    """Those that greedy selection takes. They start in the order given."""
    tests = [part.split.test for part in validation.parts(0)]
    enough = int(np.searchsorted(np.cumsum([len(test) for test in tests]), _ROWS)) + 1
    parts = min(enough, max(len(tests) // 2, 1))

    def begin(trial: Trial) -> None:
        trainer.begin(trial, parts)
        tried = sum(trial.begun is not None for trial in trials)
        if tells_progress:
            log.log(PROGRESS, f"{tried}/{len(trials)} learners tried on a first fold")

    def drop_the_late() -> bool:
        late = (
            [trial for trial in trials if not trial.begun and not trial.failures]
            if is_late()
            else []
        )
        for trial in late:
            trial.is_late = True
        return bool(late)

    runner.map_until(begin, trials, drop_the_late)
    in_order = sorted(trials, key=lambda trial: trial.place)
    begun = [(trial, trial.begun) for trial in in_order if trial.begun and not trial.is_late]
    if not begun:
        return [], None
    rows = np.unique(np.concatenate(tests[:parts]))
    predictions = validation.predictions([attempt.outputs for _, attempt in begun], rows=rows)
    chosen = _JUDGE.select(predictions, np.random.default_rng(0)).members
    return [begun[index][0] for index in chosen], Race(predictions, rows)
