from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import random_pool
from wekaens.base.errors import InputError
from wekaens.bridge.jvm import java
from wekaens.store.atomic import replacing
from wekaens.store.prediction_file import PredictionFile, decode, encode
from wekaens.store.text_tables import csv_cell

awkward = st.text(st.sampled_from("ab ,'\"%{}?\\@\t\né类:"), min_size=1, max_size=5)


@given(
    st.lists(awkward, min_size=3, max_size=3, unique=True),
    st.lists(awkward, min_size=2, max_size=2),
)
def test_exact_round_trip_and_weka_opens_it(labels, names):
    pool = replace(random_pool(members=2, rows=6), labels=tuple(labels), names=tuple(names))
    proba = pool.proba.copy()
    proba[0, 0] = [5e-324, 1e-17, 1]
    pool = replace(pool, proba=proba)
    data = encode(PredictionFile(pool, "test", 7))
    back = decode(data, "x.arff").predictions
    assert np.array_equal(back.proba, pool.proba) and np.array_equal(back.y, pool.y)
    assert (back.labels, back.names) == (pool.labels, pool.names)
    by_weka = java("weka.core.Instances")(java("java.io.StringReader")(data.decode()))
    assert list(by_weka.attributeToDoubleArray(4)) == pool.proba[1, :, 1].tolist()
    assert list(by_weka.attributeToDoubleArray(7)) == pool.y.tolist()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: data.rindex(b"\n", 0, -1) + 1], "59 of its 60 rows"),
        (lambda data: data[:-30], "Not a whole ARFF"),
        (lambda data: data.replace(b'"format": 1', b'"format": 3'), "Upgrade wekaens"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(damage, message):
    with pytest.raises(InputError, match=message):
        decode(damage(encode(PredictionFile(random_pool(), "test", 7))), "x.arff")


def test_a_failed_write_leaves_the_old_file_and_nothing_else():
    path = Path("kept.txt")
    path.write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(path) as stream:
        stream.write(b"new")
        raise ZeroDivisionError
    assert [file.read_text() for file in Path().iterdir()] == ["old"]


def test_formulas_are_guarded_and_plain_labels_are_not():
    for formula in ("=1+1", "+cmd|x", "-2+3", "@SUM(A1)", "\t=1", " =1"):
        assert csv_cell(formula) == f"'{formula}"
    for plain in ("+", "-", "-1", "+1.5e3", "a=b"):
        assert csv_cell(plain) == plain
