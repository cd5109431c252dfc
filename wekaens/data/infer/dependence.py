"""Rows that are not independent: copies of each other, or of a target that drifts in time."""

from dataclasses import replace

import numpy as np

from wekaens.base.arrays import column_values, is_sparse
from wekaens.core.dataset import Dataset
from wekaens.core.decision import Decision
from wekaens.core.row_digests import row_digests
from wekaens.data.infer.draft import Draft

_FEWEST_ROWS, _FEWEST_MOMENTS, _PERIODS = 30, 12, 8
_MOST_COPIES, _FEWEST_DISTINCT = 1 / 8, 30
_BIRTH = ("birth", "born", "dob", "出生")


def keep_copies_together(draft: Draft) -> Decision | None:
    """Twins among discrete columns are honest draws, as are those that shuffled columns give."""
    data = draft.data
    if data.groups is not None or data.times is not None or len(data) < _FEWEST_ROWS:
        return None
    if (share := _share_of_copies(data)) <= _MOST_COPIES:
        return None
    schema, by_chance = data.schema, 0.0
    numbers = (at for at in schema.plain_features if schema.columns[at].kind != "nominal")
    is_measured = schema.has_text or any(
        len(np.unique(column_values(data.values, at))) > _FEWEST_DISTINCT for at in numbers
    )
    if is_measured and not is_sparse(data.values):
        rng = np.random.default_rng(0)
        classes = (data.values[data.strata == label] for label in np.unique(data.strata))
        shuffled = np.vstack([rng.permuted(rows, axis=0) for rows in classes])
        by_chance = _share_of_copies(replace(data, values=shuffled))
    if not is_measured or by_chance > share / 4:
        return None
    return Decision("copies", (), "copies", undo="as_weka", evidence={"share": share})


def _share_of_copies(data: Dataset) -> float:
    """A row that comes again and again, as one of zeros may, is a common case and no copy."""
    counts = np.unique(row_digests(data), return_counts=True)[1]
    return float((counts[counts <= max(10, len(data) / 100)] - 1).sum() / len(data))


def follow_a_drift(draft: Draft) -> Decision | None:
    data = draft.data
    if data.groups is not None or data.times is not None or draft.options.shuffle:
        return None
    for at in data.schema.plain_features:
        name, evidence = data.schema.columns[at].name, {"target": data.schema.target.name}
        is_birth = any(word in name.lower() for word in _BIRTH)
        if data.schema.columns[at].kind == "date" and not is_birth and _drifts_along(data, at):
            return Decision("drift", (name,), "time", undo="shuffle", evidence=evidence)
    return None


def _drifts_along(data: Dataset, at: int) -> bool:
    """The target's mean differs between periods by far more than chance allows."""
    commonest, times = np.bincount(data.strata).argmax(), column_values(data.values, at)
    target = data.y if data.schema.is_regression else (data.y == commonest) * 1.0
    y, times = target[~np.isnan(times)], times[~np.isnan(times)]
    if len(y) < _FEWEST_ROWS or len(np.unique(times)) < _FEWEST_MOMENTS or not y.var():
        return False
    period = np.searchsorted(np.sort(times), times) * _PERIODS // len(y)
    means = np.bincount(period, y) / np.maximum(np.bincount(period), 1)
    return bool(means[period].var() > max(0.1, 4 * _PERIODS / len(y)) * y.var())
