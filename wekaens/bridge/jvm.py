"""Start Java: lazily, once, quietly, and never to stop."""

import atexit
import gc
import logging
import os
import platform
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import jpype
import jpype.config
import numpy as np

from wekaens.base.errors import HeapFullError, InputError, TrainingError, WekaensError, option
from wekaens.base.version import VERSION
from wekaens.bridge.forks import is_forked
from wekaens.bridge.installs import (
    JavaInstall,
    check_code_page,
    java_installs,
    weka_jars,
    weka_version,
)

# Any object on the Java side.
JavaObject = Any

_UNITS = {"m": 2**20, "g": 2**30}
_SMALLEST_HEAP = 32 * 2**20
_FLAGS = (
    "-Xrs",  # leave Ctrl-C to Python
    "-XX:GCTimeLimit=85",  # call the heap full, rather than crawl on in a nearly full one
    "-XX:GCHeapFreeLimit=15",
    "-XX:-UsePerfData",  # no file in the temporary folder
    "-XX:+IgnoreUnrecognizedVMOptions",
    # Java's optimising compiler takes a third of a short job. So it begins eight times later, and
    # works less on loops. Without it, or with less inlining, long jobs are slower.
    *("-XX:Tier4InvocationThreshold=40000", "-XX:Tier4MinInvocationThreshold=4800"),
    *("-XX:Tier4CompileThreshold=120000", "-XX:Tier4BackEdgeThreshold=320000"),
    *("-XX:LoopUnrollLimit=0", "-XX:LoopOptsCount=5"),
    "--enable-native-access=ALL-UNNAMED",
    "-Djava.awt.headless=true",
    "-Duser.language=en",
    "-Duser.country=US",
    "-Duser.timezone=UTC",
    "-Dweka.packageManager.loadPackages=false",
    "-Dweka.packageManager.offline=true",
    f"-DWEKA_HOME={os.devnull}",  # or Weka makes ~/wekafiles
)
# JPype publishes a class just before it is whole. A thread that tries an argument against it just
# then, to choose an overload, crashes the process. So these are made before any thread needs them.
_OVERLOAD_TYPES = (
    *("byte[]", "double[]", "int[]", "long[]", "java.lang.Object[]"),
    *(
        "java.io.File",
        "java.io.InputStream",
        "java.io.Reader",
        "java.lang.invoke.MethodType",
        "java.net.URI",
    ),
    *("java.util.Collection", "java.util.List"),
    *("weka.core.Attribute", "weka.core.Instances", "weka.core.ProtectedProperties"),
)

_lock = threading.Lock()
_ready = False
_install: JavaInstall | None = None


def java_install() -> JavaInstall:
    """The one that runs, or that a JVM of the user's would have been."""
    start()
    return _install or next(java_installs())


def parse_heap(heap: str) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([mg])b?", heap.lower())
    size = int(float(match[1]) * _UNITS[match[2]]) if match else 0
    if size < _SMALLEST_HEAP:
        raise InputError(f"The heap size {heap!r} will not do. Give 32m or more, such as 4g.")
    return size


