"""A job: what a job file says, once checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from wekaens.bridge.sampling import WekaFolds
from wekaens.core.dataset import Problem
from wekaens.core.errors import InputError
from wekaens.core.metrics import METRICS, MetricName
from wekaens.core.parameters import (
    Count,
    NoisePercent,
    NonNegative,
    Percent,
    SeedNumber,
    Several,
    checked,
)
from wekaens.core.resampling import AllRows, GivenFolds, Holdout, Resampling
from wekaens.core.voting import Vote
from wekaens.data.sheet import ReadOptions
from wekaens.recipe.methods import Method, Shared
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.study.focus import Focus
from wekaens.study.varying import varied_methods

FORMAT = 1
DEFAULT_METHODS = ("acossen", "hsdu", "j48", "random-forest")
DEFAULT_REGRESSION_METHODS = ("auto", "m5p", "linear", "random-forest")

KeepPredictions = Literal["plain", "gzip", "none"]


@dataclass(frozen=True, kw_only=True)
class Protocol:
    kind: Literal["cv", "split", "test-file", "training"] = "cv"
    folds: Several = 10
    repeats: Count = 1
    test_percent: Percent = 100 / 3

    @property
    def resampling(self) -> Resampling:
        resamplings: dict[str, Resampling] = {
            "cv": WekaFolds(self.folds),
            "split": Holdout(self.test_percent),
            "test-file": GivenFolds(),
            "training": AllRows(),
        }
        return resamplings[self.kind]


@dataclass(frozen=True, kw_only=True)
class DataSpec(ReadOptions):
    path: str = ""
    # A DataFrame in the place of a file.
    frame: Any = field(default=None, repr=False)
    name: str | None = None
    test: str | None = None
    # The column that says in which fold each row is tested.
    fold_column: str | None = None
    # Methods that run on this data only with --slow.
    slow: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not self.path and self.frame is None:
            raise ValueError("The key 'path' is missing. Add it.")


@dataclass(frozen=True, kw_only=True)
class _Tables:
    format: int = FORMAT
    name: str = "run"
    seed: SeedNumber = 1
    task: Problem = "classification"
    data: tuple[DataSpec, ...]
    filters: tuple[str, ...] = ()
    select_features: Count | None = None
    packages: tuple[str, ...] = ()
    vote: Vote | None = None
    label_noise: NoisePercent = 0.0
    vary: dict[str, Any] = field(default_factory=dict)
    metric: MetricName | None = None
    control: str | None = None
    rope: NonNegative | None = None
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
    focus: Focus
    packages: tuple[str, ...]
    # Relative paths start here.
    folder: Path


def make_job(document: Mapping[str, Any], folder: Path) -> Job:
    tables = checked(_Tables, document, "Job")
    if not tables.data or not tables.methods:
        raise InputError("The job needs some data and a method. Add them.")
    has_test = [spec.test is not None for spec in tables.data]
    implied = {"kind": "test-file"} if any(has_test) else {}
    protocol = checked(Protocol, implied | tables.protocol, "Protocol")
    if any(test != (protocol.kind == "test-file") for test in has_test):
        raise InputError(
            "The test-file protocol needs a `test` for each data file, and no other takes one. "
            "Add the missing ones, or change the protocol."
        )
    if any(spec.task not in (None, tables.task) for spec in tables.data):
        raise InputError("A job has one task. Put `task` at the top of its file.")
    is_regression = tables.task == "regression"
    if tables.metric:
        METRICS[tables.metric].check_suits(is_regression)
    for name in tables.pools:
        make_pool(name, pool_table(name, tables.pools))
    shared = Shared(
        pools=tables.pools,
        filters=tables.filters,
        select_features=tables.select_features,
        is_regression=is_regression,
        vote=tables.vote,
        label_noise=tables.label_noise,
        folder=folder,
    )
    methods = tuple(varied_methods(tables.methods, tables.vary, shared))
    focus = Focus(metric=tables.metric, control=tables.control, rope=tables.rope)
    focus.check([method.name for method in methods])
    return Job(
        name=tables.name,
        seed=tables.seed,
        data=tuple(replace(spec, task=tables.task) for spec in tables.data),
        filters=tables.filters,
        keep_predictions=tables.keep_predictions,
        protocol=protocol,
        methods=methods,
        focus=focus,
        packages=tables.packages,
        folder=folder,
    )
