"""Checks before training. Each says what it saw and what to do, and changes no number."""

from collections.abc import Iterator

import numpy as np

from wekaens.core.dataset import Dataset
from wekaens.core.errors import counted, listing
from wekaens.recipe.recipe import Recipe
from wekaens.training.validation import validation_share

# In standard deviations. REPTree's error doubles at 1e7, and a forest's grows sixfold at 1e8.
_LARGE_OFFSET = 1e6
_HANDFUL = 10


def check_data(data: Dataset) -> list[str]:
    return [notice for check in (_one_large_group, _empty_text) for notice in check(data)]


def check_recipe(recipe: Recipe, data: Dataset) -> list[str]:
    checks = (_large_offset, _threshold_on_few_rows)
    return [notice for check in checks for notice in check(recipe, data)]


def _one_large_group(data: Dataset) -> Iterator[str]:
    if data.groups is None:
        return
    names, counts = np.unique(data.groups, return_counts=True)
    if 2 * counts.max() > len(data):
        yield (
            f"The group {str(names[counts.argmax()])!r} holds {counts.max() / len(data):.0%} of "
            "the rows, so the folds are very uneven and the estimates unsure. Check the group "
            "column, or use smaller groups."
        )


def _empty_text(data: Dataset) -> Iterator[str]:
    for column in data.header.columns:
        if column.kind == "string" and not any(map(str.strip, column.labels)):
            yield f"The text column {column.name!r} is empty. Fill it, or take it out of --text."


def _large_offset(recipe: Recipe, data: Dataset) -> Iterator[str]:
    trees = [one.title for one in recipe.pool.learners if one.needs_centred_target]
    if trees and data.header.is_regression and abs(data.y.mean()) > _LARGE_OFFSET * data.y.std():
        yield (
            f"The target {data.header.target.name!r} is about {data.y.mean():.6g} but varies by "
            f"only {data.y.std():.2g}, and rounding hides that from {listing(trees)}. Subtract "
            "that offset from the target, or use the method auto."
        )


def _threshold_on_few_rows(recipe: Recipe, data: Dataset) -> Iterator[str]:
    goal, positive = recipe.goal, data.header.positive_index
    if not goal or not goal.may_set_threshold or positive is None:
        return
    rows = round(np.count_nonzero(data.y == positive) * validation_share(recipe.pool, len(data)))
    if rows < _HANDFUL:
        yield (
            f"The threshold of {recipe.name} rests on about {counted(rows, 'row')} of "
            f"{data.header.positive!r}, so it may not hold for new rows. Add such rows, and "
            "validate out of fold."
        )
