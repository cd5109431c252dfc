"""The examples in docs/ run as printed, and print what the pages show."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wekaens
from tests.support import ROOT, plain_weka

pytestmark = pytest.mark.all_samples


def all_blocks(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def blocks(page, language):
    return [code for its_language, code in all_blocks(page) if its_language == language]


def run_commands(cli, lines):
    printed = ""
    for line in lines.splitlines():
        program, *words = shlex.split(line)
        assert program == "wekaens"
        expanded = [sorted(Path().glob(word)) if "*" in word else [word] for word in words]
        output = cli(*(word for some in expanded for word in some))
        printed += output.err + output.out
    return printed


def check_is_printed(shown, printed):
    for part in shown.split("..."):
        assert " ".join(part.split()) in " ".join(printed.split()), printed


def follow(page, cli, capsys):
    """A block of text is a part of what the block before it prints, with ... for what is cut."""
    names, printed = {}, ""
    for language, code in all_blocks(page):
        if language == "python":
            exec(code, names)
            printed = capsys.readouterr().out
        elif language == "sh":
            printed = run_commands(cli, code)
        else:
            check_is_printed(code, printed)
    return names


def test_the_command_line_tutorial(cli, capsys):
    follow("tutorial.md", cli, capsys)
    predictions = pd.read_csv("predictions.csv")
    assert predictions.columns.tolist() == ["prediction", "p_bad", "p_good"]
    assert (predictions.prediction == wekaens.read_arff("train.arff")["class"]).mean() > 0.9


def test_the_python_tutorial(cli, capsys):
    names = follow("python.md", cli, capsys)
    assert names["model"].score(names["X_test"], names["y_test"]) > 0.85
    assert names["proba"].shape == (38, 3) and len(names["results"]) == 20


@pytest.mark.draws
def test_the_tutorial_on_a_rare_class(cli, capsys):
    follow("rare-class.md", cli, capsys)
    assert "Nested 3-fold CV sensitivity" in cli("show", "screen.zip").out
    rows = pd.read_csv("nested/predictions.csv").query("truth == 'sick'")
    assert (rows.prediction == "sick").mean() > 0.75 and "patient" in rows
    assert {path.stem for path in Path("page/plots").iterdir()} >= {"roc", "calibration"}


def test_the_regression_tutorial(cli, capsys):
    follow("regression.md", cli, capsys)
    assert pd.read_csv("predictions.csv").columns.tolist()[-2:] == ["lower", "upper"]


@pytest.mark.slow
def test_the_guide_to_pruning(cli, capsys):
    cli("convert", "bundled:waveform-5000", "--out", "all.arff")
    header, rows = Path("all.arff").read_text(encoding="utf-8").split("@data\n")
    for start, name in enumerate(["train.arff", "unseen.arff"]):
        Path(name).write_text("\n".join([header, "@data", *rows.splitlines()[start::2]]))
    forest = "weka.classifiers.trees.RandomForest"
    plain_weka(forest, "-t", "train.arff", "-no-cv", "-d", "forest.model")
    names = follow("pruning.md", cli, capsys)
    assert names["found"].nodes[1] <= 0.03 * names["found"].nodes[0]
    output = blocks("../README.md", "console")[2].split("\n", 1)[1]
    assert output in blocks("pruning.md", "text")[0]


@pytest.mark.slow
def test_the_readme(cli):
    for block in blocks("../README.md", "console")[:2]:
        command, output = block.removeprefix("$ ").split("\n", 1)
        check_is_printed(output, run_commands(cli, command))


def test_the_whole_study(cli, capsys):
    Path("backward.py").write_text(blocks("own-selector.md", "python")[0])
    job = Path(shutil.copy(ROOT / "jobs/study.toml", "."))
    added = 'backward = { use = "backward:Backward" }'
    assert added in (ROOT / "docs/study.md").read_text(encoding="utf-8")
    smaller = re.sub(r'    "bundled:(ionosphere|liver|lymph)",\n', "", job.read_text())
    smaller = smaller.replace("folds = 5\nrepeats = 2", "folds = 2")
    job.write_text(smaller.replace("[methods]", f"[methods]\n{added}"))
    follow("study.md", cli, capsys)
    table = Path("study/paper/results.tex").read_text(encoding="utf-8")
    assert "Ours" in table and "acossen" not in table
    assert pd.read_csv("tuned/results.csv").tuned.str.startswith("k=").all()


def test_the_own_dynamic_selector():
    names = {"__name__": "__main__"}
    exec(blocks("own-selector.md", "python")[2], names)
    assert names["results"].accuracy.mean() > 0.85


def test_the_example_of_a_mask_ignores_the_rows_in_a_members_bag():
    names = {}
    exec(blocks("own-selector.md", "python")[1], names)
    proba = np.array([[[0.5, 0.5], [0, 0]], [[1, 0], [1, 0]]])
    pool = wekaens.Predictions(proba, np.array([0, 1]), ("a", "b"), ("x", "y"), np.ones(2), True)
    assert names["brier_scores"](pool).tolist() == [0.5, 1]


def test_the_own_selector(cli):
    Path("backward.py").write_text(blocks("own-selector.md", "python")[0])
    Path("compare.toml").write_text(blocks("own-selector.md", "toml")[0])
    run_commands(cli, *blocks("own-selector.md", "sh"))
    results = pd.read_csv("wekaens-results/results.csv").query("method == 'backward'")
    assert len(results) == 10 and results["size"].max() <= 5 and results.accuracy.mean() > 0.6


def test_the_job_file():
    Path("job.toml").write_text(blocks("job-files.md", "toml")[0])
    assert wekaens.run("job.toml").method.value_counts().to_dict() == dict.fromkeys(
        ["acossen", "greedy", "pruned"], 20
    )


def test_every_link_leads_to_a_file():
    for page in [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)
