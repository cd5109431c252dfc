"""Rows that are copies of each other, as after upsampling."""

from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, column_values, is_sparse
from wekaens.core.dataset import Dataset
from wekaens.core.decision import Decision
from wekaens.core.row_digests import row_digests
from wekaens.data.infer.draft import Draft

_FEWEST_ROWS, _MOST_COPIES, _FEWEST_DISTINCT = 30, 1 / 8, 30
_FEWEST_ORIGINALS = 4


def keep_copies_together(draft: Draft) -> Decision | None:
    """Twins among discrete columns are honest draws, as are those that shuffled columns give."""
    data = draft.data
    if data.groups is not None or data.times is not None or len(data) < _FEWEST_ROWS:
        return None
    shares = _shares_of_copies(data)
    if shares.max() <= _MOST_COPIES or not _is_measured(data):
        return None
    by_chance = 0.0 if is_sparse(data.values) else _shares_of_copies(_shuffled(data))
    if not (beyond_chance := (shares > _MOST_COPIES) & (shares > 4 * by_chance)).any():
        return None
    if beyond_chance[0]:
        return Decision("copies", (), "copies", "as_weka", {"share": float(shares[0])})
    at = int((shares * beyond_chance).argmax())
    if shares[at] < 4 * shares[1 + np.bincount(data.strata).argmax()]:  # no class was singled out
        return None
    evidence = {"share": float(shares[at]), "label": data.schema.labels[at - 1]}
    return Decision("copies-of-a-class", (), "copies", "as_weka", evidence)


def _is_measured(data: Dataset) -> bool:
    schema = data.schema
    numbers = (at for at in schema.plain_features if schema.columns[at].kind != "nominal")
    return schema.has_text or any(
        len(np.unique(column_values(data.values, at))) > _FEWEST_DISTINCT for at in numbers
    )


def _shuffled(data: Dataset) -> Dataset:
    """Each column on its own, within each class."""
    rng = np.random.default_rng(0)
    classes = (data.values[data.strata == label] for label in np.unique(data.strata))
    return replace(data, values=np.vstack([rng.permuted(rows, axis=0) for rows in classes]))


def _shares_of_copies(data: Dataset) -> Floats:
    """Of all rows, and then of each class. A few rows that recur, as zeros may, are no copies."""
    _, first, counts = np.unique(row_digests(data), return_index=True, return_counts=True)
    classes, strata = len(data.schema.labels) or 1, data.strata[first]
    copies, originals = (np.bincount(strata, one, classes) for one in (counts - 1, counts > 1))
    copies[originals < _FEWEST_ORIGINALS] = 0
    sizes = np.bincount(data.strata, minlength=classes)
    return np.append(copies.sum() / len(data), copies / np.maximum(sizes, 1))
