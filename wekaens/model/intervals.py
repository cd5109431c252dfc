"""Conformal intervals: a new row's error is taken to be like the errors on validation rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, column_values
from wekaens.base.errors import InputError, option
from wekaens.core.dataset import Dataset
from wekaens.core.units import evenly_spaced
from wekaens.metrics.scored import Scored
from wekaens.store.model_details import Details, Errors, Estimate

_MOST_RESIDUALS, _FEWEST_TO_SCALE = 5000, 40
_FLAT = 1, 0, 1

# From predictions and their rows to half the width of their intervals.
Margins = Callable[[Floats, Dataset], Floats]


def errors_of(validation: Scored, horizons: Floats | None = None) -> Errors:
    """Their size may follow that of the prediction, or else how far ahead each row was forecast."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(validation.weights > 0))
    rows = rows[:_MOST_RESIDUALS]
    sizes, predicted = np.abs(validation.residuals[rows]), validation.outcome.predicted[rows]
    predicted = predicted if horizons is None else horizons[rows]
    errors = Errors(residuals=tuple(np.sort(sizes).tolist()))
    if len(rows) < _FEWEST_TO_SCALE or not sizes.any():
        return errors
    # Each half is scaled by the line of the other, so that no error has set its own scale.
    scaled, is_odd = np.empty(len(rows)), np.arange(len(rows)) % 2 == 1
    for half in (is_odd, ~is_odd):
        line = _error_line(predicted[~half], sizes[~half])
        scaled[half] = sizes[half] / _expected_error(line, predicted[half])
    line = _error_line(predicted, sizes)
    # Three standard errors of a correlation of ranks.
    ranks = np.argsort(np.argsort([np.abs(predicted), sizes]))
    follows = line[1] > 0 or horizons is None
    follows &= bool(np.min(np.corrcoef(ranks)) > max(3 / np.sqrt(len(rows)), 0.1))
    in_order = tuple(np.sort(scaled).tolist())
    return replace(errors, line=line, scaled_residuals=in_order, follow_the_line=follows)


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


def margin_rule(errors: Errors, level: float, scaled: bool | None) -> tuple[float, Sequence[float]]:
    """Half an interval's width is so many times the error that this line expects."""
    width = half_width(errors.residuals, level)
    if not (errors.follow_the_line if scaled is None else scaled):
        return width, _FLAT
    if not errors.line:
        raise InputError(
            f"{option('scaled', True)} needs a model with {_FEWEST_TO_SCALE} validation rows or "
            "more. Fit it again, on enough rows."
        )
    return half_width(errors.scaled_residuals, level), errors.line


def other_rules(details: Details, level: float) -> list[tuple[Estimate, float, Sequence[float]]]:
    """As `margin_rule`, for a new key and for a later time. A line there is one of the horizon."""
    rules = list[tuple[Estimate, float, Sequence[float]]]()
    for estimate in (one for one in details.other_estimates if one.errors.residuals):
        errors, grows = (
            estimate.errors,
            estimate.question == "later time" and estimate.errors.follow_the_line,
        )
        # The rows of one key err alike, so the rank is that for a sample of so many keys.
        share = min(level + 1 / estimate.units, 1)
        times = float(np.quantile(errors.scaled_residuals if grows else errors.residuals, share))
        rules.append((estimate, times, errors.line if grows else _FLAT))
    return rules


def margins(details: Details, level: float, scaled: bool | None) -> Margins:
    """A row with a new key, or from a later time, gets the wider interval of that case."""
    times, line = margin_rule(details.estimate.errors, level, scaled)
    others = other_rules(details, level)

    def of_rows(predicted: Floats, rows: Dataset) -> Floats:
        widths = times * _expected_error(line, predicted)
        for estimate, own_times, own_line in others:
            beyond = _beyond_training(estimate, rows)
            widths = np.maximum(
                widths, (beyond > 0) * own_times * _expected_error(own_line, beyond)
            )
        return widths

    return of_rows


def _beyond_training(estimate: Estimate, rows: Dataset) -> Floats:
    """How far each row lies after its end; or 1 for a new key, which has become missing."""
    cells = column_values(rows.values, rows.schema.place_of(str(estimate.column)))
    if estimate.question == "later time":
        return np.nan_to_num(evenly_spaced(cells, estimate.digits) - estimate.end)
    return 1.0 * np.isnan(cells)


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
