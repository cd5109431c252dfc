import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import random_pool


def save(path, seed=0, **changes):
    pool, X = random_pool(members=6, seed=seed), np.random.default_rng(seed).random((60, 2))
    arrays = {
        **{"validation": pool.proba[:, :40], "y_validation": pool.y[:40], "X_validation": X[:40]},
        **{"test": pool.proba[:, 40:], "y_test": pool.y[40:], "X_test": X[40:]},
        "names": list("abcdef"),
    }
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    np.savez(path, **{name: one for name, one in (arrays | changes).items() if one is not None})
    return arrays


@pytest.fixture
def stored():
    places = [(name, fold) for name in "xyz" for fold in (2, 10)]
    return {one: save(f"p/{one[0]}/{one[1]}.npz", seed) for seed, one in enumerate(places)}


def test_a_run_gives_what_select_gives_and_resumes_by_content(cli, stored):
    results = wekaens.run("p", "greedy,knora-u", out="out").set_index(["dataset", "method", "fold"])
    arrays = stored["y", 10]
    for method in ("greedy", "knora-u"):
        chosen = wekaens.select(
            arrays["validation"], arrays["y_validation"], method, X=arrays["X_validation"]
        )
        right = chosen.apply(arrays["test"], X=arrays["X_test"]).predicted == arrays["y_test"]
        assert results.accuracy["y", method, 1] == pytest.approx(right.mean())
    assert len(wekaens.Study("out").predictions("x", "greedy")) == 40
    assert Path("out/paper/results.tex").exists() and Path("out/tables/pairs.csv").exists()
    save("p/y/2.npz", 99)
    assert (
        "10 done, 2 to do"
        in cli("run", "p", "--methods", "greedy,knora-u", "--out", "out", "--dry-run").out
    )


def test_it_starts_no_java_and_workers_give_the_same(stored):
    script = "import wekaens, jpype\nif __name__ == '__main__':\n"
    script += "  wekaens.run('p', workers=1).to_csv('r.csv'); assert not jpype.isJVMStarted()"
    Path("s.py").write_text(script)
    subprocess.run([sys.executable, "s.py"], check=True)
    assert pd.read_csv("r.csv").auc.tolist() == pytest.approx(wekaens.run("p").auc.tolist())


def test_predicted_numbers():
    y = np.arange(20.0)
    np.savez("0.npz", validation=[y - 1, y + 1], y_validation=y, test=[y, y + 4], y_test=y)
    results = wekaens.run("0.npz", task="regression").set_index("method")
    assert results.rmse.to_dict() == pytest.approx({"greedy": 2, "best": 0, "all": 2})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"y_test": None}, "lacks 'y_test'"),
        ({"y_test": np.zeros(7)}, "'y_test'.*shape"),
        ({"y_validation": np.full(40, 9)}, "'y_validation'.*from 0 to"),
        ({"test": np.ones((6, 20))}, "'test' has shape"),
        ({"test": np.ones((6, 20, 3))}, "'test'.*no probability"),
        ({"names": np.array([{}] * 6)}, "'names'.*plain arrays"),
        ({"names": list("ab")}, "'names'"),
        ({"X_test": np.ones((20, 5))}, "'X_test'.*shape"),
        ({"X_test": None, "X_validation": None}, "ola.*'X_validation'"),
    ],
)
def test_a_wrong_array_is_refused_by_file_and_name(changes, words):
    save("p/x/0.npz", **changes)
    with pytest.raises(wekaens.InputError, match=rf"0\.npz.*{words}"):
        wekaens.run("p", "ola")


def test_limits_damage_and_options_of_training_are_refused(cli, stored, monkeypatch):
    for name, flags in {
        "folds": ["--folds", "3"],
        "pool": ["--pool", "hsdu"],
        "label_noise": ["--vary", "label_noise=0,9"],
        "j48": ["--methods", "j48"],
    }.items():
        assert f"Remove '{name}'" in cli("run", "p", *flags, status=2).err
    Path("p/x/2.npz").write_bytes(b"PK")
    assert "Failed: x" in cli("run", "p", status=1).err
    np.savez_compressed("0.npz", validation=np.zeros(10**6))
    monkeypatch.setenv("WEKAENS_MAX_BYTES", "100000")
    assert "past the limit" in cli("run", "0.npz", status=2).err
