"""Running a plan: hand out tasks, and store each result as it comes. Only this process writes."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import timedelta

from wekaens.base.errors import PROGRESS, InputError, Note, counted, listing, log, option, warn
from wekaens.base.parameters import picked
from wekaens.options.verbs import Resources
from wekaens.store.keys import row_numbers_key
from wekaens.store.records import Failure
from wekaens.store.run_folder import MAIN_OUTPUTS, MANIFEST, RunFolder
from wekaens.study.running.executors import Executor, in_process
from wekaens.study.running.plan import Plan, find_work, names_to_redo
from wekaens.study.running.task import Task, TaskResult
from wekaens.training.pool_fitting import LATE, left_out_names


def execute(plan: Plan, folder: RunFolder) -> None:
    """Do what is missing in a locked folder."""
    folder.check_free(MAIN_OUTPUTS)
    folder.check_not_newer()
    find_work(plan, folder)
    # So that a run which fails or is stopped does not show what it was told to do again.
    again = names_to_redo(plan.job)
    folder.forget({entry.key for entry in plan.manifest.entries if entry.method in again})
    if plan.tasks:  # or a run that is stopped would leave the tables of another job
        folder.clear(keep=[MANIFEST])
    folder.write_manifest(plan.manifest)
    _store_row_numbers(plan, folder)
    _run_tasks(plan, folder)
    folder.write_manifest(plan.manifest)


def _store_row_numbers(plan: Plan, folder: RunFolder) -> None:
    """Apart from the results, so that a folder which lacks them gains them with no training."""
    for source in plan.sources.values():
        for seed in range(plan.job.options.seed, plan.job.options.seed + plan.job.protocol.repeats):
            key = row_numbers_key(source.record.rows_key, seed)
            if folder.row_numbers(key) is None:
                folder.put_row_numbers(key, source.test_row_numbers(seed))


def _run_tasks(plan: Plan, folder: RunFolder) -> None:
    """Failures go into the plan's manifest, and are never stored under a key."""
    if not plan.tasks:
        return
    failed: dict[str, str] = {}
    second_chance, told = [], set[str]()

    def finish(task: Task, result: TaskResult) -> None:
        _store(folder, task, result)
        failed.update(result.failures)
        progress.advance(task)
        for message in result.tracebacks.keys() - told:
            told.add(message)
            log.debug(result.tracebacks[message])
        left_out = [text for record in result.selections.values() for text in record.left_out]
        for notice in [*result.notices, *_of_left_out(task.dataset, left_out)]:
            if notice not in told:
                told.add(notice)
                warn(notice)

    with _executor(plan) as executor:
        progress = _Progress(plan)
        for task, result in _results(plan, plan.tasks, folder, executor, alone=False):
            if result.retry_alone and len(plan.tasks) > 1:
                second_chance.append(task)
            else:
                finish(task, result)
        for task, result in _results(plan, second_chance, folder, executor, alone=True):
            finish(task, result)
    plan.manifest.failures += _grouped(plan, failed)


def _of_left_out(dataset: str, left_out: list[str]) -> list[str]:
    notices = [f"{dataset}: left out: {text}" for text in left_out if LATE in text]
    if names := left_out_names(left_out):
        notices.append(Note(f"{dataset}: left out: {listing(names)}. The report says why."))
    return notices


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
        self._spent, self._total = 0, sum(map(self._effort, plan.tasks))
        log.info(f"{plan.done} done, {plan.to_do} to do")

    def _effort(self, task: Task) -> int:
        data = self._plan.sources[task.dataset].record
        cells = 5000 + data.rows * min(data.attributes or 1, 100)
        return cells * (len(task.requests) if task.stored else task.training.pool.setting_count)

    def advance(self, task: Task) -> None:
        self._done, self._spent = self._done + len(task.requests), self._spent + self._effort(task)
        seconds, entries = time.monotonic() - self._began, len(self._plan.manifest.entries)
        if self._spent == self._total:
            log.info(f"{entries}/{entries} done in {timedelta(seconds=round(seconds))}")
        else:
            left = timedelta(seconds=round(seconds * (self._total / self._spent - 1)))
            log.log(PROGRESS, f"{self._done}/{entries} done, about {left} left")


def _results(
    plan: Plan, tasks: Iterable[Task], folder: RunFolder, executor: Executor, alone: bool
) -> Iterator[tuple[Task, TaskResult]]:
    waiting = deque(tasks)
    running: dict[Future[TaskResult], Task] = {}
    while waiting or running:
        while waiting and len(running) < (1 if alone else executor.capacity()):
            task = waiting.popleft()
            source = plan.sources[task.dataset]
            with_files = replace(task, files=source.files_for(task, folder))
            running[executor.submit(with_files, source)] = task
        executor.check()
        # The time-out lets Ctrl-C through on every platform.
        for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                result = future.result()
            except Exception as error:  # a worker that dies counts against all of its tasks
                result = TaskResult(retry_alone=True).fail(task.requests, error)
            yield task, result


def _store(folder: RunFolder, task: Task, result: TaskResult) -> None:
    # A record comes after the files that it names.
    for name, content in result.files.items():
        folder.write_keyed(name, content)
    if result.pool:
        folder.put(task.key, result.pool)
    for key, insight in result.insights.items():
        folder.put_insight(key, insight)
    for key, record in result.selections.items():
        folder.put(key, record)


def _grouped(plan: Plan, failed: dict[str, str]) -> list[Failure]:
    folds: dict[tuple[str, str, str], int] = {}
    for entry in plan.manifest.entries:
        if entry.key in failed:
            group = entry.dataset, entry.method, failed[entry.key]
            folds[group] = folds.get(group, 0) + 1
    return [
        Failure(f"{dataset}, {method}, {counted(count, 'fold')}", message)
        for (dataset, method, message), count in folds.items()
    ]
