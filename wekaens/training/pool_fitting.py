"""Fitting a pool: every setting is one unit on the queue, and each learner's best is kept."""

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
from wekaens.core.errors import InputError, TrainingError, listing
from wekaens.core.listener import Listener
from wekaens.core.predictions import Member, Predictions
from wekaens.learners.learner import FilteredModel, Learner
from wekaens.learners.short_cuts import PlainWay, way_to_sweep
from wekaens.recipe.candidate import Candidate
from wekaens.recipe.pool import Pool
from wekaens.training.race import race
from wekaens.training.sweep import Contest, Trainer
from wekaens.training.validation import Validation

_LARGEST_NUMBER = 1e150
# Of a time limit. The rest is for the winners to finish in.
_RACE_SHARE = 0.5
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
    limit = None if pool.only else pool.time_limit
    has_python = any(one.weka is None for one in pool.learners)
    with python_learners_tamed() if has_python else nullcontext():
        spare = []
        if pool.race and pool.validates_on_unseen_rows and not pool.only:
            is_late = partial(_race_is_late, contests, limit, lane)
            starters = _in_turn(contests, limit)
            running[:] = race(starters, trainer, validation, lane, listener or Listener(), is_late)
            # The winners may all be too slow for the limit, so the cheapest goes on too.
            spare = [one for one in starters[:1] if limit and one.begun and one not in running]
            for loser in set(contests) - {*running, *spare}:
                loser.begun = None
        _train(pool, [*spare, *running], trainer, lane, limit)
    left_out += [text for one in contests for _, text in sorted(one.failures.items())]
    is_cut_short = any(one.is_late for one in contests)
    kept_on = contests if is_cut_short else [one for one in contests if one in running]
    placed = [(one, one.member, one.best) for one in kept_on if one.member and one.best]
    if not placed and is_cut_short:
        raise InputError(
            f"Not even the cheapest learner finished in {pool.time_limit:g} s. Raise --time-limit."
        )
    if not placed:
        raise TrainingError(f"{left_out[0].rstrip('.')}. Choose another learner or other options.")
    places = tuple(one.place for one, _, _ in placed)
    if is_cut_short:
        late = dict.fromkeys(one.candidate.title for one in contests if one.is_late)
        left_out.append(
            f"{listing(late, 20)} did not finish in time, so this result depends on the machine. "
            f"--set 'pool.only={list(places)}' makes it again with no clock."
        )
    members = _with_distinct_names([member for _, member, _ in placed])
    predictions = validation.predictions([best.outputs for _, _, best in placed], members)
    kept = [one.kept for one, _, _ in placed]
    return FittedPool(members, kept, predictions, tuple(dict.fromkeys(left_out)), places)


def _in_turn(contests: list[Contest], limit: float | None) -> list[Contest]:
    """The slow start first, which keeps cores busy to the end. Under a limit the cheap do."""
    return sorted(contests, key=lambda one: one.candidate.effort, reverse=not limit)


def _race_is_late(contests: list[Contest], limit: float | None, lane: Lane) -> bool:
    share = _RACE_SHARE if any(one.begun for one in contests) else 1
    return limit is not None and lane.busy_seconds > share * limit


def _train(
    pool: Pool, contests: list[Contest], trainer: Trainer, lane: Lane, limit: float | None
) -> None:
    def drop_the_late() -> bool:
        if not limit or limit - lane.busy_seconds >= _AFTERMATH * trainer.keeping_seconds:
            return False
        for contest in contests:
            contest.is_late = not contest.member and contest.finished < len(contest.settings)
        return True

    one_by_one = pool.schedule == "paper" and not limit
    for together in [[one] for one in contests] if one_by_one else [_in_turn(contests, limit)]:
        units = [unit for one in together for unit in one.units()]
        lane.map_until(trainer.run, units, drop_the_late)


def _tell(contests: list[Contest], validation: Validation, listener: Listener | None) -> None:
    if listener is None:
        return
    done = [(one.best, one.member.name) for one in contests if one.member and one.best]
    text = f"{len(done)}/{len(contests)} learners trained"
    if done and len(validation.judged):  # a spare may finish before any of them
        best, name = max(done, key=lambda pair: pair[0].merit)
        alone = validation.predictions([best.outputs])
        score = alone.headline.shown(alone.own_score(0))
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
    for candidate in pool.learners:
        settings = candidate.settings()
        rivals = [[setting] for setting in settings] if pool.keep == "all" else [settings]
        cases = [(some, bag) for some in rivals for bag in range(max(pool.bags, 1))]
        way = _way(pool, candidate)
        own = [Contest(at, candidate, *case, way=way) for at, case in enumerate(cases, start=place)]
        place += len(cases)
        if not candidate.takes_part(len(data), len(data.header.labels)):
            continue
        rows = validation.seen_as(validation.parts(0)[0], candidate.features).source
        reason = None if candidate.takes_any_number else overflow
        if candidate.max_columns and rows.width > candidate.max_columns:
            reason = f"it would be too slow on more than {candidate.max_columns:,} columns"
        if reason := reason or candidate.learner.objection(rows):
            left_out.append(f"{candidate.title} cannot take this data: {reason}.")
        else:
            contests += [one for one in own if not pool.only or one.place in pool.only]
    return contests, left_out or ([] if contests else ["No learner of the pool takes part"])


def _way(pool: Pool, candidate: Candidate) -> type[PlainWay]:
    """The paper's schedule is there to be timed, so it takes no short cut."""
    if not (sweep := candidate.sweep) or pool.schedule == "paper" or pool.keep == "all":
        return PlainWay
    return way_to_sweep(candidate.learner, sweep.option, sweep.inner)


def _with_distinct_names(members: list[Member]) -> tuple[Member, ...]:
    total, seen = Counter(member.name for member in members), Counter[str]()
    named = []
    for member in members:
        seen[member.name] += 1
        number = f" #{seen[member.name]}" if total[member.name] > 1 else ""
        named.append(replace(member, name=member.name + number))
    return tuple(named)
