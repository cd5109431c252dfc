"""A tiny add-on package of our own. Java cannot unload one, so each use is a process."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, process
from wekaens.bridge.installs import weka_jar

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
    assert re.search(r"Correctly Classified Instances +37 ", printed.stdout), printed.stderr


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
