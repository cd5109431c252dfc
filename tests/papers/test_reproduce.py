from pathlib import Path

import pandas as pd
import pytest


def comparison(paper, protocol):
    table = pd.read_csv("out/comparison.csv")
    return table[(table.paper == paper) & (table.protocol == protocol)]


@pytest.mark.slow
def test_table_1s_baselines_on_the_reference_data(cli, reference_data):
    flags = ["--data", reference_data, "--repeats", 2, "--out", "out"]
    cli("reproduce", "acossen", *flags)
    paper = comparison("acossen", "paper")
    cells = paper[paper.method.isin(["j48", "bagging"])]
    missed = cells[(cells.published - cells.measured).abs() > 1.01e-4]
    assert len(cells) == 20 and set(paper.note) == {"training accuracy"}
    assert missed[["dataset", "method"]].to_numpy().tolist() == [["audiology", "j48"]]
    assert missed.measured.item() == pytest.approx(91.1504, abs=1e-4)
    page = Path("out/report.html").read_text()
    assert "<h1>ACOSSEN, reproduced" in page and 'href="acossen-held-out/report.html"' in page
    claims = pd.read_csv("out/tables/claims-table.csv").set_index("The paper's claim").Verdict
    means = (
        comparison("acossen", "held-out")
        .query("metric == 'accuracy'")
        .groupby("method")
        .measured.mean()
    )
    assert claims["ACOSSEN is more accurate than Bagging"] != "Holds"
    assert means.acossen < means.bagging
    assert comparison("acossen", "held-out").measured.mean() < paper.measured.mean() - 5


@pytest.mark.draws
def test_all_on_small_bundled_data(cli):
    flags = ["--repeats", 1, "--rounds", 1, "--sweep-rows", 100, "--out", "out"]
    cli("reproduce", "all", "--datasets", "liver,lymph", *flags)
    assert set(comparison("acossen", "held-out").note) == {"not the reference copy"}
    hsdu = comparison("hsdu", "paper")
    cells = hsdu[hsdu.method.isin(["j48", "naive-bayes", "smo", "adaboost"])].dropna(
        subset="published"
    )
    missed = cells[(cells.published - cells.measured).abs() > 0.05]
    assert len(cells) == 16 and missed[["method", "metric"]].to_numpy().tolist() == [
        ["adaboost", "mean"]
    ]
    timing = pd.read_csv("out/timing.csv").iloc[0]
    assert timing.published_speedup == pytest.approx(2.437 / 2.165)
    assert (timing.rows, timing.members, timing.rounds) == (100, 22, 1)
    page = Path("out/report.html").read_text()
    assert "training accuracy" in page and Path("out/plots/fig1.png").exists()
    claims = pd.read_csv("out/tables/claims-table.csv").set_index("The paper's claim").Verdict
    assert set(claims.filter(regex="more accurate|Threads")) == {"Not shown"}  # from one split
    assert "Fig. 4 is left out" in page
    cli("report", "out")
    assert Path("out/report.html").read_text() == page


@pytest.mark.slow
def test_the_vote_is_timed_for_both_figures(cli):
    flags = ["--datasets", "adult", "--rounds", 1, "--sweep-rows", 60, "--out", "out"]
    cli("reproduce", "timing", *flags)
    timing = pd.read_csv("out/timing.csv")
    assert timing.table.tolist() == [7] + [8] * 6 + [9] * 7 and timing.notna().all(axis=None)
    assert {"fig4.png", "fig5.pdf"} <= {path.name for path in Path("out/plots").iterdir()}


@pytest.mark.slow
def test_a_quick_run_has_every_table_and_figure_and_judges_nothing(cli):
    cli("reproduce", "all", "--quick", "--out", "out")
    assert {"fig1.png", "fig4.png", "fig5.png"} <= {
        path.name for path in Path("out/plots").iterdir()
    }
    for name in ("acossen-table1", *(f"hsdu-table{number}" for number in range(2, 10))):
        assert "quick, on small data" in Path(f"out/tables/{name}.md").read_text(encoding="utf-8")
    assert set(pd.read_csv("out/tables/claims-table.csv").Verdict) == {"Not shown"}
    texts = (".csv", ".tex", ".md", ".html", ".arff", ".bib")
    outputs = [path for path in Path("out").rglob("*") if "store" not in path.parts]
    for path in (path for path in outputs if path.suffix in texts):
        text = path.read_text(encoding="utf-8")
        assert "quick, on small data" in text or text.endswith(",remark\n"), path  # or has no row


def test_a_misspelt_data_set_is_refused(cli):
    assert "Did you mean 'liver'" in cli("reproduce", "hsdu", "--datasets", "livre", status=2).err
