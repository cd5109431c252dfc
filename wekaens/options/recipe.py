"""The options that say what to fit, and how its table is read."""

import re
import sys
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

from annotated_types import Ge, Le

from wekaens.base.parameters import (
    Before,
    Count,
    Positive,
    SeedNumber,
    Share,
    Texts,
    Vote,
    listed,
)
from wekaens.base.text import label_text


class Flag(NamedTuple):
    """How a field is typed on the command line. The word after the flag says how it is parsed."""

    usage: str
    help: str


def _checked_rows(text: object) -> object:
    found = re.fullmatch(r"(?:([1-9]\d{0,11}),(?=\d))?([1-9]\d{0,11})?:([1-9]\d{0,11})?", str(text))
    lines = [int(line) for line in found.groups() if line] if found else []
    if not found or lines != sorted(lines):
        raise ValueError(
            "should be FIRST:LAST, counted from 1, such as 3:40 or 3: or :40; or as 1,4: where "
            "the header's line stands apart"
        )
    return text


def _each_as_text(names: object) -> object:
    return list(map(label_text, names)) if isinstance(names, list | tuple) else listed(names)


Label = Annotated[str, Before(label_text)]
Names = Annotated[tuple[str, ...], Before(_each_as_text)]
Lines = Annotated[str, Before(_checked_rows)]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Reading the file"""

    encoding: Annotated[str, Flag("--encoding E", "Of the data. Default: utf-8.")] = "utf-8"
    decimal: Annotated[Literal[".", ","] | None, Flag("--decimal MARK", "A point or comma.")] = None
    no_header: Annotated[bool, Flag("--no-header", "The table's first row is data.")] = False
    sheet: Annotated[str | None, Flag("--sheet NAME", "The sheet of a workbook.")] = None
    rows: Annotated[Lines | None, Flag("--rows FIRST:LAST", "The lines, or as 1,4:")] = None
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None,
        Flag("--date-order ORDER", "dmy, mdy or ymd, for dates such as 01/02/2024."),
    ] = None
    missing: Annotated[
        Names | None, Flag("--missing A,B", "The texts that mean missing, in place of the usual.")
    ] = None

    @property
    def states_start(self) -> bool:
        return not (self.rows or ":").startswith(":")

    @property
    def states_end(self) -> bool:
        return not (self.rows or ":").endswith(":")

    @property
    def lines(self) -> range:
        """From the header on."""
        first, *_, last = re.split("[,:]", self.rows or ":")
        return range(int(first or 1), int(last or sys.maxsize - 1) + 1)

    @property
    def skipped_lines(self) -> range:
        """Those between the header and the table."""
        header, _, rest = (self.rows or "").rpartition(",")
        return range(int(header) + 1, int(rest.partition(":")[0])) if header else range(0)


@dataclass(frozen=True, kw_only=True)
class Roles:
    """Columns"""

    target: Annotated[
        str | int | None, Flag("--class NAME", "A name, a position, first or last (default).")
    ] = None
    task: Annotated[
        Literal["classification", "regression", "any"] | None,
        Flag("--task TASK", "classification, regression, or any to let the target decide."),
    ] = None
    ignore: Annotated[Names, Flag("--ignore A,B", "Columns to leave out.")] = ()
    nominal: Annotated[Names, Flag("--nominal A,B", "Columns to take as labels.")] = ()
    text: Annotated[Names, Flag("--text A,B", "Columns whose words are features.")] = ()
    group: Annotated[Label | None, Flag("--group COL", "Its rows stay together.")] = None
    time_column: Annotated[
        Label | None, Flag("--time-column COL", "Train on the past, and test on what follows.")
    ] = None
    positive: Annotated[
        Label | None, Flag("--positive LABEL", "The label to find. Default: the rarer of two.")
    ] = None
    keep: Annotated[Names, Flag("--keep A,B", "Features, though they look like IDs.")] = ()
    shuffle: Annotated[bool, Flag("--shuffle", "Shuffle folds, though the target drifts.")] = False
    as_weka: Annotated[bool, Flag("--as-weka", "Take the table as it is, as Weka does.")] = False
    # Each new class label, with the old ones that it replaces.
    merge: dict[Label, Names] = field(default_factory=dict)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Layout, Roles):
    pass


@dataclass(frozen=True, kw_only=True)
class MethodOptions:
    """Each method"""

    pool: Annotated[Any, Flag("--pool NAME", "The pool that every selector chooses from.")] = None
    goal: Annotated[str | None, Flag("--goal METRIC", "Choose members for this metric.")] = None
    min_sensitivity: Annotated[
        Share | None, Flag("--min-sensitivity P", "Set the threshold to find this share.")
    ] = None
    cost: Annotated[
        dict[str, Positive] | None, Flag("--cost fn=10,fp=1", "Set the threshold for these costs.")
    ] = None
    vote: Annotated[Vote | None, Flag("--vote HOW", "average or majority.")] = None
    # The percent of training labels that are made wrong on purpose.
    label_noise: Annotated[float, Ge(0), Le(100)] = 0.0
    tune: Annotated[
        dict[str, Any], Flag("--tune KEY=A,B,C", "Choose a selector's parameter inside each fit.")
    ] = field(default_factory=dict)
    time_limit: Annotated[
        Positive | None, Flag("--time-limit SECONDS", "Select from what finishes in time.")
    ] = None


@dataclass(frozen=True, kw_only=True)
class Fitting(MethodOptions):
    """Fitting"""

    filters: Annotated[Texts, Flag("--filter OPTIONS", "A Weka filter for training rows.")] = ()
    select_features: Annotated[
        Count | None, Flag("--select-features N", "Keep the N best, inside validation.")
    ] = None
    seed: Annotated[SeedNumber, Flag("--seed N", "Default: 1.")] = 1
    no_digests: Annotated[bool, Flag("--no-digests", "Keep no digests of training rows.")] = False


@dataclass(frozen=True, kw_only=True)
class Recipe(Fitting, Roles):
    """What to fit"""

    # A name, a selector, a Weka option string or a scikit-learn estimator.
    method: Annotated[Any, Flag("--method M", "Any that `wekaens list` shows.")] = "auto"
    # The method's table, as in a job file.
    parameters: Annotated[
        dict[str, Any], Flag("--set KEY=VALUE", "A parameter of the selector.")
    ] = field(default_factory=dict)
