"""A job: what a job file says, once checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from wekaens.core import user_code
from wekaens.core.errors import InputError, unknown
from wekaens.core.metrics import METRICS, MetricName
from wekaens.core.parameters import (
    Count,
    NonNegative,
    Positive,
    Texts,
    checked,
)
from wekaens.data.files import Table
from wekaens.data.folders import locate
from wekaens.data.options import ReadOptions
from wekaens.recipe.methods import Shared, is_single_learner
from wekaens.recipe.pool import make_pool, pool_table
from wekaens.recipe.recipe import Recipe
from wekaens.study.protocol import Protocol
from wekaens.study.varying import rival_name, varied_methods

FORMAT = 1
DEFAULT_METHODS = ("acossen", "hsdu", "j48", "random-forest")
DEFAULT_REGRESSION_METHODS = ("auto", "m5p", "linear", "random-forest")
DEFAULT_STORED_METHODS = ("greedy", "best", "all")

KeepPredictions = Literal["plain", "gzip", "none"]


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
    slow: Texts = ()

    def __post_init__(self) -> None:
        if not self.path and self.frame is None:
            raise ValueError("The key 'path' is missing. Add it.")

    def table(self, folder: Path = Path()) -> Table:
        return locate(self.path, folder) if self.frame is None else self.frame


@dataclass(frozen=True, kw_only=True)
class Focus:
    """What a report is about. None of it changes a stored result."""

    metric: MetricName | None = None
    # The method that the others are compared with.
    control: str | None = None
    # The region of practical equivalence: a smaller difference in the metric does not matter.
    rope: NonNegative | None = None
    # The names under which tables and figures show some methods.
    rename: dict[str, str] | None = None

    def check_names(self, methods: Sequence[tuple[str, str | None, Mapping[str, Any]]]) -> None:
        """Each method comes with its family and its varied values."""
        cases = [name for one in methods for name in (one[0], rival_name(*one))]
        if self.control is not None and self.control not in cases:
            raise unknown("control method", self.control, cases)
        known = [*cases, *(family for _, family, _ in methods if family)]
        for name in (self.rename or {}).keys() - set(known):
            raise unknown("method to rename", name, known)


@dataclass(frozen=True, kw_only=True)
class Resources:
    """How a job runs. None of this changes a result."""

    threads: Count | None = None
    heap: str | None = None
    timeout: Positive | None = None
    workers: Count | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise ValueError("--workers starts a cluster and --scheduler joins one. Give one.")


@dataclass(frozen=True, kw_only=True)
class JobTables(Shared, Focus, Resources):
    """A job file's top level."""

    format: int = FORMAT
    name: str = "run"
    data: tuple[DataSpec, ...]
    packages: Texts = ()
    vary: dict[str, Any] = field(default_factory=dict)
    keep_predictions: KeepPredictions = "plain"
    out: Path | None = None
    redo: Texts = ()
    dry_run: bool = False
    bom: bool = False
    protocol: dict[str, Any] = field(default_factory=dict)
    methods: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Job:
    tables: JobTables
    data: tuple[DataSpec, ...]
    protocol: Protocol
    recipes: tuple[Recipe, ...]
    # Relative paths start here.
    folder: Path
    notices: tuple[str, ...] = ()

    def into(self, out: Path) -> "Job":
        return replace(self, tables=replace(self.tables, out=out))


def make_job(document: Mapping[str, Any], folder: Path) -> Job:
    tables = checked(JobTables, document, "Job")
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
    if tables.metric:
        METRICS[tables.metric].check_suits(tables.is_regression)
    for name in tables.pools:
        make_pool(name, pool_table(name, tables.pools))
    user_code.search_in(folder)
    methods = tables.methods
    if tables.pool and all(is_single_learner(*pair) for pair in methods.items()):
        methods = {name: {"pool": tables.pool} | table for name, table in methods.items()}
    recipes = tuple(varied_methods(methods, tables.vary, tables))
    tables.check_names([(one.name, one.family, one.varied) for one in recipes])
    data = tuple(replace(spec, task=tables.task) for spec in tables.data)
    return Job(tables=tables, data=data, protocol=protocol, recipes=recipes, folder=folder)
