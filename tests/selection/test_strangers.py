"""A user's own selector: what it is handed, and that no stale result of it is ever shown."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import wekaens
from tests.support import CASES, process, random_pool, results_of

PLAIN = CASES / "plain.arff"
SELECTOR = """
import wekaens
{imports}

class Mine(wekaens.Selector):
    def select(self, predictions, rng):
        {body}
"""
JOB = f"format = 1\ndata = ['{PLAIN}']\nprotocol.folds = 2\nmethods.mine.use = 'mine:Mine'"


def write_selector(body, imports="", folder=Path()):
    folder.mkdir(exist_ok=True)
    (folder / "mine.py").write_text(SELECTOR.format(imports=imports, body=body))
    (folder / "job.toml").write_text(JOB)


def chosen(job="job.toml"):
    return set(wekaens.run(job, out="out").members)


def test_choose_takes_a_mask_with_weights_for_the_pool_or_for_the_kept():
    pool, mask = random_pool(members=4), [False, False, True, True]
    for weights in ([1, 3], [9, 9, 1, 3]):
        selection = pool.choose(mask, weights)
        assert (selection.members.tolist(), selection.weights.tolist()) == ([2, 3], [0.25, 0.75])


@pytest.mark.parametrize(
    ("members", "weights"),
    [
        *(([0, 1], weights) for weights in ([2, -1], [1, np.nan], [1, np.inf], [0, 0], [1])),
        *((members, None) for members in ([], [-1], [4], [0.5], [True], [False] * 4)),
    ],
)
def test_choose_refuses_what_is_no_selection(members, weights):
    with pytest.raises(wekaens.InputError, match="Give"):
        random_pool(members=4).choose(members, weights)


@pytest.mark.parametrize("name", ["proba", "y", "row_weights", "correct", "covered", "accuracies"])
def test_every_array_is_read_only(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(random_pool(), name)[0] = 0


def test_a_users_selector_selects_again_in_every_run_and_trains_nothing(cli):
    write_selector("return predictions.choose([0])")
    cli("run", "job.toml", "--out", "out")
    before = {path: path.stat().st_mtime_ns for path in Path("out/predictions").rglob("*.arff")}
    write_selector("return predictions.choose([1])")
    assert "0 done, 2 to do" in process("run", "job.toml", "--out", "out").stderr
    assert set(results_of(Path("out")).members) == {"J48 #2"}
    assert all(path.stat().st_mtime_ns == then for path, then in before.items())


def test_two_jobs_whose_modules_share_a_name_each_get_their_own():
    for place, folder in enumerate(map(Path, "ab")):
        write_selector(f"return predictions.choose([{place}])", folder=folder)
    assert [chosen("a/job.toml"), chosen("b/job.toml")] == [{"J48 #1"}, {"J48 #2"}]


def test_a_selector_that_reads_a_file_always_selects_again():
    write_selector(
        "return predictions.choose([int(Path('place').read_text())])", "from pathlib import Path"
    )
    for place in (0, 1):
        Path("place").write_text(str(place))
        assert chosen() == {f"J48 #{place + 1}"}


def test_redefining_a_selector_in_a_notebook():
    cell = {"__name__": "__main__"}
    for place in (0, 1):
        exec(SELECTOR.format(imports="", body=f"return predictions.choose([{place}])"), cell)
        table = wekaens.run(PLAIN, {"mine": cell["Mine"]()}, folds=2, out="out")
        assert set(table.members) == {f"J48 #{place + 1}"}


def test_two_selectors_that_print_alike_each_get_their_own_results():
    @dataclass(frozen=True, kw_only=True, eq=False)
    class Mine(wekaens.Selector):
        wishes: object = None

        def select(self, predictions, rng):
            return predictions.choose([self.wishes.argmax() - 900])

    methods = {name: Mine(wishes=np.eye(2000)[place]) for name, place in (("a", 900), ("b", 901))}
    assert wekaens.run(PLAIN, methods, folds=2).members.tolist() == ["J48 #1"] * 2 + ["J48 #2"] * 2


def test_a_cost_matrix_that_is_edited_is_trained_with():
    learner = "weka.classifiers.meta.CostSensitiveClassifier -M -W weka.classifiers.rules.ZeroR -C "
    learner += str(Path("costs").absolute())
    found = []
    for matrix in ("0 1\n99 0", "0 99\n1 0"):
        Path("costs").write_text(f"2 2\n{matrix}\n")
        found.append(wekaens.run("bundled:labor", [learner], out="out", test="bundled:labor"))
    assert [one.accuracy[0] for one in found] == pytest.approx([37 / 57, 20 / 57])


def test_redo_selects_again_and_trains_a_single_learner_again(cli):
    job = ["run", PLAIN, "--methods", "acossen,j48", "--folds", 2, "--out", "out"]
    cli(*job)
    expected = results_of(Path("out"))
    before = {path: path.stat().st_mtime_ns for path in Path("out/predictions").rglob("*.arff")}
    assert "0 done, 4 to do" in cli(*job, "--redo", "acossen,j48").err
    changed = {path.name[:3] for path, then in before.items() if path.stat().st_mtime_ns != then}
    assert changed == {"J48"} and results_of(Path("out")).equals(expected)
    assert "Did you mean 'j48'" in cli(*job, "--redo", "j4", status=2).err


def test_a_failure_names_its_line_and_debug_shows_its_traceback(cli):
    write_selector("return 1 / 0")
    err = cli("run", "job.toml", status=1).err
    assert "ZeroDivisionError" in err and "mine.py, line 7" in err and "Traceback" not in err
    assert "return 1 / 0" in cli("run", "job.toml", "--debug", status=1).err
    fit = cli("fit", PLAIN, "--model", "m", "--job", "job.toml", "--method", "mine", status=1)
    assert "mine.py, line 7" in fit.err and "Unexpected" not in fit.err


def test_workers_run_the_clients_code_with_nothing_installed():
    write_selector("return predictions.choose([helper.PLACE])", "import helper", Path("job"))
    Path("job/helper.py").write_text("PLACE = 2")
    code = "import wekaens; print(set(wekaens.run('job/job.toml', workers=1).members))"
    Path("main.py").write_text(f"if __name__ == '__main__':\n    {code}")
    done = subprocess.run([sys.executable, "main.py"], capture_output=True, text=True)
    assert done.stdout == "{'J48 #3'}\n", done.stderr
