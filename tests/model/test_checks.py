"""Warnings for those who would believe too much, and none on clean data."""

import warnings

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import CASES, FIXTURES, load
from wekaens.base.bundled import bundled_datasets
from wekaens.model import profiling
from wekaens.model.profiling import Watch, profile_of
from wekaens.training.checks import check_data


@pytest.fixture(scope="module")
def pima():
    table = wekaens.read("bundled:pima-diabetes")
    return wekaens.fit(table[:500], "naive-bayes"), table


def told(function, *arguments, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        function(*arguments, **options)
    return " ".join(str(one.message) for one in caught)


@pytest.mark.parametrize("name", sorted(bundled_datasets().keys() - {"adult", "letter"}))
def test_clean_data_raises_no_alarm(name):
    data = load(f"bundled:{name}")
    order = np.random.default_rng(0).permutation(len(data))
    watch = Watch(profile_of(data.take(order[len(data) // 3 :])), data.schema)
    watch.add(data.take(order[: len(data) // 3]))
    assert check_data(data) + watch.notices() == []


def test_training_rows_among_the_scored_are_counted(cli, pima):
    model, table = pima
    assert told(wekaens.evaluate, model, table[500:]) == ""
    said = told(wekaens.evaluate, model, table[232:][::-1])  # half of them were in training
    assert 40 <= int(said.split()[1].rstrip("%")) <= 60
    model.save("m")
    table[232:].to_csv("new.csv", index=False)
    table[:500].to_csv("old.csv", index=False)
    assert said[:40] in cli("predict", "m", "new.csv").err
    assert "About 50%" in told(wekaens.run, "old.csv", "naive-bayes", test="new.csv")
    assert told(model.predict, table[:500]) == ""


def test_a_large_table_keeps_some_digests_and_estimates_the_rest(monkeypatch):
    monkeypatch.setattr(profiling, "_MOST_DIGESTS", 1000)
    data = load("bundled:waveform-5000")
    watch = Watch(profile := profile_of(data.take(np.arange(3000))), data.schema)
    watch.add(data.take(np.arange(2000, 5000)))
    [notice] = map(str, watch.notices())
    assert len(profile.marks) < 500 and 25 < int(notice.split()[1].rstrip("%")) < 42


def test_digests_can_be_left_out(cli):
    model = wekaens.fit(CASES / "repeated-patients.csv", "j48", no_digests=True)
    assert model._ensemble.info.details.profile.marks == ""
    assert (
        "were among"
        not in cli("evaluate", FIXTURES / "format-2/regression.zip", "bundled:iris").err
    )


def test_another_unit_and_many_gaps_are_named(pima):
    model, table = pima
    glucose, new = table.columns[1], table[500:]
    assert f"{glucose!r} lie far outside" in told(
        model.predict, new.assign(**{glucose: new[glucose] / 18})
    )
    assert "far outside" in told(model.predict, new[:1].assign(**{glucose: 99999}))
    gappy = new.assign(**{glucose: new[glucose].where(new.index % 2 == 0)})
    assert f"{glucose!r} are missing far more" in told(wekaens.evaluate, model, gappy)


def test_a_giveaway_and_duplicates_are_named_by_fit_and_run(pima):
    table = pima[1]
    leaky = pd.concat(
        [(table.iloc[:, -1].cat.codes * 9 + table.iloc[:, 6]).rename("bill"), table], axis=1
    )
    for verb, more in ((wekaens.fit, {}), (wekaens.run, {"folds": 2})):
        assert "'bill' alone all but decides" in told(verb, leaky, "naive-bayes", **more)
        assert "50% of the rows repeat" in told(verb, pd.concat([table] * 2), "naive-bayes", **more)
