"""With no flag, an estimate holds for the rows that it names, whatever the columns are called."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, load

DEPENDENT = CASES / "dependent"
TREES = "weka.classifiers.trees.RandomForest -I 20"


def case(name, first=None):
    table = pd.read_csv(DEPENDENT / f"{name}.csv")
    return table.rename(columns={table.columns[0]: first}) if first else table


def decided(table, **options):
    table.to_csv("t.csv", index=False)
    return [one.effect for one in load("t.csv", task="any", **options).schema.decisions]


@pytest.mark.parametrize("first", [None, "数", "store_id", "born", "temperature"])
@pytest.mark.parametrize(
    ("name", "effects"),
    [
        *((name, ["group"]) for name in ("children", "replicates")),
        *((name, ["key"]) for name in ("stores", "people")),
        *((name, ["clock"]) for name in ("years", "day-numbers", "unix-seconds", "sweep")),
        ("weekly-and-trend", ["time"]),
        ("record-numbers", ["ignore"]),
    ],
)
def test_the_rows_decide_and_a_name_only_adds_caution(name, effects, first):
    is_unique = name in ("day-numbers", "unix-seconds", "sweep")
    assert decided(case(name, first)) == (
        ["ignore"] if is_unique and first == "store_id" else effects
    )


@pytest.mark.parametrize("name", ["children", "replicates", "stores", "years", "unix-seconds"])
def test_the_order_of_the_rows_and_their_number_for_each_key_do_not_matter(name):
    assert decided(case(name).sample(frac=0.8, random_state=0)) == decided(case(name))
    assert decided(case(name), as_weka=True) == []


def test_six_subjects_are_a_feature_and_copies_of_a_rare_class_stay_together():
    assert decided(case("school")) == []
    assert decided(case("upsampled")) == decided(case("few-copies")) == ["copies"]
    assert wekaens.fit(case("few-copies"), TREES).estimate_["sensitivity"][0] < 0.3
    assert wekaens.fit(case("children"), TREES).estimates_["new group"]["accuracy"][0] < 0.65


def test_a_key_that_shifts_only_the_features_is_found():
    rng, speaker = np.random.default_rng(0), np.repeat(np.arange(12), 50)
    y = rng.integers(2, size=600)
    sounds = rng.normal(size=(12, 2, 4))[speaker, y] + rng.normal(0, 0.2, (600, 4))
    table = pd.DataFrame(sounds).assign(who=[f"s{one}" for one in speaker], y=np.array([*"pq"])[y])
    assert decided(table) == ["key"]


@pytest.mark.parametrize("as_numbers", [False, True])
@pytest.mark.parametrize("method", ["m5p", "greedy"])
def test_known_and_new_stores_each_get_their_estimate_and_their_interval(cli, method, as_numbers):
    train, known, others = tables = [case(f"stores{end}") for end in ("", "-new", "-others")]
    if as_numbers:
        codes = {name: at for at, name in enumerate(sorted({*train.store_id, *others.store_id}))}
        for table in tables:
            table["store_id"] = table.store_id.map(codes)
    pool = {"pool": [TREES, "weka.classifiers.trees.M5P"]} if method == "greedy" else {}
    model = wekaens.fit(train, method, task="regression", model="m", **pool)
    assert list(model.estimates_) == ["new group", "new rows"]
    assert model.estimate_ == model.estimates_["new group"]
    for rows, question in ((known, "new rows"), (others, "new group")):
        found = wekaens.evaluate("m", rows, interval=0.9)
        assert found.metrics["rmse"] == pytest.approx(
            model.estimates_[question]["rmse"][0], rel=0.45
        )
        assert found.coverage[0]["coverage"] > 0.8
        assert found.scored_on == ("known groups" if rows is known else "test rows")
    widths = np.diff(model.predict_interval(pd.concat([known[:1], others[:1]]))).ravel()
    assert widths[1] > 1.5 * widths[0]
    shown = cli("show", "m").out
    assert shown.index("For a 'store_id' that is not in") < shown.index("with a known 'store_id'")


@pytest.mark.parametrize("name", ["years", "day-numbers", "unix-seconds", "weekly-and-trend"])
def test_intervals_cover_later_rows(name):
    model = wekaens.fit(case(name), TREES, task="regression")
    found = wekaens.evaluate(model, case(f"{name}-new"), interval=0.9)
    assert next(iter(model.estimates_)) == "later time" and found.coverage[0]["coverage"] > 0.8


def test_time_is_judged_late_and_the_baseline_follows_each_city(cli):
    shown = cli("fit", DEPENDENT / "cities.csv", "--task=regression", "--model=m").out
    later = wekaens.evaluate("m", case("cities-new")).metrics["rmse"]
    assert wekaens.load("m").estimate_["rmse"][0] == pytest.approx(later, rel=0.25)
    assert float(shown.split("value has an RMSE of ")[1].split()[0]) < 4  # mixed, it is over 9


def test_no_page_or_notice_names_a_keys_labels(cli):
    people = case("people")
    people.loc[0, "who"] = people.who[0].upper()
    people.to_csv("t.csv", index=False)
    people.assign(who="Zed " + people.who).to_csv("new.csv", index=False)
    said = cli(
        "fit", "t.csv", "--task=regression", "--method=linear", "--model=m", "--report=a"
    ).err
    said += cli("evaluate", "m", "new.csv", "--out", "b").err
    said += cli("explain", "m", "t.csv", "--each-row", "--out", "c").err
    said += "".join(Path(page, "report.html").read_text("utf-8") for page in "abc")
    assert not any(name.lower() in said.lower() for name in people.who)
    refusal = cli("export", "m", "--out", "c.html", status=2).err
    assert "--keep who" in refusal and "--ignore who" in refusal
    cli("export", "m", "--out", "c.html", "--keep", "who")


def test_a_study_says_which_question_it_answers(cli):
    job = ["run", DEPENDENT / "stores.csv", "--task=regression", "--methods=linear", "--folds=2"]
    said = cli(*job, "--out", "out")
    assert "for new rows of a known 'store_id'" in said.out and "--group store_id" in said.err
    page = Path("out/report.html").read_text("utf-8")
    assert page.index("new rows of a known") < page.rindex("Summary")
    assert "known 'store_id'" not in cli(*job, "--group", "store_id").out


def test_a_figure_carries_its_own_label(cli):
    children = case("children")
    children[::2].to_csv("train.csv", index=False)
    children[1::2].to_csv("test.csv", index=False)
    for test, label in (("test.csv", "for known groups"), ("train.csv", "on training rows")):
        out = cli("run", "train.csv", "--test", test, "--methods", "j48", "--out", label).out
        assert f"train ({label})" in out and label in Path(label, "paper/results.tex").read_text()
        assert set(pd.read_csv(f"{label}/results.csv").scored_on) == {label.partition(" ")[2]}
    cli("fit", "train.csv", "--method", "j48", "--model", "m")
    assert "Value (on training rows)" in cli("evaluate", "m", "train.csv").out
    assert "(on training rows):" in cli("predict", "m", "train.csv").err
    assert (
        json.loads(cli("evaluate", "m", "train.csv", "--json").out)["scored_on"] == "training rows"
    )
    assert "cannot tell" in cli("evaluate", "m", "test.csv").out


@pytest.mark.parametrize(
    ("values", "is_number"),
    [
        (np.arange(160, 180), True),
        (np.arange(15).repeat(range(15, 0, -1)), True),
        (np.arange(1, 27), False),
        (np.arange(3, 9), False),
    ],
)
def test_heights_and_counts_are_numbers_and_codes_are_classes(values, is_number):
    table = pd.DataFrame({"x": np.linspace(0, 1, 240), "y": np.resize(values, 240)})
    table.to_csv("t.csv", index=False)
    assert load("t.csv", task="any").schema.is_regression == is_number


@pytest.mark.parametrize(("rare", "shift", "warns"), [(20, 0, True), (20, 9, False), (4, 0, False)])
def test_a_rare_class_leads_and_warns_only_where_a_threshold_can_help(cli, rare, shift, warns):
    is_rare = np.arange(400) < rare
    x = np.random.default_rng(0).normal(size=400) + shift * is_rare
    pd.DataFrame({"x": x, "y": np.where(is_rare, "ill", "well")}).to_csv("t.csv", index=False)
    said = cli("fit", "t.csv", "--method", "logistic", "--model", "m")
    assert said.out.index("of the rare class 'ill'") < said.out.index("accuracy")
    assert ("--min-sensitivity" in said.err) == warns


def test_a_counter_stays_a_feature_though_one_extreme_value_hides_its_curve():
    rng, age = np.random.default_rng(0), np.arange(1, 101)
    deaths = np.r_[900, 30 + 20 * np.sin(age[1:] / 15) + rng.normal(size=99)]
    assert "ignore" not in decided(pd.DataFrame({"age": age, "x": rng.random(100), "y": deaths}))
