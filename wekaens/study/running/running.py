"""Running a plan: hand out items, and store each result as it comes. Only this process writes."""

import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import timedelta

from wekaens.base.errors import PROGRESS, InputError, log, option
from wekaens.base.notices import Notice, notice, warn
from wekaens.base.parameters import picked
from wekaens.core.left_out import LeftOut, in_brief
from wekaens.options.verbs import Resources
from wekaens.store.keys import row_numbers_key
from wekaens.store.records import Failure
from wekaens.store.run_folder import MAIN_OUTPUTS, MANIFEST, RunFolder
from wekaens.study.running.executors import Executor, in_process
from wekaens.study.running.plan import Plan, find_work, names_to_redo
from wekaens.study.running.work_item import WorkItem, WorkResult


def execute(plan: Plan, folder: RunFolder) -> None:
    """Do what is missing in a locked folder."""
    folder.check_free(MAIN_OUTPUTS)
    folder.check_not_newer()
    find_work(plan, folder)
    # So that a run which fails or is stopped does not show what it was told to do again.
    again = names_to_redo(plan.job)
    folder.forget({entry.key for entry in plan.manifest.entries if entry.method in again})
    if plan.work:  # or a run that is stopped would leave the tables of another job
        folder.clear(keep=[MANIFEST])
    folder.write_manifest(plan.manifest)
    _store_row_numbers(plan, folder)
    _run_items(plan, folder)
    folder.write_manifest(plan.manifest)


def _store_row_numbers(plan: Plan, folder: RunFolder) -> None:
    """Apart from the results, so that a folder which lacks them gains them with no training."""
    for source in plan.sources.values():
        for repeat in range(source.record.repeats(plan.job.protocol)):
            seed = plan.job.options.seed + repeat
            key = row_numbers_key(source.record.rows_key, seed)
            if folder.row_numbers(key) is None:
                folder.put_row_numbers(key, source.test_row_numbers(seed))


def _run_items(plan: Plan, folder: RunFolder) -> None:
    """Failures go into the plan's manifest, and are never stored under a key."""
    if not plan.work:
        return
    failed: dict[str, str] = {}
    second_chance, told = [], set[str | Notice]()

    def finish(item: WorkItem, result: WorkResult) -> None:
        _store(folder, item, result)
        failed.update(result.failures)
        progress.advance(item)
        for message in result.tracebacks.keys() - told:
            told.add(message)
            log.debug(result.tracebacks[message])
        left_out = next((record.left_out for record in result.selections.values()), ())
        for one in [*result.notices, *_of_left_out(item.dataset, left_out)]:
            if one not in told:
                told.add(one)
                warn(one)

    with _executor(plan) as executor:
        progress = _Progress(plan)
        for item, result in _results(plan, plan.work, folder, executor, alone=False):
            if result.retry_alone and len(plan.work) > 1:
                second_chance.append(item)
            else:
                finish(item, result)
        for item, result in _results(plan, second_chance, folder, executor, alone=True):
            finish(item, result)
    plan.manifest.failures += _grouped(plan, failed)


def _of_left_out(dataset: str, left_out: Sequence[LeftOut]) -> list[Notice]:
    notices, names = in_brief(left_out)
    notices += [notice("learners-left-out", learners=names)] if names else []
    return [one.about(dataset) for one in notices]


def _executor(plan: Plan) -> AbstractContextManager[Executor]:
    resources = picked(Resources, plan.job.options)
    if not (resources.workers or resources.scheduler):
        return in_process(resources, with_java=plan.trains)
    try:
        from wekaens.study.running.cluster import on_cluster
    except ImportError as error:
        raise InputError(
            f"{option('workers')} and {option('scheduler')} need Dask. Install wekaens with the "
            "extra `cluster`: pip install '.[cluster]' in its folder."
        ) from error
    return on_cluster(
        resources, {str(package.source): package.identity for package in plan.packages}
    )


class _Progress:
    """Tells how much is done, and roughly how long the rest will take."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._done, self._began = plan, plan.done, time.monotonic()
        self._spent, self._total = 0, sum(map(self._effort, plan.work))
        log.info(f"{plan.done} done, {plan.to_do} to do")

    def _effort(self, item: WorkItem) -> int:
        data = self._plan.sources[item.dataset].record
        cells = 5000 + data.rows * min(data.attributes or 1, 100)
        return cells * (len(item.requests) if item.stored else item.training.pool.setting_count)

    def advance(self, item: WorkItem) -> None:
        self._done, self._spent = self._done + len(item.requests), self._spent + self._effort(item)
        seconds, entries = time.monotonic() - self._began, len(self._plan.manifest.entries)
        if self._spent == self._total:
            log.info(f"{entries}/{entries} done in {timedelta(seconds=round(seconds))}")
        else:
            left = timedelta(seconds=round(seconds * (self._total / self._spent - 1)))
            log.log(PROGRESS, f"{self._done}/{entries} done, about {left} left")


def _results(
    plan: Plan, items: Iterable[WorkItem], folder: RunFolder, executor: Executor, alone: bool
) -> Iterator[tuple[WorkItem, WorkResult]]:
    waiting = deque(items)
    running: dict[Future[WorkResult], WorkItem] = {}
    while waiting or running:
        while waiting and len(running) < (1 if alone else executor.capacity()):
            item = waiting.popleft()
            source = plan.sources[item.dataset]
            with_files = replace(item, files=source.files_for(item, folder))
            running[executor.submit(with_files, source)] = item
        executor.check()
        # The time-out lets Ctrl-C through on every platform.
        for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
            item = running.pop(future)
            try:
                result = future.result()
            except Exception as error:  # a worker that dies counts against all of its tasks
                result = WorkResult(retry_alone=True).fail(item.requests, error)
            yield item, result


def _store(folder: RunFolder, item: WorkItem, result: WorkResult) -> None:
    # A record comes after the files that it names.
    for name, content in result.files.items():
        folder.write_keyed(name, content)
    if result.pool:
        folder.put(item.key, result.pool)
    for key, insight in result.insights.items():
        folder.put_insight(key, insight)
    for key, record in result.selections.items():
        folder.put(key, record)


def _grouped(plan: Plan, failed: dict[str, str]) -> list[Failure]:
    entries = (entry for entry in plan.manifest.entries if entry.key in failed)
    folds = Counter((entry.dataset, failed[entry.key], entry.method) for entry in entries)
    return [Failure(*group, count) for group, count in folds.items()]
