"""The flat grid of work that a job asks for, less what its folder already holds."""

import itertools
import platform
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace

from wekaens.batch.job import Job
from wekaens.batch.sources import Source, find_files, load_sources
from wekaens.batch.task import Request, Task
from wekaens.bridge.jvm import versions, weka_version
from wekaens.bridge.options import check_options
from wekaens.bridge.workers import available_cores
from wekaens.core.errors import InputError
from wekaens.core.seeds import key_of, stage_seeds
from wekaens.formats.run_folder import Entry, Failure, Manifest, RunFolder
from wekaens.selection.catalogue import selector_identity
from wekaens.training.methods import Method
from wekaens.training.sweep import REVISION
from wekaens.training.validation import validation_share

# Measured on the pool of `auto`. Trees give shorter probabilities, so there this errs high.
_BYTES_A_PROBABILITY = {"plain": 17, "gzip": 7, "none": 0}


@dataclass
class Plan:
    job: Job
    manifest: Manifest
    sources: dict[str, Source]
    tasks: list[Task] = field(default_factory=list)
    # Keys of the selections that are still to be made.
    missing: set[str] = field(default_factory=set)

    @property
    def to_do(self) -> int:
        return sum(entry.key in self.missing for entry in self.manifest.entries)

    @property
    def done(self) -> int:
        return len(self.manifest.entries) - self.to_do

    def prediction_bytes(self) -> int:
        """An estimate of the disk that the predictions still to be made will take."""
        protocol, cells = self.job.protocol, 0.0
        for task in self.tasks:
            if task.stored:
                continue
            source = self.sources[task.dataset]
            rows = len(source.train)
            held = {"cv": 1 / protocol.folds, "split": protocol.test_percent / 100}
            test = rows * held.get(protocol.kind, 0)
            rows_written = (rows - test) * validation_share(task.pool, rows)
            rows_written += test or len(source.test or source.train)
            cells += rows_written * (task.pool.size * len(source.train.header.labels) + 1)
        return round(cells * _BYTES_A_PROBABILITY[self.job.keep_predictions])


def load_plan(job: Job) -> Plan:
    """Check the job and read its data. Nothing is trained or written."""
    files, notices = find_files(job)
    for options in job.filters:
        check_options(options, "filter")
    for pool in dict.fromkeys(method.pool for method in job.methods):
        pool.check()
    loaded = list(load_sources(job, files))
    sources = [item for item in loaded if isinstance(item, Source)]
    failures = [item for item in loaded if isinstance(item, Failure)]
    if not sources:
        raise InputError("\n".join(failure.message for failure in failures))
    for source in sources:
        notices += [f"{source.name}: {notice}" for notice in source.notices]
        notices += [
            f"{source.name}: {method.name} is slow here, and runs only with --slow."
            for method in job.methods
            if method.name in source.slow
        ]
    manifest = Manifest(
        name=job.name,
        protocol=asdict(job.protocol),
        seed=job.seed,
        filters=list(job.filters),
        versions=versions() | {"machine": _machine()},
        datasets=[source.describe() for source in sources],
        methods=[_describe(method) for method in job.methods],
        notices=notices,
        failures=failures,
    )
    return Plan(job, manifest, {source.name: source for source in sources})


def _machine() -> str:
    return f"{platform.system()} {platform.machine()}, {available_cores()} cores"


def _describe(method: Method) -> dict[str, object]:
    return {
        "name": method.name,
        "pool_name": method.pool_name,
        "pool": method.pool.identity(),
        "selector": method.selector and selector_identity(method.selector),
    }


def find_work(plan: Plan, folder: RunFolder) -> None:
    """Fill in the plan's entries, and the tasks that the folder has no record of."""
    tasks: dict[str, Task] = {}
    for task, entry, request in _grid(plan):
        plan.manifest.entries.append(entry)
        requests = tasks.setdefault(task.key, task).requests
        if all(request.key != other.key for other in requests):
            requests.append(request)
    keeps = plan.job.keep_predictions != "none"
    for task in tasks.values():
        stored = folder.pool(task.key)
        lost = keeps and not stored
        wanted = [one for one in task.requests if lost or not folder.selection(one.key)]
        if wanted:
            plan.tasks.append(replace(task, requests=wanted, stored=stored))
            plan.missing.update(request.key for request in wanted)


def _grid(plan: Plan) -> Iterator[tuple[Task, Entry, Request]]:
    job, protocol = plan.job, plan.job.protocol
    pool_keys = [
        key_of(m.pool.identity(), job.filters, weka_version(), REVISION) for m in job.methods
    ]
    selector_keys = [key_of(m.selector and selector_identity(m.selector)) for m in job.methods]
    for source in plan.sources.values():
        data_key = source.key()
        for repeat, fold in itertools.product(range(protocol.repeats), range(protocol.fold_count)):
            split = protocol.split_identity(job.seed, repeat, fold)
            pool_seed, selection_seed = stage_seeds(job.seed + repeat, fold)
            for method, pool_key, selector_key in zip(
                job.methods, pool_keys, selector_keys, strict=True
            ):
                if method.name in source.slow:
                    continue
                seed = method.pool.seed_or(pool_seed)
                key = key_of(data_key, split, pool_key, seed)
                request = Request(
                    key_of(key, selector_key, method.selector and selection_seed),
                    method.selector,
                    selection_seed,
                )
                stem = f"{_file_name(method.pool_name)}-r{repeat}-f{fold}-{key[:12]}"
                task = Task(
                    key=key,
                    dataset=source.name,
                    protocol=protocol,
                    split_seed=job.seed + repeat,
                    fold=fold,
                    filters=job.filters,
                    pool=method.pool,
                    pool_seed=seed,
                    keep_predictions=job.keep_predictions,
                    file_stem=f"predictions/{_file_name(source.name)}/{stem}",
                )
                yield task, Entry(source.name, method.name, repeat, fold, request.key), request


def _file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "_", name)[:40]
