"""Writing files so that a reader sees the old content or the new, never half."""

import mmap
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import psutil

from wekaens.base.errors import InputError, WekaensError

PARTIAL_ENDING = ".wekaens-part"


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """A stream that becomes `path` if the block ends well. Until then it lies in `scratch`."""
    partial = (scratch or path.parent) / f".{os.getpid()}-{path.name[-100:]}{PARTIAL_ENDING}"
    try:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if scratch is None:
                _clear_abandoned(path.parent)
            with partial.open("w+b") as stream:
                yield stream
            partial.replace(path)
        except BaseException:
            if partial.exists():
                partial.unlink()
            raise
    except OSError as error:
        raise cannot_write(path, error) from error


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


def write_texts(path: Path, texts: Iterable[str]) -> None:
    with replacing(path) as stream:
        stream.writelines(text.encode() for text in texts)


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
    raise InputError(
        f"{path} exists, and is not an earlier output of this command. "
        "Choose another name, or remove the file."
    )
