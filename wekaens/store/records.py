"""What a run folder stores for each of its two stages."""

import base64
import gzip
import json
import zlib
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.predictions import Member
from wekaens.core.scored import Scored


def packed(scored: Scored) -> str:
    return base64.b64encode(scored.as_array().astype("<f8").tobytes()).decode()


@dataclass(frozen=True, kw_only=True)
class Record:
    members: tuple[Member, ...]
    left_out: tuple[str, ...]
    train_rows: int
    train_seconds: float

    def to_bytes(self) -> bytes:
        # What was added after format 1 is written only where it has a value.
        added = {one.name for one in fields(self) if one.default is None}
        stored = {k: v for k, v in asdict(self).items() if v is not None or k not in added}
        return gzip.compress(json.dumps(stored).encode(), compresslevel=1, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self | None:
        """None for a half-written or damaged record, which gzip's checksum reveals."""
        try:
            stored: dict[str, Any] = json.loads(gzip.decompress(data))
        except (OSError, EOFError, ValueError, zlib.error):
            return None
        stored["members"] = tuple(Member(**one) for one in stored["members"])
        return cls(**stored)


@dataclass(frozen=True, kw_only=True)
class PoolRecord(Record):
    """Stage one. `files` gives the path, size and SHA-256 of each role's predictions."""

    files: dict[str, tuple[str, int, str]]


@dataclass(frozen=True, kw_only=True)
class SelectionRecord(Record):
    """Stage two. `members` are the chosen ones."""

    weights: list[float]
    vote: str
    pool_size: int
    # Of the whole pool, chosen or not.
    row_caps: dict[str, int]
    validation_accuracy: float | None
    evaluations: int
    trace: list[float]
    select_seconds: float
    metrics: dict[str, float]
    test_rows: int
    scored: str
    threshold: float | None = None

    def scored_rows(self) -> Floats:
        """Rows for `Scored.of_array`."""
        return np.frombuffer(base64.b64decode(self.scored), "<f8").reshape(self.test_rows, -1)
