"""The outside baseline: scikit-learn's HistGradientBoosting, with its defaults, on our folds."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from wekaens.base.voting import Outcome
from wekaens.bridge.sampling import WekaFolds
from wekaens.core.resampling import Population
from wekaens.data.files import load_training
from wekaens.metrics.catalogue import measure_all
from wekaens.metrics.scored import Scored
from wekaens.options.recipe import ReadOptions


def boosting_summary(path: Path, folds: int, repeats: int, seed: int) -> dict[str, object]:
    with threadpool_limits(1):  # idle OpenMP threads would count as CPU time
        scores = pd.DataFrame(_repeats(path, folds, range(seed, seed + repeats)))
    return {"dataset": path.stem, "method": "HistGradientBoosting", **scores.mean()}


def _repeats(path: Path, folds: int, seeds: range) -> Iterator[dict[str, float]]:
    data = load_training(path, ReadOptions(nominal=("class",)))
    features, y = data.values[:, :-1], data.y
    nominal = [column.kind == "nominal" for column in data.schema.features]
    for seed in seeds:
        proba, began = np.zeros((len(y), len(data.schema.labels))), time.process_time()
        for split in WekaFolds(folds).splits(Population(y), seed):
            model = HistGradientBoostingClassifier(categorical_features=nominal, random_state=seed)
            model.fit(features[split.train], y[split.train])
            proba[np.ix_(split.test, model.classes_)] = model.predict_proba(features[split.test])
        seconds = (time.process_time() - began) / folds
        scored = Scored(Outcome(proba.argmax(axis=1), proba), y, data.weights)
        yield measure_all(scored) | {"seconds": seconds}
