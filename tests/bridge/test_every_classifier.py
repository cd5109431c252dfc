"""For every classifier of core Weka, threads, blocks and reloading change no prediction."""

import io
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest

import wekaens
from tests.support import BAYES, J48, mixed_data
from wekaens.bridge.installs import weka_jar
from wekaens.bridge.options import build
from wekaens.bridge.queue import new_runner
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Column, Dataset
from wekaens.model.fitting import fit_ensemble
from wekaens.model.saving import read_ensemble, write_ensemble
from wekaens.options.recipe import Recipe
from wekaens.recipe.methods import make_method
from wekaens.store.model_details import Details
from wekaens.training.bisection import fresh_members, predict_members

with zipfile.ZipFile(weka_jar()) as jar:
    FOUND = re.findall(
        r"weka/classifiers/(?:bayes|functions|lazy|meta|rules|trees)/\w+(?=\.class)",
        " ".join(jar.namelist()),
    )
NOT_FOR_THESE_ROWS = re.compile(
    r"Rule$|RuleStats|HashKey|Multinomial(?!Text)|GaussianProcesses|LinearRegression|SMOreg|M5"
    r"|AdditiveRegression|RegressionByDiscretization|CostSensitive|MultiClassClassifierUpdateable"
)
FILTERS = "weka.filters.unsupervised.attribute"
OPTIONS = [
    *(name.replace("/", ".") for name in FOUND if not NOT_FOR_THESE_ROWS.search(name)),
    f"{BAYES} -D",
    f"{BAYES} -K",
    "weka.classifiers.meta.MultiClassClassifierUpdateable -W weka.classifiers.functions.SGD",
    f"weka.classifiers.meta.Bagging -W {BAYES} -- -D",
    f"weka.classifiers.meta.AdaBoostM1 -Q -W {BAYES} -- -D",
    f"weka.classifiers.meta.Vote -R MAJ -B {J48} -B {BAYES}",
    'weka.classifiers.meta.CostSensitiveClassifier -cost-matrix "[0 2; 1 0]"',
    *(
        f"weka.classifiers.meta.FilteredClassifier -F {one} -W {BAYES}"
        for one in (f"{FILTERS}.AddID", f"{FILTERS}.AddCluster", f"{FILTERS}.PrincipalComponents")
    ),
]


def two_classes(rows, seed):
    data = mixed_data(rows, seed)
    columns = (*data.schema.features, Column("class", "nominal", ("a", "b")))
    values = np.column_stack([data.values[:, :-1], data.y > 0])
    return Dataset(replace(data.schema, columns=columns), values, data.weights)


@pytest.mark.parametrize("options", OPTIONS)
def test_threads_blocks_and_reloading_change_nothing(options, runner):
    train, new = two_classes(60, 0), two_classes(800, 1)
    ensemble = fit_ensemble(train, make_method(Recipe(method=options)), runner)
    plain = build(options)
    plain.buildClassifier(Rows.of(train).instances)
    rows = Rows.of(new).unlabelled()
    expected = np.array([plain.distributionForInstance(row) for row in rows.instances])
    with new_runner(8) as many:
        for _ in range(2):
            [found] = predict_members(fresh_members(ensemble.members), rows, many, 1)
            assert np.array_equal(found, expected)
    # With no recipe, as in release 0.1, a file is checked against the headers inside its models.
    old = replace(ensemble, info=replace(ensemble.info, details=Details()))
    write_ensemble(old, stream := io.BytesIO(), runner)
    vote = read_ensemble(stream, "model", runner).voter(runner)
    parts = [vote(new.take(block)).proba for block in np.split(np.arange(800), [1, 300])]
    assert np.array_equal(np.concatenate(parts), expected)


def test_a_committee_that_fails_to_predict_says_so():
    tree = "weka.classifiers.lazy.IBk -- -A weka.core.neighboursearch.KDTree"
    X = np.random.default_rng(0).random((100, 2))
    model = wekaens.WekaClassifier(f"weka.classifiers.meta.Bagging -W {tree}").fit(X, X[:, 0] > 0.5)
    X[7, 1] = np.nan
    with pytest.raises(wekaens.WekaensError, match=r"Predicting with Bagging: .*missing values"):
        model.predict(X)
