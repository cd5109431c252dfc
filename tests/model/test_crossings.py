"""Right numbers, or a word of warning, where two features meet."""

import csv
import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES
from wekaens.bridge.jvm import java
from wekaens.bridge.serialization import RefusedClassError, from_foreign_bytes, to_bytes


@pytest.mark.parametrize("command", ["fit --model m --method", "run --folds 2 --methods"])
def test_a_target_far_from_zero_is_rescaled(cli, command):
    verb, *flags = command.split()
    data = [verb, CASES / "large-target.csv", "--task", "regression", *flags]
    assert "is rescaled" in cli(*data, "weka.classifiers.trees.REPTree").err
    assert "rescaled" not in cli(*data, "linear", "--as-weka").err


def test_a_carriage_return_stays_inside_its_cell(cli):
    cli("fit", CASES / "one-weight.arff", "--model", "m", "--method", "j48")
    cli("predict", "m", CASES / "return-in-id.arff", "--out", "p.csv")
    with Path("p.csv").open(newline="") as stream:
        assert [row[0] for row in csv.reader(stream)] == ["id", "x\r=1+1"]


def test_one_row_or_one_group_gives_no_interval_and_no_importance(cli):
    iris = wekaens.read("bundled:iris").assign(site="only")
    model = wekaens.fit(iris, "j48", target="class", ignore="site", model="m")
    assert wekaens.evaluate(model, iris[:1]).intervals["brier"] == [None, None]
    assert wekaens.evaluate(model, iris, group="site").intervals["accuracy"] == [None, None]
    assert wekaens.evaluate(model, iris).intervals["accuracy"][0] < 0.98
    with pytest.raises(wekaens.InputError, match="One row"):
        wekaens.explain(model, iris[:1])
    with pytest.raises(wekaens.InputError, match="too few for an interval of 1e-12"):
        wekaens.fit(iris, "linear", task="regression", target=1).predict_interval(iris, 1e-12)


@pytest.mark.parametrize(
    ("options", "told"),
    [
        ({"min_sensitivity": 0.9}, "about 4 rows of 'sick'"),
        ({"group": "site"}, "One group holds 80%"),
        ({"text": "note"}, "'note' is empty"),
    ],
)
def test_what_rests_on_too_little_gets_a_warning(options, told):
    columns = {"x": range(40), "site": ["big"] * 32 + list("aabbccdd"), "note": np.nan}
    table = pd.DataFrame(columns).assign(y=["sick"] * 4 + ["well"] * 36)
    with pytest.warns(wekaens.WekaensWarning, match=told):
        wekaens.fit(table, "j48", **options)
    with pytest.warns(wekaens.WekaensWarning, match=told):
        wekaens.run(table, "j48", folds=2, **options)


@pytest.mark.parametrize("method", ["j48", "naive-bayes"])
def test_a_long_label_saves_and_loads(cli, method):
    cli("fit", CASES / "long-label.csv", "--model", "m", "--method", method)
    found = json.loads(cli("evaluate", "m", CASES / "long-label.csv", "--json").out)
    assert found["metrics"]["accuracy"] == 1


@pytest.mark.parametrize("packed", [True, False])
def test_wekas_wrapper_is_admitted_only_around_text(packed):
    def loaded(*contents):
        wrapped = [java("weka.core.SerializedObject")(one, packed) for one in contents]
        return from_foreign_bytes(to_bytes(java("java.util.ArrayList")(wrapped)), "java.util.List")

    assert loaded("x" * 70_000, "y")[1].getObject() == "y"
    for other in (java("java.math.BigInteger")("1"), java("weka.classifiers.trees.J48")()):
        with pytest.raises(RefusedClassError):
            loaded("x", other)


def test_nor_around_a_stream_that_is_packed_in_two_pieces():
    inner = to_bytes(java("java.math.BigInteger")("1"))
    harmless = java("weka.core.SerializedObject")("x", True)
    field = harmless.getClass().getDeclaredField("m_storedObjectArray")
    field.setAccessible(True)
    field.set(harmless, java("byte[]")(gzip.compress(inner[:2]) + gzip.compress(inner[2:])))
    with pytest.raises(RefusedClassError):
        from_foreign_bytes(to_bytes(harmless), "java.lang.Object")


@pytest.mark.parametrize("heavy", [0, 1])
def test_selecting_features_heeds_the_weights(cli, heavy):
    # Each column tells the class in its own half of the rows.
    y, half = np.arange(80) % 2, np.arange(80) // 40
    X = pd.DataFrame({f"c{k}": np.where(half == k, y, np.arange(80) // 2 % 2) for k in (0, 1)})
    model = wekaens.EnsembleClassifier("j48", select_features=1)
    model.fit(X, y, sample_weight=np.where(half == heavy, 2.5, 1))
    assert wekaens.explain(model).features.name.tolist() == [f"c{heavy}"]
    cli("fit", CASES / "one-weight.arff", "--model", "m", "--method=j48", "--select-features", 1)
