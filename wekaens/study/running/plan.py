"""The flat grid of work that a job asks for, less what its folder already holds."""

import platform
import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from wekaens.base import limits
from wekaens.base.errors import InputError, counted, log, option, unknown
from wekaens.base.notices import Notice, notice, warn
from wekaens.base.parameters import picked
from wekaens.base.text import split_names
from wekaens.bridge import jvm
from wekaens.bridge.packages import Package, load_packages
from wekaens.bridge.queue import available_cores
from wekaens.metrics.catalogue import METRICS
from wekaens.options.verbs import Focus
from wekaens.recipe.methods import Method
from wekaens.recipe.pool import make_pool
from wekaens.selection.catalogue import is_built_in
from wekaens.store.records import DataRecord, Entry, Failure, Manifest, MethodRecord
from wekaens.store.run_folder import RunFolder
from wekaens.study.job.data_sets import find_data
from wekaens.study.job.job import Job, check_focus, resampling_of
from wekaens.study.job.varying import CONDITIONS
from wekaens.study.running.sources import load_sources
from wekaens.study.running.stored_sources import is_on_stored_predictions, load_stored_sources
from wekaens.study.running.work_item import Source, WorkItem
from wekaens.training.validation import validation_share

# Measured on the pool of `auto`. Trees give shorter probabilities, so there this errs high.
_BYTES_A_PROBABILITY = {"plain": 17, "gzip": 7, "none": 0}


Sources = dict[str, Source]


@dataclass
class Plan:
    job: Job
    manifest: Manifest
    sources: Sources
    packages: list[Package]
    # False if it selects from stored predictions, and so needs no Java.
    trains: bool
    work: list[WorkItem] = field(default_factory=list)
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
        """Estimate the disk that the predictions still to be made will take."""
        cells, protocol = 0.0, self.job.protocol
        tested = protocol.test_percent / 100 if "split" in protocol.kind else 1 / protocol.folds
        for item in self.work:
            if item.file_name and not item.stored:
                data, pool = self.sources[item.dataset].record, item.training.pool
                rows = data.rows * (tested + (1 - tested) * validation_share(pool, data.rows))
                cells += rows * (pool.size * (len(data.labels) or 1) + 1)
        return round(cells * _BYTES_A_PROBABILITY[self.job.options.keep_predictions])


def names_to_redo(job: Job) -> set[str]:
    """A varied method's own name stands for all its cases."""
    redo = {name for text in job.options.redo for name in split_names(text)}
    known = [name for method in job.methods for name in (method.name, method.family)]
    for name in redo - set(known):
        raise unknown("method to redo", name, known)
    # Nothing tells whether a user's own selector has changed.
    redo |= {
        method.name
        for method in job.methods
        if method.identity and not is_built_in(method.selector)
    }
    return {method.name for method in job.methods if {method.name, method.family} & redo}


def find_work(plan: Plan, folder: RunFolder) -> None:
    """Fill in the plan's entries, and the items that the folder has no record of.

    A method in `redo` selects again or, if it is a single learner, is trained again.
    """
    redo, items, stale = names_to_redo(plan.job), dict[str, WorkItem](), set[str]()
    for name, source in plan.sources.items():
        for item, request in source.work(plan.job):
            method = request.method
            plan.manifest.entries.append(
                Entry(name, method.name, item.repeat, item.fold, request.key)
            )
            requests = items.setdefault(item.key, item).requests
            if all(request.key != other.key for other in requests):
                requests.append(request)
            if method.name in redo:
                stale.add(request.key if method.identity else item.key)
    for item in items.values():
        stored = None if item.key in stale else folder.pool(item.key)
        is_lost = item.key in stale or (item.file_name and not stored)
        wanted = [
            request
            for request in item.requests
            if is_lost
            or request.key in stale
            or not folder.is_whole(request.key, request.method.goal)
        ]
        if wanted:
            plan.work.append(replace(item, requests=wanted, stored=stored))
            plan.missing.update(request.key for request in wanted)


