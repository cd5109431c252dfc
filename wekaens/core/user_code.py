"""Importing a user's `module:Name`, so that what runs is what is in the file now."""

import importlib
import sys
import sysconfig
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))

# The users' modules that names have been taken from, and their helpers, with their text then.
_loaded: dict[str, tuple[Path, bytes]] = {}
# The last job's folder, and whether we put it on the import path.
_folder: str | None = None
_is_added = False


def source_file(module: ModuleType) -> Path | None:
    """The file of a module that is neither installed nor ours."""
    file = getattr(module, "__file__", None)
    is_ours = module.__name__.partition(".")[0] == "wekaens"
    if not file or is_ours or file.startswith(_LIBRARY_FOLDERS) or "site-packages" in file:
        return None
    return Path(file)


def search_in(folder: Path | None) -> None:
    """Have imports look in a job's folder too, after the installed modules, and see any edits."""
    if folder and str(folder.resolve()) != _folder:
        _move_to(str(folder.resolve()))
    if any(_text(path) != text for path, text in _loaded.values()):
        _unload()
    importlib.invalidate_caches()


def _move_to(folder: str) -> None:
    global _folder, _is_added
    if _folder:
        _unload()  # two jobs may each have a module of one name
    if _is_added and _folder in sys.path:
        sys.path.remove(_folder)
    _folder, _is_added = folder, folder not in sys.path
    if _is_added:
        sys.path.append(folder)


def resolve(target: str, folder: Path | None = None) -> Any:
    search_in(folder)
    # A cached file is trusted by its size and second, which a quick edit need not change.
    usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return resolve_name(target)
    finally:
        sys.dont_write_bytecode = usual


def watch(modules: set[ModuleType]) -> None:
    """Import these again, the next time that a name is resolved, if any has been edited."""
    for module in modules:
        if module.__name__ != "__main__" and (path := source_file(module)):
            _loaded.setdefault(module.__name__, (path, _text(path)))


def _text(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else b""


def _unload() -> None:
    for name in _loaded:
        if cached := getattr(sys.modules.pop(name, None), "__cached__", None):
            Path(cached).unlink(missing_ok=True)
    _loaded.clear()
