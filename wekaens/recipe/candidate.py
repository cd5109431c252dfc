"""One entry of a pool's `learners`."""

import re
import tomllib
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

from wekaens.base.parameters import (
    Count,
    Finite,
    NodeBudget,
    Positive,
    Several,
    Texts,
    Whole,
    field_names,
    only,
)
from wekaens.learners.estimator_tables import as_table, built
from wekaens.learners.learner import Learner
from wekaens.learners.python_learner import PythonLearner
from wekaens.learners.weka_learner import WekaLearner

_ASSUMED = tomllib.loads(Path(__file__).with_name("learners.toml").read_text(encoding="utf-8"))

View = Literal["native", "plain", "numbered", "scaled", "hinged"]


def _words(options: str) -> set[str]:
    return set(re.findall(r"\w+", options))


def names_one_that(trait: str, options: str) -> bool:
    """Do the options name a class that learners.toml lists under this trait?"""
    return bool(_words(options) & set(_ASSUMED[trait]))


def holds_rows(options: str) -> bool:
    is_kernel_bayes = re.search(r"NaiveBayes\b[^\"]* -K\b", options)
    return names_one_that("holds_rows", options) or bool(is_kernel_bayes)


@dataclass(frozen=True, kw_only=True)
class Sweep:
    option: str
    start: Finite
    stop: Finite
    step: Positive
    # The option belongs to the learner inside a meta-classifier, after `--`.
    inner: bool = False

    def __post_init__(self) -> None:
        if self.stop < self.start:
            raise ValueError("stop is below start. Swap them.")

    @property
    def count(self) -> int:
        return (
            int((Decimal(str(self.stop)) - Decimal(str(self.start))) / Decimal(str(self.step))) + 1
        )

    def values(self) -> list[str]:
        """From start to stop inclusive, in decimals so that 0.05 + 0.1 is 0.15."""
        start, step = Decimal(str(self.start)), Decimal(str(self.step))
        return [f"{(start + index * step).normalize():f}" for index in range(self.count)]


class Setting(NamedTuple):
    name: str
    learner: Learner


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """A learner, perhaps with a parameter to sweep."""

    weka: str | None = None
    # Weka filters for this learner alone.
    filters: Texts = ()
    # A scikit-learn estimator or its `module:Class`, with more parameters.
    python: Any = None
    parameters: dict[str, Any] = field(default_factory=dict)
    # Standardise the numbers for it.
    scale: bool = False
    # For LightGBM: stop after so many rounds with no gain on rows that it sets aside.
    patience: Count | None = None
    # The derived columns that it gets in the place of the user's own.
    features: View | None = None
    name: str | None = None
    sweep: Sweep | None = None
    max_rows: Several | None = None
    # It is left out of the pool on a wider table.
    max_columns: Count | None = None
    # It takes no part, and needs no notice, outside these sizes.
    only_over_rows: Count | None = None
    only_up_to_rows: Count | None = None
    only_up_to_classes: Count | None = None
    # For the method `distil`: the pool that teaches this forest, and the budget of its nodes.
    teacher: dict[str, Any] | None = None
    max_nodes: NodeBudget | None = None
    # Where these two are not given, learners.toml has them.
    effort: Whole | None = None
    only_compares: bool | None = None

    def __post_init__(self) -> None:
        if (self.weka is None) == (self.python is None):
            raise ValueError("A learner needs either `weka` or `python`. Give one.")
        if self.weka is not None and (self.parameters or self.scale or self.patience):
            raise ValueError(
                "parameters, scale and patience are for `python`. Put options in `weka`."
            )
        if self.weka is None and self.filters:
            raise ValueError("A learner's own filters are for `weka`. Give them to the pool.")

    @cached_property
    def learner(self) -> Learner:
        if self.weka is not None:
            return WekaLearner(self.weka, self.filters)
        return PythonLearner(built(self.python, self.parameters), self.scale, self.patience)

    @property
    def title(self) -> str:
        if self.weka is None:
            return self.name or self.learner.options.split()[1].partition("(")[0]
        return self.name or next(iter(self.weka.split()), "").rpartition(".")[2]

    @property
    def rough_effort(self) -> int:
        """By this, learners are put in order."""
        words = _words(self.learner.options)
        known = [int(effort) for effort, names in _ASSUMED["effort"].items() if words & set(names)]
        return max(known, default=2) if self.effort is None else self.effort

    @property
    def takes_any_number(self) -> bool:
        name = self.learner.options.split()[0].rpartition(".")[2]
        return (
            name in _ASSUMED["only_compares"] if self.only_compares is None else self.only_compares
        )

    def takes_part(self, rows: int, classes: int) -> bool:
        in_range = (self.only_over_rows or 0) < rows <= (self.only_up_to_rows or rows)
        return in_range and classes <= (self.only_up_to_classes or classes)

    def at_any_size(self) -> "Candidate":
        return replace(self, only_over_rows=None, only_up_to_rows=None)

    def as_table(self) -> dict[str, Any]:
        """Give it as plain values, since JSON cannot hold an estimator itself."""
        table = only(vars(self), field_names(self)) | {"sweep": self.sweep and asdict(self.sweep)}
        if isinstance(self.python, str | None):
            return table | {"parameters": as_table(self.parameters)}
        return table | as_table(built(self.python, self.parameters))

    def settings(self) -> list[Setting]:
        if (sweep := self.sweep) is None:
            return [Setting(self.title, self.learner)]
        cases = (
            self.learner.with_option(sweep.option, value, sweep.inner) for value in sweep.values()
        )
        return [Setting(f"{self.title} {spelt}", learner) for spelt, learner in cases]
