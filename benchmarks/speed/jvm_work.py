"""HSDU's sweep and vote, in a warm JVM."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.speed.row import Row
from wekaens.base.arrays import Floats
from wekaens.base.bundled import JOB_FOLDER
from wekaens.bridge.queue import new_runner
from wekaens.core.dataset import Dataset
from wekaens.papers.stopwatch import race
from wekaens.papers.timing import sample, time_sweep, vote_on, voters
from wekaens.recipe.pool import Pool
from wekaens.study.job.job_file import load_job
from wekaens.study.running.plan import load_plan

SWEEP_ROWS = 4000


def timing_job(method: str, dataset: str) -> tuple[Pool, Dataset]:
    job = load_job([JOB_FOLDER / "timing.toml"], {"methods": [method], "datasets": [dataset]})
    return job.methods[0].pool, load_plan(job).sources[dataset].data


def sweep() -> Iterator[Row]:
    with new_runner(1) as serial, new_runner() as parallel:
        for name, rounds in (("pima-diabetes", 7), ("letter", 3)):
            pool, data = timing_job("sweep", name)
            table = sample(data, SWEEP_ROWS, seed=1)
            seconds = time_sweep(pool, table, 1, (serial, parallel), rounds)
            yield Row(f"HSDU sweep, {len(table):,} rows of {name}", "1 thread", seconds)


def vote() -> Iterator[Row]:
    pool, data = timing_job("vote", "adult")
    with new_runner(1) as serial, new_runner() as parallel:
        members, table = voters(pool, data, 1, parallel)
        from weka.classifiers import Classifier
        from weka.core.dataset import Instances

        classifiers = [models[0].model.classifier for models in members]
        on_one, on_all = (
            partial(vote_on, members, table, pool.block_rows, runner)
            for runner in (serial, parallel)
        )

        def java_alone() -> list[object]:
            return [one.distributionsForInstances(table.instances) for one in classifiers]

        def wrapper() -> list[Floats]:
            rows = Instances(table.instances)
            return [Classifier(jobject=c).distributions_for_instances(rows) for c in classifiers]

        def same(ours: Floats, theirs: list[object]) -> bool:
            return np.allclose(ours, np.mean([np.array(one) for one in theirs], axis=0))

        work = f"Bisection vote, {len(members)} members, {len(table):,} rows of adult"
        yield Row(work, "1 thread", race(on_one, on_all, 31, warm_ups=10))
        seconds = race(on_one, java_alone, 31, warm_ups=5, same=same)
        yield Row(
            "That vote on 1 thread", "Java's `distributionsForInstances`", seconds, is_cost=True
        )
        seconds = race(wrapper, on_all, 5, same=lambda theirs, ours: same(ours, theirs))
        yield Row("That vote on all cores", "python-weka-wrapper3's calls", seconds)