def load_plan(job: Job) -> Plan:
    """Check the job, read its data and say what was read. Nothing is trained or written."""
    trains, packages, notices = not is_on_stored_predictions(job), list[Package](), list[Notice]()
    loaded: Iterable[Source | Failure] = load_stored_sources(job)
    if trains:
        specs, notices = find_data(job)
        jvm.start(job.options.heap)
        packages = load_packages(job.options.packages, job.folder)
        for method in job.methods:
            method.pool.check()
        if job.options.task == "any":
            job = replace(job, methods=tuple(filter(_suits_its_task, job.methods)))
        loaded = load_sources(specs, job)
        notices += dict.fromkeys(one for method in job.methods for one in method.notices)
    loaded = [_checked(item, job) for item in loaded]
    sources = {item.record.name: item for item in loaded if isinstance(item, Source)}
    failures = [item for item in loaded if isinstance(item, Failure)]
    if not sources:
        raise InputError("\n".join(failure.detail for failure in failures))
    if job.options.task == "any":
        job, sources = _paired(job, sources, notices)
    _check(job, datasets := [source.record for source in sources.values()])
    for name, source in sources.items():
        log.info(_summary(source.record))
        notices += [one.about(name) for one in dict.fromkeys(source.notices)]
    if any(method.varied.keys() - set(CONDITIONS) for method in job.methods):
        notices.append(notice("best-of-grid"))
    warn(*job.notices, *notices)
    versions = jvm.versions() if trains else jvm.python_versions()
    versions |= _libraries_of_learners(job)
    versions["machine"] = (
        f"{platform.system()} {platform.machine()}, {counted(available_cores(), 'core')}"
    )
    manifest = Manifest(
        name=job.options.name,
        protocol=job.protocol,
        seed=job.options.seed,
        filters=list(job.options.filters),
        versions=versions | {package.name: package.identity for package in packages},
        datasets=datasets,
        methods=[_record(method, trains, job.options.task == "any") for method in job.methods],
        focus=picked(Focus, job.options),
        is_quick=job.is_quick,
        notices=[*job.notices, *notices],
        failures=failures,
    )
    return Plan(job, manifest, sources, packages, trains)


def _libraries_of_learners(job: Job) -> dict[str, str]:
    learners = (learner for method in job.methods for learner in method.pool.learners)
    names = {re.split("[.:]", one.python)[0] for one in learners if isinstance(one.python, str)}
    found = {name: getattr(sys.modules.get(name), "__version__", "") for name in sorted(names)}
    return {name: version for name, version in found.items() if version}


def _suits_its_task(method: Method) -> bool:
    return any(entry.learner.suits(method.recipe.is_regression) for entry in method.pool.learners)


def _paired(job: Job, sources: Sources, notices: list[Notice]) -> tuple[Job, Sources]:
    """Keep the methods that have data of their task, and the data that has methods."""
    tasks = {source.record.task for source in sources.values()}
    methods = tuple(method for method in job.methods if method.task in tasks)
    if not methods:
        raise InputError(f"No method is left for {' or '.join(tasks)}. {_cause(job, min(tasks))}")
    served = {method.task for method in methods}
    if idle := [name for name, source in sources.items() if source.record.task not in served]:
        notices.append(
            notice("data-without-method", datasets=idle, cause=_cause(job, min(tasks - served)))
        )
    unused = {method.family for method in job.methods} - {method.family for method in methods}
    if unused:
        notices.append(notice("method-without-data", methods=sorted(unused)))
    kept = {name: source for name, source in sources.items() if name not in idle}
    return replace(job, methods=methods), kept


def _cause(job: Job, task: str) -> str:
    return job.unsuited.get(task, f"None of the learners does {task}. Change {option('methods')}.")


def _checked(item: Source | Failure, job: Job) -> Source | Failure:
    if isinstance(item, Source):
        try:
            for goal in filter(
                None, (method.goal for method in job.methods_for(not item.record.labels))
            ):
                goal.check(item.record.positive)
        except InputError as error:
            return Failure(item.record.name, str(error))
    return item


def _check(job: Job, datasets: list[DataRecord]) -> None:
    usual = resampling_of(job.protocol).count
    folds = sum((data.given_folds or usual) * data.repeats(job.protocol) for data in datasets)
    entries = folds * len(job.methods)
    limits.RESULTS.check(entries, f"This job, with {entries:,},")
    check_focus(Focus(metric=job.options.metric), job.methods, {data.task for data in datasets})
    metric = job.options.metric
    if metric and METRICS[metric].needs_positive and not any(data.positive for data in datasets):
        raise InputError(
            f"No data set has a positive label, which {metric} needs. Use {option('positive')}."
        )


def _summary(data: DataRecord) -> str:
    size = f"{data.name}: {data.rows:,} rows, " + (data.stored or f"{data.attributes:,} attributes")
    if not data.labels:
        return f"{size}, numeric target {data.target!r}"
    positive = "" if data.positive is None else f", of which {data.positive!r} is positive"
    return f"{size}, class {data.target!r} with {len(data.labels)} labels{positive}"


def _record(method: Method, trains: bool, names_task: bool) -> MethodRecord:
    pool, first = method.pool, method.pool.learners[0]
    teacher = make_pool(method.name, first.teacher) if first.teacher else pool
    record = MethodRecord(
        name=method.name,
        pool_name="stored",
        selector=method.identity,
        task=method.task if names_task else None,
        goal=method.goal,
        label_noise=method.recipe.label_noise,
        family=method.family,
        varied=dict(method.varied),
        vote=method.vote,
        taught_nodes=first.max_nodes,
    )
    if not trains:
        return record
    return replace(
        record,
        pool_name=method.pool_name,
        learners=tuple(learner.weka or str(learner.python) for learner in teacher.learners),
        bags=teacher.bags,
        validation=teacher.validation,
        filters=pool.filters,
        time_limit=None if pool.only else pool.time_limit,
        pool=method.recipe.pool or method.recipe.parameters,
    )
