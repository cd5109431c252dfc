"""Short names for array types, and tables of numbers that are dense or sparse alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
# The codes of classes, or in regression any numbers.
Targets = NDArray[Any]
Bools = NDArray[np.bool_]
# Python's own strings, since numpy's would each take the room of the longest.
Strings = NDArray[np.object_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written to. The array itself stays as it is."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


# A 2-D float array, or a scipy CSR array for sparse rows. Missing is NaN, a label is its index,
# and a date is milliseconds since 1970 in UTC.
Matrix = Any


def is_sparse(values: Matrix) -> bool:
    return not isinstance(values, np.ndarray)


def column_values(values: Matrix, index: int) -> Floats:
    return values[:, [index]].toarray().ravel() if is_sparse(values) else values[:, index]


def replace_columns(values: Matrix, changed: Mapping[int, Floats]) -> Matrix:
    """A copy with some columns replaced. Sparse values stay sparse."""
    if not changed:
        return values
    if not is_sparse(values):
        values = values.copy()
        values[:, list(changed)] = np.column_stack(list(changed.values()))
        return values
    from scipy.sparse import csr_array, hstack

    width = values.shape[1]
    order = np.arange(width)
    order[list(changed)] = width + np.arange(len(changed))
    extra = csr_array(np.column_stack(list(changed.values())))
    return pick_columns(hstack([values, extra], format="csr"), order.tolist())


def pick_columns(values: Matrix, indices: Sequence[int]) -> Matrix:
    if list(indices) == list(range(values.shape[1])):
        return values
    return values[:, indices].sorted_indices() if is_sparse(values) else values[:, indices]


def are_whole(values: Floats) -> bool:
    return not (values[:100] % 1 > 0).any() and not (values % 1 > 0).any()


def is_counter(values: Floats) -> bool:
    """Whole numbers that each come once, and that rise, fall or leave no gap."""
    if not are_whole(values) or np.isnan(values).any():
        return False
    steps = np.diff(values)
    has_no_gap = np.ptp(values) == len(steps) and len(np.unique(values)) == len(values)
    return bool((steps > 0).all() or (steps < 0).all() or has_no_gap)


def ranks_of(values: NDArray[Any]) -> Ints:
    """For each value, how many are smaller."""
    return np.searchsorted(np.sort(values), values)


def total_if_known(counts: Sequence[int | None]) -> int | None:
    return None if None in counts else sum(filter(None, counts))
