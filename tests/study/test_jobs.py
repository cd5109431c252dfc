"""What a job means: which pool a method gets, and Python objects in the place of names."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

import wekaens
from tests.support import BAYES, J48, load, mixed_data
from wekaens.cli.options import settings
from wekaens.model.fitting import fit_ensemble
from wekaens.options.recipe import Recipe
from wekaens.recipe.methods import make_method
from wekaens.selection.acossen import Acossen
from wekaens.study.job.job_file import load_job

MINE = f"[pools.mine]\nlearners = ['{J48}', '{BAYES}']\n"


@pytest.mark.parametrize(
    ("text", "flag", "expected"),
    [
        ("", "varied", (14, 0, 3)),
        ("[pools.bagged]\nbags = 5", None, (1, 5, 3)),
        ("[pools.bagged]\nbags = 5\n[methods.greedy.pool]\npercent = 9", None, (1, 5, 3)),
        (MINE + "[methods.greedy]\npool = 'mine'", None, (2, 0, 3)),
        (MINE + "[methods.greedy.pool]\nbags = 4", "mine", (2, 4, 3)),
        (f"[methods.greedy.pool]\nlearners = ['{J48}']", None, (1, 0, 3)),
    ],
)
def test_a_pool_table_changes_the_pool_that_the_method_would_otherwise_use(text, flag, expected):
    Path("job.toml").write_text(f"format = 1\ndata = ['bundled:iris']\n{text}")
    flags = {"methods": ["greedy"], "pool": flag, "parameters": settings(["greedy.pool.folds=3"])}
    pool = load_job(["job.toml"], flags).methods[0].pool
    assert (len(pool.learners), pool.bags, pool.folds) == expected


def test_frames_and_selector_objects_give_what_files_and_names_give():
    by_name = wekaens.run("bundled:labor", "acossen", folds=2, parameters={"acossen": {"ants": 3}})
    frames = {"labor": wekaens.read_arff("bundled:labor")}
    by_object = wekaens.run(frames, {"acossen": Acossen(ants=3)}, folds=2)
    columns = ["dataset", "method", "accuracy", "members", "evaluations"]
    assert by_object[columns].equals(by_name[columns])
    with pytest.raises(wekaens.InputError, match="ants is 0"):
        wekaens.run(frames, [Acossen(ants=0)])


def test_the_estimator_takes_a_selector_and_a_grid_over_its_parameters():
    X, y = mixed_data(60).values[:, :3], mixed_data(60).y
    model = wekaens.EnsembleClassifier(Acossen(ants=3)).set_params(parameters__max_size=1)
    assert len(model.fit(X, y).members_) == 1
    search = GridSearchCV(wekaens.EnsembleClassifier("top-k"), {"parameters__k": [7]}, cv=2)
    assert len(search.fit(X, y).best_estimator_.members_) == 7


def test_merge_and_nominal_from_python_and_the_command_line(cli):
    frame = pd.DataFrame({"code": np.arange(60) % 3, "class": np.resize(["a", "b", "c"], 60)})
    frame.to_csv("d.csv", index=False)
    merged = load("d.csv", merge={"odd": ["a", "c"]})
    assert merged.schema.labels == ("odd", "b") and merged.y[:3].tolist() == [0, 1, 0]
    # A line cannot part code 1 from codes 0 and 2, unless they are labels.
    smo = {"methods": "smo", "folds": 2, "merge": {"odd": ["a", "c"]}}
    assert wekaens.run("d.csv", **smo).accuracy.max() < 0.7
    assert wekaens.run("d.csv", **smo, nominal=["code"]).accuracy.min() == 1
    assert "code nominal" in " ".join(cli("info", "d.csv", "--nominal", "code").out.split())


def test_auto_validates_on_a_holdout_and_refits_above_10000_rows(runner):
    cheap = {"pool": {"use": "varied", "learners": ["weka.classifiers.rules.ZeroR"]}}
    method = make_method(Recipe(method="auto", parameters=cheap))
    assert fit_ensemble(mixed_data(10_000), method, runner).info.members[0].models == 5
    data = mixed_data(10_001)
    ensemble = fit_ensemble(data, method, runner)
    assert ensemble.info.members[0].models == 1
    # ZeroR's shares, with Laplace's correction, show that it has seen every row.
    proba = ensemble.voter(runner)(data.take(np.arange(1))).proba[0]
    assert proba == pytest.approx((np.bincount(data.y) + 1) / 10_004, abs=1e-12)
