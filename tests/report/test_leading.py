"""Pages and the terminal say the answer first."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import wekaens
from wekaens.metrics.persistence import last_known, series_of

ZERO = "weka.classifiers.rules.ZeroR"


def page_text(folder):
    page = Path(folder, "report.html").read_text(encoding="utf-8")
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page.partition("</nav>")[2])).split())


def clinic(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"dose": rng.normal(size=rows).round(2)})
    table["ward"] = np.resize(["a", "b", "c"], rows)
    odds = np.exp(table.dose + (table.ward == "c") - 1.5)
    return table.assign(status=np.where(rng.random(rows) < odds / (1 + odds), "sick", "well"))


def test_a_study_opens_with_its_finding(cli):
    cli("run", "bundled:iris", "--methods", f"{ZERO},j48", "--repeats", 2, "--out", "out")
    text = page_text("out")
    # Weka gives J48 96% and 94% with the seeds 1 and 2, and ZeroR a third.
    assert text.startswith(
        f"Finding j48 leads on iris, with a mean accuracy of 95.00%. That is 61.67 points better "
        f"than {ZERO}. The difference is significant"
    )
    assert text.index("0 failures and 0 notices") < text.index("Summary")
    table = Path("out/tables/accuracy.md").read_text(encoding="utf-8")
    assert "| 33.33 | **95.00 ± 1.41** |" in table and "over the 2 repeats" in table
    assert not Path("out/tables/size.md").exists()


def test_the_paper_names_no_flag_cites_weka_and_fits_six_methods_in_a_table(cli):
    methods = "reduced-error,complementarity,margin-distance,random-forest,naive-bayes,top-k"
    data = ["bundled:iris", "bundled:labor", "--folds", 2, "--repeats", 2]
    cli("run", *data, "--methods", methods, "--metric", "auc", "--vary", "k=3", "--out", "out")
    files = {
        path.name: path.read_text(encoding="utf-8") for path in Path("out/paper").glob("*.tex")
    }
    assert files["results.tex"].count(r"\begin{table}") == 1
    assert "Significant win/loss" in files["results.tex"]
    assert "forest" not in files["sizes.tex"].partition("Mean costs")[0]
    assert not re.search(r"--[a-z]", "".join(files.values()))
    assert "size-curves.pdf" in files["figures.tex"] and "vary-k.pdf" in files["figures.tex"]
    assert "WEKA" in Path("out/paper/references.bib").read_text(encoding="utf-8")


@pytest.mark.parametrize("positive", ["sick", "well"])
def test_odds_ratios_are_for_the_positive_label(cli, positive):
    (table := clinic()).to_csv("clinic.csv", index=False)
    fit = cli(
        "fit", "clinic.csv", "--method", "logistic", "--positive", positive, "--model", "m.zip"
    )
    assert "weka.classifiers" not in fit.out and "Next: wekaens predict m.zip" in fit.out
    inputs = pd.get_dummies(table[["dose", "ward"]], drop_first=True, prefix_sep="=")
    peer = LogisticRegression(C=1e9, tol=1e-10).fit(inputs, table.status == positive)
    shown = dict(
        re.findall(
            r"^([\w=]+) +([\d.]+) +(?:a|one unit less)$", cli("show", "m.zip").out, re.MULTILINE
        )
    )
    expected = dict(zip(inputs, np.exp(peer.coef_[0]), strict=True))
    assert {name: float(x) for name, x in shown.items()} == pytest.approx(expected, abs=1e-3)


def test_two_models_are_compared_in_pairs(cli):
    (new := clinic(seed=1)).to_csv("new.csv", index=False)
    first = wekaens.fit(clinic(), "logistic", model="first.zip")
    second = wekaens.fit(clinic().sort_values("status"), "naive-bayes", model="second.zip")
    found = json.loads(
        cli("evaluate", "first.zip", "new.csv", "--against", "second.zip", "--json").out
    )
    gaps = 1.0 * (first.predict(new) == new.status) - (second.predict(new) == new.status)
    margin = 1.96 * gaps.std() / len(gaps) ** 0.5
    expected = [gaps.mean(), gaps.mean() - margin, gaps.mean() + margin]
    assert found["differences"]["accuracy"] == pytest.approx(expected, abs=0.004)
    assert wekaens.evaluate(first, new, against=first).differences["auc"] == (0, 0, 0)
    wekaens.fit(clinic(), "j48", target="ward", model="other.zip")
    assert (
        "same 'status'"
        in cli("evaluate", "first.zip", "new.csv", "--against", "other.zip", status=2).err
    )


def test_a_models_page_says_its_purpose_and_describes_the_rows():
    new = clinic(seed=1)
    wekaens.evaluate(wekaens.fit(clinic(), "logistic", min_sensitivity=0.8), new, out="page")
    text = page_text("page")
    assert "from 'dose', 'ward'. Its goal is a sensitivity of at least 80%." in text
    assert pd.read_csv("page/tables/main-metrics.csv").Metric[0] == "sensitivity"
    rows, sick = pd.read_csv("page/tables/columns.csv", index_col=0), new[new.status == "sick"]
    column = rows[f"sick ({len(sick)})"]
    assert column["dose"] == pytest.approx(sick.dose.median())
    assert column["ward: c"] == (sick.ward == "c").sum()


def test_the_last_known_value_follows_each_series_from_the_origin_of_the_forecast():
    y, times = np.array([1.0, 10, 2, 20, 3, 30]), np.array([1.0, 1, 2, 2, 3, 3])
    series = series_of(times, None, np.array([[5, 0], [6, 1], [7, 0], [8, 1], [9, 0], [4, 1]]))
    origins = np.array([np.nan, np.nan, 2, 2, 2, 2])
    assert last_known(y, times, series, origins)[2:].tolist() == [1, 10, 1, 10]
    assert last_known(y, times, 0 * series, origins)[2:].tolist() == [5.5] * 4


def test_a_forecast_is_set_beside_the_last_known_value(cli):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"day": range(200), "x": rng.normal(size=200)})
    table["level"] = rng.normal(size=200).cumsum().round(2)
    table[:150].to_csv("past.csv", index=False)
    table[150:].to_csv("future.csv", index=False)
    how = ["--task", "regression", "--time-column", "day", "--method", "linear", "--model", "m.zip"]
    assert "Repeating the last known value has an RMSE" in cli("fit", "past.csv", *how).out
    printed = cli("evaluate", "m.zip", "future.csv")
    rmse = np.sqrt(((table.level[151:] - table.level[150]) ** 2).mean())
    assert f"last known value has an RMSE of {rmse:.4f}" in printed.out
    assert "beats the model" in printed.err


@pytest.mark.draws
def test_many_classes_get_a_heat_map_and_a_table_that_fits(cli):
    wekaens.fit("bundled:audiology", "naive-bayes", model="m.zip")
    printed = cli("evaluate", "m.zip", "bundled:audiology", "--out", "page").out
    assert max(map(len, printed.partition("The commonest")[2].splitlines())) <= 100
    assert Path("page/plots/confusion.png").exists()
    assert "Only the 10 commonest of the 24 classes" in page_text("page")


def test_explain_names_the_words_that_matter():
    rng = np.random.default_rng(0)
    is_sick = rng.random(120) < 0.4
    notes = [" ".join(rng.choice(["seen", "today", "by", "nurse"], 3)) for _ in is_sick]
    notes = [note + ", Fever!" * bool(sick) for note, sick in zip(notes, is_sick, strict=True)]
    table = pd.DataFrame({"note": notes, "status": np.where(is_sick, "sick", "well")})
    [word] = wekaens.explain(wekaens.fit(table, "j48", text=["note"]), table).words
    assert word == ("note", "fever", is_sick.sum(), "sick", 1.0)


def test_a_notebook_shows_small_tables_in_which_text_stays_text():
    table = clinic().rename(columns={"dose": "<b>dose"})
    model = wekaens.fit(table, "j48")
    wekaens.run({"<b>set": table}, "j48", folds=2, out="out")
    assert "For new rows" in model._repr_mimebundle_()["text/html"]
    assert (
        "sensitivity"
        in wekaens.evaluate(model, clinic(seed=1).set_axis(table.columns, axis=1))._repr_html_()
    )
    for shown in (wekaens.Study("out"), wekaens.explain(model)):
        assert "&lt;b&gt;" in shown._repr_html_()


def test_info_gives_ranges_and_an_unknown_method_gets_a_few_names(cli):
    assert "4.3 to 7.9" in cli("info", "bundled:iris").out
    assert cli("run", "bundled:iris", "--methods", "zzzzzz", status=2).err.count("'") <= 12
