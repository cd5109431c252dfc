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

from wekaens.base.arrays import Ints
from wekaens.base.errors import PROGRESS, InputError, TrainingError, log, option
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Dataset
from wekaens.core.left_out import LeftOut, left_out_notices
from wekaens.core.predictions import Member, Predictions
from wekaens.learners.learner import Trained
from wekaens.recipe.candidate import Candidate, Setting
from wekaens.recipe.pool import Pool
from wekaens.training.sweep import Race, SeparateTraining, Trainer, Trial, race, training_for_sweep
from wekaens.training.taught import TaughtTraining
from wekaens.training.validation import Validation

_LARGEST_NUMBER = 1e150
# Of a time limit. The rest is for the winners to finish in.
_RACE_SHARE = 1 / 3
# Loading the members again, writing the file and checking it, for each second of saving them.
_AFTERMATH = 2.5

Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False)
class FittedPool(Generic[Kept]):
    members: tuple[Member, ...]
    kept: list[Kept]
    # Without rows, if the pool has no validation.
    validation: Predictions
    left_out: tuple[LeftOut, ...]
    # Each member's place among all that the pool could have had.
    places: tuple[int, ...]
    # The places of the validation rows among the training rows.
    rows: Ints
    race: Race | None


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
    runner: Runner,
    keep: Callable[[Trained], Kept],
    tells_progress: bool = False,
) -> FittedPool[Kept]:
    """Filter, train and validate. Each member's models go to `keep`, and then leave memory."""
    validation = Validation(pool, data, seed, runner)
    trials, left_out = runner.call(lambda: _trials(pool, data, validation))
    running = list(trials)
    on_member = partial(_tell, running) if tells_progress else lambda: None
    trainer = Trainer(validation, seed, keep, on_member)
    limit = None if pool.only else pool.time_limit
    has_python = any(learner.weka is None for learner in pool.learners)
    with python_learners_tamed() if has_python else nullcontext():
        spare, raced = [], None
        if pool.race and pool.validates_on_unseen_rows and not pool.only:
            is_late = partial(_race_is_late, trials, limit, runner)
            starters = _in_turn(trials, limit)
            running[:], raced = race(starters, trainer, validation, runner, tells_progress, is_late)
            # The winners may all be too slow for the limit, so the cheapest goes on too.
            spare = [
                trial for trial in starters[:1] if limit and trial.begun and trial not in running
            ]
            for loser in set(trials) - {*running, *spare}:
                loser.begun = None
        _train(pool, [*spare, *running], trainer, runner, limit)
    left_out += [
        LeftOut(trial.candidate.title, "failed", text)
        for trial in trials
        for _, text in sorted(trial.failures.items())
    ]
    is_cut_short = any(trial.is_late for trial in trials)
    kept_on = trials if is_cut_short else [trial for trial in trials if trial in running]
    placed = [(trial, trial.member, trial.best) for trial in kept_on if trial.member and trial.best]
    if not placed and is_cut_short:
        raise InputError(
            f"Not even the cheapest learner finished in {pool.time_limit:g} s. Raise "
            f"{option('time_limit')}."
        )
    if not placed:
        cause = str(next(iter(left_out_notices(left_out)), "No learner of the pool takes part"))
        raise TrainingError(f"{cause.rstrip('.')}. Choose another learner or other options.")
    places = tuple(trial.place for trial, _, _ in placed)
    left_out += [LeftOut(one.candidate.title, "late", "", places) for one in trials if one.is_late]
    members = _with_distinct_names([member for _, member, _ in placed])
    predictions = validation.predictions([best.outputs for _, _, best in placed], members)
    kept = [trial.kept for trial, _, _ in placed]
    return FittedPool(
        members, kept, predictions, tuple(dict.fromkeys(left_out)), places, validation.judged, raced
    )


def _in_turn(trials: list[Trial], limit: float | None) -> list[Trial]:
    """The slow start first, which keeps cores busy to the end. Under a limit the cheap do."""
    return sorted(trials, key=lambda trial: trial.candidate.rough_effort, reverse=not limit)


