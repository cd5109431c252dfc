"""How well the probabilities of the positive class come true, and what acting on them is worth."""

import numpy as np

from wekaens.base.arrays import Bools, Floats
from wekaens.metrics.scored import Scored

_ROUNDING = 1e-15


def risks(scored: Scored) -> tuple[Floats, Floats]:
    """Each row's probability of the positive class, and 1 where it is of that class."""
    assert scored.positive is not None
    return scored.proba[:, scored.positive], (scored.y == scored.positive) * 1.0


def binary_brier(scored: Scored) -> float:
    risk, event = risks(scored)
    return scored.mean((risk - event) ** 2)


def slope(scored: Scored) -> float:
    """Of a logistic regression of the outcome on the log odds given."""
    odds = _log_odds(scored)
    return float(_logistic(np.column_stack([np.ones(len(odds)), odds]), 0 * odds, scored)[1])


def intercept(scored: Scored) -> float:
    """Of the same regression, with its slope held at 1."""
    odds = _log_odds(scored)
    return float(_logistic(np.ones((len(odds), 1)), odds, scored)[0])


def are_certain(scored: Scored) -> Bools:
    """A probability of 0 or 1 has no log odds, so R's `val.prob` too leaves its row out."""
    risk = risks(scored)[0]
    return (risk < _ROUNDING) | (risk > 1 - _ROUNDING)


def _log_odds(scored: Scored) -> Floats:
    risk = np.where(are_certain(scored), 0.5, risks(scored)[0])
    return np.log(risk / (1 - risk))


def _logistic(inputs: Floats, offset: Floats, scored: Scored) -> Floats:
    """Newton's method, since a bootstrap needs thousands of fits. NaN where there is no best."""
    rows = (scored.weights > 0) & ~are_certain(scored)
    inputs, offset, weights = inputs[rows], offset[rows], scored.weights[rows]
    event, fitted = risks(scored)[1][rows], np.zeros(inputs.shape[1])
    ours, others = inputs[event == 1, -1], inputs[event == 0, -1]
    # Where the last input parts the classes, steps would only grow.
    overlap = (
        len(ours) and len(others) and ours.min() <= others.max() and others.min() <= ours.max()
    )
    for _ in range(40 if overlap else 0):
        chance = 0.5 + 0.5 * np.tanh((offset + inputs @ fitted) / 2)
        curvature = inputs.T * (weights * chance * (1 - chance)) @ inputs
        if np.linalg.det(curvature) <= 1e-10 * curvature.trace() ** len(curvature):
            break
        step = np.linalg.solve(curvature, inputs.T @ (weights * (event - chance)))
        fitted += step / max(np.abs(step).max() / 2, 1)  # a long step can overshoot for good
        if np.abs(step).max() < 1e-8:
            return fitted if np.abs(fitted).max() < 20 else fitted * np.nan
    return fitted * np.nan


def net_benefit(scored: Scored, threshold: float, of_all: bool = False) -> float:
    """Vickers and Elkin's, of acting from this probability up; or of acting on all rows."""
    risk, event = risks(scored)
    acts = of_all | (risk >= threshold)
    return scored.mean(acts * (event - (1 - event) * threshold / (1 - threshold)))