def start(heap: str | None = None) -> None:
    """Start the JVM, or join the one that runs already. Only the first call sets the heap."""
    global _ready
    if is_forked():
        raise WekaensError(
            "This process was forked after Java had started, and Java cannot run in it. Start "
            "processes with 'spawn', as in multiprocessing.get_context('spawn').Pool()."
        )
    with _lock, _ctrl_c_put_off():
        if _ready:
            return
        wrapper = _import_wrapper()
        jars = weka_jars()
        if jpype.isJVMStarted():
            for jar in jars:
                jpype.addClassPath(jar)
        else:
            _launch(jars, heap or os.environ.get("WEKAENS_HEAP"))
        for name in _OVERLOAD_TYPES:
            jpype.JClass(name)
        wrapper.started = True
        _ready = True


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    """An exception inside JPype's start would abort the process."""
    if _ready or threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed: list[int] = []
    usual = signal.signal(signal.SIGINT, lambda number, _: pressed.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _import_wrapper() -> Any:
    # The import calls logging.basicConfig(), which does nothing while there is a handler.
    guard = logging.NullHandler()
    logging.root.addHandler(guard)
    try:
        import weka.core.jvm
    finally:
        logging.root.removeHandler(guard)
    weka.core.jvm.logger.setLevel(logging.WARNING)
    return weka.core.jvm


def _memory_flags(heap: str | None) -> list[str]:
    flags = [f"-Xmx{parse_heap(heap) // 2**20}m"] if heap else []
    users = " ".join(os.environ.get(name, "") for name in ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS"))
    if re.search(r"-XX:\+Use\w+GC\b", users):  # Java aborts if it is given two collectors
        return flags
    if not heap or parse_heap(heap) >= _UNITS["g"]:
        # Weka's garbage dies young. Reusing a small space for it beats touching fresh memory.
        flags.append("-XX:NewRatio=15")
    return [*flags, "-XX:+UseParallelGC"]


def _start_first_that_loads(jars: list[str], flags: list[str]) -> JavaInstall:
    failures = ""
    check_code_page(Path(jpype.__file__))
    for install in java_installs():
        check_code_page(install.library)
        try:
            options = {"classpath": jars, "convertStrings": True, "interrupt": False}
            jpype.startJVM(str(install.library), *flags, **options)
        except OSError:  # such as one that was built for another processor
            failures += f"{install.library} does not load. "
        else:
            return install
    raise WekaensError(f"No Java found. {failures}Set JAVA_HOME to Java 11 or later.")


def _launch(jars: list[str], heap: str | None) -> None:
    global _install
    # Waiting for Java's threads at exit would hang on a learner that ignores interruption.
    jpype.config.destroy_jvm = False
    flags, overriding = [*_FLAGS, *_memory_flags(heap)], os.environ.get("_JAVA_OPTIONS")
    if heap and overriding:  # Java reads this variable last, so that its heap would win
        os.environ["_JAVA_OPTIONS"] = re.sub(r"-Xm[xsn]\S+|-XX:MaxHeapSize=\S+", "", overriding)
    try:
        _install = _start_first_that_loads(jars, flags)
    finally:
        if overriding:
            os.environ["_JAVA_OPTIONS"] = overriding
    # Left running, this thread would call into a Python that is shutting down, and abort it.
    atexit.register(jpype.JClass("org.jpype.ref.JPypeReferenceQueue").getInstance().stop)
    # JPype runs Python's collector after each of Java's, and all threads wait for it. Frozen
    # objects, which are mostly modules, are not searched again.
    gc.collect()
    gc.freeze()
    nowhere = jpype.JClass("java.io.OutputStream").nullOutputStream()
    silence = jpype.JClass("java.io.PrintStream")(nowhere)
    system = jpype.JClass("java.lang.System")
    system.setOut(silence)
    system.setErr(silence)


@cache
def java(class_name: str) -> JavaObject:
    start()
    return jpype.JClass(class_name)


if hasattr(os, "register_at_fork"):  # so that any use of Java in the child passes `start`
    os.register_at_fork(after_in_child=java.cache_clear)


def java_version() -> str:
    return str(java("java.lang.System").getProperty("java.version"))


def python_versions() -> dict[str, str]:
    return {"wekaens": VERSION, "Python": platform.python_version(), "numpy": np.__version__}


def versions() -> dict[str, str]:
    """All that a result may depend on."""
    return {"wekaens": VERSION, "Weka": weka_version(), "Java": java_version()} | python_versions()


def is_started() -> bool:
    return bool(jpype.isJVMStarted())


def heap_bytes() -> int:
    return int(java("java.lang.Runtime").getRuntime().maxMemory())


def reason(error: JavaObject) -> str:
    """The first line of what a Java exception says."""
    while isinstance(error, java("java.lang.reflect.UndeclaredThrowableException")):
        error = error.getCause()  # thrown inside a method handle
    message = str(error.getMessage() or "").strip()
    return message.splitlines()[0] if message else str(error.getClass().getSimpleName())


@contextmanager
def java_errors(doing: str, kind: type[WekaensError] = TrainingError) -> Iterator[None]:
    """Turn whatever Java throws into an error of ours that begins with `doing`."""
    out_of_memory = java("java.lang.OutOfMemoryError")
    try:
        yield
    except out_of_memory:
        raise HeapFullError(
            f"{doing}: the Java heap is full. Raise it with {option('heap')} (or WEKAENS_HEAP), "
            f"or use fewer {option('threads')}."
        ) from None
    except jpype.JException as error:
        raise kind(f"{doing}: {reason(error)}") from error
