"""Training a pool: every setting is one unit on the queue, and each learner's best is kept."""

import re
import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

import numpy as np

from wekaens.bridge.instances import Table
from wekaens.bridge.models import Model, objection
from wekaens.bridge.workers import Lane
from wekaens.core.arrays import Floats, Ints
from wekaens.core.errors import HeapFullError, TrainingError
from wekaens.core.predictions import Member, Predictions
from wekaens.core.splits import stratified_sample
from wekaens.core.voting import most_probable
from wekaens.training.pool import Learner, Pool, Setting
from wekaens.training.validation import Bags, draw_scheme

# Raise this when a change alters a pool's predictions, so that stored ones are made again.
REVISION = 1

# Rough relative costs. Starting the slow learners first keeps cores busy to the end.
_COSTS = {
    "SMO": 9,
    "MultilayerPerceptron": 8,
    "RandomForest": 7,
    "AdaBoostM1|Bagging|LogitBoost|SimpleLogistic|LMT": 6,
    "RandomSubSpace|RandomCommittee|JRip|PART|IBk": 5,
    "Logistic|DecisionTable|J48": 4,
}

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class TrainedPool(Generic[Kept]):
    members: tuple[Member, ...]
    kept: list[Kept]
    # Without rows, if the pool has no validation.
    validation: Predictions
    left_out: tuple[str, ...]


@dataclass(eq=False)
class _Trained:
    setting: Setting
    # Higher is better; a tie goes to the earlier setting.
    merit: tuple[float, int]
    models: list[Model]
    proba: Floats


@dataclass(eq=False)
class _Contest:
    """The settings that compete for one place in the pool."""

    learner: Learner
    settings: list[Setting]
    bag: int
    finished: int = 0
    best: _Trained | None = None
    member: Member | None = None
    kept: Any = None
    failures: dict[int, str] = field(default_factory=dict)
    lock: threading.Lock = field(default_factory=threading.Lock)


def train_pool(
    pool: Pool, table: Table, seed: int, lane: Lane, keep: Callable[[list[Model]], Kept]
) -> TrainedPool[Kept]:
    """Train and validate. Each member's models go to `keep`, and then leave memory."""
    trainer = _Trainer(pool, table, seed, keep)
    contests, left_out = lane.call(lambda: _contests(pool, table))
    if pool.schedule == "paper":
        rounds = [[contest] for contest in contests]
    else:
        rounds = [sorted(contests, key=lambda contest: -_cost(contest.learner))]
    for together in rounds:
        units = [(one, index) for one in together for index in reversed(range(len(one.settings)))]
        lane.map(trainer.run, units)
    left_out += [text for one in contests for _, text in sorted(one.failures.items())]
    placed = [(one.member, one.best, one.kept) for one in contests if one.member and one.best]
    if not placed:
        raise TrainingError(f"{left_out[0].rstrip('.')}. Choose another learner or other options.")
    members = _with_distinct_names([member for member, _, _ in placed])
    rows = trainer.scheme.rows
    validation = Predictions(
        np.array([best.proba for _, best, _ in placed]),
        table.y[rows],
        table.labels,
        tuple(member.name for member in members),
        trainer.weights,
    )
    kept = [item for _, _, item in placed]
    return TrainedPool(members, kept, validation, tuple(dict.fromkeys(left_out)))


def _contests(pool: Pool, table: Table) -> tuple[list[_Contest], list[str]]:
    contests, left_out = [], []
    for learner in pool.learners:
        if reason := objection(learner.weka, table):
            left_out.append(f"{learner.title} cannot take this data: {reason}.")
            continue
        settings = learner.settings()
        groups = [[setting] for setting in settings] if pool.keep == "all" else [settings]
        bags = range(max(pool.bags, 1))
        contests += [_Contest(learner, group, bag) for group in groups for bag in bags]
    return contests, left_out


def _cost(learner: Learner) -> int:
    return max((cost for name, cost in _COSTS.items() if re.search(name, learner.weka)), default=0)


def _with_distinct_names(members: list[Member]) -> tuple[Member, ...]:
    total, seen = Counter(member.name for member in members), Counter[str]()
    named = []
    for member in members:
        seen[member.name] += 1
        number = f" #{seen[member.name]}" if total[member.name] > 1 else ""
        named.append(replace(member, name=member.name + number))
    return tuple(named)


class _Trainer:
    def __init__(
        self, pool: Pool, table: Table, seed: int, keep: Callable[[list[Model]], Any]
    ) -> None:
        self._pool, self._table, self._seed, self._keep = pool, table, seed, keep
        self._bags = Bags(pool, seed)
        self.scheme = draw_scheme(pool, table.y, np.random.default_rng([seed, 0]))
        weights = table.weights[self.scheme.rows]
        self.weights = weights if weights.any() else np.ones(len(weights))
        self._unlabelled = [table.take(part.test).unlabelled() for part in self.scheme.parts]

    def run(self, unit: tuple[_Contest, int]) -> None:
        contest, index = unit
        trained = self._attempt(contest, index, lambda: self._validate(contest, index))
        with contest.lock:
            if trained and (contest.best is None or trained.merit > contest.best.merit):
                contest.best = trained
            contest.finished += 1
            last = contest.finished == len(contest.settings)
        if last and (best := contest.best):
            self._attempt(contest, -best.merit[1], lambda: self._crown(contest, best))

    def _attempt(self, contest: _Contest, index: int, work: Callable[[], Kept]) -> Kept | None:
        """A setting that Weka cannot train on this data is left out; a full heap is a failure."""
        try:
            return work()
        except HeapFullError:
            raise
        except TrainingError as error:
            contest.failures[index] = str(error)
            return None

    def _validate(self, contest: _Contest, index: int) -> _Trained:
        setting, table, rows = contest.settings[index], self._table, self.scheme.rows
        total, votes = np.zeros((len(table), len(table.labels))), np.zeros(len(table))
        models = []
        for part, unlabelled in zip(self.scheme.parts, self._unlabelled, strict=True):
            sample = self._sample(contest, part.train)
            model = Model.train(setting.options, table.take(sample))
            if len(part.test):
                total[part.test] += model.predict(unlabelled)
                votes[part.test] += 1
            if self._pool.validation == "out-of-bag":
                total[sample] = 0
            if not self.scheme.refit:
                models.append(model)
        proba = total[rows] / votes[rows, None]
        right = self.weights[most_probable(proba) == table.y[rows]].sum()
        return _Trained(setting, (float(right), -index), models, proba)

    def _crown(self, contest: _Contest, best: _Trained) -> None:
        models, best.models = best.models, []
        available = self.scheme.parts[0].train
        if self.scheme.refit:
            available = np.arange(len(self._table))
            sample = self._table.take(self._sample(contest, available))
            models = [Model.train(best.setting.options, sample)]
        cap = contest.learner.max_rows
        row_cap = cap if cap and cap < len(available) else None
        contest.kept = self._keep(models)
        contest.member = Member(best.setting.name, best.setting.options, len(models), row_cap)

    def _sample(self, contest: _Contest, rows: Ints) -> Ints:
        rows, cap = self._bags.sample(rows, contest.bag), contest.learner.max_rows
        if cap is None or len(rows) <= cap:
            return rows
        # Each part draws its own rows, so that fold models together see more than the cap.
        rng = np.random.default_rng([self._seed, 2, contest.bag, int(rows.sum())])
        return rows[stratified_sample(self._table.y[rows], cap, rng)]
