"""Timing two ways to do the same work, side by side."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from wekaens.core.errors import WekaensError


@dataclass(frozen=True)
class Race:
    """Wall seconds of each round."""

    first: list[float]
    second: list[float]

    @property
    def ratio(self) -> float:
        return median(self.first) / median(self.second)

    @property
    def ratios(self) -> list[float]:
        return [a / b for a, b in zip(self.first, self.second, strict=True)]


def race(
    first: Callable[[], Any],
    second: Callable[[], Any],
    rounds: int,
    warm_ups: int = 1,
    same: Callable[[Any, Any], bool] = np.array_equal,
) -> Race:
    """The sides take turns, and turns to begin. Their outputs must agree in every round."""
    sides, seconds = (first, second), Race([], [])
    for number in range(-warm_ups, rounds):
        outputs: list[Any] = [None, None]
        for side in (1, 0) if number % 2 else (0, 1):
            began = time.perf_counter()
            outputs[side] = sides[side]()
            if number >= 0:
                (seconds.first, seconds.second)[side].append(time.perf_counter() - began)
        if not same(*outputs):
            raise WekaensError("The two timed sides gave different outputs. Please report this.")
    return seconds
