"""fit, show, predict and export."""

import hashlib
import io
import json
import re
import shutil
import subprocess
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, FIXTURES, ROOT, load, plain_weka, python
from wekaens.bridge.jvm import java
from wekaens.bridge.serialization import to_bytes
from wekaens.model.exporting import whole_weights

GLASS, LABOR, PLAIN = ROOT / "arff/glass.arff", ROOT / "arff/labor.arff", CASES / "plain.arff"
DISCRETIZE = "weka.filters.supervised.attribute.Discretize"


def predictions(cli, data, *flags):
    return pd.read_csv(io.StringIO(cli("predict", "m", data, *flags).out))


def by_plain_weka(data, *flags):
    output = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
    command = ["weka.classifiers.meta.Vote", "-l", "x.model", "-T", data, *flags]
    rows = [
        line.split(",") for line in plain_weka(*command, "-classifications", output).splitlines()
    ]
    rows = [row for row in rows if row[0].isdigit()]
    proba = [[float(cell.lstrip("*")) for cell in row[4:]] for row in rows]
    return [row[2].partition(":")[2].strip("'") for row in rows], np.array(proba)


@pytest.mark.parametrize(
    ("data", "flags"),
    [
        (GLASS, ["--method", "acossen"]),
        (GLASS, ["--method", "all", "--set", "vote=majority", "--set", "max_size=4"]),
        (GLASS, ["--method", "greedy", "--filter", DISCRETIZE]),
        (LABOR, ["--method", "auto"]),
        (GLASS, ["--method=all", "--set=pool.validation=out-of-bag", "--filter", DISCRETIZE]),
        (LABOR, ["--method=top-k", "--pool=varied", "--filter", DISCRETIZE]),
        (CASES / "string-id.arff", ["--method", "greedy"]),
    ],
)
def test_plain_weka_gives_our_predictions(cli, data, flags):
    cli("fit", data, "--model", "m", *flags)
    assert "exact" in cli("export", "m", "--out", "x.model").out
    ours, (labels, proba) = predictions(cli, data), by_plain_weka(data)
    assert labels == ours.prediction.tolist()
    if "majority" not in cli("show", "m").out:  # there Weka gives 1 to the winner, not shares
        assert proba == pytest.approx(ours.filter(regex="^p_").to_numpy(), abs=1e-9)


def test_an_export_takes_dates_and_a_class_that_is_not_last(cli):
    rows = [f"{'ab'[day > 15]},2024-01-{day:02},{day % 4}" for day in range(1, 31)]
    header = "@relation r\n@attribute c {a,b}\n@attribute d date yyyy-MM-dd\n@attribute x numeric\n"
    Path("d.arff").write_text(header + "@data\n" + "\n".join(rows))
    cli("fit", "d.arff", "--model", "m", "--class", "first", "--method", "all", "--pool", "hsdu")
    command = cli("export", "m", "--out", "x.model").out.splitlines()[-1]
    shutil.copy("d.arff", "test.arff")
    env = {"TZ": "Pacific/Kiritimati", "WEKA_HOME": "."}
    printed = subprocess.run(command, shell=True, env=env, capture_output=True, text=True).stdout
    assert command.endswith("-c 1") and printed.count("*") == 30 and "+" not in printed
    ours = predictions(cli, "d.arff").filter(regex="^p_").to_numpy()
    assert by_plain_weka("d.arff", "-c", "1")[1] == pytest.approx(ours, abs=1e-9)


def test_hsdus_rounded_weights_stay_within_the_printed_bound(cli):
    cli("fit", GLASS, "--model", "m", "--method", "hsdu")
    printed = cli("export", "m", "--out", "x.model", "--votes", 30).out
    bound = float(re.search(r"probability is (0\.\d+)", printed)[1])
    ours = predictions(cli, GLASS).filter(regex="^p_").to_numpy()
    assert 1e-6 < np.abs(by_plain_weka(GLASS)[1] - ours).max() <= bound


