"""Trained models on disk, so that memory does not grow with the pool."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple, Self

from wekaens.base.errors import WekaensError
from wekaens.bridge.filters import Filters
from wekaens.learners.learner import FilteredModel, Learner, Trained


@contextmanager
def _temporary_space() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WekaensError(
            f"Cannot write in the temporary folder: {error.strerror}. Free some space there, "
            "or name another folder in the environment variable TMPDIR (TEMP on Windows)."
        ) from error


class Place(NamedTuple):
    """Where one model lies. Its filters, which models share, stay in memory."""

    learner: Learner
    filters: Filters
    offset: int
    length: int


class ModelsOnDisk:
    """One temporary file with no name, which vanishes however the process ends."""

    def __init__(self) -> None:
        with _temporary_space():
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock, suppress(OSError):  # a full disk has been reported already
            self._file.close()

    def put(self, member: Trained) -> list[Place]:
        places, learner = [], member.learner
        for (filters, _), data in zip(member.models, member.serialised, strict=True):
            with self._lock, _temporary_space():
                offset = self._file.seek(0, os.SEEK_END)
                places.append(Place(learner, filters, offset, self._file.write(data)))
                self._file.flush()
        return places

    def load(self, places: list[Place]) -> list[FilteredModel]:
        return [FilteredModel(at.filters, at.learner.load(self.read(at))) for at in places]

    def read(self, place: Place) -> bytes:
        with self._lock:
            self._file.seek(place.offset)
            return self._file.read(place.length)
