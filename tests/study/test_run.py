"""Jobs from start to end: what they write, what they reuse, and what they never see."""

import json
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, ROOT, mixed_data, results_of
from wekaens.data.table import Table
from wekaens.data.writers.text import arff_text

PLAIN = CASES / "plain.arff"


def write(name, data, y=None):
    values = data.values if y is None else np.column_stack([data.values[:, :-1], y])
    Path(name).write_text(
        "".join(arff_text([Table(data.schema.columns, values, data.weights)], "r"))
    )
    return name


def last_line(cli, *arguments):
    return cli("run", *arguments, "--dry-run").out.splitlines()[-1]


def stamps(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).rglob("*.*")}


@pytest.mark.paints
def test_the_main_job_writes_its_folder_and_selection_from_files_equals_the_runs(cli):
    done = cli("run", "bundled:labor", "--folds", 2, "--out", "out")
    table = results_of(Path("out"))
    assert list(table.method.unique()) == ["acossen", "hsdu", "j48", "random-forest"]
    assert "class 'class'" in done.err and "report.html" in done.out
    for name in (
        "summary.csv",
        "report.html",
        "plots/ensemble-size.png",
        "plots/ensemble-size.pdf",
    ):
        assert Path("out", name).stat().st_size
    for method, pool in (("acossen", "bagged"), ("hsdu", "hsdu")):
        files = Path("out/predictions/labor").glob(f"{pool}-r0-f1-*")
        answer = json.loads(cli("select", *files, "--method", method, "--json").out)
        row = table[(table.method == method) & (table.fold == 1)].iloc[0]
        assert "; ".join(answer["names"]) == row.members
        assert answer["test_accuracy"] == pytest.approx(row.accuracy)


def test_test_labels_change_no_selection():
    train, test = write("train.arff", mixed_data()), mixed_data(seed=1)
    options = {"filters": ["weka.filters.supervised.attribute.Discretize"]}
    true, false = (
        wekaens.run(train, "acossen,hsdu,auto", test=write("test.arff", test, y), **options)
        for y in (test.y, (test.y + 1) % 3)
    )
    chosen = ["members", "weights", "validation_accuracy"]
    assert true[chosen].equals(false[chosen])
    assert true.accuracy.min() > 0.55 and false.accuracy.max() < 0.3


def test_shuffled_labels_score_at_chance():
    data = mixed_data(300)
    path = write("shuffled.arff", data, np.random.default_rng(0).permutation(data.y))
    table = wekaens.run(path, "acossen,hsdu,auto", folds=2)
    # Three standard errors of 300 rows around a third.
    assert table.groupby("method").accuracy.mean().between(0.25, 0.415).all()


def test_a_new_method_trains_nothing_and_a_change_redoes_only_what_depends_on_it(cli):
    first, second = write("a.arff", mixed_data(60)), write("b.arff", mixed_data(60, seed=1))
    job = [first, second, "--folds", 3, "--out", "out", "--methods", "acossen,j48"]
    assert last_line(cli, *job) == "0 done, 12 to do" and not Path("out").exists()
    cli("run", *job)
    before = stamps("out/predictions")
    assert last_line(cli, *job, "--methods", "greedy") == "12 done, 6 to do"
    assert last_line(cli, *job, "--set", "acossen.ants=5") == "6 done, 6 to do"
    cli("run", *job, "--methods", "greedy")
    assert stamps("out/predictions") == before
    write(second, mixed_data(60, seed=2))
    assert last_line(cli, *job) == "6 done, 6 to do"
    cli("run", *job)
    cli("run", *job, "--out", "fresh", "--threads", 1)
    assert results_of(Path("out")).equals(results_of(Path("fresh")))


def test_damaged_and_missing_files_are_made_again(cli):
    job = ["run", PLAIN, "--folds", 3, "--out", "out", "--methods", "acossen,greedy"]
    cli(*job)
    expected = results_of(Path("out"))
    for record in list(Path("out/store/selections").rglob("*.gz"))[:4]:
        record.write_bytes(record.read_bytes()[:40])
    cut, changed, _ = sorted(Path("out/predictions").rglob("*.validation.arff"))
    cut.write_bytes(cut.read_bytes()[:-50])
    changed.write_bytes(changed.read_bytes().replace(b"1.0,0.0", b"0.0,1.0"))
    cli(*job)
    assert results_of(Path("out")).equals(expected)


@pytest.mark.parametrize(
    "pattern",
    [
        *(f"store/{shelf}/*/*" for shelf in ("pools", "selections", "insights", "rows")),
        *("predictions/*/*.test.arff", "predictions/*/*.validation.arff"),
        *("run.json", "store/written.txt"),
    ],
)
def test_running_again_repairs_every_kind_of_stored_file(pattern):
    def run():
        methods = {"ola": {"pool": {"bags": 3}}, "j48": {"min_sensitivity": 0.9}}
        wekaens.run("bundled:labor", methods, folds=2, out="out")
        predictions = {path: path.read_bytes() for path in Path("out/predictions").glob("*/*")}
        rows = wekaens.Study("out").predictions().to_csv()
        return results_of(Path("out")).to_csv(), rows, predictions

    expected = run()
    first, *others = Path("out").glob(pattern)
    content = bytearray(first.read_bytes())
    content[content.rfind(b"1.0") if first.suffix == ".arff" else -1] = ord("2")
    first.write_bytes(content)
    for path in others:
        path.unlink()
    assert run() == expected


