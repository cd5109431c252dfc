"""Intervals that follow the row, a reviewer's figures, and each row's contributions."""

import json
import math
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special
from sklearn.linear_model import LogisticRegression

import wekaens
from tests.support import CASES, FIXTURES, random_pool
from wekaens.base.voting import Outcome
from wekaens.metrics import calibration
from wekaens.metrics.catalogue import METRICS, measure_all
from wekaens.metrics.many_classes import under_weightings
from wekaens.metrics.scored import Scored


def scored(risk, y, weights):
    proba = np.column_stack([1 - risk, risk])
    return Scored(Outcome(proba.argmax(axis=1), proba), y, weights, 1)


def test_scaled_intervals_cover_each_quarter_of_size(cli):
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=3000)
    table = pd.DataFrame({"x": x, "y": 10 * x * (1 + 0.2 * rng.normal(size=3000))})
    model = wekaens.fit(table[:1000], "linear", task="regression", model="m")
    quarters = wekaens.evaluate(model, table[1000:], interval=0.9).coverage
    assert all(0.8 < quarter["coverage"] < 0.98 for quarter in quarters)
    widths = np.diff(model.predict_interval(table[1000:], scaled=False))
    assert widths == pytest.approx(widths[0, 0])
    table[1000:].to_csv("new.csv", index=False)
    cli("predict", "m", "new.csv", "--interval", 0.9, "--scaled", "--out", "p.csv")
    ends = pd.read_csv("p.csv")[["lower", "upper"]].to_numpy()
    assert ends == pytest.approx(model.predict_interval(table[1000:], scaled=True))
    old = ["predict", FIXTURES / "format-2/regression.zip", "bundled:iris", "--scaled"]
    assert "--interval" in cli(*old, status=2).err


def test_calibration_equals_a_logistic_fit():
    rng = np.random.default_rng(0)
    odds, weights = rng.normal(size=300), rng.integers(1, 4, 300) * 1.0
    y = (rng.random(300) < special.expit(0.6 * odds - 0.5)) * 1
    found = measure_all(scored(special.expit(odds), y, weights), with_slow=True)
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(odds[:, None], y, weights)
    shift = optimize.brentq(lambda a: weights @ (y - special.expit(odds + a)), -5, 5)
    assert found["calibration_slope"] == pytest.approx(fit.coef_[0, 0], abs=1e-5)
    assert found["calibration_intercept"] == pytest.approx(shift, abs=1e-7)
    assert found["binary_brier"] == pytest.approx(found["brier"] / 2)
    assert found["npv"] == pytest.approx(np.average(y[odds <= 0] == 0, weights=weights[odds <= 0]))
    assert np.isnan(calibration.slope(scored(special.expit(odds), (odds > 0) * 1, weights)))


def test_net_benefit_equals_dcurves():
    recorded = json.loads((FIXTURES / "dcurves.json").read_text())
    rows = scored(np.array(recorded["risk"]), np.array(recorded["y"]), np.ones(len(recorded["y"])))
    for name, of_all in (("model", False), ("all", True)):
        ours = [calibration.net_benefit(rows, one, of_all) for one in recorded["thresholds"]]
        assert ours == pytest.approx(recorded[name])


@pytest.mark.draws
def test_the_page_opens_with_its_warnings_and_gives_subgroups(cli):
    table = wekaens.read("bundled:labor")
    model = wekaens.fit(table, "naive-bayes", min_sensitivity=0.9)
    found = wekaens.evaluate(model, table, by="vacation", out="page")
    generous = table[table.vacation == "generous"]
    assert (
        found.subgroups["generous"].metrics["accuracy"]
        == wekaens.evaluate(model, generous).metrics["accuracy"]
    )
    assert sum(one.rows for one in found.subgroups.values()) == 57
    page = Path("page/report.html").read_text(encoding="utf-8")
    assert page.index("on 57 rows") < page.index("Warning: About 100%") < page.index("<table")
    counts = pd.read_csv("page/tables/counts.csv", index_col=0).Count
    assert counts["Events (rows of 'bad')"] == 20 and counts["Missing values in all"] == 326
    assert Path("page/plots/decision-curve.png").exists() and "from a probability of" in page