def test_whole_weights_by_hand():
    counts, change = whole_weights(np.array([0.72, 0.28]), 4)
    assert (counts.tolist(), change) == ([3, 1], pytest.approx(0.03))
    assert whole_weights(np.array([0.72, 0.28]), 200)[0].tolist() == [18, 7]


def test_fit_describes_the_model_and_show_needs_no_jvm(cli):
    out = cli("fit", PLAIN, "--model", "m", "--method", "greedy", "--nested-cv", 3).out
    assert "Class: class" in out and "for new rows" in out and "J48" in out
    code = "import jpype, wekaens.cli.main as m; m.exit_status(['show', 'm'])\n"
    shown = python(code + "assert not jpype.isJVMStarted()").stdout
    assert shown.startswith(out.partition("#")[0]) and load(PLAIN).digest in shown
    assert "weka.classifiers.trees.J48" in shown


def test_the_nested_estimate_of_one_learner_is_wekas_cross_validation(cli):
    out = cli("fit", GLASS, "--model", "m", "--method", "j48", "--nested-cv", 3).out
    printed = plain_weka("weka.classifiers.trees.J48", "-t", GLASS, "-x", 3, "-o", "-v")
    percent = float(re.search(r"Correctly Classified.* ([\d.]+) +%", printed)[1])
    assert f"CV accuracy: {percent:.2f}%" in out


def test_predict_carries_the_columns_that_it_is_asked_to(cli):
    cli("fit", GLASS, "--model", "m", "--method", "j48")
    glass = wekaens.read_arff(GLASS)
    carried = predictions(cli, GLASS, "--carry", "Na,Type")
    assert carried.iloc[:, :2].to_numpy().tolist() == glass[["Na", "Type"]].to_numpy().tolist()
    assert "Did you mean 'Type'" in cli("predict", "m", GLASS, "--carry", "Typ", status=2).err


def test_predict_matches_columns_by_name_in_csv_and_writes_both_formats(cli):
    cli("fit", LABOR, "--model", "m", "--method", "greedy")
    expected, frame = predictions(cli, LABOR), wekaens.read_arff(LABOR)
    names = ["=1+1", *(f"{row:04}" for row in range(1, 57))]
    frame.iloc[:, -2::-1].assign(name=names).to_csv("new.csv", index=False, sep=";", decimal=",")
    for _ in range(2):
        cli("predict", "m", "new.csv", "--out", "p.csv")
        cli("predict", "m", "new.csv", "--out", "p.arff")
    as_csv, as_arff = pd.read_csv("p.csv"), wekaens.read_arff("p.arff")
    assert as_csv.name.tolist() == ["'=1+1", *names[1:]] and as_arff.name.tolist() == names
    assert as_csv.iloc[:, 1:].equals(expected)
    texts = pd.read_csv("p.csv", dtype=str)  # pandas 2's own parsing is a digit off
    assert as_arff.iloc[:, 2:].equals(texts.iloc[:, 2:].map(float))
    assert "not an earlier output" in cli("predict", "m", LABOR, "--out", "new.csv", status=2).err
    frame.drop(columns=frame.columns[2]).to_csv("less.csv", index=False)
    assert f"missing here: {frame.columns[2]!r}" in cli("predict", "m", "less.csv", status=2).err


def test_rows_keep_their_order_across_blocks(cli):
    cli("fit", PLAIN, "--model", "m", "--method", "naive-bayes")
    header, rows = PLAIN.read_text().split("@data\n")
    Path("long.arff").write_text(f"{header}@data\n{rows * 2000}")
    once = predictions(cli, PLAIN)
    assert predictions(cli, "long.arff").equals(pd.concat([once] * 2000, ignore_index=True))


