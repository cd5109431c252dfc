"""Work items on Dask workers. No file system is shared: data goes out, and results come back."""

import logging
import math
import os
import pickle
import threading
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle
import dask.base
import dask.config
import distributed
from threadpoolctl import threadpool_limits

from wekaens.base import user_code
from wekaens.base.errors import InputError, option, spelling
from wekaens.base.notices import notice, warn
from wekaens.base.version import VERSION
from wekaens.bridge import jvm
from wekaens.bridge.installs import weka_version
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import WorkQueue, available_cores
from wekaens.learners.estimator_tables import built, definitions_in
from wekaens.options.verbs import Resources
from wekaens.study.running.executors import Executor
from wekaens.study.running.table_source import TableSource
from wekaens.study.running.work_item import Source, WorkItem, WorkResult, run_item

# The identity of each package, by its path.
Packages = dict[str, str]

_NO_ROUTES = {f"distributed.{part}.http.routes": () for part in ("scheduler", "worker")}
_CONNECT_SECONDS = 10
_CHECK_SECONDS = 2
# Of a worker's memory limit. Dask pauses at 0.8, and Python and Java need some more of their own.
_MOST_HEAP = 0.6
_worker_lock = threading.Lock()
_worker_queues: dict[tuple[int, bool], WorkQueue] = {}


def versions() -> str:
    return f"wekaens {VERSION} with Weka {weka_version()}"


def _mismatch(worker: str, theirs: str, ours: str) -> InputError:
    return InputError(
        f"The worker {worker} runs {theirs}, but this is {ours}. Install the same on every worker."
    )


def _package_error(worker: str, packages: Packages) -> InputError | None:
    """A worker needs each package at the same path, or under the same name in its wekafiles."""
    for path, identity in packages.items():
        try:
            [found] = load_packages([path if Path(path).exists() else Path(path).stem])
        except InputError as error:
            return InputError(f"On the worker {worker}: {error}")
        if found.identity != identity:
            return _mismatch(worker, f"{found.name} {found.identity}", f"{found.name} {identity}")
    return None


