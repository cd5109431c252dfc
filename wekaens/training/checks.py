"""Checks before training. Each says what it saw and what to do, and changes no number."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import column_values, is_sparse
from wekaens.base.errors import counted, listing, option
from wekaens.core.dataset import Dataset
from wekaens.core.row_digests import row_digests, share_with_a_twin
from wekaens.recipe.methods import Method
from wekaens.training.validation import validation_share

# In standard deviations. REPTree's error doubles at 1e7, and a forest's grows sixfold at 1e8.
_LARGE_OFFSET = 1e6
_HANDFUL = 10
_FEWEST_ROWS, _SAMPLE = 30, 2000
# Of the disagreement between two rows at random. Iris's best column leaves about 0.1 of it.
_GIVEAWAY_OF_CLASSES, _GIVEAWAY_OF_NUMBERS = 0.06, 0.01
_PERIODS = 8


def check_data(data: Dataset) -> list[str]:
    checks = (_one_large_group, _empty_text, _giveaway, _duplicates, _drift)
    return [notice for check in checks for notice in check(data)]


def check_method(method: Method, data: Dataset) -> list[str]:
    checks = (_large_offset, _threshold_on_few_rows)
    return [notice for check in checks for notice in check(method, data)]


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
    for column in data.schema.columns:
        if column.kind == "string" and not any(map(str.strip, column.labels)):
            yield (
                f"The text column {column.name!r} is empty. Fill it, or take it out of "
                f"{option('text')}."
            )


def _giveaway(data: Dataset) -> Iterator[str]:
    """Rows that are neighbours in such a column have all but the same target."""
    if len(data) < _FEWEST_ROWS or is_sparse(data.values):
        return
    rows = data.take(np.random.default_rng(0).permutation(len(data))[:_SAMPLE])
    schema, y, names = data.schema, rows.y, []
    if schema.is_regression:  # by ranks, so that a few large targets do not decide
        y = np.searchsorted(np.sort(y), y) / len(y)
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
        yield (
            f"The column {listing(names, 5)} alone all but decides {schema.target.name!r}. If it "
            "is known only afterwards, or is made from the target, leave it out with "
            f"{option('ignore')}."
        )


def _duplicates(data: Dataset) -> Iterator[str]:
    """Few columns of few values give twins by chance, as they still do once each is shuffled."""
    if len(data) < _FEWEST_ROWS or data.groups is not None:
        return
    if (share := share_with_a_twin(row_digests(data))) < 0.3:
        return
    by_chance, rng = 0.0, np.random.default_rng(0)
    if not is_sparse(data.values):
        classes = [data.values[data.strata == label] for label in np.unique(data.strata)]
        shuffled = np.vstack([rng.permuted(rows, axis=0) for rows in classes])
        by_chance = share_with_a_twin(row_digests(replace(data, values=shuffled)))
    if share > 0.3 + by_chance:
        yield (
            f"{share:.0%} of the rows have an exact duplicate, so test rows have twins in "
            "training and every estimate is too high. Remove the copies, or name their source "
            f"with {option('group')}."
        )


def _drift(data: Dataset) -> Iterator[str]:
    """The target's mean differs between periods by far more than chance allows."""
    dates = [at for at in data.schema.plain_features if data.schema.columns[at].kind == "date"]
    if data.times is not None or not dates:
        return
    is_number, commonest = data.schema.is_regression, np.bincount(data.strata).argmax()
    target = data.y if is_number else (data.y == commonest) * 1.0
    for at in dates:
        times = column_values(data.values, at)
        y, times = target[~np.isnan(times)], times[~np.isnan(times)]
        if len(y) < _FEWEST_ROWS or not y.var():
            continue
        period = np.searchsorted(np.sort(times), times) * _PERIODS // len(y)
        means = np.bincount(period, y) / np.maximum(np.bincount(period), 1)
        if means[period].var() > max(0.1, 4 * _PERIODS / len(y)) * y.var():
            name = data.schema.columns[at].name
            yield (
                f"{data.schema.target.name!r} drifts along {name!r}, and shuffled folds let a "
                f"model see the future. To judge a forecast, name {name!r} with "
                f"{option('time_column')}."
            )
            return


def _large_offset(method: Method, data: Dataset) -> Iterator[str]:
    trees = [learner.title for learner in method.pool.learners if learner.needs_centred_target]
    if trees and data.schema.is_regression and abs(data.y.mean()) > _LARGE_OFFSET * data.y.std():
        yield (
            f"The target {data.schema.target.name!r} is about {data.y.mean():.6g} but varies by "
            f"only {data.y.std():.2g}, and rounding hides that from {listing(trees)}. Subtract "
            "that offset from the target, or use the method auto."
        )


def _threshold_on_few_rows(method: Method, data: Dataset) -> Iterator[str]:
    goal, positive = method.goal, data.schema.positive_index
    if not goal or not goal.may_set_threshold or positive is None:
        return
    rows = round(np.count_nonzero(data.y == positive) * validation_share(method.pool, len(data)))
    if rows < _HANDFUL:
        yield (
            f"The threshold of {method.name} rests on about {counted(rows, 'row')} of "
            f"{data.schema.positive!r}, so it may not hold for new rows. Add such rows, and "
            "validate out of fold."
        )