def rewritten(change, source=FIXTURES / "format-1/model.zip"):
    with zipfile.ZipFile(source) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries["manifest.json"])
    change(manifest, entries)
    with zipfile.ZipFile("m", "w") as archive:
        for name, data in (entries | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


def in_details(change, _, entries):
    change(details := json.loads(entries["details.json"]))
    entries["details.json"] = json.dumps(details)


def foreign_class(manifest, entries):
    entries["members/0-0.model"] = data = to_bytes(java("java.math.BigInteger")("1"))
    manifest["checksums"]["members/0-0.model"] = hashlib.sha256(data).hexdigest()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=99), "Upgrade wekaens"),
        (lambda manifest, _: manifest.update(weights=[-1]), "damaged manifest"),
        (lambda _, entries: entries.update({"members/0-0.model": b"x"}), "fails its checksum"),
        (lambda _, entries: entries.pop("members/0-0.model"), "is damaged"),
        (lambda _, entries: entries.update(filler=bytes(10**6)), "WEKAENS_MAX_BYTES"),
        (foreign_class, "allow-list"),
    ],
)
def test_a_bad_model_file_is_refused(cli, monkeypatch, change, message):
    monkeypatch.setenv("WEKAENS_MAX_BYTES", str(10**6))
    rewritten(change)
    assert message in cli("predict", "m", LABOR, status=2).err


def test_a_foreign_file_is_neither_loaded_nor_overwritten(cli):
    Path("m").write_text("notes")
    assert "not a wekaens model" in cli("show", "m", status=2).err
    assert "not an earlier output" in cli("fit", PLAIN, "--model", "m", status=2).err


@pytest.mark.parametrize("source", ["new", "release-0.2.0/threshold", "release-0.3.0/forest"])
def test_an_edited_manifest_is_refused_wherever_it_was_sealed(cli, source):
    cli("fit", LABOR, "--model", "new", "--method", "smo")
    path = "new" if source == "new" else FIXTURES / f"{source}.zip"
    rewritten(
        lambda manifest, _: manifest.get("schema", manifest.get("header"))["columns"][-1][
            "labels"
        ].reverse(),
        path,
    )
    assert "does not match its models" in cli("predict", "m", LABOR, status=2).err


@pytest.mark.parametrize(
    "change",
    [
        lambda manifest, _: manifest.update(filters=[]),
        lambda manifest, _: manifest.update(rows=1),
        lambda manifest, _: (manifest.pop("seal"), manifest.update(format=2)),
        lambda _, entries: entries.pop("details.json"),
        partial(in_details, lambda details: details.update(residuals=[0.0] * 150)),
        partial(in_details, lambda details: details.update(from_array=True)),
    ],
)
def test_all_that_a_new_model_holds_is_sealed(cli, change):
    flags = ["--task", "regression", "--class", 1, "--method", "linear"]
    cli("fit", "bundled:iris", "--model", "new", *flags, "--select-features", 2)
    rewritten(lambda *_: None, "new")
    cli("show", "m")
    rewritten(change, "new")
    assert "an edit" in cli("show", "m", status=2).err


def test_a_model_of_release_0_2_needs_the_details_that_hold_its_seal(cli):
    rewritten(lambda _, entries: entries.pop("details.json"), FIXTURES / "format-2/regression.zip")
    assert "an edit" in cli("show", "m", status=2).err


def test_what_cannot_be_saved_is_refused_before_training(cli):
    learner = "weka.classifiers.misc.InputMappedClassifier"
    err = cli("fit", PLAIN, "--model", "m", "--method", learner, status=2).err
    assert "cannot be saved" in err and "Fitting" not in err


def test_control_characters_reach_no_terminal_and_dead_part_files_go(cli, monkeypatch):
    Path("d.csv").write_text("x,c\n" + "1,\x1b[2Ja\n5,b\n" * 5)
    (dead := Path(".999999999-m.wekaens-part")).touch()
    cli("fit", "d.csv", "--model", "m", "--method", "j48")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    done = cli("predict", "m", "d.csv")
    assert "\x1b" not in done.out + done.err and r"\x1b[2Ja" in done.out and not dead.exists()
