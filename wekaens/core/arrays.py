"""Short names for array types."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
# The codes of classes, or in regression any numbers.
Targets = NDArray[Any]
Bools = NDArray[np.bool_]


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written to. The array itself stays as it is."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


def distinct_and_places(values: Floats) -> tuple[Floats, Ints]:
    """As np.unique with its inverse, but it sorts only one of the zeros, which trees abound in."""
    is_other = values != 0
    others = values[is_other]
    distinct, found = np.unique(np.append(others, values[~is_other][:1]), return_inverse=True)
    places = np.full(len(values), found[-1:])
    places[is_other] = found[: len(others)]
    return distinct, places
