import os
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from matplotlib.font_manager import fontManager

from tests.support import CASES
from wekaens.report.fonts import fonts_for
from wekaens.report.latex import as_latex
from wekaens.report.tables import Table, as_markdown, mark_best, number

NAME = "=<script>_5% $x^$|&"


@pytest.mark.skipif(os.name == "nt", reason="no file can have this name there")
@pytest.mark.paints
def test_users_names_stay_text_everywhere_and_the_report_can_be_rebuilt(cli):
    path = shutil.copy(CASES / "plain.arff", f"{NAME}.arff")
    cli("run", path, "bundled:iris", "--methods", "j48,acossen", "--folds", 3, "--out", "out")
    page = Path("out/report.html").read_text()
    assert "<script" not in page and "=&lt;script&gt;_5% $x^$|&amp;" in page
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert "Too little data for Friedman" in page
    assert pd.read_csv("out/results.csv").dataset[0] == f"'{NAME}"
    Path(path).unlink()
    shutil.rmtree("out/plots")
    shutil.rmtree("out/predictions")
    cli("report", "out")
    assert (
        Path("out/report.html").read_text() == page and Path("out/plots/accuracy-size.pdf").exists()
    )


def test_markdown_and_latex_escape_names_and_mark_the_best():
    table = Table(
        "t", "T", ["name", "a", "b"], [[NAME, *mark_best([number(1), number(2, 1, 0.5)])]]
    )
    assert r"| =&lt;script&gt;\_5% \$x^\$\|&amp; | 1.00 | **2.0 ± 0.5** |" in as_markdown(table)
    assert (
        r"=\textless{}script\textgreater{}\_5\% \$x\textasciicircum{}\$\textbar{}\& & 1.00 & "
        r"\textbf{2.0{\tiny$\pm$0.5}} \\"
    ) in as_latex(table)


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.parametrize(("name", "notices"), [("数据", 1), ("données λ", 0)])
@pytest.mark.paints
def test_names_that_no_font_has_get_one_notice(cli, monkeypatch, name, notices):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)  # none but matplotlib's
    err = cli("run", shutil.copy(CASES / "plain.arff", f"{name}.arff"), "--methods", "j48").err
    assert err.count("CJK font") == notices


def test_the_small_font_is_regular_and_takes_no_other_fonts_name():
    (family, *_), _ = fonts_for(["a"])
    ours = [one for one in fontManager.ttflist if Path(one.fname).name == "latin.ttf"]
    assert {(one.name, one.weight) for one in ours} == {(family, 400)}


def test_summary_pools_folds_and_spreads_over_repeats(cli):
    cli("run", "bundled:labor", "--methods", "j48", "--repeats", 3, "--out", "out")
    folds, summary = pd.read_csv("out/results.csv"), pd.read_csv("out/summary.csv").iloc[0]
    repeats = (folds.accuracy * folds.test_rows).groupby(folds["repeat"]).sum() / 57
    assert [summary.accuracy, summary.accuracy_std] == pytest.approx(
        [repeats.mean(), repeats.std()]
    )


@pytest.mark.draws
def test_a_study_too_large_for_a_bar_each_gets_its_report(cli):
    Path("data").mkdir()
    for index in range(40):
        shutil.copy(CASES / "plain.arff", f"data/{index}.arff")
    cli("run", "data", "--methods", "all,best,top-k,j48", "--folds", 2, "--out", "out")
    assert Path("out/plots/ensemble-size.png").exists()
    assert pd.read_csv("out/tables/size.csv").iloc[-1].tolist() == ["Mean of 40", 20, 1, 5]
