"""Workbooks and LibSVM files."""

import io
from datetime import date
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import wekaens
from tests.support import load

ROWS = [["size", "day", "ok", "class"], [1.5, date(2024, 1, 31), True, "a"]]
ROWS += [["2", date(2024, 2, 1), False, "b"], [None, date(2024, 2, 2), True, "a"]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("d.xlsx")
    return "d.xlsx"


def test_a_workbook_as_people_keep_it_gives_its_clean_csvs_table():
    clean = "size,day,ok,class\n1.5,2024-01-31,TRUE,a\n2,2024-02-01,FALSE,b\n,2024-02-02,TRUE,a\n"
    Path("d.csv").write_text(clean)
    untidy = [[None, *row] for row in [["My study"], [], *ROWS[:2], [], *ROWS[2:]]]
    data = load(workbook(data=untidy))
    assert (data.schema.columns, data.digest) == (
        load("d.csv").schema.columns,
        load("d.csv").digest,
    )
    assert "Row 1 is taken as a title" in str(data.notices[0])


def test_sheets_and_faults_are_named(cli):
    path = workbook(notes=[["about"]], data=[*ROWS, ["big", date(2024, 1, 1), True, "b"], ROWS[1]])
    assert "Choose one with --sheet" in cli("info", path, status=2).err
    assert "Line 5, column 'size'" in cli("info", path, "--sheet", "data", status=2).err
    Path("d.xlsx").write_text("no workbook")
    with pytest.raises(wekaens.InputError, match="Not a workbook"):
        load("d.xlsx")


def test_libsvm_stays_sparse_and_a_narrower_file_keeps_its_columns(cli):
    Path("d.libsvm").write_text("+1 1:1 900:2\n-1 2:1\n" * 5)
    data = load("d.libsvm")
    assert (data.values.shape, data.values.nnz, data.schema.labels) == ((10, 901), 20, ("-1", "1"))
    cli("fit", "d.libsvm", "--model", "m", "--method", "smo")
    Path("new.libsvm").write_text("-1 0:7 2:1\n1 1:1\n")
    assert pd.read_csv(io.StringIO(cli("predict", "m", "new.libsvm").out)).prediction.tolist() == [
        -1,
        1,
    ]
    Path("d.libsvm").write_text("1 2:1 1:1\n")
    assert "rising order" in cli("info", "d.libsvm", status=2).err
    Path("d.libsvm").write_text("# a comment\n")
    assert "The file has no rows" in cli("info", "d.libsvm", status=2).err
