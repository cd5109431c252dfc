"""What a pool is made of, as a job file describes it."""

import hashlib
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from wekaens.base import limits
from wekaens.base.errors import InputError, unknown
from wekaens.base.parameters import (
    Count,
    Percent,
    Positive,
    SeedNumber,
    Several,
    Share,
    Texts,
    Whole,
    checked,
    listed,
)
from wekaens.bridge.options import check_options, named_files, packages_in
from wekaens.core.dataset import Column, Schema
from wekaens.recipe.candidate import Candidate, names_one_that

Validation = Literal[
    "bootstrap", "training", "holdout", "out-of-bag", "out-of-fold", "by-size", "none"
]

POOL_FILES = {path.stem: path for path in sorted(Path(__file__).parent.glob("pools/*.toml"))}

_FOR_REGRESSION = {
    "auto": "auto-regression",
    "mixed": "mixed-regression",
    "bagged": "bagged-regression",
    "bagged-holdout": "bagged-regression",
    "subspaces": "subspaces-regression",
}

PoolTables = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Pool:
    learners: tuple[Candidate, ...]
    filters: Texts = ()
    bags: Whole = 0
    sampler: Literal["bootstrap", "running-sum", "forest", "adaboost", "all-rows"] = "bootstrap"
    # Each member sees this share of the features, drawn at random.
    subspace: Share | None = None
    seed: SeedNumber | None = None
    keep: Literal["best", "all"] = "best"
    validation: Validation = "holdout"
    percent: Percent = 20.0
    folds: Several = 5
    repeats: Count = 1
    refit: bool = False
    # With `by-size`: on a longer table, a member is one model of all rows and not its fold models.
    refit_over_rows: Count | None = None
    # Try every learner on a first fold, and go on only with those that help there.
    race: bool = False
    # Of a column's many labels, those of few rows become missing, since they may name people.
    forgets_rare_labels: bool = False
    # The `tolerance` of the selector `auto`, unless that is given one.
    tolerance: Positive | None = None
    time_limit: Positive | None = None
    # The places that finished within a time limit, counted from 0. No others are then trained.
    only: tuple[Whole, ...] = ()
    schedule: Literal["queue", "paper"] = "queue"
    block_rows: Count = 1000

    def __post_init__(self) -> None:
        if not self.learners:
            raise ValueError("A pool needs learners. Add one.")
        if self.validation == "out-of-bag" and not self.bags:
            raise ValueError("Out-of-bag validation needs a bagged pool. Set bags.")
        are_trees = all(
            "RandomTree" in str(learner.weka) and not learner.max_rows for learner in self.learners
        )
        if self.sampler == "forest" and not are_trees:
            raise ValueError("The sampler forest is for RandomTree with no cap. Use bootstrap.")
        are_plain = all(
            learner.weka and not (learner.max_rows or learner.features or learner.sweep)
            for learner in self.learners
        )
        if self.sampler == "adaboost" and (self.subspace or not are_plain or not self.bags):
            raise ValueError(
                "The sampler adaboost needs bags, and Weka learners with no cap, sweep, features "
                "or subspace. Correct that."
            )
        if self.validation == "out-of-bag" and not self.draws_bags:
            raise ValueError(f"With {self.sampler} no row is out of the bag. Use a holdout.")
        if self.race and self.is_swept:
            raise ValueError("A race takes no sweep. Set race = false.")
        if self.refit and self.validation not in ("holdout", "out-of-fold"):
            raise ValueError("refit needs holdout or out-of-fold validation. Remove it.")

    @property
    def draws_bags(self) -> bool:
        return self.bags > 0 and self.sampler not in ("adaboost", "all-rows")

    @property
    def is_swept(self) -> bool:
        return any(learner.sweep for learner in self.learners)

    @property
    def setting_count(self) -> int:
        counts = (learner.sweep.count if learner.sweep else 1 for learner in self.learners)
        return sum(counts) * max(self.bags, 1)

    @property
    def size(self) -> int:
        """Members, if every learner can take the data."""
        return self.setting_count if self.keep == "all" else len(self.learners) * max(self.bags, 1)

    def as_table(self) -> dict[str, Any]:
        return vars(self) | {"learners": [learner.as_table() for learner in self.learners]}

    def seed_or(self, derived: int) -> int:
        """The pool's own seed if it has one, or needs none; so that repeats can share it."""
        if self.seed is not None:
            return self.seed
        capped = any(
            learner.max_rows or learner.features or learner.teacher or learner.weka is None
            for learner in self.learners
        )
        draws = self.bags or capped or self.subspace
        return derived if draws or self.validation not in ("none", "training") else 0

    @property
    def validates_on_unseen_rows(self) -> bool:
        return self.validation not in ("bootstrap", "training", "none")

    def validated_out_of_fold(self) -> "Pool":
        """The same members in the end, but judged on rows that they had not seen."""
        return replace(self, validation="out-of-fold", refit=True)

    @property
    def reads_text(self) -> bool:
        return any(names_one_that("reads_text", options) for options in self.weka_options)

    def for_columns(self, schema: Schema) -> "Pool":
        """Text becomes features, unless the pool takes it as it is. Times steer validation."""
        pool = self
        if schema.time_column and self.validation not in ("holdout", "none"):
            # Fold models would each lack the latest rows, so members are trained again on all.
            pool = replace(self.validated_out_of_fold(), repeats=1)
        elif schema.time_column and self.validation == "holdout":
            pool = replace(self, refit=True)
        if self.reads_text or not schema.has_text:
            return pool
        return replace(pool, filters=(*text_filters(schema), *self.filters))

    def check(self) -> None:
        """Have Weka read every option string."""
        for options in self.filters:
            check_options(options, "filter")
        for candidate in self.learners:
            candidate.learner.check()
            if candidate.teacher:
                make_pool("of distil", candidate.teacher).check()
            for setting in candidate.settings():
                setting.learner.check()

    @property
    def weka_options(self) -> list[str]:
        own = (learner.learner.options for learner in self.learners if learner.weka is not None)
        return [*self.filters, *own]

    def outside_influences(self) -> dict[str, Any]:
        """What its predictions depend on that its own table does not show."""
        files = [path for options in self.weka_options for path in named_files(options)]
        return {
            "files": [hashlib.sha256(path.read_bytes()).hexdigest() for path in files],
            "code": [code for learner in self.learners if (code := learner.learner.identity())],
            "packages": packages_in(self.weka_options),
        }


