"""From a model file to a fitted estimator."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from wekaens.bridge.queue import one_lane
from wekaens.core.flags import for_python
from wekaens.estimator import legacy
from wekaens.estimator.classifiers import EnsembleClassifier
from wekaens.estimator.regressors import EnsembleRegressor
from wekaens.learners.weka_packages import load_packages
from wekaens.model.ensemble import Ensemble
from wekaens.model.saving import read_ensemble


@for_python()
def load(
    path: str | PathLike[str], *, packages: Sequence[str] = ()
) -> EnsembleClassifier | EnsembleRegressor:
    """Open a model file. Load only models that you trust.

    Parameters
    ----------
    path : path
        A file from `wekaens fit` or an estimator's `save`.
    packages : list of str
        The Weka add-on packages that the model needs.

    Returns
    -------
    EnsembleClassifier or EnsembleRegressor
        Fitted, and with the parameters that fit the same way again.

    Examples
    --------
    >>> import wekaens
    >>> model = wekaens.WekaClassifier().fit([[0], [1], [8], [9]], ["low", "low", "high", "high"])
    >>> model.save("levels.zip")
    >>> wekaens.load("levels.zip").predict([[7]]).tolist()
    ['high']
    """
    with one_lane() as lane:
        load_packages(packages)
        ensemble = read_ensemble(Path(path), str(path), lane)
    return estimator_of(ensemble, packages)


def estimator_of(
    ensemble: Ensemble, packages: Sequence[str]
) -> EnsembleClassifier | EnsembleRegressor:
    info = ensemble.info
    kind = EnsembleRegressor if info.header.is_regression else EnsembleClassifier
    estimator = kind(**legacy.arguments_of(info), packages=packages, random_state=info.seed)
    estimator._adopt(ensemble)
    names = [column.name for column in info.header.features]
    if legacy.is_from_array(info):
        names = sorted([*names, *info.header.unused_columns], key=lambda name: int(name[1:]))
    else:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._inputs, estimator.n_features_in_ = names, len(names)
    return estimator
