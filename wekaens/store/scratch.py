"""Temporary folders, and clearing those that a killed command left."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from wekaens.core.errors import WekaensError

_PREFIX, _LOCK = "wekaens-scratch-", "in-use.lock"


@contextmanager
def temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WekaensError(
            f"Cannot write in the temporary folder: {error.strerror}. Free some space there, "
            "or name another folder in the environment variable TMPDIR (TEMP on Windows)."
        ) from error


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that is locked while it is in use, by which one that was abandoned is known."""
    with temporary_space():
        clear_abandoned()
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
    try:
        with FileLock(folder / _LOCK):
            (folder / "work").mkdir()
            yield folder / "work"
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def clear_abandoned() -> None:
    with suppress(OSError):
        for work in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/work"):
            with suppress(OSError):  # in use, or another user's
                with FileLock(work.parent / _LOCK, blocking=False):
                    shutil.rmtree(work)
                shutil.rmtree(work.parent)
