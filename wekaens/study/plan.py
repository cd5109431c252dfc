"""The flat grid of work that a job asks for, less what its folder already holds."""

import itertools
import platform
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple

from wekaens.bridge import jvm
from wekaens.bridge.installs import weka_version
from wekaens.bridge.packages import Package
from wekaens.bridge.queue import available_cores
from wekaens.core import limits
from wekaens.core.errors import InputError, unknown
from wekaens.core.listener import Listener
from wekaens.core.metrics import METRICS
from wekaens.core.parameters import field_names, given, only
from wekaens.core.seeds import stage_seeds
from wekaens.core.text import split_names
from wekaens.learners.weka_packages import load_packages
from wekaens.recipe.pool import Pool
from wekaens.recipe.recipe import Recipe
from wekaens.store import keys
from wekaens.store.run_folder import Entry, Failure, Manifest, RunFolder, file_stem
from wekaens.study import legacy
from wekaens.study.insight import needs_insight
from wekaens.study.job import Focus, Job
from wekaens.study.sources import Source, find_data, load_sources
from wekaens.study.task import Request, Task
from wekaens.training.checks import check_recipe
from wekaens.training.label_noise import LabelNoise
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

    def work_left(self) -> list[tuple[str, str, int, int]]:
        """For each data set and method: the folds that are done, and those to do."""
        total = Counter(entry[:2] for entry in self.manifest.entries)
        left = Counter(entry[:2] for entry in self.manifest.entries if entry.key in self.missing)
        return [(*pair, count - left[pair], left[pair]) for pair, count in total.items()]

    def prediction_bytes(self) -> int:
        """An estimate of the disk that the predictions still to be made will take."""
        cells, sizes = 0.0, {}
        for task in self.tasks:
            source = self.sources[task.dataset]
            if task.dataset not in sizes:
                split = source.splits(task.split_seed)[0]
                sizes[task.dataset] = len(split.train), len(split.test)
            if not task.stored:
                train, test = sizes[task.dataset]
                rows = train * validation_share(task.pool, train) + test
                cells += rows * (task.pool.size * (len(source.data.header.labels) or 1) + 1)
        return round(cells * _BYTES_A_PROBABILITY[self.job.tables.keep_predictions])


