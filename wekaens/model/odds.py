"""The odds ratios of a model that is one logistic regression."""

import numpy as np

from wekaens.bridge.classifiers import log_odds
from wekaens.core.dataset import Schema
from wekaens.learners.weka_learner import WekaModel
from wekaens.training.bisection import Members


def odds_ratios(members: Members, schema: Schema) -> dict[str, float]:
    """For the positive label. Any other model has none."""
    models = [model for member in members for _, model in member]
    if len(models) != 1 or len(schema.labels) != 2 or not isinstance(models[0], WekaModel):
        return {}
    sign = 1 if schema.positive_index == 0 else -1
    slopes = log_odds(models[0].classifier)
    # Weka gives each of three or more labels an input, so only their differences mean anything.
    for column in schema.features:
        inputs = [name for label in column.labels if (name := f"{column.name}={label}") in slopes]
        if len(inputs) > 2:
            first = slopes.pop(inputs[0])
            slopes |= {name: slopes[name] - first for name in inputs[1:]}
    return {name: float(np.exp(np.clip(sign * b, -700, 700))) for name, b in slopes.items()}
