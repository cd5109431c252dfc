"""Running a plan: hand out tasks, and store each result as it comes. Only this process writes."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

from wekaens.core.errors import InputError, counted
from wekaens.core.listener import Listener
from wekaens.core.parameters import field_names, only
from wekaens.store.keys import row_numbers_key
from wekaens.store.run_folder import MAIN_OUTPUTS, MANIFEST, Failure, RunFolder
from wekaens.study.executors import Executor, in_process
from wekaens.study.job import Resources
from wekaens.study.plan import Plan, find_work, names_to_redo
from wekaens.study.stored_sources import StoredSource
from wekaens.study.task import Task, TaskResult


def execute(plan: Plan, folder: RunFolder, listener: Listener) -> None:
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
    _run_tasks(plan, folder, listener)
    folder.write_manifest(plan.manifest)


def _store_row_numbers(plan: Plan, folder: RunFolder) -> None:
    """Apart from the results, so that a folder which lacks them gains them with no training."""
    for source in plan.sources.values():
        for seed in range(plan.job.tables.seed, plan.job.tables.seed + plan.job.protocol.repeats):
            key = row_numbers_key(source.description["rows_key"], seed)
            if folder.row_numbers(key) is None:
                folder.put_row_numbers(key, source.test_row_numbers(seed))


def _run_tasks(plan: Plan, folder: RunFolder, listener: Listener) -> None:
    """Failures go into the plan's manifest, and are never stored under a key."""
    if not plan.tasks:
        return
    failed: dict[str, str] = {}
    second_chance, told = [], set[str]()

    def finish(task: Task, result: TaskResult) -> None:
        _store(folder, task, result)
        failed.update(result.failures)
        listener.advance(len(task.requests), _effort(plan, task))
        for message in result.tracebacks.keys() - told:
            told.add(message)
            listener.traceback(result.tracebacks[message])
        left_out = [text for record in result.selections.values() for text in record.left_out]
        for notice in [*result.notices, *(f"{task.dataset}: left out: {t}" for t in left_out)]:
            if notice not in told:
                told.add(notice)
                listener.notice(notice)

    with _executor(plan, listener) as executor, ExitStack() as stack:
        stack.callback(listener.end)
        listener.begin(plan.done, plan.to_do, sum(_effort(plan, task) for task in plan.tasks))
        for task, result in _results(plan, plan.tasks, folder, executor, alone=False):
            if result.retry_alone and len(plan.tasks) > 1:
                second_chance.append(task)
            else:
                finish(task, result)
        for task, result in _results(plan, second_chance, folder, executor, alone=True):
            finish(task, result)
    plan.manifest.failures += _grouped(plan, failed)


def _executor(plan: Plan, listener: Listener) -> AbstractContextManager[Executor]:
    resources = Resources(**only(vars(plan.job.tables), field_names(Resources)))
    if not (resources.workers or resources.scheduler):
        return in_process(resources, with_java=not plan.is_stored)
    try:
        from wekaens.study.cluster import on_cluster
    except ImportError as error:
        raise InputError(
            "--workers and --scheduler need Dask. Install wekaens with the extra `cluster`: "
            "pip install '.[cluster]' in its folder."
        ) from error
    return on_cluster(resources, listener, {str(one.source): one.identity for one in plan.packages})


def _effort(plan: Plan, task: Task) -> float:
    """A rough share of the whole, for the estimate of time left."""
    source = plan.sources[task.dataset]
    if isinstance(source, StoredSource):
        return source.description["rows"] * len(task.requests)
    cells = 5000 + len(source.data) * min(len(source.data.header.columns), 100)
    return cells * (len(task.requests) if task.stored else task.pool.setting_count)


def _results(
    plan: Plan, tasks: Iterable[Task], folder: RunFolder, executor: Executor, alone: bool
) -> Iterator[tuple[Task, TaskResult]]:
    waiting = deque(tasks)
    running: dict[Future[TaskResult], Task] = {}
    while waiting or running:
        while waiting and len(running) < (1 if alone else executor.capacity()):
            task = waiting.popleft()
            source = plan.sources[task.dataset]
            files = folder.prediction_files(task.stored) if task.stored else None
            if isinstance(source, StoredSource):  # workers may not see the files
                files = {"fold": source.files[task.fold].read_bytes()}
            running[executor.submit(replace(task, stored_files=files), source)] = task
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
