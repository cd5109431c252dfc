"""Trying whether a column matters, with a small forest on a sample of the rows."""

from collections.abc import Sequence

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.bridge import classifiers
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.core.derived import DATE_PARTS
from wekaens.core.resampling import Split, folds_of_groups

# A column matters if the error for what is new is so many times the error for what is known.
MATTERS = 1.15
TRIAL_ROWS, TRIAL_FOLDS = 900, 3
_MOST_COLUMNS, _MOST_CLASSES = 40, 10
_FOREST = "weka.classifiers.trees.RandomForest -I 12 -M 2 -K {drawn}"
# Of the target's variance. Below it, two errors are both as good as none. Among classes, such an
# error is only a little doubt about the right one.
_NEGLIGIBLE_OF_NUMBERS, _NEGLIGIBLE_OF_CLASSES = 0.005, 0.05


def target_columns(data: Dataset) -> Floats:
    """The number, or whether a row is of each class."""
    if data.schema.is_regression:
        return ((data.y - data.y.mean()) / (data.y.std() or 1))[:, None]
    commonest = np.argsort(-np.bincount(data.y), kind="stable")[:_MOST_CLASSES]
    return (data.y[:, None] == commonest) * 1.0


class ColumnTrial:
    """Of one column, on rows that have a value in it."""

    def __init__(self, data: Dataset, place: int) -> None:
        self.data, self._place = data, place
        self._truth = target_columns(data)
        share = _NEGLIGIBLE_OF_NUMBERS if data.schema.is_regression else _NEGLIGIBLE_OF_CLASSES
        self._floor = share * self._truth.var(axis=0).sum()

    def residuals(self, splits: Sequence[Split], with_column: bool) -> Floats:
        """By [row, target column], and NaN where no split tests the row."""
        rows, width = self._rows(with_column), self._truth.shape[1]
        left: Floats = np.full((len(rows), width), np.nan)
        forest = _FOREST.format(drawn=min(max(len(rows.feature_columns) // 2, 2), 6))
        for train, test in splits:
            answers = classifiers.distributions(
                classifiers.train(forest, rows.take(train)), rows.take(test)
            )
            left[test] = self._truth[test] - answers[:, :width]
        return left

    def ratio_to_shuffled(self, new: Floats) -> float:
        """The size of these residuals over that in shuffled folds; 1 if chance may explain it."""
        groups = self.data.group_codes
        units = np.arange(len(new)) if groups is None else groups
        known = self.residuals(folds_of_groups(units, TRIAL_FOLDS), with_column=True)
        ours, theirs = ((one[~np.isnan(new[:, 0])] ** 2).sum(axis=1) for one in (new, known))
        is_clear = (ours - theirs).mean() > 2.5 * (ours - theirs).std() / np.sqrt(len(ours))
        return self.ratio(ours.mean(), theirs.mean()) if is_clear else 1.0

    def ratio(self, new: float, known: float) -> float:
        """Of the roots of two mean squared errors."""
        return float(np.sqrt((new + self._floor) / (known + self._floor)))

    def _rows(self, with_column: bool) -> Rows:
        """Every feature as a number, since a tree learns many labels by heart."""
        schema, values = self.data.schema, self.data.values
        places = [at for at in schema.plain_features if at != self._place][:_MOST_COLUMNS]
        places += [self._place] if with_column else []
        cells = [values[:, at] for at in places] or [np.zeros(len(values))]
        dates = [values[:, at] for at in places if schema.columns[at].kind == "date"]
        cells += [part(date) for date in dates for part in DATE_PARTS.values()]
        y, target = self._truth[:, 0], Column("target")
        if not schema.is_regression:  # the last label stands for all the rarer classes
            y = np.column_stack([self._truth, np.ones(len(y))]).argmax(axis=1)
            target = Column("target", "nominal", tuple(map(str, range(self._truth.shape[1] + 1))))
        header = Schema((*(Column(str(at)) for at in range(len(cells))), target), len(cells))
        return Rows.of(Dataset(header, np.column_stack([*cells, y]), np.ones(len(y))))
