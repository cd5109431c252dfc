"""The baseline of a forecast: that nothing changes."""

import numpy as np

from wekaens.base.arrays import Floats, Ints, Strings, Targets


def series_of(times: Floats, groups: Strings | None, cells: Floats) -> Ints:
    """Each row's series: its group, or its value in the column that parts the rows of a moment."""
    if groups is not None:
        return np.unique(groups, return_inverse=True)[1]
    moments = np.unique(times, return_inverse=True)[1]
    for column in cells.T if moments.max() < 0.7 * len(times) else ():
        values, codes = np.unique(column, return_inverse=True)
        is_steady = len(values) <= 2 * np.bincount(moments).max()
        if is_steady and len(np.unique(moments * len(values) + codes)) > 0.95 * len(times):
            return codes
    return np.zeros(len(times), dtype=int)


def last_known(y: Targets, times: Floats, series: Ints, origins: Floats) -> Floats:
    """For each row, its series' last value before the row's origin; or NaN, if it has none.

    A forecast is made at its origin, so the baseline may know nothing from then on. Where a moment
    has several rows, its value is their mean, or their commonest class.
    """
    known = np.full(len(y), np.nan)
    for origin in np.unique(origins[~np.isnan(origins)]):
        latest, is_past = np.full(series.max() + 1, -np.inf), times < origin
        np.maximum.at(latest, series[is_past], times[is_past])
        last = np.flatnonzero(times == latest[series])
        sizes = np.bincount(series[last], minlength=len(latest))
        if np.issubdtype(y.dtype, np.integer):
            counts = np.zeros((len(latest), y.max() + 1))
            np.add.at(counts, (series[last], y[last]), 1)
            values = counts.argmax(axis=1).astype(float)
        else:
            values = np.bincount(series[last], y[last], len(latest)) / np.maximum(sizes, 1)
        asked = (origins == origin) & ~is_past
        known[asked] = np.where(sizes > 0, values, np.nan)[series[asked]]
    return known
