"""The page in a real browser, against `wekaens predict`."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from benchmarks.browser import dropped, each_dropped, in_browser
from tests.support import CASES
from wekaens.cli.main import exit_status
from wekaens.recipe.pool import pool_table

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")


def table(task, rows=260, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "size": rng.lognormal(size=rows).round(2),
            "<b>dose</b>": rng.normal(size=rows).round(1),
            "day": np.datetime64("2024-01-01") + rng.integers(400, size=rows),
            "kind": rng.choice(["</script>", "b, c", "d"], rows),
            "town": rng.choice([f"t{n}" for n in range(12)], rows),
        }
    )
    score = (
        frame["size"]
        + frame.iloc[:, 1]
        + (frame.kind == "d")
        + frame.town.str.len()
        + rng.normal(size=rows)
    )
    frame = frame.mask(rng.random(frame.shape) < 0.1)
    classes = {"two": [*"pq"], "three": [*"pqr"]}.get(task)
    return frame.assign(y=pd.qcut(score, len(classes), classes) if classes else np.exp(score / 4))


def every_learner(pool, task):
    """With no race, and with those for long tables too."""
    learners = pool_table(pool, {}, task == "number")["learners"]
    bare = [{k: v for k, v in one.items() if not k.endswith("_rows")} for one in learners]
    return {"method": "all", "pool": {"learners": bare, "validation": "holdout"}, "vote": "average"}


@pytest.mark.parametrize(
    ("task", "options"),
    [
        *((task, pool) for pool in ("auto", "mixed") for task in ("two", "three", "number")),
        ("three", {"method": "acossen"}),
        ("two", {"method": "j48", "min_sensitivity": 0.8}),
        ("three", {"method": "logistic", "select_features": 3}),
        ("number", {"method": "random-forest"}),
    ],
)
def test_a_dropped_file_gets_the_answers_of_predict(cli, task, options):
    options = every_learner(options, task) if isinstance(options, str) else options
    # A column that had no gaps in training is derived otherwise, and new rows may have some.
    table(task).fillna({"kind": "d"} if task == "three" else {}).to_csv("t.csv", index=False)
    table(task, 150, seed=1).to_csv("new.csv", index=False)
    is_number = task == "number"
    wekaens.fit("t.csv", model="m", task="regression" if is_number else None, **options)
    cli("export", "m", "--out", "c.html")
    ours = pd.read_csv(
        io.StringIO(cli("predict", "m", "new.csv", *["--interval=0.9"] * is_number).out)
    )
    answer = dropped(Path("new.csv").read_text())
    assert answer.count("\n") == 151, answer
    theirs = pd.read_csv(io.StringIO(answer))[ours.columns]
    has_answer = theirs.iloc[:, -1].notna()  # a tie that a missing value decides has none
    assert has_answer.mean() > (0.9 if options["method"] == "acossen" else 0.999)
    pd.testing.assert_frame_equal(
        theirs[has_answer],
        ours[has_answer],
        rtol=1e-6,
        atol=1e-8,
        check_dtype=False,
    )


def test_the_form_answers_and_bad_input_gets_its_cause(cli):
    model = wekaens.fit(table("two"), "logistic", model="m")
    words = ["--title", "<i>Risk", "--label", "size=Tumour size", "--unit", "size=mm, at most"]
    cli("export", "m", "--out", "c.html", *words)
    said = in_browser("""
        const [size, , day, kind] = byId("form").elements;
        [size.value, day.value, kind.value] = ["900,0", "2024-03-01", "b, c"];
        byId("form").dispatchEvent(new Event("input"));
        await new Promise((go) => setTimeout(go, 1));
        const said = document.querySelector("main").textContent;
        document.querySelector("button").click();
        await new Promise((go) => setTimeout(go, 5));
        return `${said} Then: ${byId("answer").textContent}${size.value}`;
    """)
    row = table("two")[:1].assign(size=900, day=pd.Timestamp("2024-03-01"), kind="b, c", town=None)
    row["<b>dose</b>"] = np.nan
    assert f"y: {model.predict(row)[0]}" in said and f"{model.predict_proba(row).max():.1%}" in said
    assert said.endswith("Then: Fill in what you know.") and "Tumour size (mm, at most)" in said
    assert "<i>Risk" in said and "Always answering" in said and "It finds" in said
    assert "900,0 lies outside the range" in said and "<b>dose</b>" in said and "260 rows" in said
    header = "note,size,<b>dose</b>,day,kind,town\n"
    expected = {
        f"{header}a,1,1,,d,t1\nb,2 cm,1,,d,t1\n": "Row 3, column size",
        f"{header}=1+1,1,-1,,d,t1\n": "\n'=1+1,1,-1,,d,t1,",
        f"{header}a,1,1,,,t1\na,1,1,,Y,t1\n": 'Row 3, column kind: "Y" is not known',
        "size,day\n1,\n": "lacks these columns: <b>dose</b>, kind, town",
        header: "no rows",
    }
    for found, words in zip(each_dropped(*expected), expected.values(), strict=True):
        assert words in found


def test_any_other_learner_is_refused_by_name(cli):
    cli("fit", "bundled:iris", "--model", "m", "--method", "smo")
    assert "cannot hold SMO" in cli("export", "m", "--out", "c.html", status=2).err


# Each is put in a row by itself. The page and `predict` both read it alike, or both refuse it.
CELLS = {
    "size": [
        *("1.5", "1,5", "1,500", "1.500", "1 500,25", "12%", "12,5 %", "\N{MINUS SIGN}3", "1e2"),
        *("-99", "-99.0", "NA", "?", "", "8:30", "8:30 pm", "2 cm", "1e999", "1.234.567", "0x10"),
    ],
    "day": [
        *("17.01.2022", "03.04.2022", "3/4/22", "2022-04-03", "2022-04-03T14:30:05+02:00"),
        *("3 Apr 2022", "April 3rd, 2022", "31.02.2022", "2022-13-01", "soon", "44654"),
    ],
    "sign": ["+ve", "'+ve", "+VE", " -ve ", "1.0", "NA", "-99", "other"],
}


@pytest.mark.parametrize(("decimal", "missing"), [(".", None), (",", ["-99", "NA"])])
def test_the_page_reads_each_cell_as_predict_does(cli, decimal, missing):
    rng = np.random.default_rng(0)
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(700, size=90), "D")
    sizes, signs = rng.normal(size=90).round(2), rng.choice(["+ve", "-ve", "1"], 90)
    frame = pd.DataFrame({"size": sizes, "day": days.strftime("%d.%m.%Y"), "sign": signs})
    frame["y"] = sizes + (signs == "+ve") + rng.normal(size=90)
    frame.to_csv("t.csv", sep=";", decimal=decimal, index=False)
    wekaens.fit(
        "t.csv",
        "weka.classifiers.functions.LinearRegression -S 1 -C",
        task="regression",
        missing=missing,
        model="m",
    )
    cli("export", "m", "--out", "c.html")
    usual = {"size": "2", "day": "2022-01-01", "sign": "1"}
    rows = [usual | {name: text} for name, texts in CELLS.items() for text in texts]
    files = [f"size;day;sign\n{';'.join(row.values())}\n2;2022-01-01;1\n" for row in rows]
    for row, text, theirs in zip(rows, files, each_dropped(*files), strict=True):
        Path("new.csv").write_text(text)
        if exit_status(["predict", "m", "new.csv", "--out", "ours.csv"]):
            assert theirs.startswith("Row 2, column"), row
        else:
            assert theirs.startswith("size;"), (row, theirs)
            found = float(theirs.splitlines()[1].split(";")[3].strip('"').replace(",", "."))
            assert found == pytest.approx(pd.read_csv("ours.csv").prediction_of_y[0], rel=1e-7), row


@pytest.mark.parametrize("name", ["semicolon-dotted-dates", "semicolon-comma-percents"])
def test_it_reads_its_own_training_file(cli, name):
    model = wekaens.fit(path := CASES / f"calculator/{name}.csv", "logistic", model="m")
    cli("export", "m", "--out", "c.html")
    theirs = pd.read_csv(io.StringIO(dropped(path.read_text())), sep=";")
    assert theirs.prediction.tolist() == model.predict(wekaens.read(path)).tolist()


@pytest.mark.parametrize(
    ("job", "data", "words"),
    [
        ("poisson-perceptron", "counts.csv", "with loss='poisson'"),
        ("random-tree-unclassified", "empty-leaves.arff", "RandomTree with -U"),
    ],
)
def test_an_option_that_no_translator_knows_is_refused(cli, job, data, words):
    if job == "poisson-perceptron":
        pytest.importorskip("sklearn", minversion="1.7")
    job, data = CASES / f"calculator/{job}.toml", CASES / "calculator" / data
    cli("fit", data, "--job", job, "--model", "m")
    assert words in cli("export", "m", "--out", "c.html", status=2).err


def test_a_leading_zero_is_decimal_and_a_wrong_translation_gives_no_answer(cli):
    cases = CASES / "calculator"
    job = cases / "math-expression-leading-zero.toml"
    cli("fit", cases / "two-classes.csv", "--job", job, "--model", "m")
    cli("export", "m", "--out", "c.html")
    ours = pd.read_csv(io.StringIO(cli("predict", "m", cases / "new-rows.csv").out))
    theirs = pd.read_csv(io.StringIO(dropped((cases / "new-rows.csv").read_text())))
    assert theirs.p_yes.tolist() == pytest.approx(ours.p_yes.tolist())
    page = Path("c.html").read_text()
    Path("c.html").write_text(
        page.replace("Math.exp(value - top)", "Math.exp(1.01 * (value - top))")
    )
    said = in_browser('return byId("calculator").hidden && byId("description").textContent;')
    assert "failed its own check" in said