def best_features_filter(count: int) -> str:
    """It keeps the features that correlate most with the class."""
    return (
        "weka.filters.supervised.attribute.AttributeSelection "
        "-E weka.attributeSelection.CorrelationAttributeEval "
        f'-S "weka.attributeSelection.Ranker -N {count}"'
    )


def pool_table(name: str, defined: PoolTables, is_regression: bool = False) -> dict[str, Any]:
    """The whole table of a job's own pool, or else of a built-in one."""
    if name not in defined and name not in POOL_FILES:
        raise unknown("pool", name, [*defined, *POOL_FILES])
    table = dict(defined.get(name, {}))
    if name in POOL_FILES and "learners" not in table:
        table.setdefault("base", name)
    return with_base(table, is_regression)


def with_base(table: Mapping[str, Any], is_regression: bool = False) -> dict[str, Any]:
    """A table, completed by the built-in pool that it names as its `base`."""
    changes = dict(table)
    if "base" not in changes:
        return changes
    base = str(changes.pop("base"))
    if base not in POOL_FILES:
        raise unknown("pool", base, POOL_FILES)
    if is_regression:
        base = _FOR_REGRESSION.get(base, base)
    return tomllib.loads(POOL_FILES[base].read_text(encoding="utf-8"))["pools"][base] | changes


def is_python_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w.]+:[\w.]+", text))


def _as_table(learner: object) -> object:
    if isinstance(learner, str):
        return {"python" if is_python_name(learner) else "weka": learner}
    if hasattr(learner, "fit"):
        return {"python": learner}
    if not isinstance(learner, Mapping | Candidate):
        raise InputError(
            f"{learner!r} is not a learner. Give Weka's options, a scikit-learn estimator or a "
            "table for each learner of a pool."
        )
    return learner


def make_pool(name: str, table: Mapping[str, Any]) -> Pool:
    values = dict(table)
    if isinstance(learners := listed(values.get("learners")), list | tuple):
        values["learners"] = [_as_table(learner) for learner in learners]
    pool = checked(Pool, values, f"Pool {name!r}")
    limits.SETTINGS.check(pool.setting_count, f"Pool {name!r}, with {pool.setting_count:,},")
    limits.POOL_REPEATS.check(pool.repeats, f"Pool {name!r}, with {pool.repeats:,},")
    return pool


# A prefix keeps a word from taking the name of a column.
_WORDS = "weka.filters.unsupervised.attribute.StringToWordVector -L -P word:"
_CHARACTERS = (
    "weka.filters.unsupervised.attribute.StringToWordVector -L -P characters: -R {columns} "
    '-tokenizer "weka.core.tokenizers.CharacterNGramTokenizer -min 1 -max 2"'
)
# Thai and Lao, Japanese, and Chinese.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LONGEST_WORD, _SAMPLE = 4, 1000


def text_filters(schema: Schema) -> list[str]:
    texts = [
        (at, column) for at, column in enumerate(schema.columns, start=1) if column.kind == "string"
    ]
    unspaced = [str(at) for at, column in texts if _has_no_spaces(column)]
    filters = [_CHARACTERS.format(columns=",".join(unspaced))] if unspaced else []
    return filters if len(unspaced) == len(texts) else [*filters, _WORDS]


def _has_no_spaces(column: Column) -> bool:
    """Is much of it in such a script, in runs that are too long for words?"""
    runs = [run for text in column.labels[:_SAMPLE] for run in text.split()]
    in_script = [len(re.findall(f"[{UNSPACED}]", run)) for run in runs]
    return 4 * sum(count for count in in_script if count > _LONGEST_WORD) > sum(map(len, runs))
