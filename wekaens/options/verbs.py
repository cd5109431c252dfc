"""The options of each verb. A class's docstring is the title of its flags in `--help`."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import Le

from wekaens.base.errors import InputError, option
from wekaens.base.parameters import (
    Count,
    NodeBudget,
    NonNegative,
    Percent,
    Positive,
    SeedNumber,
    Several,
    Texts,
)
from wekaens.options.recipe import Fitting, Flag, Label, Layout, Names, ReadOptions, Recipe


@dataclass(frozen=True, kw_only=True)
class Machine:
    """The machine"""

    bom: Annotated[bool, Flag("--bom", "Begin CSV files with the mark that Excel needs.")] = False
    threads: Annotated[Count | None, Le(1024), Flag("--threads N", "Default: every core.")] = None
    heap: Annotated[str | None, Flag("--heap SIZE", "Java's heap, such as 4g.")] = None
    packages: Annotated[Texts, Flag("--package PATH", "A Weka add-on, or its name.")] = ()


@dataclass(frozen=True, kw_only=True)
class Resources(Machine):
    """The machine"""

    timeout: Annotated[Positive | None, Flag("--timeout SECONDS", "The most for one fold.")] = None
    workers: Annotated[Count | None, Flag("--workers N", "Start a local Dask cluster.")] = None
    scheduler: Annotated[str | None, Flag("--scheduler ADDRESS", "Join a Dask cluster.")] = None

    def __post_init__(self) -> None:
        if self.workers and self.scheduler:
            raise InputError(f"Give either {option('workers')} or {option('scheduler')}.")


@dataclass(frozen=True, kw_only=True)
class Focus:
    """The report"""

    metric: Annotated[str | None, Flag("--metric NAME", "What it ranks and tests by.")] = None
    control: Annotated[str | None, Flag("--control METHOD", "Compare the others with it.")] = None
    rope: Annotated[
        NonNegative | None, Flag("--rope SIZE", "A smaller difference is none. Default: 0.01.")
    ] = None
    rename: Annotated[
        dict[str, str] | None, Flag("--rename OLD=NEW", "Show a method under another name.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """Rows to train and test on"""

    folds: Annotated[Several | None, Flag("--folds N", "Cross-validate. Default: 10.")] = None
    test_percent: Annotated[Percent | None, Flag("--test-percent P", "Hold out this share.")] = None
    test: Annotated[Path | None, Flag("--test FILE", "Score on this file.")] = None
    fold_column: Annotated[Label | None, Flag("--fold-column COL", "It gives the folds.")] = None
    splits: Annotated[Path | None, Flag("--splits FILE", "OpenML's datasplits.arff.")] = None
    repeats: Annotated[Count | None, Flag("--repeats N", "Times to repeat the protocol.")] = None
    datasets: Annotated[Texts, Flag("--datasets A,B", "Only these, or such as iris*.")] = ()
    exclude: Annotated[Texts, Flag("--exclude A,B", "Data sets to leave out, likewise.")] = ()
    slow: Annotated[bool, Flag("--slow", "Also run what the job marks as slow.")] = False


@dataclass(frozen=True, kw_only=True)
class JobOptions(Resources, Focus, Splitting, Fitting, ReadOptions):
    """The job"""

    name: str = "run"
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)
    protocol: dict[str, Any] = field(default_factory=dict)
    vary: Annotated[dict[str, Any], Flag("--vary KEY=A,B,C", "Run a grid over a parameter.")] = (
        field(default_factory=dict)
    )
    out: Annotated[Path | None, Flag("--out DIR", "For results. Default: wekaens-results.")] = None
    keep_predictions: Annotated[
        Literal["plain", "gzip", "none"], Flag("--keep-predictions HOW", "plain, gzip or none.")
    ] = "plain"
    redo: Annotated[Texts, Flag("--redo A,B", "Do these methods again, though stored.")] = ()
    dry_run: Annotated[bool, Flag("--dry-run", "Only list what is done and left.")] = False


@dataclass(frozen=True, kw_only=True)
class RunOptions(JobOptions):
    """The job"""

    methods: Annotated[Texts, Flag("--methods A,B", "Default: the job's, or four of ours.")] = ()
    parameters: Annotated[
        dict[str, Any], Flag("--set METHOD.KEY=VALUE", "A parameter of one method.")
    ] = field(default_factory=dict)
    data: Annotated[Path | None, Flag("--data DIR", "Your own copies of the job's data.")] = None


@dataclass(frozen=True, kw_only=True)
class ReportOptions(Focus, Machine):
    """The report"""

    methods: Annotated[Texts, Flag("--methods A,B", "Show only these, in this order.")] = ()
    datasets: Annotated[Texts, Flag("--datasets A,B", "Show only these, or such as iris*.")] = ()


By = Annotated[Label | None, Flag("--by COL", "Also give the main figures for each of its values.")]


@dataclass(frozen=True, kw_only=True)
class FitOptions(Machine, Recipe, ReadOptions):
    """Options"""

    model: Path | None = None
    metric: Annotated[str | None, Flag("--metric NAME", "The same as --goal.")] = None
    job: Annotated[Path | None, Flag("--job FILE", "Take the recipe from a job file.")] = None
    nested_cv: Annotated[
        Several | None, Flag("--nested-cv FOLDS", "Also estimate the scores on new rows.")
    ] = None
    report: Annotated[Path | None, Flag("--report DIR", "Write a page on that estimate.")] = None
    by: By = None


@dataclass(frozen=True, kw_only=True)
class Intervals(Machine, Layout):
    """Intervals"""

    interval: Annotated[float | None, Flag("--interval P", "For this share of the rows.")] = None
    scaled: Annotated[bool, Flag("--scaled", "Its width follows the prediction's size.")] = False


@dataclass(frozen=True, kw_only=True)
class PredictOptions(Intervals):
    """Options"""

    out: Annotated[Path | None, Flag("--out FILE", "Default: CSV on stdout.")] = None
    carry: Annotated[Names, Flag("--carry A,B", "More columns to copy, besides the IDs.")] = ()


@dataclass(frozen=True, kw_only=True)
class EvaluateOptions(Intervals):
    """Options"""

    out: Annotated[Path | None, Flag("--out DIR", "Also write a page.")] = None
    by: By = None
    against: Annotated[Any, Flag("--against MODEL", "Give paired differences from another.")] = None
    group: Annotated[Label | None, Flag("--group COL", "Intervals draw whole groups.")] = None
    positive: Annotated[Label | None, Flag("--positive LABEL", "Default: the model's.")] = None


@dataclass(frozen=True, kw_only=True)
class ExplainOptions(Machine, Layout):
    """Options"""

    out: Annotated[Path | None, Flag("--out DIR", "Default: wekaens-explanation.")] = None
    metric: Annotated[str | None, Flag("--metric NAME", "Default: brier or rmse.")] = None
    each_row: Annotated[bool, Flag("--each-row", "Say why each row got its answer.")] = False
    background: Annotated[Any, Flag("--background FILE", "Rows to compare each with.")] = None
    shuffles: Annotated[Several, Flag("--shuffles N", "Of each feature. Default: 5.")] = 5


@dataclass(frozen=True, kw_only=True)
class ExportOptions(Machine):
    """Options"""

    votes: Annotated[Count, Le(10_000), Flag("--votes N", "More round the weights finer.")] = 200
    keep: Annotated[Names, Flag("--keep A,B", "Let a page list the labels of these keys.")] = ()
    title: Annotated[str, Flag("--title TEXT", "The calculator's heading.")] = ""
    description: Annotated[str, Flag("--description TEXT", "A paragraph under it.")] = ""
    labels: Annotated[dict[str, str], Flag("--label COL=TEXT", "What the form calls a column.")] = (
        field(default_factory=dict)
    )
    units: Annotated[dict[str, str], Flag("--unit COL=TEXT", "A column's unit.")] = field(
        default_factory=dict
    )


@dataclass(frozen=True, kw_only=True)
class PruneOptions(Machine, Layout):
    """Options"""

    method: Annotated[Any, Flag("--method M", "A selector, to keep whole members.")] = None
    max_nodes: Annotated[
        NodeBudget | None, Flag("--max-nodes N", "A share such as 3%, or a count.")
    ] = None
    test: Annotated[Any, Flag("--test FILE", "Unseen rows, to score both models on.")] = None
    max_size: Annotated[Count | None, Flag("--max-size N", "The most members to keep.")] = None
    parameters: Annotated[
        dict[str, Any], Flag("--set KEY=VALUE", "A parameter of the selector.")
    ] = field(default_factory=dict)
    seed: Annotated[SeedNumber, Flag("--seed N", "Default: 1.")] = 1

    @property
    def teaches(self) -> bool:
        """Whether new trees are taught, and not whole ones chosen."""
        return self.max_nodes is not None and self.method in (None, "distil")
