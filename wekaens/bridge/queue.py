"""The one queue of work. Weka runs on its threads, so that the caller can always be stopped."""

import atexit
import ctypes
import itertools
import os
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_EXCEPTION, Future, wait
from contextlib import contextmanager, nullcontext, suppress
from contextvars import copy_context
from functools import partial
from queue import PriorityQueue
from typing import Any, NamedTuple, Self, TypeVar

from wekaens.base.errors import TimeUpError, TrainingError, option
from wekaens.bridge.jvm import JavaObject, java, java_errors, start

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
    """Threads that serve the oldest runner first, and each runner in its own order."""

    def __init__(self, threads: int | None = None, with_java: bool = True) -> None:
        self.threads, self.with_java = threads or available_cores(), with_java
        self.closed = False
        self._units: PriorityQueue[tuple[float, int, Callable[[], None] | None]] = PriorityQueue()
        self._tickets = itertools.count()
        self._serving: list[threading.Thread] = []
        self._given_up: set[threading.Thread] = set()
        if with_java:
            start()  # a JVM that cannot start fails here, not on a thread
        for _ in range(self.threads):
            self._add_thread()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True
        for _thread in self._serving:
            self.put(float("inf"), None)
        deadline = time.monotonic() + _CLOSING_SECONDS
        for thread in self._serving:
            thread.join(max(deadline - time.monotonic(), 0))

    def runner(self, timeout: float | None = None) -> "Runner":
        return Runner(self, next(self._tickets), timeout)

    def put(self, rank: float, unit: Callable[[], None] | None) -> None:
        self._units.put((rank, next(self._tickets), unit))

    def give_up(self, thread: threading.Thread) -> None:
        """Put another thread in the place of one that may never end its unit."""
        self._given_up.add(thread)
        self._add_thread()
        self._serving.remove(thread)
        # A thread that leaves Java while Python shuts down would abort the process.
        atexit.register(thread.join, _CLOSING_SECONDS / 2)

    def _add_thread(self) -> None:
        thread = threading.Thread(target=self._serve, name="weka", daemon=True)
        with _stack_size_lock:
            usual = threading.stack_size(_STACK_BYTES)
            thread.start()
            threading.stack_size(usual)
        self._serving.append(thread)

    def _serve(self) -> None:
        while threading.current_thread() not in self._given_up and (unit := self._units.get()[2]):
            unit()
            del unit  # or an idle thread would keep its last models alive
        if self.with_java and java("java.lang.Thread").isAttached():
            java("java.lang.Thread").detach()


@contextmanager
def new_runner(threads: int | None = None, heap: str | None = None) -> Iterator["Runner"]:
    """Threads for a single piece of work."""
    start(heap)
    with WorkQueue(threads) as queue:
        yield queue.runner()


class _LateError(TimeUpError):
    """The caller has no more time, though the runner's own limit is not reached."""


class _Running(NamedTuple):
    thread: threading.Thread
    java_thread: JavaObject
    began: float


