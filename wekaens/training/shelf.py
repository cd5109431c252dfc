"""Trained models on disk, so that memory does not grow with the pool."""

import tempfile
import threading
from typing import Self

from wekaens.bridge.models import Model
from wekaens.bridge.serialization import from_own_bytes

# Where a member's models lie: the offset and length of each.
Place = list[tuple[int, int]]


class Shelf:
    """One temporary file with no name, which vanishes however the process ends."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._file.close()

    def put(self, models: list[Model]) -> Place:
        place = []
        for model in models:
            data = model.to_bytes()
            with self._lock:
                place.append((self._file.seek(0, 2), self._file.write(data)))
        return place

    def load(self, place: Place) -> list[Model]:
        models = []
        for offset, length in place:
            with self._lock:
                self._file.seek(offset)
                data = self._file.read(length)
            models.append(Model(from_own_bytes(data)))
        return models
