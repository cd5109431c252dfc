"""The page in a real browser, against `wekaens predict`."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from benchmarks.browser import dropped, in_browser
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
    pd.testing.assert_frame_equal(
        pd.read_csv(io.StringIO(answer))[ours.columns],
        ours,
        rtol=1e-6,
        atol=1e-8,
        check_dtype=False,
    )


def test_the_form_answers_and_bad_input_gets_its_cause(cli):
    model = wekaens.fit(table("two"), "logistic", model="m")
    cli("export", "m", "--out", "c.html")
    said = in_browser("""
        const [size, , day, kind] = byId("form").elements;
        [size.value, day.value, kind.value] = ["900", "2024-03-01", "b, c"];
        byId("form").dispatchEvent(new Event("input"));
        await new Promise((go) => setTimeout(go, 1));
        return document.querySelector("main").textContent;
    """)
    row = table("two")[:1].assign(size=900, day=pd.Timestamp("2024-03-01"), kind="b, c", town=None)
    row["<b>dose</b>"] = np.nan
    assert f"y: {model.predict(row)[0]}" in said and f"{model.predict_proba(row).max():.1%}" in said
    assert "size lies outside the range" in said and "<b>dose</b>" in said and "260 rows" in said
    header = "note,size,<b>dose</b>,day,kind,town\n"
    assert "Row 3, column size" in dropped(f"{header}a,1,1,,d,t1\nb,2 cm,1,,d,t1\n")
    assert "\n'=1+1,1,-1,,d,t1," in dropped(f"{header}=1+1,1,-1,,d,t1\n")


def test_any_other_learner_is_refused_by_name(cli):
    cli("fit", "bundled:iris", "--model", "m", "--method", "smo")
    assert "cannot hold SMO" in cli("export", "m", "--out", "c.html", status=2).err
