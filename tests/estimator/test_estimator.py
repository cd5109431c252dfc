import io
import pickle
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import wekaens
from tests.support import BAYES, J48
from wekaens import EnsembleClassifier, EnsembleRegressor, WekaClassifier, WekaRegressor
from wekaens.data.readers.frames import table_of


def cannot_pass(estimator):
    reason = "Samples and folds are drawn by row, so a weight is not the same as copies."
    kinds = ("dense", "sparse") if hasattr(estimator, "pool") else ()
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in kinds}


@parametrize_with_checks(
    [
        WekaClassifier(),
        EnsembleClassifier(pool=[J48, BAYES]),
        WekaRegressor(),
        EnsembleRegressor(pool=["weka.classifiers.trees.REPTree", "weka.classifiers.lazy.IBk"]),
    ],
    expected_failed_checks=cannot_pass,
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


def test_weights_that_sum_to_one_are_taken_as_shares():
    iris = wekaens.read_arff("bundled:iris")
    X, y = iris.iloc[:, :4], iris["class"]
    assert WekaClassifier().fit(X, y, sample_weight=np.full(150, 1 / 150)).score(X, y) == 0.98


@pytest.mark.parametrize(
    "cell",
    [
        lambda n: Decimal(n) / 2,
        lambda n: date(2024, 1, 1) + timedelta(n),
        lambda n: timedelta(hours=n),
    ],
)
def test_decimals_dates_and_durations_are_numbers(cell):
    X = pd.DataFrame({"x": [cell(n) for n in range(0, 40, 2)]})
    model = WekaClassifier().fit(X, np.repeat([0, 1], 10))
    assert model.predict(pd.DataFrame({"x": [cell(3), cell(33)]})).tolist() == [0, 1]


def test_rows_of_numbers_and_words_also_after_loading():
    rows = [[n / 2, "ab"[n % 2], f"note {n}"] for n in range(20)]
    with pytest.warns(wekaens.WekaensWarning, match="String columns"):
        WekaClassifier().fit(rows, np.repeat([0, 1], 10)).save("m")
    assert wekaens.load("m").predict([[0.7, "a", "x"], [8.2, "a", "y"]]).tolist() == [0, 1]


@pytest.mark.parametrize(("labels", "kind"), [([True, False], "boolean"), ([3, 7], "Int64")])
def test_nullable_labels_come_back_as_they_were(labels, kind):
    y = pd.Series(np.repeat(labels, 5), dtype=kind)
    predicted = WekaClassifier().fit(np.arange(10)[:, None], y).predict([[0], [9]])
    assert predicted.tolist() == labels and predicted.dtype == np.array(labels).dtype


def test_a_category_with_no_row_is_no_class():
    glass = wekaens.read_arff("bundled:glass")
    X, y = glass.iloc[:, :-1], glass.iloc[:, -1]
    assert y.nunique() < len(y.cat.categories)
    scores = cross_val_score(
        WekaClassifier(BAYES), X, y, scoring="neg_log_loss", error_score="raise"
    )
    assert np.isfinite(scores).all()


def test_after_a_tied_majority_the_most_probable_class_is_the_prediction(cli):
    cli(
        "fit",
        "bundled:glass",
        "--model=m",
        "--method=all",
        "--set=vote=majority",
        "--set=max_size=2",
    )
    printed = pd.read_csv(io.StringIO(cli("predict", "m", "bundled:glass").out))
    model, X = wekaens.load("m"), wekaens.read_arff("bundled:glass")
    proba, shares = model.predict_proba(X), printed[[f"p_{one}" for one in model.classes_]]
    assert model.classes_[proba.argmax(axis=1)].tolist() == printed.prediction.tolist()
    assert 0 < np.abs(proba - shares).max(axis=None) < 1e-15


def test_a_sparse_frame_stays_sparse():
    matrix = sparse.random_array((50, 300), density=0.02, format="csr", random_state=0)
    columns = {
        f"w{i}": pd.arrays.SparseArray(x, fill_value=0) for i, x in enumerate(matrix.toarray().T)
    }
    values = table_of(pd.DataFrame(columns)).values
    assert values.nnz == matrix.nnz and (values != matrix).nnz == 0
