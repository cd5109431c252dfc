"""Timing two ways to do the same work, side by side."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Any

import numpy as np

from wekaens.base.errors import WekaensError

Side = Callable[[], Any]
Same = Callable[[Any, Any], bool]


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
    first: Side, second: Side, rounds: int, warm_ups: int = 1, same: Same = np.array_equal
) -> Race:
    return races([(first, second)], rounds, warm_ups, same)[0]


def races(
    pairs: Sequence[tuple[Side, Side]], rounds: int, warm_ups: int, same: Same = np.array_equal
) -> list[Race]:
    """Each round runs every pair, so that a machine's changing speed falls on all alike.

    The two sides take turns to begin, and their outputs must agree.
    """
    results = [Race([], []) for _ in pairs]
    for number in range(-warm_ups, rounds):
        for sides, seconds in zip(pairs, results, strict=True):
            outputs: list[Any] = [None, None]
            for side in (1, 0) if number % 2 else (0, 1):
                began = time.perf_counter()
                outputs[side] = sides[side]()
                if number >= 0:
                    (seconds.first, seconds.second)[side].append(time.perf_counter() - began)
            if not same(*outputs):
                raise WekaensError("Two timed sides gave different outputs. Please report this.")
    return results
