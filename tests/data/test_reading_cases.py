"""A table means the same in every format, at every length, and beside any other rows."""

import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, load, plain_weka
from wekaens.data.readers import csv_files

READING = CASES / "reading"


def read(name, **options):
    return wekaens.read(READING / name, **options)


def answers(cli, *arguments):
    return pd.read_csv(io.StringIO(cli("predict", "m", *arguments).out), dtype=str)


def fit(cli, path, *flags, method="j48"):
    cli("fit", path, "--model", "m", "--method", method, *flags)


def test_the_weekday_is_that_of_the_clock_as_written(cli):
    fit(cli, READING / "local-day.csv", method="auto")
    for name in ("local-day-new.csv", "local-day-new-no-zone.csv"):
        scores = json.loads(cli("evaluate", "m", READING / name, "--json").out)
        assert scores["metrics"]["accuracy"] > 0.97


def test_dates_in_any_spelling():
    assert set(read("zone-spellings.csv").t.dt.hour) == {10}
    for name in ("born-two-digits.csv", "born-month-name.csv"):
        assert read(name).born.dt.year.between(1960, 1999).all()
    assert read("sas-dates.csv").sas_dt[0] == pd.Timestamp("2022-07-21 02:36:18")
    for name in ("year-9999.parquet", "year-9999-int96.parquet"):
        assert read(name).select_dtypes("datetime").max().max().year == 9999


def test_a_model_remembers_the_order_of_dates_and_the_decimal_mark(cli):
    fit(cli, READING / "day-first.csv")
    new = READING / "day-first-new.csv"
    assert answers(cli, new).prediction.tolist() == pd.read_csv(new).half.tolist()
    fit(cli, READING / "decimal-comma.csv")
    Path("plain.csv").write_text("price,z\n2500,1\n")
    assert answers(cli, READING / "decimal-comma-new.csv").equals(answers(cli, "plain.csv"))


@pytest.mark.parametrize(
    ("name", "choices"),
    [
        ("multi-select.csv", ["--decimal", "--nominal"]),
        ("thousands-semicolon.csv", ["--decimal .", "--decimal ,"]),
        ("../thousands-point.csv", ["--decimal .", "--decimal ,"]),
        ("three-header-rows.csv", ["--rows 1,4:"]),
        ("class-na.csv", ["--missing NA", "--missing"]),
        ("repeated-text.parquet", ["WEKAENS_MAX"]),
    ],
)
def test_a_doubtful_file_is_refused_with_its_choices(cli, name, choices, monkeypatch):
    monkeypatch.setenv("WEKAENS_MAX_BYTES", str(2**30))
    error = cli("fit", READING / name, "--model", "m", "--method", "j48", status=2).err
    assert all(choice in error for choice in choices), error


def test_tables_as_other_programs_write_them():
    assert read("stata-missing.csv").income.dtype == float
    assert read("three-header-rows.csv", rows="1,4:").shape == (60, 3)
    assert not read("tall-header.xlsx").isna().any().any()
    assert len(read("total-and-average.csv")) == len(read("total-unnamed.csv")) == 60
    assert len(load(READING / "class-in-two-cases.csv").schema.labels) == 2
    assert len(read("orders.parquet")) == 90
    assert read("long-codes.parquet", nominal="store").store.nunique() == 4


def test_na_is_a_class_or_missing_as_the_user_says():
    path = READING / "class-na.csv"
    assert "NA" in load(path, missing=("?",)).schema.labels
    assert len(load(path, missing=("NA",))) == pd.read_csv(path).y.count()


def test_no_name_clashes_with_ours_and_a_name_comes_before_a_position(cli):
    fit(cli, READING / "named-the-class.csv", method="auto")
    frame = pd.DataFrame({"0": [1, 2] * 5, "1": [3, 4] * 5, "2": [5, 6] * 5, "c": [*"ab"] * 5})
    frame.to_csv("t.csv", index=False)
    assert wekaens.read("t.csv", ignore="2").columns.tolist() == ["0", "1", "c"]


def test_an_id_keeps_the_zeros_that_its_format_shows(cli):
    fit(cli, CASES / "padded-by-format.xlsx")
    assert "000003" in answers(cli, CASES / "padded-by-format.xlsx").iloc[:, 0].tolist()


def random_table(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "size": rng.normal(size=rows).round(3),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=rows), "D"),
            "kind": np.resize(["+ve", "b c", "d,e"], rows),
        }
    )
    table["class"] = np.where(table["size"] + rng.normal(size=rows) > 0, "yes", "no")
    table.loc[rng.integers(3, rows, size=3), ["size", "kind"]] = None
    return table


