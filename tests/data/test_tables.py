"""Tables as Weka, R, SPSS, KEEL and pandas write them."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, example, given
from hypothesis import strategies as st

import wekaens
from tests.support import CASES, ROOT, load, plain_weka
from wekaens.bridge.jvm import java
from wekaens.core.dataset import Column
from wekaens.data.files import read_table
from wekaens.data.table import Table
from wekaens.data.writers.text import arff_text
from wekaens.options.recipe import ReadOptions


def predicted(cli, train, test, *flags):
    cli("fit", CASES / train, "--model", "m", "--method", "j48", *flags)
    done = cli("predict", "m", CASES / test, *flags)
    return pd.read_csv(io.StringIO(done.out), dtype=str), done.err


@pytest.mark.parametrize("name", ["padded-ids.csv", "long-ids.csv"])
def test_ids_are_copied_as_typed_from_csv_and_arff_to_both(cli, name):
    typed = pd.read_csv(CASES / name, dtype=str).iloc[:, 0]
    assert predicted(cli, name, name)[0].iloc[:, 0].tolist() == typed.tolist()
    header = f"@relation r\n@attribute {typed.name} numeric\n@attribute x numeric\n"
    rows = (CASES / name).read_text().partition("\n")[2]
    Path("d.arff").write_text(f"{header}@attribute class {{a,b}}\n@data\n{rows}")
    cli("predict", "m", "d.arff", "--out", "p.arff")
    assert wekaens.read_arff("p.arff").iloc[:, 0].tolist() == typed.tolist()


def test_wekas_csv_loses_its_quotes(cli):
    frame = wekaens.read_arff(CASES / "saved-by-weka.csv")
    assert set(frame.risk) == {"low risk", "high risk"} and frame.site.isna().sum() == 8
    labor = ROOT / "arff/labor.arff"
    Path("labor.csv").write_text(plain_weka("weka.core.converters.CSVSaver", "-i", labor))
    cli("fit", labor, "--model", "m", "--method", "naive-bayes")
    assert cli("predict", "m", "labor.csv") == cli("predict", "m", labor)


def test_a_file_with_no_header_is_refused_unless_it_says_so(cli):
    assert "--no-header" in cli("info", CASES / "no-header.csv", status=2).err
    assert ": 40 rows" in cli("info", CASES / "no-header.csv", "--no-header").out
    assert len(predicted(cli, "no-header.csv", "no-header.csv", "--no-header")[0]) == 40
    assert "--no-header" in cli("predict", "m", CASES / "no-header.csv", status=2).err


@pytest.mark.parametrize("separator", [",", "  "])
def test_ucis_data_files_have_no_header(separator):
    Path("d.data").write_text((CASES / "no-header.csv").read_text().replace(",", separator))
    assert load("d.data").digest == load(CASES / "no-header.csv", no_header=True).digest


@pytest.mark.parametrize("missing", ["#NULL!", "."])
def test_spss_and_sas_spell_missing_their_own_way(missing):
    Path("d.csv").write_text((CASES / "spss-missing.csv").read_text().replace("#NULL!", missing))
    score = wekaens.read_arff("d.csv").score
    assert score.dtype == float and score.isna().sum() == 10


def test_class_codes_keep_their_spelling():
    data = load(CASES / "class-codes.csv")
    assert data.schema.labels == ("1", "01", "2") and "'1' and '01'" in str(data.notices[-1])
    Path("d.csv").write_text("x,c\n" + "1,010\n2,007\n" * 5)
    assert load("d.csv").schema.labels == ("007", "010")


def test_a_point_that_groups_thousands():
    assert load(CASES / "thousands-point.csv", decimal=",").values[:2, 0].tolist() == [248, 9568]
    Path("d.csv").write_text("a;b;c\n9.568;1,5;x\n1.200,5;2;y\n")
    assert load("d.csv").values[:, :2].tolist() == [[9568, 1.5], [1200.5, 2]]


def test_a_class_that_training_lacks_counts_as_wrong(cli):
    err = predicted(cli, "new-class-train.csv", "new-class-test.csv")[1]
    assert "accuracy 0.5000" in err and "10 rows with a class that training lacks" in err
    job = ["run", CASES / "new-class-train.csv", "--test", CASES / "new-class-test.csv"]
    for methods in ("j48,all", "j48,all,best"):  # the last from stored predictions
        assert "training lacks" in cli(*job, "--methods", methods, "--out", "out").err
        assert set(pd.read_csv("out/summary.csv").accuracy) == {0.5}
    assert "Test accuracy: 50.00%" in cli("select", *Path("out").rglob("bagged*.arff")).out


def test_a_label_in_another_case_is_that_label(cli):
    err = predicted(cli, "booleans-train.arff", "booleans-new.csv")[1]
    assert "accuracy 1.0000" in err and "'False' as 'false'" in err
    new = pd.read_csv(CASES / "booleans-new.csv")
    with pytest.warns(wekaens.WekaensWarning, match="letter case"):
        assert wekaens.load("m").score(new, new.churn.str.upper()) == 1


def test_a_rare_word_among_numbers_is_refused_and_many_make_text():
    with pytest.raises(wekaens.InputError, match=r"'U' is not a number.*`nominal`"):
        wekaens.read_arff(CASES / "mixed-codes.csv")
    assert "U" in set(wekaens.read_arff(CASES / "mixed-codes.csv", nominal=["grade"]).grade)
    tickets = [f"PC {row}" if row % 4 == 0 else str(1000 + row // 2) for row in range(60)]
    pd.DataFrame({"ticket": tickets, "c": ["a", "b"] * 30}).to_csv("d.csv", index=False)
    assert wekaens.read_arff("d.csv").ticket.tolist() == tickets


def test_keels_dialect_names_its_class_and_may_lack_spaces():
    text = (CASES / "keel.dat").read_text()
    Path("tight.dat").write_text(re.sub(r" ([\[{])", r"\1", text).replace(", ", ","))
    assert load("tight.dat").digest == load(CASES / "keel.dat").digest
    Path("first.dat").write_text(
        "@relation r\n@attribute c {a,b}\n@attribute x integer[1,2]\n@attribute y {u,v}\n"
        "@inputs x, y\n@output c\n@data\na, 1, <null>\nb, <null>, v\n"
    )
    data = load("first.dat")
    assert data.schema.target.name == "c" and np.isnan(data.values).sum() == 2


def test_rs_row_names_are_an_id_column(cli):
    table, _ = predicted(cli, "r-row-names.tsv", "r-row-names.tsv")
    assert table["row name"].tolist() == [str(row) for row in range(1, 41)]
    assert [one.name for one in load(CASES / "r-row-names.tsv").schema.features] == ["len", "wid"]


def test_a_column_that_was_empty_in_training_takes_anything(cli):
    table, _ = predicted(cli, "empty-column-train.csv", "empty-column-new.csv")
    assert table.prediction.tolist() == ["a", "b"]
    new = pd.read_csv(CASES / "empty-column-new.csv")
    assert wekaens.load("m").predict(new).tolist() == ["a", "b"]


def test_a_loaded_model_scores_on_pandas_reading_of_its_training_file(cli):
    frame = pd.read_csv(CASES / "whole-number-class.csv")
    frame.insert(0, "day", [f"2024-01-{1 + grade:02}" for grade in frame.grade])
    frame.to_csv("d.csv", index=False)
    cli("fit", "d.csv", "--model", "m", "--method", "j48")
    model = wekaens.load("m")
    assert model.score(frame, frame.grade) == 1 and (model.predict(frame) == frame.grade).all()


def test_a_duplicate_label_and_an_open_quote_are_refused_with_their_lines(cli):
    assert "Line 3" in cli("info", CASES / "duplicate-label.arff", status=2).err
    Path("d.csv").write_text('x,c\n1,a\n2,"b\n3,a\n')
    assert "Line 3: A quote is never closed" in cli("info", "d.csv", status=2).err


def test_every_command_warns_of_near_labels(cli):
    path, fit = CASES / "near-labels.csv", ["--model", "m", "--method", "j48"]
    commands = [("info", path), ("convert", path, "--out=c.arff"), ("fit", path, *fit)]
    for command in [*commands, ("predict", "m", path), ("run", path, "--methods", "j48")]:
        assert "Read 'KEPT' as 'kept'" in cli(*command).err


def test_twenty_thousand_columns():
    pd.DataFrame(np.ones((3, 20_000)) / 3).add_prefix("gene").to_csv("d.csv", index=False)
    assert read_table(Path("d.csv"), ReadOptions()).values.shape == (3, 20_000)


def test_a_long_line_is_refused(monkeypatch):
    monkeypatch.setenv("WEKAENS_MAX_LINE_BYTES", "20")
    Path("d.csv").write_text("x,c\n" + "1,a\n2,b\n" * 9)
    assert len(load("d.csv")) == 18
    Path("d.csv").write_text("x,c\n1,a\n" + "1" * 19 + ",b\n")
    with pytest.raises(wekaens.InputError, match="WEKAENS_MAX_LINE_BYTES"):
        load("d.csv")


# A label begins and ends with a letter, since padding is trimmed and digits would make numbers.
words = st.text(st.sampled_from("a ,;'\"%{}?\\\té类\n"), max_size=4).map(lambda text: f"w{text}z")


@st.composite
def frames(draw):
    rows, columns = draw(st.integers(2, 6)), {}
    for name in draw(st.lists(words, min_size=2, max_size=4, unique=True)):
        cells = draw(st.sampled_from([st.floats(-1e9, 1e9).map(lambda x: round(x, 4)), words]))
        rest = draw(st.lists(cells | st.none(), min_size=rows - 1, max_size=rows - 1))
        columns[name] = [draw(cells), *rest]
    frame = pd.DataFrame(columns)
    assume(frame.notna().any(axis=1).all() and not frame.isin(list(columns)).any(axis=None))
    return frame


def cells_of(frame):
    return [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


@given(frame=frames(), separator=st.sampled_from(",;\t"))
@example(frame=pd.DataFrame(0.0, [0, 1], ["a;", "b\nc", "d;"]), separator=",")
def test_any_table_that_pandas_writes_reads_back(frame, separator):
    frame.to_csv("d.csv", index=False, sep=separator)
    for rival in {",", ";", "\t"} - {separator}:  # one that is in every row is as good a reading
        assume(not all(rival in "".join(map(str, row)) for row in cells_of(frame)))
    assert cells_of(wekaens.read_arff("d.csv", decimal=".")) == cells_of(frame)


@given(frame=frames())
def test_any_table_that_wekas_csv_saver_writes_reads_back(frame):
    columns, values = [], []
    for name, series in frame.items():
        codes, labels = pd.factorize(series)
        is_text = series.dtype != float
        columns.append(Column(name, "nominal", tuple(labels)) if is_text else Column(name))
        values.append(np.where(codes < 0, np.nan, codes) if is_text else series)
    text = "".join(
        arff_text([Table(tuple(columns), np.transpose(values), np.ones(len(frame)))], "r")
    )
    saver = java("weka.core.converters.CSVSaver")()
    saver.setInstances(java("weka.core.Instances")(java("java.io.StringReader")(text)))
    saver.setDestination(buffer := java("java.io.ByteArrayOutputStream")())
    saver.writeBatch()
    Path("d.csv").write_text(buffer.toString(), encoding="utf-8")
    assert cells_of(wekaens.read_arff("d.csv")) == cells_of(frame)
