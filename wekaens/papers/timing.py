"""HSDU's Tables 7 to 9: the sweep and the vote, on one thread and on all."""

from functools import partial
from statistics import median
from typing import Any, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, log
from wekaens.base.voting import combine
from wekaens.bridge.queue import Runner, available_cores, new_runner
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Dataset
from wekaens.core.resampling import stratified_sample
from wekaens.papers.stopwatch import Race, race, races
from wekaens.recipe.pool import Pool
from wekaens.study.job.job import Job
from wekaens.study.running.plan import load_plan
from wekaens.study.running.table_source import TableSource
from wekaens.training.bisection import Members, predict_members
from wekaens.training.models_on_disk import ModelsOnDisk
from wekaens.training.pool_fitting import fit_pool

VOTE_DATASET = "adult"
VOTE_ROWS = range(4000, 28_001, 4000)
_WARM_UP_ROWS = 600
_WARM_UPS_A_ROUND = 3  # Java keeps compiling the learners, on a core of its own, for many sweeps
_VOTES_A_SWEEP = 5  # a vote is so short that it needs more rounds


class Effort(NamedTuple):
    rounds: int
    sweep_rows: int
    # The voters learn from the rows that are not voted on, or from so many of them.
    voter_rows: int | None = None


Row = dict[str, Any]


def measure_timings(job: Job, effort: Effort) -> list[Row]:
    """The job's methods `sweep` and `vote` give the two pools."""
    plan, rows = load_plan(job), []
    if plan.manifest.failures:
        raise InputError(plan.manifest.failures[0].detail)
    tables = {name: s for name, s in plan.sources.items() if isinstance(s, TableSource)}
    pools = {method.name: method.pool for method in job.methods}
    with new_runner(1) as serial, new_runner(job.options.threads) as parallel:
        runners, about = (
            (serial, parallel),
            {"threads": parallel.threads, "cores": available_cores()},
        )
        for name, source in tables.items():
            log.info(f"Timing the sweep on {name}")
            data = sample(source.data, effort.sweep_rows, job.options.seed)
            seconds = time_sweep(pools["sweep"], data, job.options.seed, runners, effort.rounds)
            rows.append(_row(7, name, name, pools["sweep"].size, len(data), seconds) | about)
        if VOTE_DATASET in tables:
            log.info(f"Timing the vote on {VOTE_DATASET}")
            pool = pools["vote"]
            members, table = voters(
                pool, tables[VOTE_DATASET].data, job.options.seed, parallel, effort.voter_rows
            )
            cases = [(8, count, count, len(table)) for count in range(2, len(members) + 1)]
            cases += [(9, size, len(members), size) for size in VOTE_ROWS]
            votes = [
                partial(vote_on, members[:count], table.block(0, size), pool.block_rows)
                for _, _, count, size in cases
            ]
            pairs = [(partial(vote, serial), partial(vote, parallel)) for vote in votes]
            timed = races(pairs, effort.rounds * _VOTES_A_SWEEP, warm_ups=3)
            for (number, case, count, size), seconds in zip(cases, timed, strict=True):
                rows.append(_row(number, str(case), VOTE_DATASET, count, size, seconds) | about)
    return rows


def sample(data: Dataset, rows: int, seed: int) -> Dataset:
    return data.take(stratified_sample(data.y, rows, np.random.default_rng(seed)))


def time_sweep(
    pool: Pool, data: Dataset, seed: int, runners: tuple[Runner, Runner], rounds: int
) -> Race:
    def sweep(rows: Dataset, runner: Runner) -> Floats:
        with ModelsOnDisk() as on_disk:
            return fit_pool(pool, rows, seed, runner, on_disk.put).validation.proba

    few = data.take(np.random.default_rng(seed).permutation(len(data))[:_WARM_UP_ROWS])
    for _ in range(_WARM_UPS_A_ROUND * rounds):
        sweep(few, runners[1])
    return race(partial(sweep, data, runners[0]), partial(sweep, data, runners[1]), rounds, 0)


def voters(
    pool: Pool, data: Dataset, seed: int, runner: Runner, most_rows: int | None = None
) -> tuple[Members, Rows]:
    """The rows to vote on, and members trained on the rest."""
    if len(data) <= VOTE_ROWS[-1] + 100:
        raise InputError(f"Timing the vote needs all of {VOTE_DATASET}. Give the whole file.")
    voted, train = map(data.take, np.split(np.arange(len(data)), [VOTE_ROWS[-1]]))
    train = sample(train, most_rows, seed) if most_rows else train
    fitted = fit_pool(pool, train, seed, runner, lambda member: member.models)
    return fitted.kept, Rows.of(voted).unlabelled()


def vote_on(members: Members, rows: Rows, block_rows: int, runner: Runner) -> Floats:
    return combine(predict_members(members, rows, runner, block_rows), np.ones(len(members))).proba


def _row(table: int, case: str, dataset: str, members: int, rows: int, seconds: Race) -> Row:
    row: Row = {"table": table, "case": case, "task": "sweep" if table == 7 else "vote"}
    row |= {"dataset": dataset, "members": members, "rows": rows, "rounds": len(seconds.first)}
    for side, times in (("serial", seconds.first), ("parallel", seconds.second)):
        row |= {
            f"{side}_s": median(times),
            f"{side}_min_s": min(times),
            f"{side}_max_s": max(times),
        }
    return row | {"speedup": seconds.ratio}
