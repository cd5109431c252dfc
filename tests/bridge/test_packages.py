"""A tiny add-on package of our own. Java cannot unload one, so each use is a process."""

import os
import select
import shutil
import socket
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, process
from wekaens.bridge.installs import weka_jar
from wekaens.bridge.state import in_its_turn

LAST, LABOR = "weka.classifiers.misc.Last", ROOT / "arff/labor.arff"
SOURCES = Path(__file__).with_name("package")
needs_javac = pytest.mark.skipif(not shutil.which("javac"), reason="needs javac")


@pytest.fixture
def package():
    (folder := Path("home/packages/tiny")).mkdir(parents=True)
    flags = ["--release", "11", "-cp", weka_jar(), "-d", "classes"]
    subprocess.run(["javac", *flags, *SOURCES.glob("*.java")], check=True)
    shutil.move(shutil.make_archive("tiny", "zip", "classes"), folder / "tiny.jar")
    shutil.copy(SOURCES / "Description.props", folder)
    shutil.make_archive("tiny", "zip", folder)
    return folder


@needs_javac
def test_a_model_names_its_package_loads_only_with_it_and_exports(package):
    learner = f"weka.classifiers.meta.Bagging -W {LAST}"
    fit = process("fit", LABOR, "--model", "m", "--method", learner, "--package", "tiny.zip")
    assert "Needs the Weka package tiny 1.2.3" in fit.stdout, fit.stderr
    home = {"WEKA_HOME": "home"}
    assert "needs the Weka package tiny" in process("predict", "m", LABOR, env=home).stderr
    assert "accuracy 0.6491" in process("predict", "m", LABOR, "--package", "tiny", env=home).stderr
    command = process("export", "m", "--out", "x.model", "--package", package).stdout.splitlines()[
        -1
    ]
    shutil.copy(LABOR, "test.arff")
    printed = subprocess.run(
        command, shell=True, env=os.environ | home, capture_output=True, text=True
    )
    assert printed.stdout.count(" + ") == 57 - 37, printed.stderr


@needs_javac
def test_a_packages_version_enters_the_keys_of_those_who_use_it(package):
    job = ["run", LABOR, "--methods", f"{LAST},j48", "--folds", 2, "--out", "out", "--package"]
    done = process(*job, package, "--workers", 1)
    assert pd.read_csv("out/summary.csv").accuracy[0] == pytest.approx(37 / 57), done.stderr
    assert process(*job, package / "tiny.jar", "--dry-run").stdout.endswith("2 done, 2 to do\n")


@needs_javac
def test_too_few_probabilities_are_not_taken_for_other_rows(package):
    learner = "weka.classifiers.misc.Terse"
    done = process("run", LABOR, "--methods", learner, "--folds", 2, "--package", package)
    assert "Terse does not give a probability for every class" in done.stderr


def test_a_well_known_add_on_is_named(cli):
    err = cli("run", LABOR, "--methods", "weka.classifiers.meta.RotationForest", status=2).err
    assert "--package rotationForest" in err and "Did you mean" not in err
    assert "no Weka package at" in cli("run", LABOR, "--package", "nothing", status=2).err


@needs_javac
def test_a_dependency_is_found_with_no_question_asked_and_a_short_name_counts(package):
    (folder := Path("leaning")).mkdir()
    Path("Leaning.java").write_text(
        "package weka.classifiers.misc; public class Leaning extends Last {"
        " public org.example.Memory more = new org.example.Memory(0); }"
    )
    flags = ["--release", "11", "-cp", f"{weka_jar()}{os.pathsep}classes", "-d", "more"]
    subprocess.run(["javac", *flags, "Leaning.java"], check=True)
    shutil.move(shutil.make_archive("leaning", "zip", "more"), folder / "leaning.jar")
    about = "PackageName=leaning\nVersion=1.0.0\nDepends=weka (>=3.7.1), \\\n tiny (>=1.0.0)"
    (folder / "Description.props").write_text(about)
    with socket.create_server(("127.0.0.1", 0)) as repository:
        address = (
            f"-Dweka.core.wekaPackageRepositoryURL=http://127.0.0.1:{repository.getsockname()[1]}"
        )
        flags = ["--model", "m", "--method", "weka.classifiers.meta.Bagging -W .Leaning"]
        flags += ["--package", folder, "--package", package]
        fit = process("fit", LABOR, *flags, env={"JAVA_TOOL_OPTIONS": address}, timeout=100)
        assert not select.select([repository], [], [], 0)[0]
    assert "package leaning 1.0.0" in fit.stdout and "package tiny" in fit.stdout, fit.stderr


def test_learners_with_one_generator_for_all_take_turns():
    svm, linear = (in_its_turn(f"weka.x.Bagging -W .Lib{name}") for name in ("SVM", "LINEAR"))
    with svm, in_its_turn("weka.classifiers.trees.J48"):
        assert linear.locked()
