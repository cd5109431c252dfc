"""A folder as users have it: both tasks, pairs of files, IDs, and a class that is not last."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import BAYES, results_of


def table(seed, is_regression=False, rows=40):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"u": rng.normal(size=rows), "v": rng.normal(size=rows)}).round(3)
    noisy = frame.u + rng.normal(0, 0.4, rows)
    return frame.assign(y=noisy.round(3) if is_regression else np.where(noisy > 0, "up", "down"))


@pytest.fixture(autouse=True)
def folder():
    tables = {f"kinds-{n}.csv": table(n) for n in range(2)}
    tables |= {f"amounts-{n}.csv": table(n, True) for n in range(2)}
    tables |= {"pair.train.csv": table(5), "pair.test.csv": table(6, rows=11)}
    tables["people.csv"] = table(7).assign(id=range(100, 140), note=1)[["id", "note", *"uvy"]]
    tables["early.csv"] = table(8).rename(columns={"y": "class"})[["class", "u", "v"]]
    Path("data").mkdir()
    for name, frame in tables.items():
        frame.to_csv(f"data/{name}", index=False)


def run(cli, *more, out="out", status=0):
    methods = ["--methods", f"j48,linear,random-forest,{BAYES}", "--folds", 2]
    return cli("run", *more, *methods, "--out", out, status=status)


def test_each_method_runs_on_the_files_that_it_suits(cli):
    assert "--task any" in cli("run", "data", "--methods", "j48", "--folds", 2, status=1).err
    printed = run(cli, "data", "--task", "any")
    results = results_of(Path("out"))
    methods = results.groupby("dataset").method.agg(set)
    assert methods["amounts-0"] == {"linear", "random-forest"}
    assert methods["early"] == methods["pair"] == {"j48", "random-forest", BAYES}
    assert (results.accuracy.isna() == results.rmse.notna()).all()
    assert results[results.dataset == "pair"].test_rows.tolist() == [11] * 3
    assert "The class is 'class'" in printed.err
    ranks = wekaens.Study("out").ranks().groupby("task").mean_rank.sum()
    assert ranks.to_dict() == pytest.approx({"classification": 1 + 2 + 3, "regression": 1 + 2})
    for task in ranks.index:
        assert f"{task.capitalize()}: finding" in Path("out/report.html").read_text()
        assert Path(f"out/paper/{task}/results.tex").exists()
    assert ", 0 to do" in run(cli, "data", "--task", "any", "--dry-run").out
    alone = wekaens.run("data/amounts-0.csv", "random-forest", task="regression", folds=2)
    in_folder = results.query("dataset == 'amounts-0' and method == 'random-forest'")
    assert alone.rmse.tolist() == pytest.approx(in_folder.rmse.tolist())


def test_a_report_takes_patterns_and_the_metric_of_either_task(cli):
    run(cli, "data", "--task", "any")
    printed = cli("report", "out", "--datasets", "kinds-*,early").out
    assert "kinds-1" in printed and "people" not in printed and "RMSE" not in printed
    assert results_of(Path("out")).dataset.nunique() == 7
    cli("report", "out", "--metric", "mae", "--control", "linear")
    assert "MAE" in Path("out/tables/regression-ranks.md").read_text()
    assert "accuracy" in Path("out/tables/classification-ranks.md").read_text()
    assert "'kindz*'" in cli("report", "out", "--datasets", "kindz*", status=2).err


def test_a_file_that_no_method_suits_is_named(cli):
    printed = cli("run", "data", "--task", "any", "--methods", "j48", "--folds", 2)
    assert "Left out 'amounts-0', 'amounts-1', for which no method is left" in printed.err


def test_exclude_takes_patterns_and_ignore_skips_files_without_the_column(cli):
    options = {"methods": "j48", "folds": 2, "exclude": ["amounts*", "pair.*"], "out": "out"}
    results = wekaens.run("data", ignore=["note"], **options)
    assert set(results.dataset) == {"kinds-0", "kinds-1", "people", "early"}
    assert pd.read_csv("out/tables/data.csv").Attributes.tolist() == [3] * 4
    with pytest.raises(wekaens.InputError, match="Did you mean 'note'"):
        wekaens.run("data", ignore=["nite"], **options)
    with pytest.raises(wekaens.InputError, match="Unknown data set"):
        wekaens.run("data", "j48", exclude="nothing*")


@pytest.mark.parametrize("file", ["kinds-0.csv", "pair.train.csv"])
def test_a_files_own_table_refines_its_folders(cli, file):
    Path("job.toml").write_text(
        'format = 1\nexclude = ["amounts*"]\nmethods = ["j48"]\nfolds = 2\n'
        '[[data]]\npath = "data"\nignore = ["v"]\n'
        f'[[data]]\npath = "data/{file}"\npositive = "up"\nnominal = ["u"]\nkeep = ["u"]\n'
    )
    cli("run", "job.toml", "--out", "out")
    data = pd.read_csv("out/tables/data.csv").set_index("Data set")
    assert len(data) == 5 and data.Attributes[file.split(".")[0]] == 2
    accuracy = results_of(Path("out")).groupby("dataset").accuracy.mean()
    assert accuracy[file.split(".")[0]] < 0.7 < accuracy["kinds-1"]


def test_init_writes_the_decisions_and_gives_the_folders_numbers(cli):
    Path("data/broken.csv").write_text("a,b\n1,x\n2\n")
    Path("jobs").mkdir()
    assert "'broken'" in cli("init", "data", "--out", "jobs/job.toml").err
    job = tomllib.loads(Path("jobs/job.toml").read_text())
    entries = {entry["name"]: entry for entry in job["data"]}
    assert job["task"] == "any" and entries["people"]["ignore"] == ["id"]
    assert entries["early"]["class"] == "class" and entries["amounts-1"]["task"] == "regression"
    assert entries["pair"]["test"] == "../data/pair.test.csv"
    run(cli, "jobs/job.toml", out="from-job")
    run(cli, "data", "--task", "any", "--exclude", "broken")
    pd.testing.assert_frame_equal(results_of(Path("from-job")), results_of(Path("out")))
    assert "exists" in cli("init", "data", "--out", "jobs/job.toml", status=2).err


def test_a_pair_that_a_shell_lists_is_picked_by_its_own_name():
    files = sorted(Path("data").iterdir())
    assert set(wekaens.run(files, "j48", datasets="pair").dataset) == {"pair"}


def test_one_model_takes_its_task_from_its_target():
    assert wekaens.fit("data/amounts-0.csv", "bagging", task="any").estimate_.keys() >= {"rmse"}
    assert wekaens.fit("data/early.csv", "bagging", task="any").classes_.size == 2


@pytest.mark.slow
def test_workers_give_the_same_results(cli):
    run(cli, "data", "--task", "any")
    run(cli, "data", "--task", "any", "--workers", 2, out="spread")
    pd.testing.assert_frame_equal(results_of(Path("spread")), results_of(Path("out")))
