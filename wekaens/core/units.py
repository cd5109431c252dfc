"""Units that mislead: those in which Weka's trees see no differences, and dates as digits."""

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


def calendar_digits(distinct: Floats) -> int:
    """8 if these numbers are dates written as yyyymmdd, 6 for yyyymm, and else 0."""
    for digits, months in ((6, distinct), (8, distinct // 100)):
        if ((months >= 180001) & (months <= 220012) & np.isin(months % 100, range(1, 13))).all():
            return digits
    return 0


def evenly_spaced(times: Floats, digits: int) -> Floats:
    """As days, roughly, since yyyymmdd jumps at the end of each month and year."""
    if not digits:
        return times
    dates = times * 10 ** (8 - digits)
    return dates // 10_000 * 372 + dates // 100 % 100 * 31 + dates % 100
