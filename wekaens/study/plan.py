"""The flat grid of work that a job asks for, less what its folder already holds."""

import itertools
import platform
from collections.abc import Collection, Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from wekaens.bridge import jvm
from wekaens.bridge.installs import weka_version
from wekaens.bridge.packages import Package
from wekaens.bridge.queue import available_cores
from wekaens.core import limits
from wekaens.core.errors import InputError, unknown
from wekaens.core.listener import Listener
from wekaens.core.parameters import given
from wekaens.core.seeds import derive_seed, stage_seeds
from wekaens.learners.weka_packages import load_packages
from wekaens.recipe.methods import Method
from wekaens.recipe.pool import Pool
from wekaens.store import keys
from wekaens.store.run_folder import Entry, Failure, Manifest, RunFolder, file_stem
from wekaens.study.focus import check_measurable
from wekaens.study.job import Job
from wekaens.study.label_noise import LabelNoise
from wekaens.study.sources import Source, find_data, load_sources
from wekaens.study.task import Request, Task
from wekaens.training.validation import validation_share

# Measured on the pool of `auto`. Trees give shorter probabilities, so there this errs high.
_BYTES_A_PROBABILITY = {"plain": 17, "gzip": 7, "none": 0}


@dataclass
class Plan:
    job: Job
    manifest: Manifest
    sources: dict[str, Source]
    packages: list[Package]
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
        cells, sizes = 0.0, {}
        for task in self.tasks:
            source = self.sources[task.dataset]
            if task.dataset not in sizes:
                split = source.resampling.splits(source.population, task.split_seed)[0]
                sizes[task.dataset] = len(split.train), len(split.test)
            if not task.stored:
                train, test = sizes[task.dataset]
                rows = train * validation_share(task.pool, train) + test
                cells += rows * (task.pool.size * (len(source.data.header.labels) or 1) + 1)
        return round(cells * _BYTES_A_PROBABILITY[self.job.keep_predictions])


def load_plan(job: Job, heap: str | None, listener: Listener) -> Plan:
    """Check the job, read its data and say what was read. Nothing is trained or written."""
    specs, notices = find_data(job)
    jvm.start(heap)
    packages = load_packages(job.packages, job.folder)
    for method in job.methods:
        method.pool.check()
    loaded = list(load_sources(specs, job))
    sources = [item for item in loaded if isinstance(item, Source)]
    failures = [item for item in loaded if isinstance(item, Failure)]
    if not sources:
        raise InputError("\n".join(failure.message for failure in failures))
    entries = sum(source.fold_count for source in sources) * job.protocol.repeats * len(job.methods)
    limits.TASKS.check(entries, f"This job, with {entries:,},")
    for source in sources:
        listener.status(_summary(source.description))
        notices += [f"{source.name}: {notice}" for notice in source.notices]
        notices += [
            f"{source.name}: {method.name} is slow here, and runs only with --slow."
            for method in job.methods
            if source.is_slow(method)
        ]
    if any(method.varied.keys() - {"label_noise"} for method in job.methods):
        notices.append(
            "The best case of a grid, picked by these test folds, has an optimistic score. "
            "Report the whole grid, or confirm your choice on other data."
        )
    if job.focus.metric:
        check_measurable(job.focus.metric, [source.description for source in sources])
    for notice in notices:
        listener.notice(notice)
    machine = f"{platform.system()} {platform.machine()}, {available_cores()} cores"
    manifest = Manifest(
        name=job.name,
        protocol=asdict(job.protocol),
        seed=job.seed,
        filters=list(job.filters),
        versions=jvm.versions()
        | {"machine": machine}
        | {one.name: one.identity for one in packages},
        datasets=[source.description for source in sources],
        methods=[_describe(method) for method in job.methods],
        notices=notices,
        failures=failures,
        focus=given(**asdict(job.focus)),
    )
    return Plan(job, manifest, {source.name: source for source in sources}, packages)


def _summary(data: dict[str, Any]) -> str:
    size = f"{data['rows']:,} rows, {data['attributes']:,} attributes"
    if data["regression"]:
        return f"{data['name']}: {size}, numeric target {data['class']!r}"
    positive = "" if data["positive"] is None else f", of which {data['positive']!r} is positive"
    return (
        f"{data['name']}: {size}, class {data['class']!r} with {data['classes']} labels{positive}"
    )


