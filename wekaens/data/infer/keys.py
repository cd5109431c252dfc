"""Keys: columns whose values each name a person, a store or the like, and come in several rows."""

import re
from collections.abc import Collection
from functools import cached_property

import numpy as np

from wekaens.base.arrays import Floats, are_whole, is_sparse
from wekaens.base.errors import InputError, listing, option
from wekaens.core.dataset import Column, Dataset
from wekaens.core.decision import Decision
from wekaens.core.resampling import folds_of_groups
from wekaens.data.infer.clocks import are_times
from wekaens.data.infer.dates import MONTHS
from wekaens.data.infer.draft import Draft
from wekaens.data.infer.trial import MATTERS, TRIAL_FOLDS, TRIAL_ROWS, ColumnTrial, target_columns

_FEWEST_ROWS, _FEWEST_KEYS, _MANY_LABELS, _MOST_TRIED = 20, 8, 20, 3
PERSON = re.compile(
    r"(?i)(?:patient|subject|participant|person|donor|speaker)[_ .-]?(?:no|nr|number|id|#)?|id"
)


class Key:
    """A column of labels or whole numbers, judged by its shape alone."""

    def __init__(self, data: Dataset, place: int) -> None:
        self.place, self.column = place, data.schema.columns[place]
        self.data = data.take(np.flatnonzero(~np.isnan(data.values[:, place])))
        cells = self.data.values[:, place]
        self.values, self.codes, self.counts = np.unique(
            cells, return_inverse=True, return_counts=True
        )

    def repeats(self, most_distinct: float) -> bool:
        """It has many values, none of them common."""
        rows = len(self.codes)
        return (
            _FEWEST_KEYS <= len(self.counts) <= most_distinct * rows
            and self.counts.max() <= rows / 4
        )

    @cached_property
    def is_regular(self) -> bool:
        """Its values come in runs or equally often, as in a table that was laid out by them."""
        runs = np.count_nonzero(np.diff(self.codes)) + 1
        return bool(runs <= 1.2 * len(self.counts) or self.counts.std() < 0.1 * self.counts.mean())

    @cached_property
    def has_shape(self) -> bool:
        is_even = self.counts.var() < 1.5 * self.counts.mean() - 1  # as if drawn with equal chances
        if self.is_regular or is_even:
            return True
        if self.column.is_text and len(self.counts) >= _MANY_LABELS:
            return True
        others = [at for at in self.data.schema.plain_features if at != self.place][:50]
        has_many = self.column.is_text or len(self.counts) >= 2 * _MANY_LABELS
        return has_many and sum(self.fixes(self.data.values[:, at]) for at in others) >= 2

    def fixes(self, cells: Floats) -> bool:
        """The rows of one key all but always agree in these cells, and chance would not do that."""
        _, codes, counts = np.unique(cells, return_inverse=True, return_counts=True)
        # In a file that is sorted by these cells, neighbours would agree under any key.
        order = np.lexsort((np.random.default_rng(0).random(len(cells)), self.codes))
        disagree = (np.diff(codes[order]) != 0)[np.diff(self.codes[order]) == 0]
        by_chance = 1 - ((counts / len(cells)) ** 2).sum()
        return by_chance * len(disagree) > 7 and disagree.mean() < 0.05 * by_chance

    @cached_property
    def is_a_measure(self) -> bool:
        """The target changes smoothly along its numbers, as it would along a dose or an age."""
        if self.column.is_text:
            return False
        sums = [np.bincount(self.codes, one) for one in target_columns(self.data).T]
        means = np.array(sums).T / self.counts[:, None]
        return bool(
            (np.diff(means, axis=0) ** 2).sum() < 0.8 * ((means - means.mean(axis=0)) ** 2).sum()
        )

    @property
    def is_the_class_renamed(self) -> bool:
        """Most classes, or the smaller of two, belong to a single key."""
        if self.data.schema.is_regression:
            return False
        keys = np.bincount(self.data.y[np.unique(self.codes, return_index=True)[1]])
        return bool((keys[keys > 0] == 1).mean() >= 0.5)

    @property
    def is_a_code(self) -> bool:
        """Its numbers were handed out in turn, or are all equally long. A count is neither."""
        if self.column.is_text or np.ptp(self.values) < 2 * len(self.values):
            return True
        is_long = self.values[0] >= 1000 and len(str(self.values[0])) == len(str(self.values[-1]))
        return bool(is_long or (np.diff(self.codes) >= 0).all())

    def cost_of_being_new(self) -> float:
        """The error for a key that training lacked, over that for one whose rows it had."""
        rng = np.random.default_rng(0)
        drawn = rng.permutation(len(self.counts))[self.codes]
        rows = rng.permutation(len(drawn))
        if self.counts.mean() > TRIAL_ROWS / 100:  # a sample then leaves each key several rows
            rows = rows[drawn[rows] < 100]
        else:
            rows = np.argsort(drawn, kind="stable")
        trial = ColumnTrial(self.data.take(rows[:TRIAL_ROWS]), self.place)
        _, codes, counts = np.unique(
            drawn[rows[:TRIAL_ROWS]], return_inverse=True, return_counts=True
        )
        new = trial.residuals(folds_of_groups(codes, TRIAL_FOLDS), with_column=False)
        means = np.column_stack([np.bincount(codes, one) / counts for one in new.T])
        spare = len(codes) - len(counts)
        ratio = trial.ratio(
            (new**2).sum() / len(codes), ((new - means[codes]) ** 2).sum() / max(spare, 1)
        )
        if ratio >= max(MATTERS, 1 + 2.5 * np.sqrt(len(counts) / len(codes) / max(spare, 1))):
            return ratio
        return trial.ratio_to_shuffled(new)  # a speaker shifts the features, and not the target


