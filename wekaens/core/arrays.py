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
