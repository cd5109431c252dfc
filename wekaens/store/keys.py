"""Every key under which a run stores work.

A key must not change while the work stays the same, or users lose what they stored. So fields are
listed by hand, and one that is added later enters a key only where it is not at its default.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from wekaens.base.parameters import given
from wekaens.base.seeds import key_of
from wekaens.core.dataset import Dataset
from wekaens.core.goal import Goal

# Raise this when a change alters every pool's predictions, so that stored ones are made again.
_REVISION = 1

_POOL_FIELDS = (
    *("bags", "sampler", "seed", "keep", "validation", "percent", "folds", "repeats", "refit"),
)
_LEARNER_FIELDS = ("weka", "name", "sweep", "max_rows")
_ADDED_POOL_FIELDS = (
    "race",
    "time_limit",
    "only",
    "forgets_rare_labels",
    "refit_over_rows",
    "subspace",
)
_ADDED_LEARNER_FIELDS = (
    "filters",
    "max_columns",
    "only_up_to_rows",
    "only_over_rows",
    "only_up_to_classes",
    "features",
    "patience",
    "teacher",
    "max_nodes",
)


def _added(table: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The default of each field that was added later is None, or is empty."""
    return {name: table[name] for name in names if table[name]}


def data_key(train: Dataset, test: Dataset | None) -> str:
    # Filters can pick columns by name, so names count.
    names = [column.name for column in train.schema.columns]
    groups = [] if train.group_codes is None else [train.group_codes.tolist()]
    times = [] if train.times is None else [{"times": train.times.tolist(), "tested": "late"}]
    units = [{"rescaled": train.schema.rescaled}] if train.schema.rescaled else []
    return key_of(train.digest, names, test.digest if test else None, *groups, *times, *units)


def training_key(pool: Mapping[str, Any], weka_version: str, outside: Mapping[str, Any]) -> str:
    """All that decides a pool's predictions, but for its rows and seed."""
    fields = {name: pool[name] for name in _POOL_FIELDS}
    fields["learners"] = [
        {name: learner[name] for name in _LEARNER_FIELDS} | _added(learner, _ADDED_LEARNER_FIELDS)
        for learner in pool["learners"]
    ]
    if pool["filters"] and pool["validation"] not in ("bootstrap", "training", "none"):
        fields["filters_inside_validation"] = True
    fields |= _added(pool, _ADDED_POOL_FIELDS) | _added(outside, ("files", "code", "packages"))
    return key_of(fields, pool["filters"], weka_version, _REVISION)


def pool_key(data: str, split: tuple[object, ...], recipe: str, seed: int, noise: object) -> str:
    """`noise` is the percent of wrong labels with their seed, if there are any."""
    return key_of(data, split, recipe, seed, *([noise] if noise else []))


def row_numbers_key(rows: str | None, seed: int) -> str:
    """Of the test rows of one repeat's folds."""
    return key_of(rows, seed)


def selector_key(
    identity: object, validation: str, goal: Goal | None, positive: str | None, vote: str | None
) -> str:
    """A single learner has no identity here."""
    parts: list[object] = [identity]
    goal_text = goal and (
        f"Goal(metric={goal.metric!r}, min_sensitivity={goal.min_sensitivity}, cost={goal.cost})"
    )
    aim = given(goal=goal_text, positive=positive, vote=vote)
    if identity and goal and goal.may_set_threshold:
        parts.append("threshold from cross-fitted predictions")
    if validation == "out-of-bag":
        parts.append("subsets compared on all rows")
    return key_of(*parts, *([aim] if aim else []))


def selection_key(pool: str, selector: str, seed: int | None) -> str:
    return key_of(pool, selector, seed)


def file_stem(dataset: str, pool: str, repeat: int, fold: int) -> str:
    """How the names of a pool's prediction files begin."""
    return f"predictions/{file_name(dataset)}/{file_name(pool)}-r{repeat}-f{fold}"


def file_name(name: str) -> str:
    plain = re.sub(r"[^\w-]+", "_", name)[:40]
    is_device = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", plain, re.IGNORECASE)  # on Windows
    return f"{plain}_" if is_device else plain
