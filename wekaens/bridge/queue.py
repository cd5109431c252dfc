"""The one queue of work. Weka runs on its threads, so that the caller can always be stopped."""

import itertools
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager
from queue import PriorityQueue
from typing import Any, Self, TypeVar

from wekaens.bridge.jvm import JavaObject, java, java_errors, start
from wekaens.core.errors import InputError, TrainingError

Item = TypeVar("Item")
Result = TypeVar("Result")

_STACK_BYTES = 64 * 2**20  # Java serialises deep trees by recursion
_POLL_SECONDS = 0.1
_CLOSING_SECONDS = 0.7
_stack_size_lock = threading.Lock()


def available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class WorkQueue:
    """Threads that serve the oldest lane first, and each lane in its own order."""

    def __init__(self, threads: int | None = None) -> None:
        self.threads = threads or available_cores()
        self.closed = False
        self._queue: PriorityQueue[tuple[float, int, Callable[[], None] | None]] = PriorityQueue()
        self._tickets = itertools.count()
        java("java.lang.Thread")  # a JVM that cannot start fails here, not on a thread
        self._serving = [
            threading.Thread(target=self._serve, name="weka", daemon=True)
            for _ in range(self.threads)
        ]
        with _stack_size_lock:
            usual = threading.stack_size(_STACK_BYTES)
            for thread in self._serving:
                thread.start()
            threading.stack_size(usual)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True
        for _thread in self._serving:
            self.put(float("inf"), None)
        # A thread that leaves Java while Python shuts down would abort the process.
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in self._serving:
            thread.join(max(deadline - time.monotonic(), 0))

    def lane(self, timeout: float | None = None) -> "Lane":
        return Lane(self, next(self._tickets), timeout)

    def put(self, rank: float, unit: Callable[[], None] | None) -> None:
        self._queue.put((rank, next(self._tickets), unit))

    def _serve(self) -> None:
        while unit := self._queue.get()[2]:
            unit()
            del unit  # or an idle thread would keep its last models alive
        if java("java.lang.Thread").isAttached():
            java("java.lang.Thread").detach()


@contextmanager
def one_lane(threads: int | None = None, heap: str | None = None) -> Iterator["Lane"]:
    """Threads for a single piece of work."""
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}. Give 1 or more, or None for every core.")
    start(heap)
    with WorkQueue(threads) as queue:
        yield queue.lane()


class Lane:
    """One task's share of the queue, with its own clock and time limit."""

    def __init__(self, queue: WorkQueue, rank: int, timeout: float | None) -> None:
        self.threads = queue.threads
        self.cpu_seconds = 0.0
        self._work, self._rank, self._timeout = queue, rank, timeout
        self._lock = threading.Lock()
        self._running: dict[Future[Any], tuple[JavaObject, float]] = {}
        self._finished_seconds = 0.0

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Do the work on the threads, started in order. One failure cancels the rest."""
        futures = [self._submit(work, item) for item in items]
        try:
            while True:
                done, pending = wait(futures, _POLL_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                self._check_time()
                if not pending:
                    return [future.result() for future in futures]
        except BaseException:
            self._cancel(futures)
            raise

    def call(self, work: Callable[[], Result]) -> Result:
        return self.map(lambda _: work(), [None])[0]

    def _submit(self, work: Callable[[Item], Result], item: Item) -> Future[Result]:
        future: Future[Result] = Future()

        def unit() -> None:
            cpu_start = time.thread_time()
            try:
                with java_errors("In Weka"):
                    if not self._begin(future):
                        return
                    try:
                        result = work(item)
                    finally:
                        self._end(future, time.thread_time() - cpu_start)
                future.set_result(result)
            except BaseException as error:
                # The error's frames hold the half-built model, which may be filling the heap.
                traceback.clear_frames(error.__traceback__)
                future.set_exception(error)

        self._work.put(self._rank, unit)
        return future

    def _begin(self, future: Future[Any]) -> bool:
        with self._lock:
            if not future.set_running_or_notify_cancel():
                return False
            thread = java("java.lang.Thread")
            thread.interrupted()  # clears the flag that an earlier cancellation left
            self._running[future] = (thread.currentThread(), time.monotonic())
            return True

    def _end(self, future: Future[Any], cpu_seconds: float) -> None:
        with self._lock:
            self._finished_seconds += time.monotonic() - self._running.pop(future)[1]
            self.cpu_seconds += cpu_seconds

    def _check_time(self) -> None:
        if self._work.closed:
            raise TrainingError("The run was stopped.")
        with self._lock:
            running = sum(time.monotonic() - began for _, began in self._running.values())
            spent = self._finished_seconds + running
        if self._timeout is not None and spent > self._timeout:
            raise TrainingError(
                f"The task passed its time limit of {self._timeout:g} s. "
                "Raise --timeout, or give slow learners a `max_rows`."
            )

    def _cancel(self, futures: list[Future[Result]]) -> None:
        with self._lock:
            for future in futures:
                future.cancel()
            for thread, _ in self._running.values():
                thread.interrupt()
