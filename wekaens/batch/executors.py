"""Where tasks run: on this process's threads, or on a Dask cluster."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Protocol

from threadpoolctl import threadpool_limits

from wekaens.batch.sources import Source
from wekaens.batch.task import Task, TaskResult, forget_data, run_task
from wekaens.bridge.workers import Workers
from wekaens.core.parameters import Count, Positive


@dataclass(frozen=True, kw_only=True)
class Resources:
    """How a job runs. None of this changes a result."""

    threads: Count | None = None
    heap: str | None = None
    timeout: Positive | None = None
    workers: Count | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise ValueError("--workers starts a cluster and --scheduler joins one. Give one.")


class Executor(Protocol):
    def capacity(self) -> int:
        """How many tasks to hand over at a time."""

    def submit(self, task: Task, source: Source) -> Future[TaskResult]: ...


class InProcess:
    """Several tasks feed one queue, so that no core idles at the end of a fold."""

    def __init__(self, workers: Workers, drivers: ThreadPoolExecutor, timeout: float | None):
        self._workers, self._drivers, self._timeout = workers, drivers, timeout

    def capacity(self) -> int:
        return self._workers.threads + 2

    def submit(self, task: Task, source: Source) -> Future[TaskResult]:
        lane = self._workers.lane(self._timeout)
        return self._drivers.submit(run_task, task, source.train, source.test, lane)


@contextmanager
def in_process(resources: Resources) -> Iterator[Executor]:
    workers = Workers(resources.threads)
    # Drivers only wait for the queue. Closing the queue first makes them give up at once.
    drivers = ThreadPoolExecutor(workers.threads + (workers.threads > 1))
    try:
        with threadpool_limits(1), drivers, workers:
            yield InProcess(workers, drivers, resources.timeout)
    finally:
        forget_data()
