"""The examples in docs/ run as printed."""

import re
import shlex
from pathlib import Path

import pandas as pd

import wekaens
from tests.support import ROOT


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def run_commands(cli, page):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *words = shlex.split(line)
        assert program == "wekaens"
        expanded = [sorted(Path().glob(word)) if "*" in word else [word] for word in words]
        output = cli(*(word for some in expanded for word in some))
    return output


def test_the_command_line_tutorial(cli):
    assert "Test accuracy" in run_commands(cli, "tutorial.md").out
    predictions = pd.read_csv("predictions.csv")
    assert predictions.columns.tolist() == ["prediction", "p_bad", "p_good"]
    assert (predictions.prediction == wekaens.read_arff("new.arff")["class"]).mean() > 0.9


def test_the_python_tutorial():
    names = {}
    exec("".join(blocks("python.md", "python")), names)
    assert names["model"].score(names["X_test"], names["y_test"]) > 0.85
    assert names["proba"].shape == (38, 3) and len(names["results"]) == 20


def test_the_tutorial_on_a_rare_class(cli):
    exec(blocks("rare-class.md", "python")[0], {})
    run_commands(cli, "rare-class.md")
    assert "Nested 3-fold CV sensitivity" in cli("show", "screen.zip").out
    rows = pd.read_csv("nested/predictions.csv").query("truth == 'sick'")
    assert (rows.prediction == "sick").mean() > 0.75 and "patient" in rows
    assert {path.stem for path in Path("page/plots").iterdir()} >= {"roc", "calibration"}


def test_the_regression_example(cli):
    exec(blocks("regression.md", "python")[0], {})
    assert "RMSE" in run_commands(cli, "regression.md").out
    assert pd.read_csv("predictions.csv").columns.tolist()[-2:] == ["lower", "upper"]


def test_the_own_dynamic_selector():
    names = {"__name__": "__main__"}
    exec(blocks("own-selector.md", "python")[1], names)
    assert names["results"].accuracy.mean() > 0.85


def test_the_own_selector(cli):
    Path("backward.py").write_text(blocks("own-selector.md", "python")[0])
    Path("compare.toml").write_text(blocks("own-selector.md", "toml")[0])
    run_commands(cli, "own-selector.md")
    results = pd.read_csv("wekaens-results/results.csv").query("method == 'backward'")
    assert len(results) == 10 and results["size"].max() <= 5 and results.accuracy.mean() > 0.6


def test_the_job_file():
    Path("job.toml").write_text(blocks("job-files.md", "toml")[0])
    assert wekaens.run("job.toml").method.value_counts().to_dict() == dict.fromkeys(
        ["acossen", "greedy", "pruned"], 20
    )


def test_every_link_leads_to_a_file():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for link in re.findall(r"\]\(([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), (page.name, link)
