"""A file as people save it gives the clean file's result, or a message that names the cause."""

import gzip
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import load
from wekaens.base.errors import InputError
from wekaens.bridge.jvm import java
from wekaens.bridge.rows import dense_values, labels_of
from wekaens.core.dataset import Column
from wekaens.data.files import read_table
from wekaens.data.folders import data_files, dataset_names
from wekaens.data.table import Table
from wekaens.data.writers.text import arff_text
from wekaens.options.recipe import ReadOptions

ROWS = "1.5,café,yes\n2.25,thé,no\n?,café,yes\n4.5,?,no\n-5.75,thé,no\n"
CSV = f"size,drink,class\n{ROWS}"
ARFF = f"""@relation r
@attribute size numeric
@attribute drink {{café,thé}}
@attribute class {{yes,no}}
@data
{ROWS}"""
VALUES = [[1.5, 0, 0], [2.25, 1, 1], [np.nan, 0, 0], [4.5, np.nan, 1], [-5.75, 1, 1]]


def saved(name, text):
    Path(name).write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return name


SAME = {
    "clean.csv": CSV,
    "clean.arff": ARFF,
    "crlf-bom.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "cr.arff": ARFF.replace("\n", "\r"),
    "tabs.tsv": CSV.replace(",", "\t"),
    "semicolons.CSV": CSV.replace(",", ";").replace(".", ","),
    "quoted.csv": re.sub(r"[^,\n]+", r'"\g<0>"', CSV),
    "padded.csv": CSV.replace(",", " , "),
    "blank-rows.csv": "\n" + CSV.replace("no\n", "no\n\n,,\n"),
    "empty-cells.csv": CSV.replace("?", "").rstrip(),
    "trailing.csv": CSV.replace("\n", ",\n"),
    "na.csv.gz": CSV.replace("\n?", "\nNA"),
    "UPPER.ARFF": re.sub(r"@\w+|numeric", lambda word: word[0].upper(), ARFF),
    "tabs.arff": ARFF.replace(" ", "\t").replace(",", ",\t"),
    "comments.arff": "% it's a note\n" + ARFF.replace("no\n", "no % it's so\n\n"),
    "trailing.arff": ARFF.replace("no\n", "no,\n"),
    "range.arff": ARFF.replace("numeric", "real [-9,9]"),
    "nan.arff.gz": ARFF.replace("\n?", "\nNaN"),
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_table_however_it_is_saved(name):
    data = load(saved(name, SAME[name]))
    assert [(column.name, column.labels) for column in data.schema.columns] == [
        *(("size", ()), ("drink", ("café", "thé")), ("class", ("yes", "no")))
    ]
    assert np.array_equal(data.values, VALUES, equal_nan=True)


REFUSED = {
    "word.csv": (CSV.replace("4.5", "big"), "Line 5, column 'size': 'big' is not a number"),
    "short.csv": (CSV + "3,thé\n", "Line 7: The row has 2 values"),
    "long.csv": (CSV.replace("4.5", "4,5"), "Line 5: The row has 4 values"),
    "headless.csv": (ROWS, "Line 1: .*Add a header.*no_header"),
    "twice.csv": (CSV.replace("drink", "size"), "Duplicate column name 'size'"),
    "thousands.tsv": ("n\tclass\n1,200\ta\n3,400\tb\n", "thousands separator.*decimal="),
    "dates.csv": ("day,class\n01/02/2024,a\n03/04/2024,b\n", "Line 2, column 'day'.*two ways"),
    "one-class.csv": (CSV.replace("yes", "no"), "only one class"),
    "table.arff": (CSV, "not ARFF"),
    "label.arff": (ARFF + "1,eau,no\n", "Line 11, column 'drink': The label 'eau'"),
    "bag.arff": (ARFF.replace("numeric", "relational"), "'size': Relational"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_ambiguous_file_is_refused_with_its_cause(name):
    text, cause = REFUSED[name]
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load(saved(name, text))


def test_dates_ids_and_rows_with_no_class():
    rows = [f"1970-01-{day:02},p{day},{'ab?'[day % 3]}" for day in range(1, 31)]
    ids = ",".join(f"p{day}" for day in range(1, 31))
    header = f"@relation r\n@attribute day date yyyy-MM-dd\n@attribute who {{{ids}}}\n"
    data = load(saved("d.arff", header + "@attribute c {a,b}\n@data\n" + "\n".join(rows)))
    assert data.values[:2, 0].tolist() == [0, 2 * 86_400_000]
    assert "10 rows with no class" in str(data.notices[1])
    assert "'who' is an ID" in str(data.notices[0]) and "`keep`" in str(data.notices[0])


@pytest.mark.parametrize(("limit", "value"), [("BYTES", 50), ("ATTRIBUTES", 2), ("CLASSES", 1)])
@pytest.mark.parametrize("name", ["clean.csv", "nan.arff.gz"])
def test_limits_are_named(monkeypatch, name, limit, value):
    monkeypatch.setenv(f"WEKAENS_MAX_{limit}", str(value))
    with pytest.raises(InputError, match=f"limit of {value} .*WEKAENS_MAX_{limit}"):
        load(saved(name, SAME[name]))


def test_folders_confuse_and_drop_nothing():
    for name in ("a/x.arff", "b/deep/x.arff", "y.arff", "y.csv", "._y.arff", "README.md"):
        Path("data", name).parent.mkdir(parents=True, exist_ok=True)
        Path("data", name).touch()
    files, [notice] = data_files(Path("data"))
    assert dataset_names(files) == ["y.arff", "y.csv", "a/x", "b/deep/x"]
    assert "'._y.arff', 'README.md'" in str(notice)


def test_convert_and_info(cli):
    cli("convert", saved("t.csv", SAME["semicolons.CSV"]))
    assert load("t.arff").digest == load(saved("clean.arff", ARFF)).digest
    assert "not an earlier output" in cli("convert", "t.csv", "--out", "clean.arff", status=2).err
    words = " ".join(cli("info", "t.csv").out.split())
    assert "5 rows, 3 attributes, 2 missing" in words and "size numeric 1" in words
    assert "Class: class label rows yes 2 no 3" in words


awkward = st.text(st.sampled_from("aN1 ,;'\"%{}?\\@#\t\né类"), min_size=1, max_size=5)
numbers = st.floats(allow_infinity=False)


@st.composite
def sheets(draw):
    rows, columns, values = draw(st.integers(1, 5)), [], []
    for name in draw(st.lists(awkward, min_size=1, max_size=4, unique=True)):
        labels = draw(st.lists(awkward | st.just("NaN"), max_size=3, unique=True))
        cells = st.sampled_from([np.nan, *range(len(labels))]) if labels else numbers
        columns.append(Column(name, "nominal" if labels else "numeric", tuple(labels)))
        values.append(draw(st.lists(cells, min_size=rows, max_size=rows)))
    weights = draw(st.lists(st.sampled_from([1.0, 0.25]), min_size=rows, max_size=rows))
    return Table(tuple(columns), np.array(values, dtype=float).T, np.array(weights))


@given(sheet=sheets())
def test_any_table_survives_writing_and_both_readers(sheet):
    text = "".join(arff_text([sheet], "a relation"))
    back = read_table(Path(saved("t.arff", text)), ReadOptions())
    assert back.columns == sheet.columns and np.array_equal(back.weights, sheet.weights)
    assert np.array_equal(back.values, sheet.values, equal_nan=True)
    by_weka = java("weka.core.Instances")(java("java.io.StringReader")(text))
    assert np.array_equal(dense_values(by_weka), sheet.values, equal_nan=True)
    for index, column in enumerate(sheet.columns):
        attribute = by_weka.attribute(index)
        assert (attribute.name(), labels_of(attribute)) == (column.name, column.labels)


def test_a_curly_apostrophe_beside_a_straight_one_gets_a_warning():
    Path("data.csv").write_text("x,illness\n1,Crohn's\n2,Crohn\u2019s\n3,none\n", encoding="utf-8")
    assert any(one.kind == "near-labels" for one in load("data.csv").notices)


@pytest.mark.parametrize("spelling", ["cafe\u0301", "café.", "\uff43afé"])
def test_a_label_spelt_two_ways_gets_a_warning(spelling):
    Path("data.csv").write_text(CSV.replace("café", spelling, 1), encoding="utf-8")
    assert tuple(map(str, load("data.csv").notices)) == (
        f"In column 'drink', {spelling!r} and 'café' count as two labels. "
        "If they are one, spell them alike.",
    )
