"""From a model file to a fitted estimator."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from wekaens.base.parameters import field_names, only
from wekaens.bridge.packages import load_packages
from wekaens.bridge.queue import new_runner
from wekaens.estimator.classifiers import EnsembleClassifier
from wekaens.estimator.regressors import EnsembleRegressor
from wekaens.model.ensemble import Ensemble
from wekaens.model.saving import read_ensemble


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
    with new_runner() as runner:
        load_packages(packages)
        ensemble = read_ensemble(Path(path), str(path), runner)
    return estimator_of(ensemble, packages)


def estimator_of(
    ensemble: Ensemble, packages: Sequence[str]
) -> EnsembleClassifier | EnsembleRegressor:
    info = ensemble.info
    kind = EnsembleRegressor if info.schema.is_regression else EnsembleClassifier
    spelt_otherwise = {"metric": info.recipe.goal, "random_state": info.recipe.seed}
    arguments = only(vars(info.recipe) | spelt_otherwise, field_names(kind))
    estimator = kind(**arguments, packages=packages)
    estimator._adopt(ensemble)
    names = [column.name for column in info.schema.features]
    if info.details.from_array:
        names = sorted([*names, *info.schema.unused_columns], key=lambda name: int(name[1:]))
    else:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._inputs, estimator.n_features_in_ = names, len(names)
    return estimator
