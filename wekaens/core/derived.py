"""Columns that are derived from one of the user's, for learners that cannot see into it.

Each is plain arithmetic, which gives numbers on an array, and on a `Formula` the text for Weka's
AddExpression. So an exported model derives just what the model itself does.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from wekaens.base.arrays import Floats

_DAY = 86_400_000  # milliseconds
_WEKAS_SPELLING = {
    **{"add": "({}+{})", "subtract": "({}-{})", "multiply": "({}*{})", "divide": "({}/{})"},
    **{"absolute": "abs({})", "equal": "ifelse({}={},1,0)"},
    **{name: name + "({})" for name in ("floor", "sqrt", "sin", "cos")},
}


class Formula(NDArrayOperatorsMixin):
    def __init__(self, text: str) -> None:
        self.text = text

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **_: Any) -> "Formula":
        texts = [
            operand.text if isinstance(operand, Formula) else _number(operand) for operand in inputs
        ]
        return Formula(_WEKAS_SPELLING[ufunc.__name__].format(*texts))


def _number(value: float) -> str:
    """Weka's expressions have no exponents."""
    digits = np.format_float_positional(abs(float(value)), trim="0")
    return f"(0-{digits})" if value < 0 else digits


def _day_in_year(days: Any) -> Any:
    """From 0, where `days` count from the start of three plain years and a leap year."""
    return days - np.floor(1461 * np.floor((4 * days + 3) / 1461) / 4)


def _day_of_year(time: Any) -> Any:
    return _day_in_year(np.floor(time / _DAY) + 365) + 1  # since 1 January 1969


def _day_of_month(time: Any) -> Any:
    day = _day_in_year(np.floor(time / _DAY) + 671)  # since 1 March 1968, so February comes last
    return day - np.floor((153 * np.floor((5 * day + 2) / 153) + 2) / 5) + 1


def _weekday(time: Any) -> Any:
    days = np.floor(time / _DAY) + 3  # Monday is 0
    return days - 7 * np.floor(days / 7)


def _hour(time: Any) -> Any:
    return (time - _DAY * np.floor(time / _DAY)) / (_DAY / 24)


# Right from 1901 to 2099, and beyond that off by a day for each century.
DATE_PARTS = {
    "weekday": _weekday,
    "day of the year": _day_of_year,
    "day of the month": _day_of_month,
    "hour": _hour,
}


def _softly_clipped(value: Any, centre: float, spread: float) -> Any:
    """Nearly straight within the spread, and never beyond three times that."""
    scaled = (value - centre) / spread
    return scaled / np.sqrt(1 + scaled * scaled / 9)


def _looked_up(codes: Any, *table: float) -> Any:
    if isinstance(codes, Formula):
        return Formula(_halving(codes.text, table, 0))
    return np.array(table)[np.nan_to_num(codes).astype(int)]


def _halving(codes: str, table: Sequence[float], first: int) -> str:
    if len(set(table)) == 1:
        return _number(table[0])
    half = len(table) // 2
    lower, upper = _halving(codes, table[:half], first), _halving(codes, table[half:], first + half)
    return f"ifelse({codes}<{first + half},{lower},{upper})"


_STEPS: dict[str, Callable[..., Any]] = {
    **DATE_PARTS,
    "is": lambda value, wanted: (value == wanted) * 1.0,
    "mean target": _looked_up,
    "mean of a number": _looked_up,
    "scaled": _softly_clipped,
    "standardised": lambda value, centre, spread: (value - centre) / spread,
    "above": lambda value, knot: (value - knot + abs(value - knot)) / 2,
    "sine": lambda value, period: np.sin(value * (2 * np.pi / period)),
    "cosine": lambda value, period: np.cos(value * (2 * np.pi / period)),
    "missing": lambda value: 0 * value,
}

# A name in _STEPS, and its numbers.
Step = tuple[str, tuple[float, ...]]


@dataclass(frozen=True)
class Derived:
    # The place of a feature among the features.
    source: int
    # With none, it is that feature as it is, labels and all.
    steps: tuple[Step, ...] = ()
    # What it is where the feature is missing. None leaves it missing.
    gap: float | None = None

    def then(self, step: str, *numbers: float, gap: float | None = None) -> "Derived":
        return Derived(self.source, (*self.steps, (step, tuple(map(float, numbers)))), gap)

    def values(self, cells: Floats) -> Floats:
        if not self.steps:
            return cells
        return np.where(np.isnan(cells), np.nan if self.gap is None else self.gap, self._of(cells))

    def formula(self, column: str) -> str:
        text = self._of(Formula(column)).text
        return (
            text if self.gap is None else f"ifelse(ismissing({column}),{_number(self.gap)},{text})"
        )

    def name(self, feature: str) -> str:
        words = (
            f"{step} {numbers[0]:g}" if len(numbers) == 1 else step for step, numbers in self.steps
        )
        return ": ".join([feature, *words])

    def _of(self, value: Any) -> Any:
        for step, numbers in self.steps:
            value = _STEPS[step](value, *numbers)
        return value
