"""Facts are records, and nothing depends on how they are worded."""

import re
import warnings
from pathlib import Path

import pytest

import wekaens
from scripts.write_run_arguments import STUB, stub_text
from tests.support import CASES, J48, ROOT, python, results_of
from wekaens.base import notices
from wekaens.core.decision import Decision
from wekaens.data.infer import decisions
from wekaens.learners.weka_learner import WekaModel
from wekaens.store.run_folder import RunFolder

SGD = "weka.classifiers.functions.SGD"  # it takes only two classes
JOB = f"""
format = 1
data = ["bundled:iris", "{(CASES / "defaults/visits.csv").as_posix()}", "broken.csv"]
folds = 2
methods.greedy.pool = ["{J48}", "{SGD}"]
methods.sgd.weka = "{SGD}"
"""


def behaviour(name):
    """Every record and number of a run, a fit and a prediction."""
    Path("job.toml").write_text(JOB)
    Path("broken.csv").write_text("a,b\n1\n")
    with warnings.catch_warnings(record=True, action="always") as caught:
        wekaens.run("job.toml", out=name, threads=1)
        model = wekaens.fit(CASES / "defaults/copied-rows.csv", "greedy", pool=[J48, SGD])
        scores = wekaens.evaluate(model, CASES / "defaults/copied-rows.csv").metrics
    told = [(one.category, one.message.args[0].kind) for one in caught]
    manifest = RunFolder(Path(name)).read_manifest()
    failures = [(one.dataset, one.method, one.folds) for one in manifest.failures]
    results = results_of(Path(name)).drop(columns="left_out").to_csv()
    tables = sorted(path.name for path in Path(name, "tables").iterdir())
    return told, manifest.notices, failures, results, tables, scores


def test_rewording_every_message_changes_no_behaviour(monkeypatch):
    before = behaviour("before")
    kinds = {kind for _, kind in before[0]}
    assert {"copies", "learners-left-out", "failure", "training-rows"} <= kinds
    assert ("iris", "sgd", 2) in before[2] and ("broken", None, 0) in before[2]
    reworded = {kind: (name, "Something else.") for kind, (name, _) in notices.sentences().items()}
    monkeypatch.setattr(notices, "sentences", lambda: reworded)
    assert behaviour("after") == before
    assert "Something else." in Path("after/report.html").read_text(encoding="utf-8")


def test_each_kind_in_the_code_has_a_sentence_and_each_sentence_a_use():
    code = "".join(path.read_text("utf-8") for path in (ROOT / "wekaens").rglob("*.py"))
    assert set(re.findall(r'notice\(\s*"([\w-]+)"', code)) <= notices.sentences().keys()
    unused = {kind for kind in notices.sentences() if f'"{kind}"' not in code}
    assert unused == {"learner-failed", "learner-unfit"}  # named after the record's reason


def test_a_class_of_warnings_can_be_filtered_alone():
    with warnings.catch_warnings(record=True, action="always") as caught:
        warnings.simplefilter("ignore", wekaens.warnings.LeftOutWarning)
        wekaens.fit(CASES / "defaults/visits.csv", "j48")
        wekaens.fit("bundled:iris", "greedy", pool=[J48, SGD])
    assert {one.category for one in caught} == {wekaens.warnings.DecisionWarning}


def test_one_function_and_one_line_add_a_decision(cli, monkeypatch):
    def leave_out_widths(draft):
        names = [name for name in draft.names(draft.unnamed) if name.endswith("width")]
        return Decision("widths", tuple(names), "ignore", undo="keep") if names else None

    monkeypatch.setattr(decisions, "DECISIONS", [(leave_out_widths, "tables")])
    said = "widths: 'sepalwidth', 'petalwidth'. --keep undoes that."
    assert said in cli("info", "bundled:iris").err
    fitted = cli("fit", "bundled:iris", "--method", "j48", "--model", "m", "--report", "page")
    assert said in fitted.err and "2 features" in fitted.out and said in cli("show", "m").out
    cli("run", "bundled:iris", "--methods", "j48", "--folds", 2, "--out", "run")
    for folder in ("page", "run"):
        assert "widths: &#39;sepalwidth" in Path(folder, "report.html").read_text("utf-8")


def test_the_arguments_of_run_are_those_of_its_options():
    assert STUB.read_text(encoding="utf-8") == stub_text()
    assert "select_features" in str(wekaens.run.__signature__)
    with pytest.raises(wekaens.InputError, match="Did you mean 'folds'"):
        wekaens.run("bundled:iris", fold=3)


def test_a_fit_serialises_a_member_once_and_validates_a_lone_learner_once(monkeypatch):
    calls, to_bytes = [], WekaModel.to_bytes
    monkeypatch.setattr(WekaModel, "to_bytes", lambda *own: calls.append(1) or to_bytes(*own))
    model = wekaens.fit(CASES / "large-target.csv", "linear", task="regression", model="m")
    assert len(calls) == 11  # the model itself, and one for each of the ten folds
    assert model.predict_interval(wekaens.read(CASES / "large-target.csv")).shape == (200, 2)


def test_a_fit_from_a_job_file_needs_no_study():
    Path("job.toml").write_text(f'format = 1\nmethods.tree.weka = "{J48} -M 9"')
    code = (
        "import sys, wekaens; print(*wekaens.fit('bundled:iris', 'tree', job='job.toml').members_)"
    )
    assert "-M 9" in python(f"{code}; assert 'wekaens.study' not in sys.modules").stdout
