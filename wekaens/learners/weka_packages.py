"""Loading the Weka packages that a user names."""

import atexit
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from os import PathLike
from pathlib import Path

from wekaens.bridge.packages import Package, load_package, locate_package
from wekaens.core.parameters import listed
from wekaens.store.scratch import scratch_folder


@cache
def _lasting_folder() -> Path:
    """Java reads a package's jars for as long as it runs."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(scratch_folder())


def load_packages(given: Iterable[str | PathLike[str]], folder: Path = Path()) -> list[Package]:
    return [load_package(locate_package(name, folder), _lasting_folder) for name in listed(given)]
