"""Checking predictions that come from outside, so that a refusal can name the member."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, listing
from wekaens.base.limits import LARGEST_WEIGHT
from wekaens.base.voting import total
from wekaens.core.predictions import Predictions

_ROUNDING = 0.02
# Weka's own probabilities can be a hair below zero.
_LEAST = -1e-9


def checked_predictions(
    proba: ArrayLike,
    y: ArrayLike,
    labels: Sequence[object] | None = None,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
) -> Predictions:
    array = _stacked(proba, names)
    members, rows, classes = array.shape
    names = _names(names, members)
    for name, member in zip(names, array, strict=True):
        _check_member(name, member)
    codes, texts = _class_codes(np.asarray(y), labels, rows, classes)
    weights = checked_weights(sample_weight, rows)
    partial = not all(total(member).all() for member in array)
    return Predictions(array, codes, texts, tuple(names), weights, partial)


def checked_numbers(
    numbers: ArrayLike,
    y: ArrayLike,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
) -> Predictions:
    """For regression. NaN means that a member does not cover a row."""
    outputs, truth = np.atleast_3d(np.array(numbers, dtype=float)), np.array(y, dtype=float)
    if outputs.shape[1:] != (*truth.shape, 1) or not outputs.size:
        raise InputError(
            f"The predictions have shape {np.shape(numbers)}, and y has {truth.shape}. "
            "Give them as (members, rows) and (rows,)."
        )
    if np.isinf(outputs).any() or not np.isfinite(truth).all():
        raise InputError("The predictions or y hold a number that is not finite. Remove its row.")
    weights, partial = checked_weights(sample_weight, len(truth)), bool(np.isnan(outputs).any())
    return Predictions(outputs, truth, (), _names(names, len(outputs)), weights, partial)


def _names(names: Sequence[str] | None, members: int) -> tuple[str, ...]:
    if names is not None and len(names) != members:
        raise InputError(f"There are {len(names)} names for {members} members. Give one each.")
    return tuple([f"member {index}" for index in range(members)] if names is None else names)


def checked_weights(sample_weight: ArrayLike | None, rows: int) -> Floats:
    weights = np.ones(rows) if sample_weight is None else np.array(sample_weight, dtype=float)
    if weights.shape != (rows,) or not ((weights >= 0) & (weights <= LARGEST_WEIGHT)).all():
        raise InputError(f"sample_weight must hold {rows} numbers from 0 to 1e100, one a row.")
    if not weights.any():
        raise InputError("Every sample weight is zero. Give some rows a weight above zero.")
    return weights


def _stacked(proba: ArrayLike, names: Sequence[str] | None) -> Floats:
    if isinstance(proba, list | tuple):
        for index, member in enumerate(proba):
            if np.shape(member) != np.shape(proba[0]):
                raise InputError(
                    f"{names[index] if names else f'member {index}'} has shape {np.shape(member)}, "
                    f"but the first has {np.shape(proba[0])}. Give all the same rows and classes."
                )
    array = np.ascontiguousarray(proba)
    if array.ndim != 3 or 0 in array.shape or array.shape[2] < 2 or array.dtype.kind not in "fiub":
        raise InputError(
            f"proba has shape {array.shape} and type {array.dtype}. "
            "It must be numbers of shape (members, rows, classes), with two classes or more."
        )
    return array if array.dtype in (np.float32, np.float64) else array.astype(float)


def _check_member(name: str, proba: Floats) -> None:
    sums = total(proba)
    valid = (np.abs(sums - 1) <= _ROUNDING) | (sums == 0)
    if valid.all() and proba.min() >= _LEAST:
        return
    row = int(np.argmin(valid & (proba >= _LEAST).all(axis=1)))
    fault = "is not finite" if not np.isfinite(sums[row]) else "is no probability distribution"
    raise InputError(
        f"{name}: row {row + 1} {fault}: {proba[row].tolist()}. "
        "Each row must hold numbers from 0 to 1 that sum to 1, or only zeros to abstain."
    )


def _class_codes(
    y: np.ndarray, labels: Sequence[object] | None, rows: int, classes: int
) -> tuple[Ints, tuple[str, ...]]:
    if y.shape != (rows,):
        raise InputError(
            f"y has shape {y.shape}, but each member has {rows} rows. Give one label a row, "
            "and proba as (members, rows, classes)."
        )
    found, position = np.unique(y, return_inverse=True)
    present = found.tolist()
    if labels is None:
        labels = list(range(classes)) if set(present) <= set(range(classes)) else present
        if labels is not present and 0 not in present and len(present) > 1:
            raise InputError(
                f"y holds {listing(map(str, present))}, which may count from 0 or from 1. "
                f"Give `labels`, one for each of the {classes} columns."
            )
    columns = list(labels)
    if len(set(columns)) != classes or len(columns) != classes or not set(present) <= set(columns):
        raise InputError(
            f"y holds the labels {listing(map(str, present))}, which do not fit the {classes} "
            "columns of proba. Give `labels`, one for each column, in order."
        )
    codes = np.array([columns.index(label) for label in present])[position]
    return codes, tuple(str(label) for label in columns)
