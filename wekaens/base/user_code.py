"""A user's own code: importing `module:Name`, and knowing it by its source."""

import hashlib
import importlib
import inspect
import sys
import sysconfig
import uuid
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
# The folder of the last job, if we put it on the import path.
_added: list[str] = []


def source_file(module: ModuleType | None) -> Path | None:
    """Give the file of a module that is neither installed nor ours."""
    file = getattr(module, "__file__", None)
    if not module or not file or module.__name__.partition(".")[0] == "wekaens":
        return None
    return None if file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file else Path(file)


def search_in(folder: Path) -> None:
    """Have imports look in a job's folder too, after the installed modules."""
    importlib.invalidate_caches()
    if (path := str(folder.resolve())) in sys.path:
        return
    if _added and (last := _added.pop()) in sys.path:  # two jobs may have modules of one name
        sys.path.remove(last)
        for name, module in list(sys.modules.items()):
            file = source_file(module)
            if file and file.is_relative_to(last) and Path(path, file.relative_to(last)).exists():
                del sys.modules[name]
    _added.append(path)
    sys.path.append(path)


def resolve(target: str, folder: Path | None = None) -> Any:
    if folder:
        search_in(folder)
    # A cached file is trusted by its size and second, which a quick edit need not change.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return resolve_name(target)
    finally:
        sys.dont_write_bytecode = usual


def users_modules(definition: object) -> list[ModuleType]:
    """Give the user's module that defines a class or function, and theirs that it imports."""
    modules: list[ModuleType] = []
    values = [definition]
    for value in values:  # it grows as it goes
        module = inspect.getmodule(value)
        if module and module not in modules and source_file(module):
            modules.append(module)
            values += vars(module).values()
    return modules


@cache
def code_identity(definition: Any) -> str:
    """Know a class or function by its library's version, or else by its source when first met."""
    name = getattr(definition, "__module__", None) or "numpy"  # a ufunc may have none
    if modules := users_modules(definition):
        sources = (Path(inspect.getfile(module)).read_bytes() for module in modules)
        return hashlib.sha256(b"".join(sources)).hexdigest()
    if name == "__main__":  # a notebook's code has no file to be known by
        return str(uuid.uuid4())
    return str(getattr(sys.modules.get(name.partition(".")[0]), "__version__", ""))
