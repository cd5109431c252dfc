"""The baseline of a forecast: that nothing changes."""

import numpy as np

from wekaens.base.arrays import Floats, Strings, Targets


def last_known(y: Targets, times: Floats, groups: Strings | None) -> Floats:
    """For each row, its group's value at the moment before; or NaN, if there was none.

    Where a moment has several rows, that is their mean, or their commonest class.
    """
    series = np.zeros(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    moments, moment_of = np.unique(np.column_stack([series, times]), axis=0, return_inverse=True)
    moment_of = moment_of.ravel()
    if np.issubdtype(y.dtype, np.integer):
        counts = np.zeros((len(moments), y.max() + 1))
        np.add.at(counts, (moment_of, y), 1)
        values = counts.argmax(axis=1).astype(float)
    else:
        values = np.bincount(moment_of, y) / np.bincount(moment_of)
    follows = (np.diff(moments[:, 0], prepend=np.nan) == 0) & ~np.isnan(moments[:, 1])
    return np.where(follows, np.roll(values, 1), np.nan)[moment_of]
