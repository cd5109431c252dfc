"""Checks before training. Each says what it saw and what to do."""

from collections.abc import Iterator

import numpy as np

from wekaens.base.arrays import is_sparse, ranks_of
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Dataset
from wekaens.recipe.methods import Method
from wekaens.training.validation import validation_share

_HANDFUL = 10
_FEWEST_ROWS, _SAMPLE = 30, 2000
# Of the disagreement between two rows at random. Iris's best column leaves about 0.1 of it.
_GIVEAWAY_OF_CLASSES, _GIVEAWAY_OF_NUMBERS = 0.06, 0.01


def check_data(data: Dataset) -> list[Notice]:
    checks = (_weighted_columns, _one_large_group, _empty_text, _giveaway)
    return [found for check in checks for found in check(data)]


def check_method(method: Method, data: Dataset) -> list[Notice]:
    return list(_threshold_on_few_rows(method, data))


def _weighted_columns(data: Dataset) -> Iterator[Notice]:
    if weighted := [column.name for column in data.schema.columns if column.weight != 1]:
        yield notice("weighted-columns", columns=weighted)


def _one_large_group(data: Dataset) -> Iterator[Notice]:
    if data.groups is None or data.schema.groups_copies:
        return
    counts = np.unique(data.groups, return_counts=True)[1]
    if 2 * counts.max() > len(data):
        yield notice("large-group", share=counts.max() / len(data))


def _empty_text(data: Dataset) -> Iterator[Notice]:
    for column in data.schema.columns:
        if column.kind == "string" and not any(map(str.strip, column.labels)):
            yield notice("empty-text", column=column.name)


def _giveaway(data: Dataset) -> Iterator[Notice]:
    """Rows that are neighbours in such a column have all but the same target."""
    if len(data) < _FEWEST_ROWS or is_sparse(data.values):
        return
    rows = data.take(np.random.default_rng(0).permutation(len(data))[:_SAMPLE])
    schema, y, names = data.schema, rows.y, []
    if schema.is_regression:  # by ranks, so that a few large targets do not decide
        y = ranks_of(y) / len(y)
        by_chance, most = 2 * y.var(), _GIVEAWAY_OF_NUMBERS
    else:
        by_chance, most = 1 - ((np.bincount(y) / len(y)) ** 2).sum(), _GIVEAWAY_OF_CLASSES
    for at in schema.plain_features:
        column, order = schema.columns[at], np.argsort(rows.values[:, at], kind="stable")
        steps = np.diff(y[order])
        if column.kind == "nominal":  # only rows of one label are neighbours
            steps = steps[np.diff(np.nan_to_num(rows.values[order, at], nan=-1)) == 0]
        unlike = steps**2 if schema.is_regression else steps != 0
        is_time = column.kind == "date" or column.name == schema.time_column
        if not is_time and 2 * len(steps) > len(y) and unlike.mean() < most * by_chance:
            names.append(column.name)
    if names:
        yield notice("giveaway", columns=names, target=schema.target.name)


def _threshold_on_few_rows(method: Method, data: Dataset) -> Iterator[Notice]:
    goal, positive = method.goal, data.schema.positive_index
    if not goal or not goal.may_set_threshold or positive is None:
        return
    rows = round(np.count_nonzero(data.y == positive) * validation_share(method.pool, len(data)))
    if rows < _HANDFUL:
        yield notice(
            "threshold-on-few-rows", method=method.name, rows=rows, label=data.schema.positive
        )
