"""Writing files so that a reader sees the old content or the new, never half."""

import filecmp
import hashlib
import mmap
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

import psutil

from wekaens.base.errors import InputError, WekaensError
from wekaens.base.notices import notice, warn

PARTIAL_ENDING = ".wekaens-part"
# Windows counts time in these ticks. So many of them are a tenth of a second.
_TICK_NS, _TICKS = 100, 10**6


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Give a stream that becomes `path` if the block ends well. Until then it lies in `scratch`.

    With no `scratch`, the file is a user's own output. An old one that someone has changed is then
    kept beside it. An output folder has a ledger for that.
    """
    partial = (scratch or path.parent) / f".{os.getpid()}-{path.name[-100:]}{PARTIAL_ENDING}"
    try:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if scratch is None:
                _clear_abandoned(path.parent)
            with partial.open("w+b") as stream:
                with suppress(OSError):  # there is no old file, or the disk has no permissions
                    shutil.copymode(path, partial)
                yield stream
            if scratch is None:
                _seal(partial)
                if _is_changed(path) and not filecmp.cmp(path, partial, shallow=False):
                    keep_aside(path)
            partial.replace(path)
        except BaseException:
            if partial.exists():
                partial.unlink()
            raise
    except OSError as error:
        raise cannot_write(path, error) from error


def _checksum(path: Path) -> int:
    with path.open("rb") as file:
        return int(hashlib.file_digest(file, "sha256").hexdigest(), 16) % _TICKS


def _seal(path: Path) -> None:
    """CSV has no room for a checksum, so that becomes the last digits of the file's time."""
    ticks = path.stat().st_mtime_ns // _TICK_NS
    sealed = _TICK_NS * (ticks - (ticks - _checksum(path)) % _TICKS)
    with suppress(OSError):  # the file then counts as changed, which is safe
        os.utime(path, ns=(sealed, sealed))


def _is_changed(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    return path.stat().st_mtime_ns // _TICK_NS % _TICKS != _checksum(path)


def keep_aside(path: Path) -> None:
    """Move a file that someone may have changed out of a new one's way."""
    names = (path.with_name(f"{path.stem}.kept-{number}{path.suffix}") for number in count(1))
    kept = path.rename(next(name for name in names if not name.exists()))
    warn(notice("kept-aside", file=path, name=kept.name))


def cannot_write(path: Path, error: OSError) -> WekaensError:
    remedy = "Free some space or choose another place"
    if isinstance(error, PermissionError):  # Windows locks a file that is open
        remedy = "Close it if a program such as Excel has it open, or choose another place"
    return WekaensError(
        f"Cannot write {path}: {error.strerror}. {remedy}, "
        "and run the same command again; finished work is kept."
    )


def _clear_abandoned(folder: Path) -> None:
    """Remove what killed commands left half-written."""
    for partial in folder.glob(f".*{PARTIAL_ENDING}"):
        process = partial.name[1:].partition("-")[0]
        if process.isdecimal() and len(process) < 10 and not psutil.pid_exists(int(process)):
            with suppress(OSError):
                partial.unlink()


def write_bytes(path: Path, data: bytes, scratch: Path | None = None) -> None:
    with replacing(path, scratch) as stream:
        stream.write(data)


def check_replaceable(path: Path, signature: bytes) -> None:
    """Refuse to replace a file unless it bears the mark of an earlier output of this kind."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return
    if path.is_file():
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data.find(signature) >= 0:
                return
    raise not_ours(path)


def not_ours(path: Path) -> InputError:
    return InputError(
        f"{path} exists, and is not an earlier output of this command. "
        "Choose another name, or remove the file."
    )
