"""Choosing and fitting the derived columns of one part's training rows."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Floats, Ints, column_values, replace_columns
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Dataset, Schema
from wekaens.core.derived import DATE_PARTS, Derived
from wekaens.core.units import centre_and_spread
from wekaens.data.table import recode
from wekaens.recipe.candidate import View

_FEW_LABELS, _MOST_INDICATORS, _FEWEST_ROWS_OF_A_LABEL = 8, 24, 5
_MOST_CLASSES, _FOLDS = 6, 5
_MOST_MEANS, _LEAST_SHARE_OF_VARIANCE = 4, 0.02
# A label's mean leans toward the mean of all as if that had been seen in so many more rows.
_PRIOR_ROWS = 10
# An export needs a filter for each derived column, so a wider table's numbers stay as they are.
_MOST_TO_SCALE = 150
_PERIODS = {"day of the year": 365.25, "hour": 24}

# A derived column, and its values on the training rows.
Fitted = tuple[Derived, Floats]


def derive(
    rows: Rows, view: View | None, schema: Schema, seed: int
) -> tuple[tuple[Derived, ...], Rows]:
    """The columns of this view, and the training rows in them. None, if all stay as they are."""
    columns = rows.feature_columns
    dates = {column.name for column in schema.columns if column.kind == "date"}
    is_scaled = view in ("scaled", "hinged")
    has_work = (
        is_scaled
        or schema.rescaled
        or len(columns) > _MOST_TO_SCALE
        or any(c.name in dates or len(c.labels) > _FEW_LABELS for c in columns)
    )
    if not has_work or rows.has_text or len(rows) * len(columns) > limits.DENSE_CELLS.value:
        return (), rows
    X = np.asfortranarray(rows.X)
    is_flag = ~rows.nominal & ((X == 0) | (X == 1)).all(axis=0)
    is_measure = ~rows.nominal & ~is_flag
    # Text gives a thousand flags, and most are for words too rare to learn from.
    is_rare = (
        is_flag & (X.sum(axis=0) < min(2 + len(X) / 150, 20)) & (is_flag.sum() > _MOST_TO_SCALE)
    )
    scales = is_scaled and is_measure.sum() <= _MOST_TO_SCALE
    fitted: list[Fitted] = []
    for place, column in enumerate(columns):
        same, cells = Derived(place), X[:, place]
        plain = same
        if column.name in schema.rescaled:
            plain = same.then("standardised", *centre_and_spread(cells))
        if view is None:
            fitted.append((plain, plain.values(cells)))
            continue
        if is_rare[place] and not is_rare.all():
            continue
        if column.kind == "nominal":
            fitted += _of_labels(same, cells, len(column.labels), rows, view, seed)
            if view == "numbered" and len(column.labels) > _FEW_LABELS:
                fitted += _means_of_numbers(same, cells, len(column.labels), X[:, is_measure], rows)
            continue
        parts = _of_date(same, cells, is_scaled) if column.name in dates else []
        if scales and is_measure[place]:
            parts += _of_number(same, cells, view == "hinged")
        else:
            parts.append(plain)
        fitted += [(one, one.values(cells)) for one in parts]
    derived = tuple(column for column, _ in fitted)
    if derived == tuple(map(Derived, range(len(columns)))):
        return (), rows
    return derived, rows.derived(derived, [values for _, values in fitted])


def _varies(values: Floats) -> bool:
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def _of_date(time: Derived, cells: Floats, is_scaled: bool) -> list[Derived]:
    found = []
    for name in DATE_PARTS:
        if not _varies(values := (part := time.then(name)).values(cells)):
            continue
        if not is_scaled:
            found.append(part)
        elif name == "weekday":
            found += [part.then("is", day, gap=0) for day in range(7)]
        else:
            found.append(_scaled(part, values))
            waves = ("sine", "cosine") if name in _PERIODS else ()
            found += [part.then(wave, _PERIODS[name], gap=0) for wave in waves]
    return found


def _scaled(column: Derived, values: Floats) -> Derived:
    """By the median and the quartiles; or where half are alike, by the standard deviation."""
    known = values[~np.isnan(values)]
    low, median, high = np.quantile(known, [0.25, 0.5, 0.75]) if len(known) else (0, 0, 1)
    spread = max(high - low, known.std() / 2 if len(known) else 0) or 1
    return column.then("scaled", median, spread, gap=0)


def _of_number(same: Derived, cells: Floats, with_hinges: bool) -> list[Derived]:
    found, known = [scaled := _scaled(same, cells)], cells[~np.isnan(cells)]
    if 0 < len(known) < len(cells):
        found.append(same.then("missing", gap=1))
    if with_hinges and len(known):
        values = scaled.values(known)
        knots = np.unique(np.quantile(values, [0.2, 0.5, 0.8], method="lower"))
        inner = knots[(knots > values.min()) & (knots < values.max())]
        found += [scaled.then("above", knot, gap=max(-float(knot), 0)) for knot in inner]
    return found


def _of_labels(
    same: Derived, cells: Floats, labels: int, rows: Rows, view: View, seed: int
) -> Iterator[Fitted]:
    is_known = ~np.isnan(cells)
    counts = np.bincount(cells[is_known].astype(int), minlength=labels)
    has_many = np.count_nonzero(counts) > _FEW_LABELS or labels > _MOST_INDICATORS
    is_for_trees = view in ("plain", "numbered")
    if view == "native" or not (has_many or (not is_for_trees and not is_known.all())):
        yield same, cells
    else:
        share = 0.02 if is_for_trees else 0  # a tree that draws its columns would waste draws
        fewest = max(_FEWEST_ROWS_OF_A_LABEL, share * len(cells)) if has_many else 1
        commonest = np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]
        flags = [same.then("is", code, gap=0) for code in commonest if counts[code] >= fewest]
        flags += [] if is_known.all() and flags else [same.then("missing", gap=1)]
        yield from ((flag, flag.values(cells)) for flag in flags)
    if has_many and view == "numbered":  # by this a tree can tell one label from all others
        yield (number := same.then("standardised", 0, 1, gap=-1)), number.values(cells)
    if has_many and is_known.any():
        yield from _target_means(
            same, np.nan_to_num(cells, nan=labels).astype(int), labels, rows, seed
        )


def _target_means(
    same: Derived, codes: Ints, labels: int, rows: Rows, seed: int
) -> Iterator[Fitted]:
    """A training row gets the means of the other folds, so that its own target is not in them.

    Missing has the code `labels`.
    """
    units = (
        np.arange(len(rows))
        if rows.groups is None
        else np.unique(rows.groups, return_inverse=True)[1]
    )
    folds = np.random.default_rng(seed).permutation(units.max() + 1)[units] % _FOLDS
    for target in _targets(rows):
        own = np.zeros(len(rows))
        for fold in range(_FOLDS):
            others = rows.weights * (folds != fold)
            own[folds == fold] = _deviations(codes, labels, target, others)[codes[folds == fold]]
        *table, _ = _deviations(codes, labels, target, rows.weights)
        yield replace(same.then("mean target", *table), gap=0), own


def _means_of_numbers(
    same: Derived, cells: Floats, labels: int, numbers: Floats, rows: Rows
) -> Iterator[Fitted]:
    """Each label's mean of the numeric columns that differ most between labels."""
    codes = np.nan_to_num(cells, nan=labels).astype(int)
    tables = [
        _deviations(codes, labels, np.nan_to_num(column), rows.weights * ~np.isnan(column))
        for column in numbers.T
    ]
    for table in sorted(tables, key=lambda table: -table[codes].var())[:_MOST_MEANS]:
        if table[codes].var() > _LEAST_SHARE_OF_VARIANCE:
            yield same.then("mean of a number", *table[:-1], gap=0), table[codes]


