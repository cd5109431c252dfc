"""Fitting a pool: every setting is one unit on the queue, and each learner's best is kept."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from wekaens.bridge.queue import Lane
from wekaens.core.dataset import Dataset
from wekaens.core.errors import InputError, TimeUpError, TrainingError, listing
from wekaens.core.listener import Listener
from wekaens.core.predictions import Member, Predictions
from wekaens.learners.learner import FilteredModel, Learner
from wekaens.recipe.pool import Pool
from wekaens.selection.greedy import Greedy
from wekaens.training.sweep import Contest, Trainer
from wekaens.training.validation import Validation

# Rough relative costs. The slow start first, which keeps cores busy to the end; but under a time
# limit the cheap do, so that there is a model.
_COSTS = {
    r"SMO|GaussianProcesses": 9,
    r"MultilayerPerceptron": 8,
    r"AdaBoostM1|Bagging|SimpleLogistic|LMT|RandomProjection|AdditiveRegression": 7,
    r"LogitBoost|ViaRegression|M5|Nystroem": 6,
    r"RandomSubSpace|JRip|PART|IBk|DecisionTable|functions\.Logistic": 5,
    r"RandomForest|MLP|extra_trees": 4,
    r"RandomCommittee|LGBM": 3,
    r"J48|TAN|NaiveBayes -K|python": 2,
}
_LARGEST_NUMBER = 1e150
_ONLY_COMPARES = re.compile(r"weka\.classifiers\.(rules\.|trees\.(?!LMT|M5P|Hoeffding))")
# A race is judged on the first folds that hold so many rows, but on no more than half of them.
_RACE_ROWS = 100
_RACE_JUDGE = Greedy(steps=25, max_size=8, best_prefix=False)
# Loading the members again, writing the file and checking it, for each second of shelving them.
_AFTERMATH = 2.5

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class FittedPool(Generic[Kept]):
    members: tuple[Member, ...]
    kept: list[Kept]
    # Without rows, if the pool has no validation.
    validation: Predictions
    left_out: tuple[str, ...]
    # Each member's place among all that the pool could have had.
    places: tuple[int, ...]


@contextmanager
def python_learners_tamed() -> Iterator[None]:
    """One thread each, and no advice on their iterations. Both settings belong to the process."""
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn|lightgbm")
        yield


def fit_pool(
    pool: Pool,
    data: Dataset,
    seed: int,
    lane: Lane,
    keep: Callable[[Learner, list[FilteredModel]], Kept],
    listener: Listener | None = None,
) -> FittedPool[Kept]:
    """Filter, train and validate. Each member's models go to `keep`, and then leave memory."""
    validation = Validation(pool, data, seed, lane)
    contests, left_out = lane.call(lambda: _contests(pool, data, validation))
    running = list(contests)
    trainer = Trainer(validation, seed, keep, partial(_tell, running, validation, listener))
    with (
        python_learners_tamed() if any(one.weka is None for one in pool.learners) else nullcontext()
    ):
        if pool.race and pool.validates_on_unseen_rows and not (pool.time_limit or pool.only):
            running[:] = _race(contests, trainer, validation, lane, listener or Listener())
        is_cut_short = _train(pool, running, trainer, lane)
    left_out += [text for one in contests for _, text in sorted(one.failures.items())]
    placed = [(one, one.member, one.best) for one in contests if one.member and one.best]
    if not placed and is_cut_short:
        raise InputError(
            f"Not even the cheapest learner finished in {pool.time_limit:g} s. Raise --time-limit."
        )
    if not placed:
        raise TrainingError(f"{left_out[0].rstrip('.')}. Choose another learner or other options.")
    places = tuple(one.place for one, _, _ in placed)
    if is_cut_short:
        late = dict.fromkeys(one.candidate.title for one in contests if one.place not in places)
        left_out.append(
            f"{listing(late, 20)} did not finish in time, so this result depends on the machine. "
            f"--set 'pool.only={list(places)}' makes it again with no clock."
        )
    members = _with_distinct_names([member for _, member, _ in placed])
    predictions = validation.predictions([best.outputs for _, _, best in placed], members)
    kept = [one.kept for one, _, _ in placed]
    return FittedPool(members, kept, predictions, tuple(dict.fromkeys(left_out)), places)