def _describe(method: Method) -> dict[str, object]:
    return {
        "name": method.name,
        "pool_name": method.pool_name,
        "pool": asdict(method.pool),
        "selector": method.selector_identity,
        "goal": method.goal and asdict(method.goal),
        "family": method.family,
        "varied": method.varied,
    }


def names_to_redo(job: Job, redo: Collection[str]) -> set[str]:
    """A varied method's own name stands for all its cases."""
    known = [name for method in job.methods for name in (method.name, str(method.family))]
    for name in set(redo) - set(known):
        raise unknown("method in --redo", name, known)
    return {method.name for method in job.methods if {method.name, method.family} & set(redo)}


def find_work(plan: Plan, folder: RunFolder, redo: Collection[str] = ()) -> None:
    """Fill in the plan's entries, and the tasks that the folder has no record of.

    A method in `redo` selects again or, if it is a single learner, is trained again.
    """
    methods = {method.name: method for method in plan.job.methods}
    redo = names_to_redo(plan.job, redo)
    tasks: dict[str, Task] = {}
    stale: set[str] = set()
    for task, entry, request in _grid(plan):
        plan.manifest.entries.append(entry)
        requests = tasks.setdefault(task.key, task).requests
        if all(request.key != other.key for other in requests):
            requests.append(request)
        if entry.method in redo:
            stale.add(request.key if methods[entry.method].selector_identity else task.key)
    keeps = plan.job.keep_predictions != "none"
    for task in tasks.values():
        stored = None if task.key in stale else folder.pool(task.key)
        lost = task.key in stale or (keeps and not stored)
        wanted = [
            request
            for request in task.requests
            if lost or request.key in stale or not folder.selection(request.key)
        ]
        if wanted:
            plan.tasks.append(replace(task, requests=wanted, stored=stored))
            plan.missing.update(request.key for request in wanted)


def _grid(plan: Plan) -> Iterator[tuple[Task, Entry, Request]]:
    job = plan.job
    for source in plan.sources.values():
        methods = [method for method in job.methods if not source.is_slow(method)]
        cells = [_cell(method, source) for method in methods]
        for repeat, fold in itertools.product(
            range(job.protocol.repeats), range(source.fold_count)
        ):
            split = keys.split_key(source.protocol, job.seed + repeat, fold)
            pool_seed, selection_seed = stage_seeds(job.seed + repeat, fold)
            for method, pool, data_key, training_key, selector_key in cells:
                seed = pool.seed_or(pool_seed)
                noise = None
                if method.label_noise:
                    noise = LabelNoise(method.label_noise, derive_seed(pool_seed, "noise"))
                key = keys.pool_key(data_key, split, training_key, seed, noise)
                seed_used = selection_seed if method.selector_identity else None
                request = Request(
                    keys.selection_key(key, selector_key, seed_used), method, selection_seed
                )
                stem = file_stem(source.name, method.pool_name, repeat, fold)
                task = Task(
                    key=key,
                    dataset=source.name,
                    noise=noise,
                    is_first=repeat == fold == 0,
                    split_seed=job.seed + repeat,
                    fold=fold,
                    pool=pool,
                    pool_seed=seed,
                    reads_text=method.pool.reads_text,
                    keep_predictions=job.keep_predictions,
                    file_stem=f"{stem}-{key[:12]}",
                )
                yield task, Entry(source.name, method.name, repeat, fold, request.key), request


class _Cell(NamedTuple):
    """What all folds of one method on one data set share."""

    method: Method
    pool: Pool
    data_key: str
    training_key: str
    selector_key: str


def _cell(method: Method, source: Source) -> _Cell:
    source = source.as_read_by(method.pool.reads_text)
    pool, positive = method.pool.for_columns(source.data.header), source.data.header.positive
    training_key = keys.training_key(asdict(pool), weka_version(), pool.outside_influences())
    heeds_positive = method.goal or method.selector.heeds_positive
    aim = given(goal=method.goal, positive=positive if heeds_positive else None, vote=method.vote)
    selector_key = keys.selector_key(method.selector_identity, pool.validation, aim)
    return _Cell(method, pool, source.key, training_key, selector_key)
