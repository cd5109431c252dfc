"""Conformal intervals: a new row's error is taken to be like the errors on validation rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError, option
from wekaens.metrics.scored import Scored
from wekaens.store.model_file import Details

_MOST_RESIDUALS, _FEWEST_TO_SCALE = 5000, 40

# From predictions to half the width of their intervals.
Margins = Callable[[Floats], Floats]


def with_residuals(details: Details, validation: Scored) -> Details:
    rows = np.random.default_rng(0).permutation(np.flatnonzero(validation.weights > 0))
    rows = rows[:_MOST_RESIDUALS]
    sizes, predicted = np.abs(validation.residuals[rows]), validation.outcome.predicted[rows]
    details = replace(details, residuals=tuple(np.sort(sizes).tolist()))
    if len(rows) < _FEWEST_TO_SCALE or not sizes.any():
        return details
    # Each half is scaled by the line of the other, so that no error has set its own scale.
    scaled, is_odd = np.empty(len(rows)), np.arange(len(rows)) % 2 == 1
    for half in (is_odd, ~is_odd):
        line = _error_line(predicted[~half], sizes[~half])
        scaled[half] = sizes[half] / _expected_error(line, predicted[half])
    line = _error_line(predicted, sizes)
    # Three standard errors of a correlation of ranks.
    ranks = np.argsort(np.argsort([np.abs(predicted), sizes]))
    follows = bool(np.min(np.corrcoef(ranks)) > max(3 / np.sqrt(len(rows)), 0.1))
    in_order = tuple(np.sort(scaled).tolist())
    return replace(details, error_line=line, scaled_residuals=in_order, errors_scale=follows)


def _error_line(predicted: Floats, sizes: Floats) -> tuple[float, ...]:
    """By least squares, weighted so that small rows count as much as large ones."""
    mean, across = float(sizes.mean()) or 1.0, np.abs(predicted)
    line = (mean, 0.0, mean)
    for _ in range(8 if np.ptp(across) else 0):
        weights = 1 / _expected_error(line, predicted)
        slope, at_mean = np.polyfit(across - across.mean(), sizes, 1, w=weights)
        intercept = at_mean - slope * across.mean()
        # No width falls far below the errors of the rows that the line expects least of.
        easiest = sizes[np.argsort(slope * across)[: len(sizes) // 10 + 1]]
        line = (float(intercept), float(slope), float(easiest.mean()) / 2 or mean / 100)
    return line


def _expected_error(line: Sequence[float], predicted: Floats) -> Floats:
    intercept, slope, least = line
    return np.maximum(intercept + slope * np.abs(predicted), least)


def margins(details: Details, level: float, scaled: bool | None) -> Margins:
    width = half_width(details.residuals, level)
    if not (details.errors_scale if scaled is None else scaled):
        return lambda predicted: np.full(len(predicted), width)
    if not details.error_line:
        raise InputError(
            f"{option('scaled', True)} needs a model with {_FEWEST_TO_SCALE} validation rows or "
            "more. Fit it again, on enough rows."
        )
    times = half_width(details.scaled_residuals, level)
    return lambda predicted: times * _expected_error(details.error_line, predicted)


def margins_asked(details: Details, level: float | None, scaled: bool) -> Margins | None:
    if scaled and level is None:
        raise InputError(
            f"{option('scaled', True)} is for intervals. Add {option('interval', 0.9)}."
        )
    return None if level is None else margins(details, level, scaled or None)


def coverage(scored: Scored, margin: Floats) -> list[dict[str, float]]:
    """Of all rows, and then of each quarter by the size of the prediction."""
    predicted, found = scored.outcome.predicted, []
    order = np.argsort(predicted, kind="stable")
    for rows in [order, *(np.array_split(order, 4) if len(order) >= 8 else [])]:
        part = scored.take(rows)
        ends = {"from": float(predicted[rows[0]]), "to": float(predicted[rows[-1]])}
        covered = part.mean(np.abs(part.residuals) <= margin[rows])
        found.append(
            {"rows": len(rows), **ends, "coverage": covered, "width": part.mean(2 * margin[rows])}
        )
    return found


def half_width(residuals: Sequence[float], level: float) -> float:
    if not 0 < level < 1:
        raise InputError(f"The interval is {level:g}. Give a share between 0 and 1, such as 0.9.")
    if not residuals:
        raise InputError(
            "An interval needs a regression model that was validated on unseen rows. Fit one with "
            f"{option('task', 'regression')}, and a pool that validates out of fold."
        )
    rank = math.ceil(round((len(residuals) + 1) * level, 9))
    if rank > len(residuals) or (len(residuals) + 1) * level < 1:
        raise InputError(
            f"{len(residuals)} validation rows are too few for an interval of {level:g}. "
            "Ask for one nearer to 0.5, or train on more rows."
        )
    return residuals[rank - 1]
