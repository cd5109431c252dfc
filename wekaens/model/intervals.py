"""Conformal intervals: a new row's error is taken to be like the errors on validation rows."""

import math
from collections.abc import Sequence

import numpy as np

from wekaens.core.errors import InputError
from wekaens.core.scored import Scored

_MOST_RESIDUALS = 5000


def residual_sizes(validation: Scored) -> tuple[float, ...]:
    sizes = np.abs(validation.residuals[validation.weights > 0])
    return tuple(np.sort(np.random.default_rng(0).permutation(sizes)[:_MOST_RESIDUALS]).tolist())


def half_width(residuals: Sequence[float], level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The interval is {level:g}. Give a share between 0 and 1, such as 0.9.")
    if not residuals:
        raise InputError(
            "An interval needs a regression model that was validated on unseen rows. "
            "Fit one with --task regression, and a pool that validates out of fold."
        )
    rank = math.ceil(round((len(residuals) + 1) * level, 9))
    if rank > len(residuals) or (len(residuals) + 1) * level < 1:
        raise InputError(
            f"{len(residuals)} validation rows are too few for an interval of {level:g}. "
            "Ask for one nearer to 0.5, or train on more rows."
        )
    return residuals[rank - 1]
