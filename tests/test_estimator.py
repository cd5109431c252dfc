import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import wekaens
from tests.support import BAYES, J48
from wekaens import EnsembleClassifier, WekaClassifier


def cannot_pass(estimator):
    reason = "Samples and folds are drawn by row, so a weight is not the same as copies."
    kinds = ("dense", "sparse") if isinstance(estimator, EnsembleClassifier) else ()
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(
    [WekaClassifier(), EnsembleClassifier(pool=[J48, BAYES])], expected_failed_checks=cannot_pass
)
@pytest.mark.filterwarnings("ignore::wekaens.WekaensWarning")
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture
def labor():
    frame = wekaens.read_arff("bundled:labor")
    return frame.iloc[:, :-1], frame["class"]


def test_categories_missing_values_pickling_and_files(labor):
    X, y = labor
    model = EnsembleClassifier().fit(X, y)
    proba = model.predict_proba(X)
    assert model.score(X, y) > 0.9 and len(model.members_) == len(model.weights_)
    as_words = X.astype(dict.fromkeys(X.select_dtypes("category"), object))
    assert np.array_equal(model.predict_proba(as_words.iloc[:, ::-1]), proba)
    model.save("m")
    for copy in (pickle.loads(pickle.dumps(model)), wekaens.load("m"), clone(model).fit(X, y)):
        assert np.array_equal(copy.predict_proba(X), proba)


@pytest.mark.parametrize("labels", [[30, -2], [True, False], ["z", "a"], [2.0, 1.0]])
def test_the_users_own_labels_come_back_also_from_a_file(labels):
    X, y = np.arange(20.0)[:, None], np.repeat(labels, 10)
    WekaClassifier().fit(X, pd.Categorical(y, labels)).save("m")
    model = wekaens.load("m")
    assert model.predict(X).tolist() == y.tolist() and model.predict(X).dtype == y.dtype
    assert model.classes_.tolist() == sorted(labels) and model.predict_proba(X)[0].tolist() == [
        0,
        1,
    ]


def test_sample_weight_moves_the_answer():
    X, y = np.zeros((4, 1)), [0, 0, 0, 1]
    model = WekaClassifier().fit(X, y, sample_weight=[1, 1, 1, 9])
    assert model.predict_proba(X)[0].tolist() == [0.25, 0.75]


def test_pipelines_grid_search_and_two_processes():
    iris = wekaens.read_arff("bundled:iris")
    X, y = iris.iloc[:, :4], iris["class"]
    pipeline = make_pipeline(StandardScaler(), EnsembleClassifier("acossen"))
    serial = cross_val_score(pipeline, X, y, cv=3)
    assert cross_val_score(pipeline, X, y, cv=3, n_jobs=2).tolist() == serial.tolist()
    grid = {"options": ["weka.classifiers.rules.ZeroR", BAYES]}
    assert GridSearchCV(WekaClassifier(), grid, cv=3).fit(X, y).best_params_ == {"options": BAYES}
