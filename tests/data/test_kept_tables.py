"""Tables as people keep them: with titles and totals, in workbooks, and in any spelling."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, load, python
from wekaens.data.readers import records

ROWS = [f"{n * 1.5},{n % 7},{'ab'[n % 2]}" for n in range(12)]
CLEAN = ["x,k,class", *ROWS]


def read(lines, name="t.csv", **options):
    Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    return wekaens.read(name, **options)


def accuracy(cli, train, test, *flags):
    cli("fit", CASES / train, "--model", "m", "--method", "j48", *flags)
    return json.loads(cli("evaluate", "m", CASES / test, "--json").out)["metrics"]["accuracy"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Trial 2024", *CLEAN],
        ["Trial,,", "Exported:,today,", ",,", *CLEAN],
        [*CLEAN, "", "Source: lab book"],
        [*CLEAN, "99.0,31,Total"],
    ],
)
def test_titles_notes_and_totals_give_the_clean_table_with_a_notice(lines):
    with pytest.warns(wekaens.WekaensWarning, match="Row"):
        assert read(lines).equals(read(CLEAN))


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (["Trial,2024", *CLEAN], "2:"),
        (["a,b,c", *CLEAN], "2:"),
        ([*CLEAN, "Source: lab book"], ":13"),
        (["Title", *CLEAN, "Mean,5,"], "2:14"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_very_rows_to_use(lines, rows):
    with pytest.raises(wekaens.InputError, match=f'rows="{rows}"'):
        read(lines)
    assert read(lines, rows=rows).equals(read(CLEAN))


def test_totals_with_no_name_are_refused(cli):
    with pytest.raises(wekaens.InputError, match=r'Line 14: .* rows=":13"'):
        read([*CLEAN, "99.0,31,a"])
    shown = cli("info", CASES / "totals-row.csv", "--task", "regression")
    assert "30 rows" in shown.out and "Row 32" in shown.err and "--rows :31" in shown.err
    assert "this is ARFF" in cli("info", "bundled:iris", "--rows", "2:", status=2).err


@pytest.mark.parametrize(
    "name", ["title-two-cells", "footnote", "hidden-sheet", "zip-times-differ"]
)
def test_the_table_of_a_workbook_is_found(name):
    assert wekaens.read(CASES / f"{name}.xlsx").shape == (30, 3)


def test_what_a_workbooks_cells_mean(cli):
    assert wekaens.read(CASES / "merged-cells.xlsx").site.notna().all()
    assert accuracy(cli, "time-of-day.xlsx", "time-of-day-new.xlsx") == 1
    assert "open the workbook and save" in cli("info", CASES / "formulas-not-calculated.xlsx").err
    assert "hidden sheet 'lists'" in cli("info", CASES / "hidden-sheet.xlsx").out
    book = openpyxl.Workbook()
    for row in (["Title"], ["x", "y", "z"], [1, 2, "a"], [3, None, "b"], [5, 6, "a"]):
        book.active.append(row)
    for cells in ("A1:C1", "A4:B4"):
        book.active.merge_cells(cells)
    book.save("b.xlsx")
    assert wekaens.read("b.xlsx").y.tolist() == [2, 3, 6]


def test_a_small_workbook_that_unfolds_is_refused_before_it_is_read(cli):
    assert "XFD5000" in cli("info", CASES / "stray-cell.xlsx", status=2).err
    rows = "".join(['<row><c t="s"><v>0</v></c></row>'] * 5000)
    parts = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
    }
    with zipfile.ZipFile(CASES / "stray-cell.xlsx") as old, zipfile.ZipFile("b.xlsx", "w") as new:
        for name, data in ({name: old.read(name) for name in old.namelist()} | parts).items():
            new.writestr(name, data)
    assert "WEKAENS_MAX_REPEATED_BYTES" in cli("info", "b.xlsx", status=2).err
    cell = '<t:table-cell o:value-type="float" t:number-columns-repeated="1000"/>'
    with zipfile.ZipFile("b.ods", "w") as new:
        row = f'<t:table-row t:number-rows-repeated="90000">{cell}</t:table-row>'
        new.writestr("content.xml", f"<t:table>{row}</t:table>")
    assert "ALL90000" in cli("info", "b.ods", status=2).err


DAY = pd.Timestamp("2024-01-31")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["24.1%", "5 %"], [0.241, 0.05]),
        (["06:15", "1:30:05 PM"], [22_500, 48_605]),
        (["1 234.5", "12\N{NO-BREAK SPACE}000"], [1234.5, 12_000]),
        *(
            ([text, "NaT"], [DAY, pd.NaT])
            for text in (
                *("31 Jan 2024", "31-Jan-24", '"January 31st, 2024"', "31JAN2024", "1/31/24"),
                *("31.01.2024", "2024/1/31", "2024年1月31日", "2024-01-31 00:00:00 +02:00"),
                '"Wed, 31 Jan 2024 00:00:00 GMT"',
            )
        ),
        (["31/01/2024 0:00", "01/02/2024 6:00 PM"], [DAY, pd.Timestamp("2024-02-01 18:00")]),
        (["2024-01-31T00:00+02:00", "2024-01-31"], [DAY, DAY]),
    ],
)
def test_what_a_cell_means(cells, expected):
    assert read(["x,class", *(f"{cell},a" for cell in cells)]).x.tolist() == expected


def test_a_date_with_two_readings_needs_its_order_and_a_class_keeps_its_percent_signs():
    lines = ["day,dose", "01/02/2024,5%", "03/04/2024,10%"]
    with pytest.raises(wekaens.InputError, match=r'two ways\. Give date_order="dmy"'):
        read(lines)
    table = read(lines, date_order="mdy")
    assert table.day.dt.month.tolist() == [1, 3] and table.dose.tolist() == ["5%", "10%"]


def test_a_frame_of_the_files_own_text_predicts_as_the_file_does():
    for name in ("percent-many.csv", "dates-month-name.csv"):
        model = wekaens.fit(CASES / name, "naive-bayes")
        expected = model.predict_proba(wekaens.read(CASES / name))
        assert np.array_equal(model.predict_proba(pd.read_csv(CASES / name)), expected)


def test_a_number_above_numbers_is_no_name_but_a_year_is():
    with pytest.raises(wekaens.InputError, match="no_header"):
        read(["2.71,3,rare", *ROWS])
    with pytest.warns(wekaens.WekaensWarning, match="no_header"):
        read(["27,3,rare", *ROWS])
    assert list(read(["2024,2023,class", *ROWS])) == ["2024", "2023", "class"]
    assert list(read(["2.71,3,rare", *ROWS], rows="1:")) == ["2.71", "3", "rare"]


def test_messages_name_what_was_found():
    with pytest.warns(wekaens.WekaensWarning, match="1 cell with '#NULL!'"):
        read([*CLEAN, "#NULL!,1,a"])
    with pytest.warns(wekaens.WekaensWarning, match="no value at all in the column 'k'"):
        read(["x,k,class", "1,,a", "2,,b"])


@pytest.mark.parametrize(
    "name", ["weights.arff", "rare-class.arff", "string-id.arff", "zones-nat.csv"]
)
def test_parquet_keeps_types_labels_and_weights(cli, name):
    cli("convert", CASES / name, "--out", "t.parquet")
    cli("convert", "t.parquet", "--out", "back.arff")
    assert load("t.parquet").digest == load("back.arff").digest == load(CASES / name).digest


def test_parquet_predictions_keep_long_ids_and_small_files_need_no_pyarrow(cli):
    table = pd.read_csv(CASES / "long-ids.csv")
    table.to_parquet("t.parquet")
    cli("fit", "t.parquet", "--model", "m", "--method", "j48", "--ignore", 1)
    cli("predict", "m", "t.parquet", "--out", "p.parquet")
    found = pd.read_parquet("p.parquet")
    assert found.iloc[:, 0].tolist() == table.iloc[:, 0].astype(str).tolist()
    assert found.prediction.tolist() == wekaens.load("m").predict(table).tolist()
    code = f"import sys, wekaens.cli.main as m; m.exit_status(['info', r'{CASES}/long-ids.csv'])\n"
    python(code + "assert 'pyarrow' not in sys.modules")


@pytest.mark.parametrize(
    "odd", ["", '1, "a,b",c', '1,"two\nlines",c', ",,", "\nA note", '1,5" nail,c', "1,b", "x,b,c"]
)
def test_a_long_file_reads_as_a_short_one_does(monkeypatch, odd):
    lines = ["x,k,class", *(f"{n / 7}, w{n % 5},{'ab'[n % 2]}" for n in range(400)), "NA,?,a", odd]

    def outcome():
        try:
            return read(lines).to_csv(), wekaens.evaluate(model, "t.csv").metrics
        except wekaens.InputError as error:
            return str(error)

    model = wekaens.fit(read(lines[:-1]), "j48")
    expected = outcome()
    monkeypatch.setattr(records, "_LONG_BYTES", 0)
    monkeypatch.setattr("wekaens.data.readers.csv_files._BLOCK_CHARACTERS", 500)
    assert outcome() == expected


@pytest.mark.parametrize("name", ["a1a", "a1a.t", "data.txt"])
def test_libsvm_with_no_ending_of_its_own_and_a_byte_order_mark(name):
    Path(name).write_text((CASES / "libsvm.txt").read_text(), encoding="utf-8-sig")
    shutil.copy(CASES / "libsvm.txt", "plain.libsvm")
    assert load(name).digest == load("plain.libsvm").digest


def test_keels_schemes_lie_side_by_side():
    shutil.copytree(CASES / "keel-5x2", "keel")
    for scheme, start in (("2", 1), ("2dobscv", 3)):
        for fold, side in ((f, s) for f in (1, 2) for s in ("tra", "tst")):
            source = f"keel/toy-5x2-{start + fold - 1}{side}.dat"
            shutil.copy(source, f"keel/toy-{scheme}-{fold}{side}.dat")
    results = wekaens.run("keel", "naive-bayes").groupby("dataset").brier.apply(list)
    assert results.map(len).to_dict() == {"toy": 2, "toy-2dobscv": 2, "toy-5x2": 10}
    assert results["toy"] + results["toy-2dobscv"] == results["toy-5x2"][0:8:2]


def test_chinese_text_is_learnt_and_exported_and_text_with_spaces_keeps_its_words(cli):
    assert accuracy(cli, "chinese.csv", "chinese-new.csv", "--text", "note") > 0.95
    command = cli("export", "m", "--out", "x.model").out.splitlines()[-1]
    cli("convert", CASES / "chinese-new.csv", "--like", "m", "--out", "test.arff")
    printed = subprocess.run(command, shell=True, capture_output=True, text=True).stdout
    assert "*" in printed and "+" not in printed  # which would mark an error
    spaced = pd.DataFrame({"note": ["包装 很好", "快递 迟到"] * 6, "class": ["a", "b"] * 6})
    wekaens.fit(spaced, "j48", text="note", model="m")
    assert "NGram" not in cli("show", "m").out
