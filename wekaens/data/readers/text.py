"""Opening a data file as text."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from wekaens.base import limits
from wekaens.base.errors import InputError, option


def is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def check_size(path: Path) -> None:
    limits.UNPACKED_BYTES.check(path.stat().st_size, "The file")
    if path.name.lower().endswith((".parquet", ".parquet.gz")):  # it has no lines
        return
    with gzip.open(path) if is_packed(path) else path.open("rb") as stream:
        limits.check_text_size(stream)


def open_text(path: Path, encoding: str) -> TextIO:
    codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
    try:
        if is_packed(path):
            return gzip.open(path, "rt", encoding=codec)
        return path.open(encoding=codec)
    except LookupError:
        raise InputError(
            f"Unknown encoding {encoding!r}. Give {option('encoding')} a name such as utf-8, "
            "cp1252 or gbk."
        ) from None


@contextmanager
def reading(path: str, encoding: str) -> Iterator[None]:
    """Put the file's name before every refusal."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path}: The file is not {encoding} text. Name its encoding with "
            f"{option('encoding')} (such as gbk, cp1252 or utf-16), or save it as UTF-8."
        ) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path}: Not a whole gzip file ({error}). Copy it again.") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its access.") from error
