"""Units in which Weka's trees cannot tell one number from another."""

import numpy as np

from wekaens.base.arrays import Floats

# They take a variance under 1e-6 for none, and J48 two values within 1e-5 for one.
_SMALL_SPREAD = 1e-3
# In standard deviations. REPTree's error doubles at 1e7, and a forest's grows sixfold at 1e8.
_LARGE_OFFSET = 1e6
LARGEST_TO_SQUARE = 1e70


def centre_and_spread(values: Floats) -> tuple[float, float]:
    known = values[np.abs(values) <= LARGEST_TO_SQUARE]
    varies = len(known) and known.min() < known.max()
    return (float(known.mean()), float(known.std())) if varies else (0.0, 1.0)


def is_tiny(values: Floats) -> bool:
    return centre_and_spread(values)[1] < _SMALL_SPREAD


def is_far_from_zero(values: Floats, spreads: float = _LARGE_OFFSET) -> bool:
    centre, spread = centre_and_spread(values)
    return abs(centre) > spreads * spread
