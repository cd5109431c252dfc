"""Conditions, signs, and the folder paper/."""

import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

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
