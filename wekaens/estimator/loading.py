"""From a model file to a fitted estimator."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.bridge.queue import one_lane
from wekaens.estimator.classifiers import EnsembleClassifier
from wekaens.estimator.regressors import EnsembleRegressor
from wekaens.learners.weka_packages import load_packages
from wekaens.model.saving import read_ensemble
from wekaens.selection.catalogue import built_in
from wekaens.store.model_file import ModelInfo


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
    info = ensemble.info
    kind = EnsembleRegressor if info.header.is_regression else EnsembleClassifier
    estimator = kind(
        **(info.details.recipe or _old_recipe(info)), packages=packages, random_state=info.seed
    )
    estimator._adopt(ensemble)
    names = [column.name for column in info.header.features]
    every_name = [*names, *info.header.unused_columns]
    from_array = info.details.from_array
    if from_array is None:  # release 0.1 did not say
        from_array = bool(info.classes) and all(re.fullmatch(r"x\d+", name) for name in every_name)
    if from_array:
        names = sorted(every_name, key=lambda name: int(name[1:]))
    else:
        estimator.feature_names_in_ = np.array(names, dtype=object)
    estimator._inputs, estimator.n_features_in_ = names, len(names)
    return estimator


def _old_recipe(info: ModelInfo) -> dict[str, Any]:
    """What a file of release 0.1 tells of its making. It does not hold the pool."""
    if not info.parameters:
        return {"method": info.members[0].options, "filters": info.filters}
    method, parameters = built_in(info.parameters) or (info.method, None)
    return {"method": method, "parameters": parameters, "filters": info.filters}
