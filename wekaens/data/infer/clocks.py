"""Clocks: columns that tell the time, along which the target may move."""

from dataclasses import replace
from functools import partial

import numpy as np

from wekaens.base.arrays import Floats, column_values, is_counter, is_sparse, ranks_of
from wekaens.base.errors import InputError
from wekaens.core.dataset import Dataset
from wekaens.core.decision import Decision
from wekaens.core.resampling import TimeFolds
from wekaens.core.units import calendar_digits
from wekaens.data.infer.draft import Draft
from wekaens.data.infer.trial import MATTERS, TRIAL_ROWS, ColumnTrial, target_columns

_FEWEST_ROWS, _FEWEST_DATES, _FEWEST_MOMENTS, _PERIODS, _MOST_TRIED = 30, 12, 5, 8, 2
# Years, and seconds or milliseconds since 1970.
_SPANS = (1800, 2200), (6e8, 4e9), (6e11, 4e12)
# It tests the later part only, in two long steps.
LATER = TimeFolds((0.6, 0.8))


def are_times(distinct: Floats) -> bool:
    """From a column's distinct values, in order."""
    if len(distinct) < _FEWEST_MOMENTS:
        return False
    in_span = any(first <= distinct[0] and distinct[-1] <= last for first, last in _SPANS)
    return in_span or bool(calendar_digits(distinct))


def share_explained_along(times: Floats, targets: Floats) -> float:
    """Of the targets' variance, by the means of a few periods; 0 if chance may explain as much."""
    period = ranks_of(times) * _PERIODS // len(times)
    sizes = np.maximum(np.bincount(period), 1)
    between = sum((np.bincount(period, one) / sizes)[period].var() for one in targets.T)
    share = between / (targets.var(axis=0).sum() or 1)
    return float(share) if share > min(4 * _PERIODS / len(times), 0.6) else 0.0


def follow_a_date(draft: Draft) -> Decision | None:
    if draft.data.groups is not None or draft.data.times is not None or draft.options.shuffle:
        return None
    schema = draft.data.schema
    dates = [at for at in schema.plain_features if schema.columns[at].kind == "date"]
    for at in dates[:_MOST_TRIED]:
        data, times = _with_values(draft.distinct, at)
        if len(data) < _FEWEST_ROWS or len(np.unique(times)) < _FEWEST_DATES:
            continue
        is_a_log = (np.diff(times) >= 0).all() and share_explained_along(
            times, target_columns(data)
        ) > 0.1
        if is_a_log or _cost_of_being_later(data, at) >= MATTERS:
            evidence = {"target": schema.target.name}
            return Decision("drift", (schema.columns[at].name,), "time", "shuffle", evidence)
    return None


def ask_about_a_later_time(draft: Draft) -> Decision | None:
    """A year may as well be that in which a house was built, so both questions are answered."""
    data = draft.distinct
    if data.times is not None or draft.options.shuffle or is_sparse(data.values):
        return None
    for at in list(filter(partial(_is_clock, data), data.schema.plain_features))[:_MOST_TRIED]:
        if (ratio := _cost_of_being_later(_with_values(data, at)[0], at)) >= MATTERS:
            name = data.schema.columns[at].name
            return Decision("clock", (name,), "clock", "time_column", {"ratio": round(ratio, 2)})
    return None


def _is_clock(data: Dataset, at: int) -> bool:
    column, cells = data.schema.columns[at], data.values[:, at]
    if column.is_text or np.count_nonzero(known := ~np.isnan(cells)) < _FEWEST_ROWS:
        return False
    if column.kind == "date":  # without groups, `follow_a_date` has tried it
        return data.groups is not None
    return are_times(np.unique(cells[known])) or is_counter(cells)


def _with_values(data: Dataset, at: int) -> tuple[Dataset, Floats]:
    times = column_values(data.values, at)
    return data.take(np.flatnonzero(~np.isnan(times))), times[~np.isnan(times)]


def _cost_of_being_later(data: Dataset, at: int) -> float:
    """The error on the later rows when they are predicted forward, over that when shuffled."""
    if is_sparse(data.values):
        return 1.0
    data = data.take(np.random.default_rng(0).permutation(len(data))[:TRIAL_ROWS])
    try:
        splits = LATER.splits(replace(data.population, times=data.values[:, at]), 0)
    except InputError:  # it has too few moments, or its groups run through them all
        return 1.0
    trial = ColumnTrial(data, at)
    return trial.ratio_to_shuffled(trial.residuals(splits, with_column=True))
