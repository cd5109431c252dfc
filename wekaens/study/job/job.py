"""A job: what a job file says, once checked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from wekaens.base.errors import option, unknown
from wekaens.base.notices import Notice
from wekaens.base.parameters import Task, Texts
from wekaens.base.patterns import matching
from wekaens.bridge.sampling import WekaFolds, WekaSplit
from wekaens.core.resampling import AllRows, Holdout, OrderedSplit, Resampling
from wekaens.data.files import PathOrFrame
from wekaens.data.folders import locate
from wekaens.metrics.catalogue import metric_named
from wekaens.options.recipe import ReadOptions
from wekaens.options.verbs import Focus, JobOptions
from wekaens.recipe.methods import Method
from wekaens.store.records import MethodRecord, Protocol
from wekaens.study.job.given_folds import TestFile
from wekaens.study.job.varying import rival_name

DEFAULT_METHODS: dict[Task, tuple[str, ...]] = {
    "classification": ("acossen", "hsdu", "j48", "random-forest"),
    "regression": ("auto", "m5p", "linear", "random-forest"),
}
DEFAULT_STORED_METHODS = ("greedy", "best", "all")


@dataclass(frozen=True, kw_only=True)
class DataSpec(ReadOptions):
    path: str = ""
    # A DataFrame in the place of a file.
    frame: Any = field(default=None, repr=False)
    name: str | None = None
    test: Path | None = None
    # The column that says in which fold each row is tested.
    fold_column: str | None = None
    # A file of splits in OpenML's form.
    splits: Path | None = None
    # Methods that run on this data only with --slow.
    slow: Texts = ()

    def __post_init__(self) -> None:
        if not self.path and self.frame is None:
            raise ValueError("The key 'path' is missing. Add it.")
        for key in ("test", "fold_column", "time_column"):
            if self.splits and getattr(self, key):
                raise ValueError(f"Its splits give the folds. Remove {option(key)}.")

    def table(self, folder: Path = Path()) -> PathOrFrame:
        return locate(self.path, folder) if self.frame is None else self.frame


@dataclass(frozen=True, kw_only=True)
class Job:
    options: JobOptions
    data: tuple[DataSpec, ...]
    protocol: Protocol
    # With the task `any`, a method that suits both tasks is here twice.
    methods: tuple[Method, ...]
    # Relative paths start here.
    folder: Path
    notices: tuple[Notice, ...] = ()
    # With the task `any`: why the first method that does not suit a task was left out of it.
    unsuited: dict[str, str] = field(default_factory=dict)
    # Whether it is a reproduction's first look, on small data.
    is_quick: bool = False

    def methods_for(self, is_regression: bool) -> list[Method]:
        return [method for method in self.methods if method.recipe.is_regression == is_regression]

    def into(self, out: Path) -> "Job":
        return replace(self, options=replace(self.options, out=out))


def is_wanted(options: JobOptions, *names: str) -> bool:
    """Of a data set that goes by any of these names."""
    is_asked = not options.datasets or matching(options.datasets, names)
    return bool(is_asked) and not matching(options.exclude, names)


def resampling_of(protocol: Protocol) -> Resampling:
    return {
        "cv": WekaFolds(protocol.folds),
        "split": Holdout(protocol.test_percent),
        "weka-split": WekaSplit(protocol.test_percent),
        "ordered-split": OrderedSplit(protocol.test_percent),
        "test-file": TestFile(),
        "training": AllRows(),
    }[protocol.kind]


def check_focus(
    focus: Focus, methods: Sequence[Method | MethodRecord], tasks: Collection[str]
) -> None:
    """Refuse a report's metric, control or new names that do not suit the job."""
    if focus.metric:
        metric = metric_named(focus.metric)
        if len(tasks) == 1:
            metric.check_suits("regression" in tasks)
    cases = [method.name for method in methods]
    cases += [rival_name(method.family, method.varied) for method in methods]
    if focus.control is not None and focus.control not in cases:
        raise unknown("control method", focus.control, cases)
    known = [*cases, *(method.family for method in methods)]
    for name in (focus.rename or {}).keys() - set(known):
        raise unknown("method to rename", name, known)
