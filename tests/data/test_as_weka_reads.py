"""Odd ARFF and XRFF files, against Weka's own loaders, cell by cell."""

from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import CASES
from wekaens.bridge.jvm import java
from wekaens.data.files import read_table
from wekaens.options.recipe import ReadOptions
from wekaens.store.text_tables import arff_word

ODD = st.text("aB1 ,'\"%{}?\\@<&-", min_size=1, max_size=4).map(str.strip).filter(bool)
WEIGHTS = st.sampled_from([1, 1, 0.5, 2])


@st.composite
def tables(draw):
    """Columns as name, labels and weight; and rows as their cells and weight."""
    names = draw(st.lists(ODD, min_size=2, max_size=4, unique=True))
    labels = st.none() | st.lists(ODD, min_size=1, max_size=3, unique=True)
    columns = [(name, draw(labels), draw(WEIGHTS)) for name in names]
    numbers = st.sampled_from(["1", "-2.50", "1e3", ".5", "+7", "007"])
    cells = [st.none() | (st.sampled_from(some) if some else numbers) for _, some, _ in columns]
    return columns, draw(st.lists(st.tuples(st.tuples(*cells), WEIGHTS), min_size=1, max_size=4))


def assert_read_as_weka_does(path, loader):
    (source := java(f"weka.core.converters.{loader}")()).setSource(
        java("java.io.File")(str(Path(path).absolute()))
    )
    theirs, ours = source.getDataSet(), read_table(Path(path), ReadOptions())
    for at, column in enumerate(ours.columns):
        one = theirs.attribute(at)
        labels = tuple(one.value(code) for code in range(one.numValues()))
        assert (column.name, column.labels, column.weight) == (one.name(), labels, one.weight())
        np.testing.assert_array_equal(ours.column(at), theirs.attributeToDoubleArray(at))
    assert ours.weights.tolist() == [row.weight() for row in theirs]
    assert len(ours.columns) == theirs.numAttributes()


def as_arff(columns, rows, gap, is_sparse):
    def weighted(text, weight, mark):
        return f"{text}\n" if weight == 1 else f"{text}{mark}{{{weight}}}\n"

    text = "% odd\n@RELATION r\n"
    for name, labels, weight in columns:
        kind = "{" + gap.join(map(arff_word, labels)) + "}" if labels else "REAL"
        text += weighted(f"@attribute {arff_word(name)}\t{kind}", weight, " ")
    text += "@data\n"
    for cells, weight in rows:
        words = list(map(arff_word, cells))
        pairs = (f"{at} {word}" for at, word in enumerate(words) if word != "1")
        text += weighted("{" + gap.join(pairs) + "}" if is_sparse else gap.join(words), weight, ",")
    return text


@given(tables(), st.sampled_from([",", ", ", " ,\t"]), st.booleans())
def test_a_short_arff_file(table, gap, is_sparse):
    Path("t.arff").write_text(as_arff(*table, gap, is_sparse))
    assert_read_as_weka_does("t.arff", "ArffLoader")


@given(tables())
def test_a_long_arff_file(table):
    columns, rows = table
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("wekaens.data.readers.arff._BLOCK_CELLS", 1)  # which gives blocks of 500 rows
        Path("t.arff").write_text(
            as_arff(columns, [(cells, 1) for cells, _ in rows] * 510, ",", False)
        )
        assert_read_as_weka_does("t.arff", "ArffLoader")


@given(tables(), st.sampled_from(["", "\n   "]), st.booleans())
def test_an_xrff_file(table, space, is_sparse):
    text = '<?xml version="1.0"?>\n<dataset name="r"><header><attributes>'
    for name, labels, weight in table[0]:
        text += f'<attribute name={quoteattr(name)} type="{"nominal" if labels else "numeric"}">'
        if labels:
            text += (
                f"<labels>{''.join(f'<label>{space}{escape(x)}</label>' for x in labels)}</labels>"
            )
        text += f'<metadata><property name="weight">{weight}</property></metadata></attribute>\n'
    text += "</attributes></header><body><instances>"
    for cells, weight in table[1]:
        text += f'<instance weight="{weight}" type="{"sparse" if is_sparse else "normal"}">'
        for at, cell in enumerate(cells, start=1):
            own = ' missing="yes">?' if cell is None else f">{space}{escape(cell)}{space}"
            text += "" if is_sparse and cell == "1" else f'<value index="{at}"{own}</value>'
        text += "</instance>\n"
    Path("t.xrff").write_text(text + "</instances></body></dataset>")
    assert_read_as_weka_does("t.xrff", "XRFFLoader")


@pytest.mark.parametrize(
    "name", ["question-mark-label", "apostrophe-in-class-name", "indented-values"]
)
def test_the_xrff_cases(name):
    assert_read_as_weka_does(CASES / f"exact/xrff-{name}.xrff", "XRFFLoader")


def test_a_bad_xrff_value_is_refused_at_its_own_line(cli):
    assert "Line 29:" in cli("info", CASES / "exact/xrff-bad-number.xrff", status=2).err
