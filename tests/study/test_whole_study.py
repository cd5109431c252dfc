"""Grids, given folds, curves, statistics on any metric, and a folder opened from Python."""

import itertools
import re
import shutil
import subprocess
from pathlib import Path

import baycomp
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import accuracy_score, cohen_kappa_score

import wekaens
from tests.support import CASES, FIXTURES, J48, load, plain_weka, python
from wekaens.metrics.diversity import pairwise_diversity
from wekaens.report.style import Palette
from wekaens.store import prediction_file
from wekaens.training.training import LabelNoise

PLAIN = CASES / "plain.arff"
SETS = [f"bundled:{name}" for name in ("glass", "iris", "labor", "liver")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("study")
    methods = "reduced-error,greedy,top-k,acossen,naive-bayes"
    wekaens.run(
        SETS, methods, folds=3, out=out, metric="log_loss", control="greedy", vote="average"
    )
    return out


def test_ranks_and_tests_follow_the_metric_its_direction_and_the_control(folder):
    loss = pd.read_csv(folder / "summary.csv").pivot(index="dataset", columns="method").log_loss
    ranks = pd.read_csv(folder / "tables/ranks.csv").set_index("method").mean_rank
    assert ranks.to_dict() == dict(
        zip(loss, stats.rankdata(loss, axis=1).mean(axis=0), strict=True)
    )
    pairs = pd.read_csv(folder / "tables/pairs.csv")
    assert set(pairs.Against) == {"greedy"} and len(pairs) == 4
    for row in pairs.itertuples():
        gaps = loss[row.Method] - loss.greedy
        assert (row.Wins, row[6]) == ((gaps < 0).sum(), pytest.approx(stats.wilcoxon(gaps).pvalue))
    assert pairs.iloc[:, -1].min() == pytest.approx(min(4 * pairs["Wilcoxon p"].min(), 1))
    for method, _, *chances in pd.read_csv(folder / "tables/bayesian.csv").to_numpy():
        expected = baycomp.two_on_multiple(-loss[method].to_numpy(), -loss.greedy.to_numpy(), 0.01)
        assert chances == pytest.approx(expected, abs=0.02)
    assert pd.read_csv(folder / "tables/t-tests.csv").against[0] == "greedy"
    assert not list(folder.glob("tables/members-*"))


def test_report_takes_another_metric(cli, folder):
    shutil.copytree(folder, "out")
    cli("report", "out", "--metric", "mcc", "--control", "top-k")
    mcc = pd.read_csv("out/summary.csv").pivot(index="dataset", columns="method").mcc
    ranks = pd.read_csv("out/tables/ranks.csv").set_index("method").mean_rank
    assert ranks.to_dict() == mcc.round(10).rank(axis=1, ascending=False).mean().to_dict()
    assert "Did you mean 'top-k'" in cli("report", "out", "--control", "topk", status=2).err


def test_a_curve_passes_through_the_result_and_is_that_of_the_prediction_files(folder):
    study = wekaens.Study(folder)
    at_kept = study.results.merge(study.curves())
    assert set(at_kept.method) == {"reduced-error", "greedy", "top-k"} and len(at_kept) == 36
    assert at_kept.error.to_numpy() == pytest.approx(1 - at_kept.accuracy.to_numpy())

    test, validation = (
        prediction_file.decode(path.read_bytes(), path.name).predictions
        for path in sorted(folder.glob("predictions/glass/bagged-r0-f0-*"))
    )
    order = np.argsort(-validation.accuracies, kind="stable")
    votes = [test.proba[order[:size]].sum(axis=0).argmax(axis=1) for size in range(1, 21)]
    curve = study.curves().query("dataset == 'glass' and method == 'top-k' and fold == 0")
    assert curve.error.tolist() == pytest.approx([(one != test.y).mean() for one in votes])
    assert curve.pool_error.iloc[0] == curve.error.iloc[-1]
    pairs = study.kappa_error().query("dataset == 'glass' and method == 'top-k'")
    assert pairs.kappa.iloc[0] == pytest.approx(cohen_kappa_score(*test.proba[:2].argmax(axis=2)))
    assert (len(pairs), pairs.chosen.sum()) == (190, 10)


def test_diversity_by_hand():
    # Both right on 3 rows, only the first on 2, only the second on 1, and neither on 2.
    correct = np.array([[1, 1, 1, 1, 1, 0, 0, 0], [1, 1, 1, 0, 0, 1, 0, 0]], dtype=bool)
    expected = {"q": (6 - 2) / (6 + 2), "disagreement": 3 / 8, "double_fault": 2 / 8}
    assert pairwise_diversity(correct, np.ones(8)) == pytest.approx(expected)


def test_a_study_gives_each_row_its_number_and_needs_no_jvm(folder):
    study, truth = wekaens.Study(folder), wekaens.read_arff("bundled:glass").iloc[:, -1]
    rows = study.predictions("glass", "greedy")
    assert sorted(rows.row) == list(range(214)) and rows.truth.tolist() == truth[rows.row].tolist()
    scores = study.score(lambda fold: accuracy_score(fold.truth, fold.prediction))
    assert scores.score.tolist() == pytest.approx(study.results.accuracy.tolist())
    code = f"import jpype, wekaens; figures = wekaens.Study({str(folder)!r}).figures()\n"
    python(code + "assert figures['size-curves']._repr_png_() and not jpype.isJVMStarted()")


def test_a_folder_of_release_0_1_gains_metrics_and_by_resuming_row_numbers(cli):
    shutil.copytree(FIXTURES / "release-0.1.0/job", "old")
    study = wekaens.Study("old")
    assert study.results.mcc.notna().all()
    with pytest.warns(wekaens.WekaensWarning, match="no row numbers"):
        rows = study.predictions("labor", "j48")
    found = rows[rows.truth == "bad"].groupby("fold").prediction.agg(lambda p: (p == "bad").mean())
    stored = study.results.query("dataset == 'labor' and method == 'j48'").sensitivity
    assert stored.tolist() == pytest.approx(found.tolist())
    cli("run", FIXTURES / "release-0.1.0/job.toml", "--out", "old", "--methods", "j48")
    assert sorted(wekaens.Study("old").predictions("labor").row) == list(range(57))


@pytest.mark.draws
def test_a_grid_trains_each_pool_once_and_gets_a_column_and_a_plot_for_each_key(cli):
    ants = ",".join(map(str, range(1, 21)))
    job = ["run", PLAIN, "--methods", "acossen,j48", "--folds", 2, "--out", "out"]
    assert "optimistic" in cli(*job, "--vary", f"ants={ants}").err
    assert len(list(Path("out/store/pools").rglob("*.gz"))) == 2 * 2
    cli(*job, "--vary", "acossen.ants=3,5", "--vary", "pool.bags=2,20")
    summary = pd.read_csv("out/summary.csv")
    cases = [f"acossen[ants={a},pool.bags={b}]" for a, b in itertools.product((3, 5), (2, 20))]
    assert summary.method.tolist() == [*cases, "j48"] and summary.ants[:4].tolist() == [3, 3, 5, 5]
    assert summary.pool_size[:4].tolist() == summary["pool.bags"][:4].tolist() == [2, 20, 2, 20]
    assert (
        Path("out/plots/vary-ants.png").exists() and Path("out/plots/vary-pool.bags.png").exists()
    )
    assert "Did you mean 'ants'" in cli(*job, "--vary", "ant=1,2", status=2).err


def test_label_noise_is_seeded_and_never_reaches_the_test_rows():
    iris = load("bundled:iris")
    less, more = (LabelNoise(percent, 3).applied(iris).y != iris.y for percent in (10, 30))
    assert (less.sum(), more.sum(), (less & more).sum()) == (15, 45, 15)
    table = wekaens.run(PLAIN, "j48", folds=2, vary={"label_noise": [0, 100]})
    clean, flipped = table.groupby("label_noise").accuracy.mean()
    assert clean == wekaens.run(PLAIN, "j48", folds=2).accuracy.mean() and flipped == pytest.approx(
        1 - clean
    )


def test_keels_folds_are_one_data_set_and_equal_weka_on_each_pair(cli):
    Path("keel").mkdir()
    header, rows = (CASES / "keel.dat").read_text().split("@data\n")
    rows = [
        re.sub("pos", "neg", row) if i % 7 == 0 else row for i, row in enumerate(rows.splitlines())
    ]
    for fold in range(5):
        for side in ("tra", "tst"):
            part = [row for i, row in enumerate(rows) if (i % 5 == fold) == (side == "tst")]
            Path(f"keel/toy-5-{fold + 1}{side}.dat").write_text(
                f"{header}@data\n" + "\n".join(part)
            )
    cli("run", "keel", "--methods", "j48,best", "--out", "out")
    results = pd.read_csv("out/results.csv").query("method == 'j48'")
    assert results[["dataset", "fold", "train_rows"]].to_numpy().tolist() == [
        ["toy", f, 32] for f in range(5)
    ]
    for side in ("tra", "tst"):
        cli("convert", f"keel/toy-5-2{side}.dat", "--out", f"{side}.arff")
    printed = plain_weka(J48, "-t", "tra.arff", "-T", "tst.arff", "-o", "-v")
    assert 8 * results.accuracy[1] == int(
        re.search(r"Correctly Classified Instances +(\d+)", printed)[1]
    )
    Path("keel/toy-5-3tst.dat").unlink()
    assert "toy-5-3tst is missing" in cli("run", "keel", status=2).err


def test_a_column_gives_the_folds_and_is_no_feature():
    frame = wekaens.read_arff(PLAIN)
    frame.insert(0, "part", np.resize([10, 2, 2], len(frame)))
    wekaens.run({"d": frame}, "j48", fold_column="part", out="out")
    rows = wekaens.Study("out").predictions()
    assert rows.groupby("fold").row.agg(lambda row: set(frame.part[row])).tolist() == [{2}, {10}]
    assert wekaens.Study("out")._results.about["d"].attributes == frame.shape[1] - 1


def test_one_vote_for_the_job_and_a_notice_where_votes_differ(cli):
    class Three(wekaens.Selector):
        def select(self, predictions, rng):
            return predictions.choose([0, 1, 2])

    methods = {"mine": Three(), "all": {"max_size": 3}, "greedy": {}}
    table = wekaens.run("bundled:glass", methods, folds=2, vote="majority")
    loss = table.groupby("method").log_loss.sum()
    assert set(table.vote) == {"majority"} and loss["mine"] == loss["all"]
    job = ["run", PLAIN, "--methods", "acossen,greedy", "--folds", 2, "--metric", "log_loss"]
    assert "--vote average" in cli(*job).err
    assert "--vote average" not in cli(*job, "--vote", "average").err


def test_no_two_methods_look_alike():
    names = [str(number) for number in range(60)]
    assert len({Palette(names).colour(name) for name in names}) == 60


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_all_tables_compile_and_fit_their_pages():
    names = [
        "λ-pruning [50%]",
        "数据_$x^2$ & co",
        "Ñandú ß \u03bf {a} \\b",
        "*" + "W" * 70,
        "-~<|>#\x1b",
    ]
    methods = {name: {"use": "top-k", "k": k} for k, name in enumerate([*names, *"abcdefg"], 1)}
    frame = wekaens.read_arff(PLAIN)
    data = dict.fromkeys([*names, *(f"set {n}" for n in range(3))], frame)
    wekaens.run(data, methods, folds=2, repeats=2, out="out")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "out/tables/all.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-2000:]