def _train(pool: Pool, contests: list[Contest], trainer: Trainer, lane: Lane) -> bool:
    """Returns whether the pool's time limit cut it short."""

    def is_late() -> bool:
        if pool.time_limit and not pool.only:
            left = pool.time_limit - lane.busy_seconds
            trainer.stopped = left < _AFTERMATH * trainer.keeping_seconds
        return trainer.stopped

    if pool.schedule == "paper" and not pool.time_limit:
        rounds = [[contest] for contest in contests]
    else:
        rounds = [sorted(contests, key=_cost, reverse=not pool.time_limit)]
    try:
        for together in rounds:
            units = [
                (one, index) for one in together for index in reversed(range(len(one.settings)))
            ]
            lane.map(trainer.run, units, is_late)
    except TimeUpError:
        if not trainer.stopped:  # --timeout
            raise
    return trainer.stopped


def _race(
    contests: list[Contest],
    trainer: Trainer,
    validation: Validation,
    lane: Lane,
    listener: Listener,
) -> list[Contest]:
    """Those that greedy selection takes on the first folds."""
    tests = [part.split.test for part in validation.parts(0)]
    enough = int(np.searchsorted(np.cumsum([len(test) for test in tests]), _RACE_ROWS)) + 1
    parts = min(enough, max(len(tests) // 2, 1))

    def begin(contest: Contest) -> None:
        trainer.begin(contest, parts)
        tried = sum(one.begun is not None for one in contests)
        listener.progress(f"{tried}/{len(contests)} learners tried on a first fold")

    lane.map(begin, sorted(contests, key=_cost, reverse=True))
    begun = [(contest, contest.begun) for contest in contests if contest.begun]
    if not begun:
        return []
    rows = np.unique(np.concatenate(tests[:parts]))
    predictions = validation.predictions([attempt.outputs for _, attempt in begun], rows=rows)
    chosen = _RACE_JUDGE.select(predictions, np.random.default_rng(0)).members
    going_on = [begun[index][0] for index in chosen]
    for contest in set(contests) - set(going_on):
        contest.begun = None
    return going_on


def _tell(contests: list[Contest], validation: Validation, listener: Listener | None) -> None:
    if listener is None:
        return
    done = [(one.best, one.member.name) for one in contests if one.member and one.best]
    text = f"{len(done)}/{len(contests)} learners trained"
    if len(validation.judged):
        best, name = max(done, key=lambda pair: pair[0].merit)
        alone = validation.predictions([best.outputs])
        score = alone.headline.shown(alone.choose([0]).score)
        text += f"; the best so far validates at {score} ({name})"
    listener.progress(text)


def _overflow(data: Dataset) -> str | None:
    """Learners that scale or square such numbers can loop for ever."""
    columns = np.flatnonzero((abs(data.values) > _LARGEST_NUMBER).sum(axis=0))
    if not len(columns):
        return None
    name = data.header.columns[columns[0]].name
    return f"column {name!r} holds numbers beyond {_LARGEST_NUMBER:g}; rescale it, or write ?"


def _contests(pool: Pool, data: Dataset, validation: Validation) -> tuple[list[Contest], list[str]]:
    contests, left_out, overflow, place = [], [], _overflow(data), 0
    rows = validation.parts(0)[0].source
    width = rows.width if any(one.max_columns for one in pool.learners) else 0
    for candidate in pool.learners:
        settings = candidate.settings()
        rivals = [[setting] for setting in settings] if pool.keep == "all" else [settings]
        cases = [(some, bag) for some in rivals for bag in range(max(pool.bags, 1))]
        own = [Contest(at, candidate, *case) for at, case in enumerate(cases, start=place)]
        place += len(cases)
        if candidate.only_up_to_rows and len(data) > candidate.only_up_to_rows:
            continue
        reason = None if _ONLY_COMPARES.match(candidate.learner.options) else overflow
        if candidate.max_columns and width > candidate.max_columns:
            reason = f"it would be too slow on more than {candidate.max_columns:,} columns"
        if reason := reason or candidate.learner.objection(rows):
            left_out.append(f"{candidate.title} cannot take this data: {reason}.")
        else:
            contests += [one for one in own if not pool.only or one.place in pool.only]
    return contests, left_out or ([] if contests else ["No learner of the pool takes part"])


def _cost(contest: Contest) -> int:
    options = contest.candidate.learner.options
    return max((cost for name, cost in _COSTS.items() if re.search(name, options)), default=0)


def _with_distinct_names(members: list[Member]) -> tuple[Member, ...]:
    total, seen = Counter(member.name for member in members), Counter[str]()
    named = []
    for member in members:
        seen[member.name] += 1
        number = f" #{seen[member.name]}" if total[member.name] > 1 else ""
        named.append(replace(member, name=member.name + number))
    return tuple(named)