def test_slow_metrics_stay_out_of_the_folds_unless_they_are_the_focus():
    results = wekaens.run("bundled:pima-diabetes", "naive-bayes,logistic", folds=2, out="out")
    assert list(results)[-7:-4] == ["binary_brier", "npv", "nodes"]
    study = wekaens.Study("out", metric="calibration_slope")
    nearest = (study.summary.set_index("method").calibration_slope - 1).abs().idxmin()
    assert study.ranks().method[0] == nearest and study.results.calibration_slope.notna().all()


def test_contributions_of_few_columns_are_exact_shapley_values():
    iris = wekaens.read("bundled:iris")[50:]
    iris["class"] = iris["class"].cat.remove_unused_categories()
    model, rows = wekaens.fit(iris, "naive-bayes"), iris.iloc[::9, :4]
    found, names = wekaens.explain(model, rows, each_row=True).contributions, list(rows)

    def worth(taken):
        return model.predict_proba(rows.assign(**rows.iloc[3][list(taken)]))[:, 1].mean()

    for name in names:
        others = [other for other in names if other != name]
        exact = sum(
            (worth([*some, name]) - worth(some)) / (4 * math.comb(3, size))
            for size in range(4)
            for some in combinations(others, size)
        )
        assert found[name][3] == pytest.approx(exact)


@pytest.mark.parametrize(
    ("data", "method", "options"),
    [
        ("bundled:labor", "knora-u", {"parameters": {"pool.bags": 3}}),
        ("bundled:glass", "stacking", {"parameters": {"pool.bags": 3}, "select_features": 7}),
        (CASES / "messages.csv", "j48", {"text": "message", "min_sensitivity": 0.9}),
        ("bundled:iris", "m5p", {"task": "regression", "target": 1}),
    ],
)
@pytest.mark.draws
def test_contributions_add_up_for_every_kind_of_model_and_are_seeded(data, method, options):
    model, rows = wekaens.fit(data, method, **options), wekaens.read(data)[::12]
    first, second = (
        wekaens.explain(model, rows, each_row=True, out="o").contributions for _ in "ab"
    )
    if method == "m5p":
        expected = model.predict(rows)
    else:
        labels = first.get("explained_label", [model._ensemble.info.schema.positive] * len(rows))
        expected = model.predict_proba(rows)[
            np.arange(len(rows)), pd.Index(model.classes_).get_indexer(labels)
        ]
    assert first.loc[:, "base":].sum(axis=1).tolist() == pytest.approx(expected)
    assert first.equals(second) and list(pd.read_csv("o/contributions.csv")) == list(first)


def test_a_proportion_of_all_or_none_has_an_exact_interval():
    from scipy.stats import binomtest

    table = pd.DataFrame({"x": [0.5] * 53 + [9.5] * 70, "y": ["sick"] * 53 + ["well"] * 70})
    found = wekaens.evaluate(wekaens.fit(table, "j48"), table.assign(x=9.5)).intervals
    assert found["sensitivity"] == pytest.approx(list(binomtest(0, 53).proportion_ci()))
    assert found["specificity"] == pytest.approx(list(binomtest(70, 70).proportion_ci()))


def test_many_classes_at_once_equal_each_weighting_by_itself():
    pool = random_pool(1, 80, 9, coarse=True)
    rows = pool.scored(pool.choose([0]))
    weights = np.random.default_rng(0).poisson(0.7, (80, 6)).astype(float)
    for name, values in under_weightings(rows, weights).items():
        each = [METRICS[name].measure(replace(rows, weights=one)) for one in weights.T]
        assert values == pytest.approx(each, abs=1e-12)
