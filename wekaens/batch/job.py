"""A job: what a job file says, once checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

from wekaens.core.errors import InputError, unknown
from wekaens.core.parameters import Count, Folds, Percent, Seed, checked
from wekaens.loading.sheet import ReadOptions
from wekaens.training.methods import Method, make_method
from wekaens.training.pool import make_pool

FORMAT = 1
DEFAULT_METHODS = ("acossen", "hsdu", "j48", "random-forest")

KeepPredictions = Literal["plain", "gzip", "none"]


@dataclass(frozen=True, kw_only=True)
class Protocol:
    kind: Literal["cv", "split", "test-file", "training"] = "cv"
    folds: Folds = 10
    repeats: Count = 1
    test_percent: Percent = 100 / 3

    @property
    def fold_count(self) -> int:
        return self.folds if self.kind == "cv" else 1

    def split_identity(self, seed: int, repeat: int, fold: int) -> tuple[object, ...]:
        """All that decides which rows train and which test."""
        if self.kind == "cv":
            return self.kind, self.folds, seed + repeat, fold
        return (
            (self.kind, self.test_percent, seed + repeat) if self.kind == "split" else (self.kind,)
        )


@dataclass(frozen=True, kw_only=True)
class DataSpec(ReadOptions):
    path: str
    name: str | None = None
    test: str | None = None
    # Methods that run on this data only with --slow.
    slow: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _Tables:
    format: int = FORMAT
    name: str = "run"
    seed: Seed = 1
    data: tuple[str | dict[str, Any], ...]
    filters: tuple[str, ...] = ()
    keep_predictions: KeepPredictions = "plain"
    protocol: dict[str, Any] = field(default_factory=dict)
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)
    methods: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Job:
    name: str
    seed: int
    data: tuple[DataSpec, ...]
    filters: tuple[str, ...]
    keep_predictions: KeepPredictions
    protocol: Protocol
    methods: tuple[Method, ...]
    # Relative paths start here.
    folder: Path


def make_job(document: Mapping[str, Any], folder: Path) -> Job:
    tables = checked(_Tables, document, "Job")
    data = tuple(_data_spec(entry) for entry in tables.data)
    if not data or not tables.methods:
        raise InputError("The job needs some data and a method. Add them.")
    has_test = [spec.test is not None for spec in data]
    implied = {"kind": "test-file"} if any(has_test) else {}
    protocol = checked(Protocol, implied | tables.protocol, "Protocol")
    if any(test != (protocol.kind == "test-file") for test in has_test):
        raise InputError(
            "The test-file protocol needs a `test` for each data file, and no other takes one. "
            "Add the missing ones, or change the protocol."
        )
    for name, table in tables.pools.items():
        make_pool(name, table)
    return Job(
        name=tables.name,
        seed=tables.seed,
        data=data,
        filters=tables.filters,
        keep_predictions=tables.keep_predictions,
        protocol=protocol,
        methods=tuple(make_method(*pair, tables.pools, folder) for pair in tables.methods.items()),
        folder=folder,
    )


def _data_spec(entry: str | Mapping[str, Any]) -> DataSpec:
    table = {"path": entry} if isinstance(entry, str) else dict(entry)
    keys = ["class" if one.name == "target" else one.name for one in fields(DataSpec)]
    for key in table.keys() - set(keys):
        raise unknown("data key", key, keys)
    if "class" in table:
        table["target"] = table.pop("class")
    return checked(DataSpec, table, "Data")
