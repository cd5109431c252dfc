"""What a run folder stores for each of its two stages."""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekaens.core.arrays import Floats
from wekaens.core.predictions import Member
from wekaens.core.scored import Scored


def packed(scored: Scored) -> str:
    return base64.b64encode(scored.as_array().astype("<f8").tobytes()).decode()


def to_bytes(value: object) -> bytes:
    return gzip.compress(json.dumps(value).encode(), compresslevel=1, mtime=0)


def from_bytes(data: bytes) -> Any:
    """None for a half-written or damaged record, which gzip's checksum reveals."""
    try:
        return json.loads(gzip.decompress(data))
    except (OSError, EOFError, ValueError, zlib.error):
        return None


@dataclass(frozen=True, kw_only=True)
class Insight:
    """What a selection's record tells beyond format 1. It is stored as a file of its own."""

    threshold: float | None = None
    # The test error of the whole pool, and of the first 1, 2, ... members in the method's order.
    pool_error: float | None = None
    curve: list[float] = field(default_factory=list)
    # The share of test rows on which any member is right.
    oracle: float | None = None
    # The mean that vote on a test row, where that is not simply all that were kept.
    members_per_row: float | None = None
    # Of the test rows, for "pool" and for "selection".
    diversity: dict[str, dict[str, float]] = field(default_factory=dict)
    # For each pair of members, in a first fold: kappa, mean error, and whether both were chosen.
    pairs: list[tuple[float, float, bool]] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Record:
    members: tuple[Member, ...]
    left_out: tuple[str, ...]
    train_rows: int
    train_seconds: float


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

    def scored_rows(self) -> Floats:
        """Rows for `Scored.of_array`."""
        return np.frombuffer(base64.b64decode(self.scored), "<f8").reshape(self.test_rows, -1)