def _run_on_worker(
    pickled_item: bytes, source: Source, resources: Resources, expected: str, packages: Packages
) -> WorkResult:
    (item, door), worker = pickle.loads(pickled_item), distributed.get_worker()
    spelling.set(door)
    if versions() != expected:  # it joined after the first check
        return WorkResult().fail(item.requests, _mismatch(worker.address, versions(), expected))
    threads = resources.threads or worker.state.nthreads
    # Dask pauses a worker near its memory limit, and counts Java's heap toward it.
    limit = worker.memory_manager.memory_limit
    wanted = jvm.parse_heap(resources.heap) if resources.heap else None
    if limit and wanted and wanted > _MOST_HEAP * limit:
        too_much = InputError(
            f"{option('heap', resources.heap)} is so near the memory limit of the worker "
            f"{worker.address} that Dask would pause it for good. Give at most "
            f"{int(_MOST_HEAP * limit) // 2**20}m, or raise the worker's --memory-limit."
        )
        return WorkResult().fail(item.requests, too_much)
    with_java = isinstance(source, TableSource)
    with _worker_lock:
        if (threads, with_java) not in _worker_queues:
            if with_java:
                jvm.start(resources.heap or (f"{limit // 2**21}m" if limit else None))
            threadpool_limits(1)
            _worker_queues[threads, with_java] = WorkQueue(threads, with_java)
    if error := _package_error(worker.address, packages):
        return WorkResult().fail(item.requests, error)
    result = run_item(item, source, _worker_queues[threads, with_java].runner(resources.timeout))
    if (
        with_java and wanted and not 0.8 * wanted < jvm.heap_bytes() < 1.1 * wanted
    ):  # Java rounds it
        facts = {"megabytes": jvm.heap_bytes() // 2**20, "heap": resources.heap}
        result.notices.append(notice("heap-kept", worker=worker.address, **facts))
    return result


def _with_its_code(item: WorkItem) -> bytes:
    """A user's code travels whole, so that workers run just what the keys were made of."""
    own = [(learner.python, learner.parameters) for learner in item.training.pool.learners]
    made = [built(*pair) for pair in own if pair[0] is not None]
    parts = definitions_in([made, [request.method.selector for request in item.requests]])
    modules = {module for part in parts for module in user_code.users_modules(part)}
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps((item, spelling.get()))
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class Cluster(Executor):
    def __init__(self, client: Any, resources: Resources, packages: Packages) -> None:
        self._packages = packages
        self._client, self._resources = client, resources
        self._executor = client.get_executor(pure=False)
        self._sent: tuple[Source, Any] | None = None
        self._submitted = 0
        self._threads, self._checked = -1, -math.inf
        self.check()

    def check(self) -> None:
        """Workers come and go."""
        if time.monotonic() - self._checked < _CHECK_SECONDS:
            return
        before, self._checked = self._threads, time.monotonic()
        self._threads = sum(self._client.nthreads().values())
        if before and not self._threads:
            warn(notice("no-workers", address=self._client.scheduler.address))

    def capacity(self) -> int:
        return 2 * max(self._threads, 1)

    def submit(self, item: WorkItem, source: Source) -> Future[WorkResult]:
        # Items come data set by data set. The scheduler keeps the bytes, unlike scattered data,
        # so it can replace the copy of a lost worker.
        if self._sent is None or self._sent[0] is not source:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                payload = pickle.dumps(source)
                self._sent = source, self._client.submit(pickle.loads, payload, pure=False)
        arguments = _with_its_code(item), self._sent[1], self._resources, versions(), self._packages
        self._submitted += 1
        # Dask would start items that arrive together in any order, and not in the job's.
        with dask.base.annotate(priority=-self._submitted):
            return self._executor.submit(_run_on_worker, *arguments)


@contextmanager
def on_cluster(resources: Resources, packages: Packages) -> Iterator[Executor]:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    with ExitStack() as stack:
        address, security = resources.scheduler, None
        if resources.workers:
            security = distributed.Security.temporary()  # so that no other user can send code
            local = _local_cluster(resources.workers, resources, security)
            address, resources = stack.enter_context(local)
        try:
            client = distributed.Client(
                address, security=security, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, "
                "and give the address that it prints."
            ) from error
        stack.enter_context(client)
        _check_workers(client)
        yield Cluster(client, resources, packages)


def _check_workers(client: Any) -> None:
    for worker, answer in client.run(versions, on_error="return").items():
        if answer != versions():
            theirs = answer if isinstance(answer, str) else "no wekaens that it can import"
            raise _mismatch(worker, theirs, versions())


class _WithoutHttp(distributed.WorkerPlugin):
    """Dask always opens an HTTP port, which has no routes here until it is closed."""

    def setup(self, worker: Any) -> None:
        worker.http_server.stop()


@contextmanager
def _local_cluster(
    count: int, resources: Resources, security: Any
) -> Iterator[tuple[str, Resources]]:
    """Workers on loopback, among which this machine's threads and heap are divided."""
    threads = max((resources.threads or available_cores()) // count, 1)
    share = Resources(threads=threads, timeout=resources.timeout)
    if jvm.is_started():  # stored predictions need none
        heap = jvm.parse_heap(resources.heap) if resources.heap else jvm.heap_bytes()
        share = replace(share, heap=f"{max(heap // count // 2**20, 32)}m")
    with (
        TemporaryDirectory(prefix="wekaens-", ignore_cleanup_errors=True) as scratch,
        dask.config.set({"temporary-directory": scratch, **_NO_ROUTES}),
        distributed.LocalCluster(
            n_workers=count,
            threads_per_worker=threads,
            host="127.0.0.1",
            protocol="tls://",
            security=security,
            plugins=[_WithoutHttp()],
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            memory_limit=0,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        try:
            cluster.loop.add_callback(cluster.scheduler.http_server.stop)
            yield cluster.scheduler_address, share
        finally:
            # Workers hold nothing of value, and a polite end would wait for their training.
            for nanny in cluster.workers.values():
                nanny.auto_restart = False
                if nanny.pid:
                    os.kill(nanny.pid, 9)
