"""Conditions, signs, and the folder paper/."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.legend import Legend
from matplotlib.lines import Line2D

import wekaens

DATA = ["bundled:iris", "bundled:glass", "bundled:lymph"]
METHODS = {"j48": {}, "naive-bayes": {}, "zero": {"use": "weka.classifiers.rules.ZeroR"}}


@pytest.fixture
def study():
    vary = {"label_noise": [0, 30]}
    return wekaens.run(DATA, METHODS, folds=4, vary=vary, control="zero", out="out")


def test_methods_meet_only_those_in_their_own_condition(study):
    ranks = pd.read_csv("out/tables/ranks.csv")
    assert ranks.groupby("label_noise").mean_rank.sum().to_dict() == {0: 6, 30: 6}
    assert ranks.equals(wekaens.Study("out").ranks())
    tests = pd.read_csv("out/tables/t-tests.csv")
    assert len(tests) == 18 and tests.method.str[-3:].equals(tests.against.str[-3:])
    pairs = pd.read_csv("out/tables/pairs-label_noise-30.csv")
    assert set(pairs.Against) == {"zero[label_noise=30]"}


def test_the_better_method_is_positive_in_every_table_though_lower_is_better(cli, study):
    cli("report", "out", "--metric", "brier", "--methods", "zero,j48", "--rename", "j48=C4.5 & co")
    table = Path("out/tables/t-test-label_noise-0.md").read_text(encoding="utf-8")
    assert "| iris | **+0." in table and "favour the method" in table
    assert pd.read_csv("out/tables/t-tests.csv").difference[0] < 0
    pairs, chances = (
        pd.read_csv(f"out/tables/{x}-label_noise-0.csv") for x in ("pairs", "bayesian")
    )
    assert pairs.Method[0] == "C4.5 & co[label_noise=0]" and pairs.Wins[0] > pairs.Losses[0]
    assert chances["P(better)"][0] > 0.5
    main = Path("out/paper/results.tex").read_text(encoding="utf-8")
    assert r"zero & C4.5 \& co" in main and re.search(r"iris.*\^\{\+\}", main)
    assert pd.read_csv("out/results.csv").method.nunique() == 6
    assert (
        re.findall(r"@\w+\{(\w+)", Path("out/paper/references.bib").read_text())[0] == "Quinlan1993"
    )
    for flags in (["--methods", "j48"], ["--methods", "j4"], ["--rename", "j48=zero"]):
        cli("report", "out", *flags, status=2)


@pytest.mark.paints
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="It needs pdflatex.")
def test_the_paper_compiles_with_no_overfull_box_whatever_the_names():
    names = {f"{'a-long_name%' * 3} {k}": {"use": "top-k", "k": k} for k in range(1, 10)}
    data = {f"数据 #{'x' * 40}{at}": one for at, one in enumerate(DATA)}
    wekaens.run(data, names, folds=2, repeats=2, out="out")
    assert len(list(Path("out/paper").iterdir())) <= 13
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main"]
    log = subprocess.run(command, cwd="out/paper", capture_output=True, check=True).stdout
    assert b"Overfull" not in log and b"too large" not in log


def test_the_methods_section_says_who_was_tuned_and_on_which_rows():
    methods = {"top-k": {"tune": {"k": [1, 3]}}, "kappa": {"size": 4}, "j48": {}}
    for name in ("top-k", "kappa"):
        methods[name]["pool"] = {"use": "bagged-holdout", "bags": 6, "percent": 25}
    wekaens.run("bundled:iris", methods, folds=3, out="out")
    text = Path("out/paper/methods.tex").read_text(encoding="utf-8")
    text = re.sub(r"\\allowbreak ?|[{}]", "", text)
    assert re.findall(r"In each fold, (\S+) tuned (\w+)", text) == [("top-k", "k")]
    for fact in ("150 rows", "trained 6 times", r"holdout of 25\%", "size = 4", "Weka 3.9.7"):
        assert fact in text
    assert "Holm" in text and "Wilcoxon" not in text  # there is only one data set


def test_the_table_of_methods_names_no_metric_of_classes_in_regression():
    wekaens.run("bundled:iris", "greedy", task="regression", target=1, folds=2, out="out")
    settings = pd.read_csv("out/tables/methods.csv").Settings.item()
    assert "metric=rmse" in settings and "brier" not in settings


def test_the_marks_follow_holms_correction_of_the_table_of_t_tests():
    methods = METHODS | {"one": {"use": "weka.classifiers.rules.OneR"}}
    wekaens.run("bundled:glass", methods, folds=5, control="j48", out="out")
    tests = pd.read_csv("out/tables/t-tests.csv")
    tests = tests[(tests.method == "j48") | (tests.against == "j48")].sort_values("p")
    by_hand = (tests.p * [3, 2, 1]).cummax().clip(upper=1)
    assert tests.holm_p.tolist() == pytest.approx(by_hand.tolist())
    row = re.search(r"glass.*", Path("out/paper/results.tex").read_text(encoding="utf-8"))[0]
    assert row.count("^{-}") == (by_hand < 0.05).sum() > 0


def test_a_method_keeps_its_colour_and_marker_in_every_figure():
    wekaens.run(DATA[:2], ["j48", "acossen", "kappa"], folds=2, out="out")
    seen = [
        (text.get_text(), to_hex(line.get_color()), line.get_marker())
        for figure in wekaens.Study("out").figures().values()
        for legend in figure.findobj(Legend)
        for text, line in zip(legend.texts, legend.legend_handles, strict=True)
        if text.get_text() in ("acossen", "kappa") and isinstance(line, Line2D)
    ]
    assert len(seen) > 2 and len(set(seen)) == 2
    assert all(len(set(parts)) == 2 for parts in zip(*seen, strict=True))
