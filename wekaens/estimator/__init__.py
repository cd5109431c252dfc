"""scikit-learn estimators. Pickles of release 0.1 look for their classes here."""

from wekaens.estimator.classifiers import EnsembleClassifier, WekaClassifier
from wekaens.estimator.loading import load
from wekaens.estimator.regressors import EnsembleRegressor, WekaRegressor

__all__ = ["EnsembleClassifier", "EnsembleRegressor", "WekaClassifier", "WekaRegressor", "load"]