class Runner:
    """One caller's share of the queue, with its own clock and time limit."""

    def __init__(self, queue: WorkQueue, rank: int, timeout: float | None) -> None:
        self._python_only = False
        # Wall time in which any of its work ran, which leaves out its time in the queue.
        self._busy_seconds = self._busy_since = 0.0
        self.threads = queue.threads
        self.cpu_seconds = 0.0
        self._queue, self._rank, self._timeout = queue, rank, timeout
        self._lock = threading.Lock()
        self._running: dict[Future[Any], _Running] = {}
        self._finished_seconds = 0.0

    def sibling(self) -> "Runner":
        """Give another share of the same queue, with a clock of its own."""
        return self._queue.runner(self._timeout)

    def for_python(self) -> "Runner":
        """With a clock of its own, for work that calls no Java and so can be ended at any point."""
        runner = Runner(self._queue, self._rank, self._timeout)
        runner._python_only = True
        return runner

    @property
    def busy_seconds(self) -> float:
        with self._lock:
            return self._busy_seconds + (
                time.monotonic() - self._busy_since if self._running else 0
            )

    def count_as_busy(self, seconds: float) -> None:
        """In the place of what it has counted so far."""
        self._busy_seconds = seconds

    def map(
        self,
        work: Callable[[Item], Result],
        items: Iterable[Item],
        is_late: Callable[[], bool] = lambda: False,
    ) -> list[Result]:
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
                if is_late():
                    raise _LateError
        except BaseException as error:
            self._cancel(futures, give_up=isinstance(error, TimeUpError) or bool(self._timeout))
            raise

    def map_until(
        self, work: Callable[[Item], None], items: Iterable[Item], is_late: Callable[[], bool]
    ) -> None:
        """As `map`, but what is unfinished when it gets late is given up with no error."""
        with suppress(_LateError):
            self.map(work, items, is_late)

    def call(self, work: Callable[[], Result]) -> Result:
        return self.map(lambda _: work(), [None])[0]

    def _submit(self, work: Callable[[Item], Result], item: Item) -> Future[Result]:
        future: Future[Result] = Future()

        def unit() -> None:
            cpu_start = time.thread_time()
            try:
                with java_errors("In Weka") if self._queue.with_java else nullcontext():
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

        self._queue.put(self._rank, partial(copy_context().run, unit))
        return future

    def _begin(self, future: Future[Any]) -> bool:
        with self._lock:
            if not future.set_running_or_notify_cancel():
                return False
            java_thread = None
            if self._queue.with_java:
                java("java.lang.Thread").interrupted()  # clears what a cancellation left
                java_thread = java("java.lang.Thread").currentThread()
            if not self._running:
                self._busy_since = time.monotonic()
            threads = threading.current_thread(), java_thread
            self._running[future] = _Running(*threads, time.monotonic())
            return True

    def _end(self, future: Future[Any], cpu_seconds: float) -> None:
        with self._lock:
            if running := self._running.pop(future, None):
                self._finished_seconds += time.monotonic() - running.began
                self.cpu_seconds += cpu_seconds
                if not self._running:
                    self._busy_seconds += time.monotonic() - self._busy_since

    def _check_time(self) -> None:
        if self._queue.closed:
            raise TrainingError("The run was stopped.")
        with self._lock:
            running = sum(time.monotonic() - unit.began for unit in self._running.values())
            spent = self._finished_seconds + running
        if self._timeout is not None and spent > self._timeout:
            raise TimeUpError(
                f"The work passed its time limit of {self._timeout:g} s. Raise "
                f"{option('timeout')}, or give slow learners a `max_rows`."
            )

    def _cancel(self, futures: list[Future[Result]], give_up: bool) -> None:
        with self._lock:
            for future in futures:
                future.cancel()
            for running in self._running.values():
                if self._queue.with_java:
                    running.java_thread.interrupt()
            if give_up and not self._queue.closed:
                for running in self._running.values():
                    self._queue.give_up(running.thread)
                    if self._python_only:
                        _end_python(running.thread)
                    # Its own clock cannot be read from here, and it has been at work all along.
                    self.cpu_seconds += time.monotonic() - running.began
                self._running.clear()


def _end_python(thread: threading.Thread) -> None:
    """Raise SystemExit in it. Inside a call to Java, that would crash JPype."""
    identity, error = ctypes.c_ulong(thread.ident or 0), ctypes.py_object(SystemExit)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, error)


class InlineRunner(Runner):
    """For work that is already on one of the queue's threads, and must not wait for another."""

    threads = 1

    def __init__(self) -> None:
        pass

    def map(
        self,
        work: Callable[[Item], Result],
        items: Iterable[Item],
        is_late: Callable[[], bool] = lambda: False,
    ) -> list[Result]:
        return list(map(work, items))
