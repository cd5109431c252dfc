"""Where items run: on this process's threads, or on a Dask cluster."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context

from wekaens.bridge.queue import WorkQueue
from wekaens.options.verbs import Resources
from wekaens.study.running.work_item import Source, WorkItem, WorkResult, run_item
from wekaens.training.pool_fitting import python_learners_tamed


class Executor(ABC):
    @abstractmethod
    def capacity(self) -> int:
        """How many items to hand over at a time."""

    @abstractmethod
    def submit(self, item: WorkItem, source: Source) -> Future[WorkResult]: ...

    def check(self) -> None:  # noqa: B027
        """Called often while items are out, to say why they wait."""


class InProcess(Executor):
    """Several items feed one queue, so that no core idles at the end of a fold."""

    def __init__(self, queue: WorkQueue, drivers: ThreadPoolExecutor, timeout: float | None):
        self._queue, self._drivers, self._timeout = queue, drivers, timeout

    def capacity(self) -> int:
        return self._queue.threads + 2

    def submit(self, item: WorkItem, source: Source) -> Future[WorkResult]:
        runner = self._queue.runner(self._timeout)
        return self._drivers.submit(copy_context().run, run_item, item, source, runner)


@contextmanager
def in_process(resources: Resources, with_java: bool) -> Iterator[Executor]:
    queue = WorkQueue(resources.threads, with_java)
    # Drivers only wait for the queue. Closing the queue first makes them give up at once.
    drivers = ThreadPoolExecutor(queue.threads + 1 if queue.threads > 1 else 1)
    with python_learners_tamed(), drivers, queue:
        yield InProcess(queue, drivers, resources.timeout)
