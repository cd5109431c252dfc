"""scikit-learn's estimators. Stored pickles may look for their classes here."""

from wekaens.estimator.classifiers import EnsembleClassifier, WekaClassifier
from wekaens.estimator.loading import load
from wekaens.estimator.regressors import EnsembleRegressor, WekaRegressor

__all__ = ["EnsembleClassifier", "EnsembleRegressor", "WekaClassifier", "WekaRegressor", "load"]
