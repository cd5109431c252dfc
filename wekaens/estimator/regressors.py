"""scikit-learn regressors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils import column_or_1d

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError
from wekaens.core.dataset import Column
from wekaens.estimator.base import Estimator, Selective
from wekaens.model.ensemble import Ensemble
from wekaens.model.intervals import margins


class _Regressor(RegressorMixin, Estimator):
    _task = "regression"

    def _target(self, name: str, y: Any) -> tuple[Column, Floats, None]:
        cells = pd.Series(column_or_1d(y, warn=True))
        if cells.dtype.kind in "mM":
            raise InputError("y holds dates or durations. Give numbers, in a unit of your choice.")
        try:
            numbers = pd.to_numeric(cells).to_numpy(float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"y must hold numbers: {error}. For labels, use a classifier."
            ) from error
        if np.isinf(numbers).any():
            raise InputError("y holds an infinite number. Write NaN to leave its row out.")
        return Column(name), numbers, None

    def _adopt(self, ensemble: Ensemble) -> None:
        super()._adopt(ensemble)
        self.validation_rmse_ = ensemble.info.validation_accuracy

    def predict(self, X: Any) -> Floats:
        """Give the predicted numbers."""
        return self._vote(X).predicted

    def predict_interval(self, X: Any, level: float = 0.9, scaled: bool | None = None) -> Floats:
        """Give each row the two ends of a conformal interval from the validation residuals.

        Its width follows the size of the prediction where validation showed that the errors do.
        `scaled` decides that by hand.
        """
        predicted = self._vote_on(rows := self._aligned(X)).predicted
        margin = margins(self._ensemble.info.details, level, scaled)(predicted, rows)
        return np.column_stack([predicted - margin, predicted + margin])


class EnsembleRegressor(_Regressor, Selective):
    """A selective ensemble of Weka regressors.

    Parameters
    ----------
    method : str or Selector
        A name that `wekaens list` marks for regression, a `module:Class`, or a selector.
    metric : {"rmse", "mae", "r2", "correlation"}, optional
        Choose the members for this metric. The default is RMSE.
    pool, parameters, filters, select_features, time_limit, packages, random_state, threads
        As for `EnsembleClassifier`.
    text, nominal, ignore, group, time_column, no_digests
        As for `EnsembleClassifier`.

    Attributes
    ----------
    members_ : list of str
    weights_ : array
    validation_rmse_ : float
        It is optimistic, since selection used those rows.

    Examples
    --------
    >>> import wekaens
    >>> from sklearn.datasets import load_diabetes
    >>> X, y = load_diabetes(return_X_y=True)
    >>> model = wekaens.EnsembleRegressor("greedy").fit(X[:300], y[:300])
    >>> model.predict_interval(X[300:], 0.9).shape
    (142, 2)
    """


@dataclass(eq=False, repr=False)
class WekaRegressor(_Regressor):
    """Any one Weka learner for a numeric class.

    Parameters
    ----------
    options, filters, text, nominal, ignore, group, time_column, no_digests, packages, threads
        As for `WekaClassifier`. The default is a linear model with a slight ridge.

    Examples
    --------
    >>> import wekaens
    >>> line = wekaens.WekaRegressor("weka.classifiers.functions.LinearRegression")
    >>> line.fit([[0], [1], [2], [3]], [1, 3, 5, 7]).predict([[10]]).round().tolist()
    [21.0]
    """

    options: str = "weka.classifiers.functions.LinearRegression -S 1 -C -R 0.1"
