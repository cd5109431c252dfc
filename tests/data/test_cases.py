"""Files as users bring them. Each stands for a kind of fault."""

import io
import re
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, load, process


def accuracy(cli, name, *flags):
    done = cli("run", CASES / f"{name}.arff", "--methods", "j48", "--out", "out", *flags)
    return pd.read_csv("out/summary.csv").accuracy[0], done.err


def predicted(cli, train, test, *flags):
    cli("fit", CASES / f"{train}.arff", "--model", "m", "--method", "j48", *flags)
    done = cli("predict", "m", CASES / f"{test}.arff", *flags)
    return pd.read_csv(io.StringIO(done.out)), done.err


def test_plain(cli):
    assert accuracy(cli, "plain")[0] > 0.9


def test_labels_and_columns_are_matched_by_name(cli):
    table, err = predicted(cli, "order-train", "order-test-labels")
    truth = wekaens.read_arff(CASES / "order-test-labels.arff")["class"]
    assert table.prediction.tolist() == truth.tolist() and len(table) == 40
    assert "accuracy 1.0000" in err
    assert accuracy(cli, "order-train", "--test", CASES / "order-test-labels.arff")[0] == 1


def test_an_unseen_label_counts_as_missing(cli):
    table, err = predicted(cli, "unseen-train", "unseen-test")
    assert re.search(r"\d+ values? with a label unseen in training counted as missing", err)
    assert table.prediction.notna().all()


def test_unlabelled_rows_get_predictions_in_order_and_no_metrics(cli):
    table, err = predicted(cli, "plain", "unlabelled")
    model, rows = wekaens.load("m"), wekaens.read_arff(CASES / "unlabelled.arff")
    one_by_one = [model.predict(rows.iloc[[index]])[0] for index in range(len(rows))]
    assert table.prediction.tolist() == one_by_one and table.prediction.nunique() > 1
    assert err == ""


def test_a_numeric_class_is_nominal_if_few_and_whole_and_else_refused(cli):
    score, err = accuracy(cli, "numeric-class")
    assert score > 0.9 and "taken as nominal" in err
    refusal = cli("run", CASES / "numeric-class.arff", "--class", "first", status=2).err
    assert "continuous" in refusal and "--task regression" in refusal


def test_class_first(cli):
    for target in ("first", "class", "1"):
        assert accuracy(cli, "class-first", "--class", target)[0] > 0.9
    assert "The class is 'class', since" in accuracy(cli, "class-first")[1]
    refusal = cli("run", CASES / "class-first.arff", "--as-weka", status=2).err
    assert "nominal columns are 'class'" in refusal and "--class" in refusal


def test_a_string_column_is_left_out_and_copied(cli):
    assert "String columns are left out" in accuracy(cli, "string-id")[1]
    table, _ = predicted(cli, "string-id", "string-id")
    assert (
        table.iloc[:, 0].tolist() == wekaens.read_arff(CASES / "string-id.arff").iloc[:, 0].tolist()
    )


def test_sparse_rows_stay_sparse_and_an_omitted_label_is_the_first():
    data = load(CASES / "sparse.arff")
    rows = (CASES / "sparse.arff").read_text().split("@data")[1].strip().splitlines()
    omitted = [not re.search(rf"\b{data.schema.class_index} ", row) for row in rows]
    assert data.values.format == "csr" and any(omitted)
    assert (data.y == 0).tolist() == omitted


def test_byte_order_mark_and_labels_in_any_locale():
    labels = load(CASES / "bom-crlf.arff").schema.labels
    path = shutil.copy(CASES / "bom-crlf.arff", "数据 ${HOME}.arff")
    env = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert process("fit", path, "--model", "m", "--method", "j48", env=env).returncode == 0
    head = process("predict", "m", path, env=env).stdout.splitlines()[0]
    assert head == ",".join(["prediction", *(f"p_{label}" for label in labels)])
    assert not head.isascii()


def test_gbk_needs_its_encoding_named(cli):
    assert "--encoding" in cli("run", CASES / "gbk.arff", status=2).err
    table, _ = predicted(cli, "gbk", "gbk", "--encoding", "gbk")
    assert all(label in (CASES / "gbk.arff").read_text("gbk") for label in table.prediction)


def test_non_finite_values_are_missing_and_counted():
    text = (CASES / "nan-inf.arff").read_text().split("@data")[1]
    count = len(re.findall(r"nan|inf", text, re.IGNORECASE))
    data = load(CASES / "nan-inf.arff")
    assert np.isnan(data.values).sum() == count + text.count("?") and count > 0
    assert f"{count} non-finite values" in str(data.notices[0])


def test_a_rare_class_gets_a_warning_and_finite_metrics(cli):
    assert "Fewer rows than the 10 folds" in accuracy(cli, "rare-class")[1]
    assert pd.read_csv("out/summary.csv")[["accuracy", "macro_f1", "auc"]].notna().all(axis=None)
    labels = load(CASES / "rare-class.arff").schema.labels
    table, _ = predicted(cli, "rare-class", "rare-class")
    assert list(table.columns[1:]) == [f"p_{label}" for label in labels] and len(labels) == 4


REFUSALS = {
    "decimal-comma": r"Line \d+: .*not a comma",
    "unquoted-space": r"Line \d+.*holds a space",
    "duplicate-names": r"Line \d+.*Duplicate name",
    "truncated": r"Line \d+: .*cut short",
    "zero-bytes": "empty",
    "no-rows": "no rows",
}


@pytest.mark.parametrize(("name", "cause"), REFUSALS.items())
def test_refusals_name_file_and_cause(cli, name, cause):
    assert re.search(rf"{name}\.arff: .*{cause}", cli("run", CASES / f"{name}.arff", status=2).err)
    assert not Path("wekaens-results").exists()


def test_a_batch_goes_on_and_lists_its_bad_files(cli):
    paths = [CASES / f"{name}.arff" for name in ("plain", *REFUSALS)]
    err = cli("run", *paths, "--methods", "j48", "--out", "out", status=1).err
    assert pd.read_csv("out/summary.csv").dataset.tolist() == ["plain"]
    for name in REFUSALS:
        assert f"Failed: {name}" in err and f"{name}.arff" in Path("out/report.html").read_text()