def _race_is_late(trials: list[Trial], limit: float | None, runner: Runner) -> bool:
    share = _RACE_SHARE if any(trial.begun for trial in trials) else 1
    return limit is not None and runner.busy_seconds > share * limit


def _train(
    pool: Pool, trials: list[Trial], trainer: Trainer, runner: Runner, limit: float | None
) -> None:
    def drop_the_late() -> bool:
        if not limit or limit - runner.busy_seconds >= _AFTERMATH * trainer.keeping_seconds:
            return False
        for trial in trials:
            trial.is_late = not trial.member and len(trial.failures) < len(trial.settings)
        return True

    one_by_one = pool.schedule == "paper" and not limit
    for together in [[trial] for trial in trials] if one_by_one else [_in_turn(trials, limit)]:
        units = [unit for trial in together for unit in trial.units()]
        runner.map_until(trainer.run, units, drop_the_late)


def _tell(trials: list[Trial]) -> None:
    done = sum(trial.member is not None for trial in trials)
    log.log(PROGRESS, f"{done}/{len(trials)} learners trained")


def _overflow(data: Dataset) -> str | None:
    """Learners that scale or square such numbers can loop for ever."""
    columns = np.flatnonzero((abs(data.values) > _LARGEST_NUMBER).sum(axis=0))
    if not len(columns):
        return None
    name = data.schema.columns[columns[0]].name
    return f"column {name!r} holds numbers beyond {_LARGEST_NUMBER:g}; rescale it, or write ?"


def _trials(pool: Pool, data: Dataset, validation: Validation) -> tuple[list[Trial], list[LeftOut]]:
    trials, left_out, overflow, place = [], [], _overflow(data), 0
    for candidate in pool.learners:
        settings = candidate.settings()
        training: Callable[[], SeparateTraining] = _training_for(pool, candidate)
        rescales = data.schema.target.name in data.schema.rescaled
        if candidate.teacher:
            training = partial(TaughtTraining, candidate, fit_pool, rescales)
        elif rescales:
            settings = [Setting(name, learner.in_plain_unit()) for name, learner in settings]
            training = SeparateTraining
        rivals = [[setting] for setting in settings] if pool.keep == "all" else [settings]
        cases = [(some, bag) for some in rivals for bag in range(max(pool.bags, 1))]
        own = [
            Trial(at, candidate, *case, training=training)
            for at, case in enumerate(cases, start=place)
        ]
        place += len(cases)
        if not candidate.takes_part(len(data), len(data.schema.labels)):
            continue
        rows = validation.seen_as(validation.parts(0)[0], candidate.features).source
        reason = None if candidate.takes_any_number else overflow
        if candidate.max_columns and rows.width > candidate.max_columns:
            reason = f"it would be too slow on more than {candidate.max_columns:,} columns"
        if reason := reason or candidate.learner.objection(rows):
            left_out.append(LeftOut(candidate.title, "unfit", reason))
        else:
            trials += [trial for trial in own if not pool.only or trial.place in pool.only]
    return trials, left_out


def _training_for(pool: Pool, candidate: Candidate) -> type[SeparateTraining]:
    """The paper's schedule is there to be timed, so it takes no short cut."""
    if not (sweep := candidate.sweep) or pool.schedule == "paper" or pool.keep == "all":
        return SeparateTraining
    return training_for_sweep(candidate.learner, sweep.option, sweep.inner)


def _with_distinct_names(members: list[Member]) -> tuple[Member, ...]:
    total, seen = Counter(member.name for member in members), Counter[str]()
    named = []
    for member in members:
        seen[member.name] += 1
        number = f" #{seen[member.name]}" if total[member.name] > 1 else ""
        name = member.name + number
        is_swept = member.name != member.learner
        named.append(replace(member, name=name, learner=member.learner if is_swept else name))
    return tuple(named)