def _keys(data: Dataset, names: Collection[str], most_distinct: float) -> list[Key]:
    """Those with most values first."""
    if len(data) < _FEWEST_ROWS or is_sparse(data.values):
        return []
    places = [at for at, column in enumerate(data.schema.columns) if column.name in names]
    keys = (
        Key(data, at) for at in places if _may_be_key(data.schema.columns[at], data.values[:, at])
    )
    found = [key for key in keys if key.repeats(most_distinct)]
    return sorted(found, key=lambda key: (-len(key.counts), not key.column.is_text))


def _may_be_key(column: Column, cells: Floats) -> bool:
    if column.kind == "nominal":
        are_months = all(label[:3].lower() in MONTHS for label in column.labels)
        return len(column.labels) >= _FEWEST_KEYS and not are_months
    return column.kind == "numeric" and are_whole(cells)


def group_by_person(draft: Draft) -> Decision | None:
    """A name can only add caution: it keeps a person's ID out of the model."""
    if draft.group is not None or draft.time is not None:
        return None
    keys = _keys(draft.data, list(filter(PERSON.fullmatch, draft.names(draft.unnamed))), 0.9)
    if len({len(key.counts) for key in keys}) > 1:
        raise InputError(
            f"Each of {listing(key.column.name for key in keys)} looks like a subject's ID. "
            f"Name the one whose rows belong together with {option('group')}, or name those that "
            f"are features with {option('keep')}."
        )
    return (
        Decision("subject", tuple(key.column.name for key in keys), "group", "keep")
        if keys
        else None
    )


def group_by_fixing_key(draft: Draft) -> Decision | None:
    """A model would learn such a key by heart, and know nothing of a new one."""
    if draft.data.groups is not None or draft.data.times is not None:
        return None
    keys = _keys(draft.distinct, draft.names(draft.unnamed), 0.9)
    fixing = [key for key in keys if key.fixes(key.data.y) and not are_times(key.values)]
    fixing = [key for key in fixing if key.is_a_code and (key.is_regular or not key.is_a_measure)]
    fixing = [key for key in fixing if not key.is_the_class_renamed]
    if not fixing:
        return None
    names = tuple(key.column.name for key in fixing if len(key.counts) == len(fixing[0].counts))
    return Decision("fixing-key", names, "group", "keep", {"target": draft.data.schema.target.name})


def ask_about_a_new_key(draft: Draft) -> Decision | None:
    data = draft.distinct
    if data.schema.group_column:
        return None
    names = [
        column.name for column in data.schema.features if column.name != data.schema.time_column
    ]
    keys = [
        key for key in _keys(data, names, 0.5) if key.column.is_text or not are_times(key.values)
    ]
    keys = [key for key in keys if key.is_a_code and not key.is_a_measure and key.has_shape]
    for key in sorted(keys, key=lambda key: not key.is_regular)[:_MOST_TRIED]:
        if (ratio := key.cost_of_being_new()) >= MATTERS:
            return Decision("key", (key.column.name,), "key", "group", {"ratio": round(ratio, 2)})
    return None


def label_keys(data: Dataset) -> tuple[str, ...]:
    """The features whose labels may be the names of people, whether or not they matter."""
    labelled = [column.name for column in data.schema.features if column.kind == "nominal"]
    keys = _keys(data, labelled, 0.5)
    return tuple(
        key.column.name
        for key in keys
        if key.is_regular or key.column.name == data.schema.key_column
    )