def _targets(rows: Rows) -> list[Floats]:
    """The number, or whether a row is of each of the commonest classes."""
    if rows.is_regression:
        return [rows.y]
    commonest = np.argsort(-np.bincount(rows.y), kind="stable")[:_MOST_CLASSES]
    return [(rows.y == one) * 1.0 for one in (commonest if len(rows.labels) > 2 else [1])]


def _deviations(codes: Ints, labels: int, target: Floats, weights: Floats) -> Floats:
    """Each label's mean less the mean of all, in standard deviations. It is 0 for a missing one."""
    if not weights.any():
        return np.zeros(labels + 1)
    weights = weights / weights[weights > 0].mean()
    centred = target - np.average(target, weights=weights)
    spread = np.sqrt(np.average(centred**2, weights=weights)) or 1
    sums, counts = (np.bincount(codes, one, labels + 1) for one in (weights * centred, weights))
    return np.append(sums[:-1] / (counts[:-1] + _PRIOR_ROWS) / spread, 0)


def without_rare_labels(train: Dataset, data: Dataset) -> Dataset:
    """Of many labels, one that few training rows have may name a person. It becomes missing."""
    columns, changed = list(data.schema.columns), {}
    for at in train.schema.plain_features:
        if len(labels := columns[at].labels) <= _FEW_LABELS:
            continue
        codes = column_values(train.values, at)
        counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=len(labels))
        is_kept = counts >= _FEWEST_ROWS_OF_A_LABEL
        if not is_kept.all():
            new = np.where(is_kept, np.cumsum(is_kept) - 1, np.nan).tolist()
            changed[at] = recode(column_values(data.values, at), new)
            columns[at] = replace(columns[at], labels=tuple(compress(labels, is_kept)) or ("",))
    if not changed:
        return data
    schema = replace(data.schema, columns=tuple(columns))
    return replace(data, schema=schema, values=replace_columns(data.values, changed))
