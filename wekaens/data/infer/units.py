"""Columns and row weights in units that would leave Weka's trees at chance."""

from dataclasses import replace

import numpy as np

from wekaens.base.arrays import column_values, is_sparse
from wekaens.base.errors import listing, option
from wekaens.core.dataset import Dataset
from wekaens.core.units import is_far_from_zero, is_tiny

_MOST_ROWS_TO_LOOK_AT = 20_000


def in_plain_units(data: Dataset) -> Dataset:
    """The columns are only named here. Each fold rescales them by its own training rows."""
    undo, weights, notices = f"{option('as_weka', True)} undoes that.", data.weights, []
    # Weka takes weights as counts of rows, so that weights of 1/n would leave J48 one leaf.
    if weights.any() and (weights.max() < 1 or weights[weights > 0].mean() < 0.5):
        weights = np.round(weights / weights[weights > 0].mean(), 12)
        notices.append(f"The small row weights are scaled to a mean of 1. {undo}")
    columns, step = data.schema.columns, len(data) // _MOST_ROWS_TO_LOOK_AT + 1
    names = tuple(
        columns[at].name
        for at in ([data.schema.class_index] if is_sparse(data.values) else range(len(columns)))
        if columns[at].kind == "numeric"
        and (is_tiny(values := column_values(data.values, at)[::step]) or is_far_from_zero(values))
    )
    if names:
        notices.append(
            f"Weka's trees would see no differences in {listing(names, 5)}, so "
            f"{'each' if names[1:] else 'it'} is rescaled. {undo}"
        )
    schema = replace(data.schema, rescaled=names)
    return replace(data, schema=schema, weights=weights, notices=(*data.notices, *notices))
