"""What a run folder stores: a record for each of its two stages, and its manifest."""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import counted
from wekaens.base.notices import Notice
from wekaens.base.parameters import Count, Percent, Several, Task, Vote
from wekaens.core.decision import Decision
from wekaens.core.goal import Goal
from wekaens.core.left_out import LeftOut
from wekaens.core.predictions import Member
from wekaens.metrics.scored import Scored, ScoredOn
from wekaens.options.verbs import Focus

QUICK = "quick, on small data"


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


@dataclass(frozen=True)
class Record:
    members: tuple[Member, ...]
    left_out: tuple[LeftOut, ...]
    train_rows: int
    train_seconds: float


@dataclass(frozen=True)
class PoolRecord(Record):
    """Stage one. `files` gives the path, size and SHA-256 of each role's predictions."""

    files: dict[str, tuple[str, int, str]]


@dataclass(frozen=True, kw_only=True)
class SelectionRecord(Record):
    """Stage two. `members` are the chosen ones."""

    weights: list[float]
    vote: Vote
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
    # The value that each tuned parameter got.
    tuned: dict[str, Any] = field(default_factory=dict)
    # How many members were added only to reach the size that was asked for.
    filled: int = 0

    def needs_insight(self, goal: Goal | None) -> bool:
        """Of one learner with no threshold there is nothing more to tell."""
        return self.pool_size > 1 or bool(goal and goal.may_set_threshold)

    def scored_rows(self) -> Floats:
        """Rows for `Scored.of_array`."""
        return np.frombuffer(base64.b64decode(self.scored), "<f8").reshape(self.test_rows, -1)


class Entry(NamedTuple):
    """One row of results.csv, and the key of its record."""

    dataset: str
    method: str
    repeat: int
    fold: int
    key: str


@dataclass(frozen=True)
class Failure:
    """Of a whole data set, or of so many folds of one method on it."""

    dataset: str
    # The error's message.
    detail: str
    method: str | None = None
    folds: int = 0

    @property
    def where(self) -> str:
        folds = counted(self.folds, "fold") if self.folds else None
        return ", ".join(filter(None, [self.dataset, self.method, folds]))


@dataclass(frozen=True, kw_only=True)
class DataRecord:
    name: str
    file: str = ""
    rows: int
    # Stored predictions have none, and say in `stored` what they hold.
    attributes: int | None = None
    stored: str = ""
    target: str
    labels: tuple[str, ...]
    positive: str | None
    digest: str
    test_digest: str | None = None
    group: str | None = None
    time: str | None = None
    # How many folds came with the data, if any did.
    given_folds: int | None = None
    # How many repeats of a file of splits were run, in the place of the protocol's.
    given_repeats: int | None = None
    # The numbers of its task, data set and version, if it is OpenML's.
    openml: dict[str, int] | None = None
    # The start of the keys of its test rows' numbers.
    rows_key: str | None = None
    decisions: tuple[Decision, ...] = ()
    # What the test rows that came with it turned out to be.
    scored_on: ScoredOn = "test rows"

    def repeats(self, protocol: "Protocol") -> int:
        return self.given_repeats or protocol.repeats

    @property
    def task(self) -> Task:
        return "classification" if self.labels else "regression"

    @property
    def positive_index(self) -> int | None:
        return None if self.positive is None else self.labels.index(self.positive)


@dataclass(frozen=True, kw_only=True)
class MethodRecord:
    name: str
    pool_name: str
    learners: tuple[str, ...] = ()
    bags: int = 0
    validation: str = ""
    filters: tuple[str, ...] = ()
    time_limit: float | None = None
    selector: dict[str, Any] | None
    # Where a run has both tasks: the one that this record is for.
    task: Task | None = None
    goal: Goal | None = None
    label_noise: float = 0.0
    # In a grid: the method that it is a case of, and each varied key's value.
    family: str
    varied: dict[str, Any] = field(default_factory=dict)
    # Its name without its condition, if a report has renamed it.
    rival: str = ""
    # The vote that was asked of a selector that has no parameter for it.
    vote: Vote | None = None
    # For `distil`: its budget. The learners and bags are then those that teach.
    taught_nodes: float | None = None
    # Every setting of its pool, for the reader of the file.
    pool: object = None


@dataclass(frozen=True, kw_only=True)
class Protocol:
    kind: Literal["cv", "split", "weka-split", "ordered-split", "test-file", "training"] = "cv"
    folds: Several = 10
    repeats: Count = 1
    test_percent: Percent = 100 / 3


@dataclass(kw_only=True)
class Manifest:
    name: str
    protocol: Protocol
    seed: int
    filters: list[str]
    versions: dict[str, str]
    datasets: list[DataRecord]
    methods: list[MethodRecord]
    focus: Focus
    # Whether it is a reproduction's first look, on small data.
    is_quick: bool = False
    notices: list[Notice] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)

    @property
    def faults(self) -> list[Notice]:
        """The notices of stored results that are wrong, and must be made again."""
        return [one for one in self.notices if one.facts.get("is_fault")]