def load_plan(job: Job, listener: Listener) -> Plan:
    """Check the job, read its data and say what was read. Nothing is trained or written."""
    specs, notices = find_data(job)
    notices += [*job.notices, *dict.fromkeys(text for one in job.recipes for text in one.notices)]
    jvm.start(job.tables.heap)
    packages = load_packages(job.tables.packages, job.folder)
    for method in job.recipes:
        method.pool.check()
    loaded = list(load_sources(specs, job))
    sources = [item for item in loaded if isinstance(item, Source)]
    failures = [item for item in loaded if isinstance(item, Failure)]
    if not sources:
        raise InputError("\n".join(failure.message for failure in failures))
    entries = (
        sum(source.resampling.count for source in sources) * job.protocol.repeats * len(job.recipes)
    )
    limits.TASKS.check(entries, f"This job, with {entries:,},")
    for source in sources:
        listener.status(_summary(source.description))
        found = [text for recipe in job.recipes for text in check_recipe(recipe, source.data)]
        notices += [f"{source.name}: {text}" for text in (*source.notices, *dict.fromkeys(found))]
        notices += [
            f"{source.name}: {method.name} is slow here, and runs only with --slow."
            for method in job.recipes
            if source.is_slow(method)
        ]
    if any(method.varied.keys() - {"label_noise"} for method in job.recipes):
        notices.append(
            "The best case of a grid, picked by these test folds, has an optimistic score. "
            "Report the whole grid, or confirm your choice on other data."
        )
    metric, has_positive = job.tables.metric, any(one.data.header.positive for one in sources)
    if metric and METRICS[metric].needs_positive and not has_positive:
        raise InputError(f"No data set has a positive label, which {metric} needs. Use --positive.")
    for notice in notices:
        listener.notice(notice)
    machine = f"{platform.system()} {platform.machine()}, {available_cores()} cores"
    manifest = Manifest(
        name=job.tables.name,
        protocol=asdict(job.protocol),
        seed=job.tables.seed,
        filters=list(job.tables.filters),
        versions=jvm.versions()
        | {"machine": machine}
        | {one.name: one.identity for one in packages},
        datasets=[source.description for source in sources],
        methods=[_describe(method) for method in job.recipes],
        notices=notices,
        failures=failures,
        focus=given(**only(vars(job.tables), field_names(Focus))),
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


def _describe(method: Recipe) -> dict[str, object]:
    return {
        "name": method.name,
        "pool_name": method.pool_name,
        "pool": asdict(method.pool),
        "selector": method.selector_identity,
        "goal": method.goal and asdict(method.goal),
        "family": method.family,
        "varied": method.varied,
    }


def names_to_redo(job: Job) -> set[str]:
    """A varied method's own name stands for all its cases."""
    redo = {name for text in job.tables.redo for name in split_names(text)}
    known = [name for method in job.recipes for name in (method.name, str(method.family))]
    for name in redo - set(known):
        raise unknown("method to redo", name, known)
    return {method.name for method in job.recipes if {method.name, method.family} & redo}


def find_work(plan: Plan, folder: RunFolder) -> None:
    """Fill in the plan's entries, and the tasks that the folder has no record of.

    A method in `redo` selects again or, if it is a single learner, is trained again.
    """
    methods = {method.name: method for method in plan.job.recipes}
    redo = names_to_redo(plan.job)
    tasks: dict[str, Task] = {}
    stale: set[str] = set()
    for task, entry, request in _grid(plan):
        plan.manifest.entries.append(entry)
        requests = tasks.setdefault(task.key, task).requests
        if all(request.key != other.key for other in requests):
            requests.append(request)
        if entry.method in redo:
            stale.add(request.key if methods[entry.method].selector_identity else task.key)
    keeps = plan.job.tables.keep_predictions != "none"
    for task in tasks.values():
        stored = None if task.key in stale else folder.pool(task.key)
        lost = task.key in stale or (keeps and not stored)
        wanted = [
            request
            for request in task.requests
            if lost or request.key in stale or not _is_whole(request, folder)
        ]
        if wanted:
            plan.tasks.append(replace(task, requests=wanted, stored=stored))
            plan.missing.update(request.key for request in wanted)


def _is_whole(request: Request, folder: RunFolder) -> bool:
    if not (record := folder.selection(request.key)):
        return False
    if legacy.had_no_insight(record) or not needs_insight(record, request.recipe.goal):
        return True
    return folder.insight(request.key) is not None


def _grid(plan: Plan) -> Iterator[tuple[Task, Entry, Request]]:
    job = plan.job
    for source in plan.sources.values():
        methods = [method for method in job.recipes if not source.is_slow(method)]
        cells = [_cell(method, source) for method in methods]
        for repeat, fold in itertools.product(
            range(job.protocol.repeats), range(source.resampling.count)
        ):
            split = source.resampling.key(job.tables.seed + repeat, fold)
            pool_seed, selection_seed = stage_seeds(job.tables.seed + repeat, fold)
            for method, pool, data_key, training_key, selector_key in cells:
                seed = pool.seed_or(pool_seed)
                noise = LabelNoise.of(method.label_noise, pool_seed)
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
                    split_seed=job.tables.seed + repeat,
                    fold=fold,
                    pool=pool,
                    pool_seed=seed,
                    reads_text=method.pool.reads_text,
                    keep_predictions=job.tables.keep_predictions,
                    file_stem=f"{stem}-{key[:12]}",
                )
                yield task, Entry(source.name, method.name, repeat, fold, request.key), request


class _Cell(NamedTuple):
    """What all folds of one method on one data set share."""

    method: Recipe
    pool: Pool
    data_key: str
    training_key: str
    selector_key: str


def _cell(method: Recipe, source: Source) -> _Cell:
    source = source.as_read_by(method.pool.reads_text)
    pool, positive = method.pool.for_columns(source.data.header), source.data.header.positive
    training_key = keys.training_key(asdict(pool), weka_version(), pool.outside_influences())
    heeds_positive = method.goal or method.selector.heeds_positive
    aim = given(goal=method.goal, positive=positive if heeds_positive else None, vote=method.vote)
    selector_key = keys.selector_key(method.selector_identity, pool.validation, aim)
    return _Cell(method, pool, source.key, training_key, selector_key)
