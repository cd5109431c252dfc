"""A long file is read by pyarrow, and must come out as a short one does."""

import csv

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support import CASES
from wekaens.bridge.reader import ArffParser
from wekaens.data.readers import arff, records

HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,'b c','','?',1}\n@data\n"
NUMBERS = ["1", "-2.5", "1e3", "?", "'4'", "+1", ".5", "1.", "", " 3", "1 2", "nan", "0x1", "'?'"]
LABELS = ["a", "'a'", "'b c'", "?", "1", "'?'", "b c", "", "''", " a", "'b 'c", '"a"', "a%", "a,"]
ROWS = st.lists(
    st.tuples(st.sampled_from(NUMBERS), st.sampled_from(LABELS)), min_size=1, max_size=2
)


@settings(max_examples=300)
@given(ROWS)
@example([("1", "b c")])
@example([("1", "")])
def test_the_quick_arff_reader_agrees_with_wekas_or_leaves_the_rows_to_it(rows):
    parser, lines = ArffParser(HEADER), [f"{number},{label}\n" for number, label in rows]
    if (quick := arff._plain_block(parser.columns, lines)) is not None:
        np.testing.assert_array_equal(
            quick.values, arff._parse_block(parser, [*enumerate(lines)]).values
        )


def test_the_quick_arff_reader_takes_plain_rows():
    table = arff._plain_block(ArffParser(HEADER).columns, ["1,a\n", "?,'b c'"])
    np.testing.assert_array_equal(table.values, [[1, 0], [np.nan, 1]])


@settings(max_examples=1000)
@given(
    st.lists(
        st.lists(st.text("a1 ,\"'", max_size=4), min_size=2, max_size=2), min_size=1, max_size=2
    )
)
@example([['"a,1"', '"a""1"']])
def test_the_quick_csv_reader_agrees_with_pythons_or_leaves_the_rows_to_it(rows):
    lines = [",".join(row) + "\n" for row in rows]
    if quick := records._parsed("".join(lines), ",", ["x", "y"], np.arange(len(lines))):
        slow = [[cell.strip() for cell in row] for row in csv.reader(lines, skipinitialspace=True)]
        assert [list(row) for row in zip(*(cells.by_row() for cells in quick), strict=True)] == slow


def test_a_long_arff_file_is_refused_at_the_line_that_a_short_one_is(cli):
    for name in ("arff-unquoted-space-long", "arff-empty-cell-long"):
        assert "Line 7:" in cli("info", CASES / f"exact/{name}.arff.gz", status=2).err