def test_a_report_that_meets_a_locked_file_loses_no_other(cli, monkeypatch):
    cli("run", PLAIN, "--folds", 2, "--out", "out", "--methods", "j48,smo")
    before, replace = set(Path("out").rglob("*")), Path.replace

    def as_windows_does(path, target):
        if target.name == "summary.csv":
            raise PermissionError(13, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_windows_does)
    assert "Excel" in cli("report", "out", status=1).err
    assert set(Path("out").rglob("*")) == before


def test_a_byte_order_mark_for_those_who_ask_and_a_notice_on_windows(cli, monkeypatch):
    def marked(name):
        return Path(name).read_bytes().startswith(b"\xef\xbb\xbf")

    data = CASES / "bom-crlf.arff"
    cli("run", data, "--folds", 2, "--out", "out", "--methods", "j48", "--bom")
    assert marked("out/results.csv") and marked("out/tables/accuracy.csv")
    cli("fit", data, "--model", "m", "--method", "j48")
    monkeypatch.setattr("wekaens.store.text_tables.sys", SimpleNamespace(platform="win32"))
    assert "--bom" in cli("predict", "m", data, "--out", "p.csv").err and not marked("p.csv")
    monkeypatch.setenv("WEKAENS_BOM", "1")
    assert "--bom" not in cli("predict", "m", data, "--out", "p.csv").err and marked("p.csv")


@pytest.mark.parametrize(("keep", "endings"), [("gzip", {".gz"}), ("none", set())])
def test_predictions_packed_or_not_kept(cli, keep, endings):
    job = [PLAIN, "--methods", "acossen", "--folds", 2, "--keep-predictions", keep]
    cli("run", *job)
    assert {path.suffix for path in stamps("wekaens-results/predictions")} == endings
    assert last_line(cli, *job) == "2 done, 0 to do"


def test_a_users_own_files_are_never_touched(cli):
    Path("out/plots").mkdir(parents=True)
    Path("out/plots/mine.png").write_text("mine")
    for _ in range(2):
        cli("run", PLAIN, "--methods", "j48", "--out", "out")
    Path("other").mkdir()
    Path("other/results.csv").write_text("mine")
    assert "not written by wekaens" in cli("run", PLAIN, "--out", "other", status=2).err
    assert Path("other/results.csv").read_text() == Path("out/plots/mine.png").read_text() == "mine"


def test_the_example_job_runs(cli):
    cli("run", ROOT / "jobs/example.toml", "--datasets", "labor", "--repeats", 1, "--out", "out")
    sizes = pd.read_csv("out/results.csv").groupby("method")["size"].agg(["count", "max"])
    assert sizes["count"].tolist() == [5] * 4 and sizes.at["greedy", "max"] <= 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plian.arff"], "Did you mean 'plain.arff'"),
        (["--methods", "acosen"], "Did you mean 'acossen'"),
        (["--methods", "weka.classifiers.trees.J84"], "Did you mean 'weka.classifiers.trees.J48'"),
        (["--methods", "weka.classifiers.trees.J48 -MM 3"], "Did you mean '-M'"),
        (["--methods", "weka.classifiers.functions.SMO -C -1"], "-C must be above 0"),
        (["--filter", "weka.classifiers.trees.J48"], "not a Weka filter"),
        (["--set", "acossen.rho=2"], "rho is 2, but should be less than or equal to 1"),
        (["--set", "acossen.pool.validaton=holdout"], "Did you mean 'validation'"),
        (["--folds", "1"], "folds is 1"),
        (["--folds", "1000"], "fewer than the 1000 folds"),
        (["--class", "clas"], "Did you mean 'class'"),
        (["--methods", "exhaustive", "--pool", "hsdu"], "up to 20"),
    ],
)
def test_bad_input_is_refused_before_any_training(cli, arguments, message):
    err = cli("run", shutil.copy(PLAIN, "plain.arff"), *arguments, status=2).err
    assert message in err and "Traceback" not in err and not Path("wekaens-results").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('format = 1\nmetods = ["j48"]', "Did you mean 'methods'"),
        ("format = 1\n[protocol]\nfold = 3", "Did you mean 'folds'"),
        ("format = 2", "Upgrade wekaens"),
        ("seed = 1", "format = 1"),
        ("format = = 1", "Not a valid UTF-8 TOML"),
        (
            'format = 1\n[[pools.p.learners]]\nweka = "weka.classifiers.trees.J48"\n'
            'sweep = { option = "-M", start = 1, stop = 1e9, step = 1 }',
            "WEKAENS_MAX_SETTINGS",
        ),
    ],
)
def test_a_bad_job_file_is_refused(cli, text, message):
    Path("job.toml").write_text(f'data = ["bundled:iris"]\n{text}')
    assert message in cli("run", "job.toml", status=2).err


def test_a_dataframe_of_a_file_trains_as_the_file_does():
    data = mixed_data()
    path = write("d.arff", replace(data, weights=np.resize([1, 3.0], 150)))
    frame = wekaens.read_arff(path)
    X, y, weights = frame.iloc[:, :-1], frame["class"], frame.attrs["weights"]
    model = wekaens.EnsembleClassifier("acossen").fit(X, y, sample_weight=weights)
    expected = wekaens.run(path, "acossen", test=path).accuracy[0]
    assert model.score(X, y, sample_weight=weights) == pytest.approx(expected)
