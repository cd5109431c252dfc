"""Exact to Weka and to the manual, with nothing of a user's lost or dropped."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import BAYES, CASES, load, plain_weka, process

EXACT = CASES / "exact"
WEIGHTED, UNLABELLED = EXACT / "attribute-weights.arff", EXACT / "some-rows-without-class.arff"
BAGGING = "weka.classifiers.meta.Bagging -I 10"


def wekas_accuracy(learner, *arguments):
    printed = plain_weka(*learner.split(), *arguments)
    return float(re.findall(r"Correctly Classified Instances\s+\d+\s+([\d.]+)", printed)[-1]) / 100


def accuracy(data, method, **options):
    wekaens.run(data, [method], out="out", as_weka=True, **options)
    return pd.read_csv("out/summary.csv").accuracy[0]


def test_attribute_weights_reach_weka_through_every_door(cli):
    theirs = wekas_accuracy(BAYES, "-t", WEIGHTED)
    for name in ("w.arff", "w.parquet"):
        cli("convert", WEIGHTED, "--out", name)
    for data in (WEIGHTED, "w.arff", "w.parquet", wekaens.read(WEIGHTED)):
        assert (
            accuracy(data, BAYES)
            == pytest.approx(theirs, abs=1e-6)
            == pytest.approx(0.8083, abs=1e-4)
        )
    same_columns = "weka.filters.unsupervised.attribute.Remove -V -R first-last"
    assert accuracy(WEIGHTED, BAYES, filters=[same_columns]) == pytest.approx(theirs, abs=1e-6)
    assert "cannot hold weights" in cli("convert", WEIGHTED, "--out", "w.xlsx", status=2).err


@pytest.mark.parametrize("method", ["naive-bayes", "auto"])
def test_attribute_weights_survive_saving_and_export(cli, method):
    cli("fit", WEIGHTED, "--method", method, "--model", "m")
    cli("export", "m", "--out", "x.model")
    theirs = wekas_accuracy("weka.classifiers.meta.Vote", "-l", "x.model", "-T", WEIGHTED)
    assert wekaens.evaluate("m", WEIGHTED).metrics["accuracy"] == pytest.approx(theirs, abs=1e-6)
    assert theirs > 0.78


@pytest.mark.parametrize("learner", [BAGGING, "weka.classifiers.trees.RandomForest -I 5"])
def test_rows_with_no_class_stay_where_weka_keeps_them(learner):
    theirs = wekas_accuracy(learner, "-t", UNLABELLED, "-x", 3)
    assert accuracy(UNLABELLED, learner, folds=3) == pytest.approx(theirs, abs=1e-6)
    model = wekaens.fit(UNLABELLED, learner, as_weka=True, nested_cv=3)
    assert model.estimate_["accuracy"][0] == pytest.approx(theirs, abs=1e-6)
    theirs = wekas_accuracy(learner, "-t", UNLABELLED, "-T", UNLABELLED)
    assert accuracy(UNLABELLED, learner, test=UNLABELLED) == pytest.approx(theirs, abs=1e-6)
    assert wekaens.evaluate(model, UNLABELLED).metrics["accuracy"] == pytest.approx(
        theirs, abs=1e-6
    )
    assert accuracy(UNLABELLED, "knora-u", folds=2) > 0.5  # a pool does without them


@pytest.mark.parametrize(
    ("relation", "target", "features"),
    [
        ("scenes: -C 3", "sun", ["a", "b", "indoors"]),
        ("scenes: -C 3 -split 5", "indoors", ["a", "b"]),
        ("scenes: -R -C -1", None, ["sea", "sun", "sand", "a", "b"]),
        ("scenes:-C 1", None, ["sun", "sand", "a", "b", "indoors"]),
        ("scenes-weka.filters.Add-C 3", "sea", ["sun", "sand", "a", "b", "indoors"]),
    ],
)
def test_the_other_labels_of_a_multi_label_file_are_no_features(cli, relation, target, features):
    text = (EXACT / "meka-three-labels.arff").read_text()
    Path("t.arff").write_text(text.replace("scenes: -C 3", relation))
    cli("convert", "t.arff", "--out", "again.arff")
    for name in ("t.arff", "again.arff"):
        assert [
            one.name for one in load(name, target=target, as_weka=True).schema.features
        ] == features
    assert "--class" in cli("fit", EXACT / "meka-three-labels.arff", "--model", "m", status=2).err


def test_parquet_by_any_path():
    assert wekaens.read(EXACT / "site=north/table.parquet").shape[1] == 4
    assert len(wekaens.read(EXACT / "gzipped-table.parquet.gz")) > 0


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        *((cells, None) for cells in ("2,10 3,1", "12,3 1,2", "0,2 4", "1,99 2,3", "1,5 2,5")),
        ("2,05 3,1", [2.05, 3.1]),
        ("-1,5 2,5", [-1.5, 2.5]),
        ("36,6 37,2", [36.6, 37.2]),
        ("3,3 1,25", [3.3, 1.25]),
    ],
)
def test_a_quoted_comma_is_a_decimal_mark_only_on_good_evidence(cells, numbers):
    Path("t.csv").write_text("x,y\n" + "".join(f'"{cell}",a\n' for cell in cells.split()) * 2)
    if numbers:
        assert wekaens.read("t.csv").x[:2].tolist() == numbers
    else:
        with pytest.raises(wekaens.InputError, match=r"decimal.*nominal"):
            wekaens.read("t.csv")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("._", np.nan),
        (".Z", np.nan),
        ("\u22120.13", -0.13),
        ("\u20132", -2),
        ("\u22125%", None),
        ("1e\u22122", 0.01),
    ],
)
def test_other_spellings_of_a_gap_and_of_a_minus(cell, value):
    others = "1%,b\n2%,a" if value is None else "1.5,b\n2,a"
    Path("t.csv").write_text(f"x,y\n{cell},a\n{others}\n", encoding="utf-8")
    np.testing.assert_equal(wekaens.read("t.csv").x[0], -0.05 if value is None else value)


def test_empty_rows_at_the_end_get_their_lines(cli):
    cli("fit", CASES / "calculator/two-classes.csv", "--method", "j48", "--model", "m")
    assert (
        len(pd.read_csv(io.StringIO(cli("predict", "m", EXACT / "with-empty-rows.csv").out))) == 4
    )


@pytest.mark.parametrize("ending", ["arff", "parquet", "xlsx"])
@pytest.mark.parametrize(
    "ids", [[f"{10**18 + 3 * n}" for n in range(40)], [f"{n:05}" for n in range(40)]]
)
def test_convert_keeps_every_digit(cli, ending, ids):
    pd.read_csv(EXACT / "long-id-convert.csv").assign(id=ids).to_csv("t.csv", index=False)
    cli("convert", "t.csv", "--out", f"t.{ending}")
    assert wekaens.read(f"t.{ending}", nominal="id").id.tolist() == ids


def add_a_note(path):
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("notes.txt", "mine")


@pytest.mark.parametrize(
    ("command", "edit"),
    [
        (
            "predict m.zip bundled:iris --out x.csv",
            lambda p: p.write_text(p.read_text().replace("1.0", "0.9", 1)),
        ),
        (
            "predict m.zip bundled:iris --out x.arff",
            lambda p: p.write_text(p.read_text() + "% mine"),
        ),
        ("export m.zip --out x.html", lambda p: p.write_text(p.read_text() + "<p>Mine</p>")),
        ("export m.zip --out x.model", lambda p: p.write_bytes(p.read_bytes() + b"mine")),
        ("fit bundled:iris --method j48 --model x.zip", add_a_note),
    ],
)
def test_an_output_is_replaced_unless_someone_has_changed_it(cli, command, edit):
    for method in ("logistic", "j48"):
        cli("fit", "bundled:iris", "--method", method, "--model", "m.zip")
        cli(*command.split())
    [out] = Path().glob("x.*")
    edit(out)
    edited = out.read_bytes()
    assert "kept as" in cli(*command.split()).err
    assert Path(f"x.kept-1{out.suffix}").read_bytes() == edited != out.read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "fit --model m --goal mcc --metric auc",
        "fit --model m --method top-k --tune k=1,3 --set k=7",
        "fit --model m --keep petalwidth --ignore petalwidth",
        "fit --model m --shuffle --time-column petalwidth",
        "run --methods all --vary max_size=2,3 --set all.max_size=7",
        "run --methods top-k --tune top-k.k=2,3 --set top-k.k=7",
        "run --methods all --vary pool.bags=2,3 --set all.pool.bags=7",
        "run --methods all --vary vote=average,majority --vote average",
    ],
)
def test_options_that_clash_are_refused(cli, command):
    verb, *flags = command.split()
    assert "Remove one." in cli(verb, "bundled:iris", *flags, status=2).err


@pytest.fixture
def folder():
    Path("data").mkdir()
    shutil.copy(CASES / "plain.arff", "data")
    shutil.copy(CASES / "large-target.csv", "data/numbers.csv")
    shutil.copy(CASES / "hidden-sheet.xlsx", "data")
    return ["run", "data", "--task=any", "--folds=2", "--out=out"]


def test_a_folder_of_both_tasks_says_what_it_leaves_out_and_why(cli, folder):
    first = wekaens.read("data/plain.arff").columns[0]
    said = cli(*folder, "--methods=bagging", "--keep", first).err
    assert "'hidden-sheet.xlsx'" in said and "give its path" in said
    assert (
        "no metric for regression"
        in cli("report", "out", "--metric=auc", "--datasets=numbers", status=2).err
    )
    assert "auc is no metric for regression" in cli(*folder, "--methods=bagging", "--goal=auc").err
    assert (
        "Label noise needs classes" in cli(*folder, "--methods=bagging", "--vary=label_noise=5").err
    )


def test_the_manual_holds(cli):
    assert wekaens.read(pd.DataFrame({"x": [1, 2], "y": ["a", "b"]})).y.dtype == "category"
    shutil.copy(CASES / "calculator/two-classes.csv", ".")
    job = shutil.copy(EXACT / "job-with-one-method.toml", ".")
    assert "Method: j48" in cli("fit", "two-classes.csv", "--job", job, "--model", "m").out


def test_messages_name_the_real_cause(cli):
    Path("x.exp").write_bytes(b"\xac\xed")
    assert "save it as .xml" in cli("init", "x.exp", status=2).err
    for reduced in (
        "trees.J48 -R",
        "rules.PART -M 3 -R",
        "meta.Bagging -W weka.classifiers.trees.J48 -- -R",
    ):
        said = cli(
            "fit",
            "bundled:iris",
            "--method",
            f"weka.classifiers.{reduced}",
            "--model",
            "m",
            status=1,
        )
        assert "3.9.7 itself" in said.err


def test_a_full_disk_under_a_workbook_leaves_nothing_behind():
    resource = pytest.importorskip("resource")
    Path("scratch").mkdir()
    pd.DataFrame(np.random.default_rng(0).random((3000, 5)), columns=[*"abcde"]).to_csv(
        "t.csv", index=False
    )

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = process(
        "convert", "t.csv", "--out", "t.xlsx", env={"TMPDIR": "scratch"}, preexec_fn=limited
    )
    assert done.returncode == 1 and done.stderr.startswith("Error: Cannot write t.xlsx")
    assert "Traceback" not in done.stderr and [
        path.name for path in Path().rglob("*") if path.is_file()
    ] == ["t.csv"]


def test_members_with_splines_or_the_hamming_distance_can_be_saved():
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import SplineTransformer

    pool = [make_pipeline(SplineTransformer(), LogisticRegression())]
    pool += [
        KNeighborsClassifier(metric=name, algorithm="ball_tree") for name in ("hamming", "canberra")
    ]
    model, iris = (
        wekaens.fit("bundled:iris", "all", pool=pool, model="m"),
        wekaens.read("bundled:iris"),
    )
    assert np.array_equal(wekaens.load("m").predict_proba(iris), model.predict_proba(iris))