@pytest.mark.parametrize("rows", [24, 99, 101, 250])
def test_every_format_gives_the_same_data_and_a_row_its_own_answer(cli, rows, monkeypatch):
    monkeypatch.setattr(csv_files, "_BLOCK_CELLS", 400)
    table = random_table(rows, seed=rows)
    table.to_csv("t.csv", index=False)
    table.to_excel("t.xlsx", index=False, engine="openpyxl")
    table.to_parquet("t.parquet")
    cli("convert", "t.csv")
    fit(
        cli,
        "t.csv",
    )
    expected, model = answers(cli, "t.csv"), wekaens.load("m")
    for name in ("t.xlsx", "t.parquet", "t.arff"):
        assert load(name).digest == load("t.csv").digest
        assert answers(cli, name).equals(expected)
    for frame in (table, pd.read_csv("t.csv")):
        assert wekaens.fit(frame, "j48")._ensemble.info.data_digest == load("t.csv").digest
        assert model.predict(frame).tolist() == expected.prediction.tolist()
    for row in (0, rows // 2, rows - 1):
        table[row : row + 1].to_csv("one.csv", index=False)
        assert answers(cli, "one.csv").iloc[0].equals(expected.iloc[row])


def test_every_row_gets_a_line_and_a_number_is_no_date(cli):
    random_table(40, seed=0).to_csv("t.csv", index=False)
    fit(cli, "t.csv")
    Path("new.csv").write_text("size,day,kind\n1,2024-01-02,b c\n,,\n\n2,2024-01-03,b c\n")
    assert len(answers(cli, "new.csv")) == 3
    new = pd.DataFrame({"size": [1], "day": [20240902], "kind": ["b c"]})
    new.to_csv("new.csv", index=False)
    new.to_parquet("new.parquet")
    for name in ("new.csv", "new.parquet"):
        assert "20240902" in cli("predict", "m", name, status=2).err


def test_labels_that_are_all_spelt_anew_are_refused(cli):
    table = random_table(40, seed=0)
    table.to_csv("t.csv", index=False)
    fit(cli, "t.csv")
    table.assign(kind="Y").to_csv("new.csv", index=False)
    assert "none of the model's labels" in cli("predict", "m", "new.csv", status=2).err
    table[:19].assign(kind="Y").to_csv("new.csv", index=False)
    assert len(answers(cli, "new.csv")) == 19


def test_an_ending_is_the_format(cli):
    random_table(40, seed=0).assign(note="=1+1").to_csv("t.csv", index=False)
    fit(cli, "t.csv", "--ignore", "note", "--class", "class")
    cli("predict", "m", "t.csv", "--out", "p.xlsx")
    cell = openpyxl.load_workbook("p.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    cli("predict", "m", "t.csv", "--out", "p.csv")
    assert wekaens.read("p.csv").note[0] == "=1+1"
    assert ".json" in cli("predict", "m", "t.csv", "--out", "p.json", status=2).err
    assert ".pmml" in cli("export", "m", "--out", "p.pmml", status=2).err


def test_a_long_cell_a_nested_column_and_a_damaged_file(cli):
    Path("t.csv").write_text(f'note,x,c\n"{"a " * 70_000}",1,p\nb,2,q\n')
    assert len(load("t.csv", ignore=("note",))) == 2
    pd.DataFrame({"tags": [[1], [2, 3]], "x": [1, 2], "c": [*"pq"]}).to_parquet("t.parquet")
    assert len(load("t.parquet", ignore=("tags",))) == 2
    Path("t.parquet").write_bytes(Path("t.parquet").read_bytes()[:-20])
    assert "Not a whole Parquet file" in cli("info", "t.parquet", status=2).err


def test_weights_never_land_on_other_rows():
    frame = wekaens.read(CASES / "weights.arff")
    with pytest.raises(wekaens.InputError, match="weights"):
        wekaens.fit(frame.sort_values(frame.columns[0]).reset_index(drop=True), "j48")


def test_xrff_is_read_as_weka_wrote_it_and_an_entity_is_refused(cli):
    source = CASES / "weights.arff"
    Path("t.xrff").write_text(plain_weka("weka.core.converters.XRFFSaver", "-i", source))
    assert load("t.xrff").digest == load(source).digest
    Path("t.xrff").write_text('<!DOCTYPE dataset [<!ENTITY a "b">]><dataset name="&a;"/>')
    assert "entit" in cli("info", "t.xrff", status=2).err.lower()


def test_amounts_with_a_currency_are_no_labels_in_a_short_file(cli):
    Path("t.csv").write_text("price,y\n" + "".join(f"${n}.5,{'ab'[n % 2]}\n" for n in range(6)))
    assert "'$0.5' is not a number" in cli("info", "t.csv", status=2).err


def test_a_training_file_and_its_test_file_are_one_data_set(cli):
    Path("sets").mkdir()
    for name, rows in (("a_train", 40), ("a_test", 25), ("b", 30), ("c.train", 30)):
        random_table(rows, seed=rows).to_csv(f"sets/{name}.csv", index=False)
    cli("run", "sets", "--methods", "j48,best", "--folds", 3, "--repeats", 2, "--out", "o")
    results = pd.read_csv("o/results.csv").query("method == 'j48' and repeat == 0")
    assert results.groupby("dataset").test_rows.sum().to_dict() == {"a": 25, "b": 30, "c.train": 30}
    alone = wekaens.run("sets/a_train.csv", "j48", test="sets/a_test.csv")
    assert alone.accuracy[0] == pytest.approx(results.query("dataset == 'a'").accuracy.item())
