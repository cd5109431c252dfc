"""The flat grid of work that a job asks for, less what its folder already holds."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from typing import NamedTuple

from wekaens.bridge.installs import weka_version
from wekaens.bridge.packages import Package
from wekaens.core.errors import unknown
from wekaens.core.parameters import given
from wekaens.core.seeds import key_of, stage_seeds
from wekaens.core.text import split_names
from wekaens.recipe.pool import Pool
from wekaens.recipe.recipe import Recipe
from wekaens.store import keys
from wekaens.store.run_folder import Entry, Manifest, RunFolder, file_stem
from wekaens.study import legacy
from wekaens.study.insight import needs_insight
from wekaens.study.job import Job
from wekaens.study.sources import Source
from wekaens.study.stored_sources import StoredSource
from wekaens.study.task import AnySource, Request, Task
from wekaens.training.label_noise import LabelNoise
from wekaens.training.validation import validation_share

# Measured on the pool of `auto`. Trees give shorter probabilities, so there this errs high.
_BYTES_A_PROBABILITY = {"plain": 17, "gzip": 7, "none": 0}


@dataclass
class Plan:
    job: Job
    manifest: Manifest
    sources: dict[str, AnySource]
    packages: list[Package]
    tasks: list[Task] = field(default_factory=list)
    # Keys of the selections that are still to be made.
    missing: set[str] = field(default_factory=set)

    @property
    def tables(self) -> dict[str, Source]:
        """The sources that are data, and not stored predictions."""
        return {name: one for name, one in self.sources.items() if isinstance(one, Source)}

    @property
    def is_stored(self) -> bool:
        """Whether it selects from stored predictions, and so trains nothing."""
        return not self.tables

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
        tables = self.tables
        for task in self.tasks if tables else ():
            source = tables[task.dataset]
            if task.dataset not in sizes:
                split = source.splits(task.split_seed)[0]
                sizes[task.dataset] = len(split.train), len(split.test)
            if not task.stored:
                train, test = sizes[task.dataset]
                rows = train * validation_share(task.pool, train) + test
                cells += rows * (task.pool.size * (len(source.data.header.labels) or 1) + 1)
        return round(cells * _BYTES_A_PROBABILITY[self.job.tables.keep_predictions])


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
    keeps = plan.job.tables.keep_predictions != "none" and not plan.is_stored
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
        if isinstance(source, StoredSource):
            yield from _stored_grid(job, source)
            continue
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


def _stored_grid(job: Job, source: StoredSource) -> Iterator[tuple[Task, Entry, Request]]:
    selector_keys = [_selector_key(one, "", source.description["positive"]) for one in job.recipes]
    for fold, digest in enumerate(source.digests):
        key, (_, seed) = key_of(digest, job.tables.task), stage_seeds(job.tables.seed, fold)
        task = Task(
            key=key, dataset=source.name, is_first=fold == 0, fold=fold, pool=job.recipes[0].pool
        )
        for method, selector_key in zip(job.recipes, selector_keys, strict=True):
            request = Request(keys.selection_key(key, selector_key, seed), method, seed)
            yield task, Entry(source.name, method.name, 0, fold, request.key), request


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
    selector_key = _selector_key(method, pool.validation, positive)
    return _Cell(method, pool, source.key, training_key, selector_key)


def _selector_key(method: Recipe, validation: str, positive: str | None) -> str:
    heeds_positive = method.goal or method.selector.heeds_positive
    aim = given(goal=method.goal, positive=positive if heeds_positive else None, vote=method.vote)
    return keys.selector_key(method.selector_identity, validation, aim)
