"""An imported experiment gives the numbers of Weka's own Experimenter."""

import shutil
import sys
from pathlib import Path

import pytest

import wekaens
from tests.support import CASES
from wekaens.bridge import jvm
from wekaens.bridge.jvm import java
from wekaens.bridge.options import build
from wekaens.data.folders import locate

NESTED = (
    'weka.classifiers.meta.FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 1" '
    "-W weka.classifiers.meta.Bagging -- -I 3 -W weka.classifiers.trees.REPTree -- -M 5"
)
XML = (CASES / "weka/experiment.xml").read_text()


runs_the_experimenter = pytest.mark.skipif(
    sys.platform == "win32", reason="The Experimenter needs a system call that Wine lacks"
)


@pytest.fixture(autouse=True)
def _files():
    jvm.start()
    for name in ("glass", "iris"):
        shutil.copy(locate(f"bundled:{name}"), f"{name}.arff")
    Path("experiment.xml").write_text(XML)


def assert_equal_to_the_experimenter(cli, ours, theirs, scale=1):
    experiment = java("weka.experiment.Experiment").read(str(Path("experiment.xml").absolute()))
    files = experiment.getDatasets()
    for index in range(files.size()):
        files.set(index, java("java.io.File")(str(Path(str(files.get(index))).absolute())))
    listener = java("weka.experiment.InstancesResultListener")()
    listener.setOutputFile(java("java.io.File")(str(Path("theirs.arff").absolute())))
    experiment.setResultListener(listener)
    experiment.initialize()
    experiment.runExperiment(False)
    experiment.postProcess()
    wekas = wekaens.read_arff("theirs.arff")
    wekas["method"] = wekas.Key_Scheme.astype(str).str.rpartition(".")[2]

    cli("init", "experiment.xml", "--out", "job.toml")
    results = wekaens.run("job.toml")
    for method, rows in wekas.groupby("method"):
        found = results[results.method == method]
        assert found.test_rows.tolist() == rows.Number_of_testing_instances.tolist()
        assert (scale * found[ours]).tolist() == pytest.approx(rows[theirs].tolist(), abs=1e-5)
    assert len(results) == len(wekas) > 1


def save(producer, evaluator, *classifiers, first_run=3):
    """The experiment of the case, with other parts, as Weka writes it."""
    experiment = java("weka.experiment.Experiment").read(str(Path("experiment.xml").absolute()))
    inner = f"weka.experiment.{evaluator}SplitEvaluator -- -W weka.classifiers.rules.ZeroR"
    made = build(f"weka.experiment.{producer} -W {inner}")
    experiment.setResultProducer(made)
    node, split = java("weka.experiment.PropertyNode"), made.getSplitEvaluator()
    described = java("java.beans.PropertyDescriptor")
    path = [
        node(split, described("splitEvaluator", made.getClass()), made.getClass()),
        node(split.getClassifier(), described("classifier", split.getClass()), split.getClass()),
    ]
    experiment.setPropertyPath(node[:](path))
    experiment.setPropertyArray(
        java("weka.classifiers.Classifier")[:](list(map(build, classifiers)))
    )
    experiment.setRunLower(first_run)
    experiment.setRunUpper(first_run + 1)
    experiment.write(str(Path("experiment.xml").absolute()), experiment)


def with_unlabelled_rows():
    lines = Path("iris.arff").read_text().splitlines()
    for index in range(-140, -1, 17):
        lines[index] = lines[index].rpartition(",")[0] + ",?"
    Path("iris.arff").write_text("\n".join(lines))


@runs_the_experimenter
def test_cross_validation(cli):
    assert_equal_to_the_experimenter(cli, "accuracy", "Percent_correct", 100)


@pytest.mark.parametrize(
    "producer",
    [
        "RandomSplitResultProducer -P 66",
        "RandomSplitResultProducer -P 75 -R",
        "CrossValidationResultProducer -X 4",
    ],
)
@runs_the_experimenter
def test_each_producer_with_nested_options_and_rows_that_have_no_class(cli, producer):
    save(producer, "Classifier", "weka.classifiers.trees.RandomTree")
    with_unlabelled_rows()
    assert_equal_to_the_experimenter(cli, "accuracy", "Percent_correct", 100)


@pytest.mark.parametrize(
    "producer", ["RandomSplitResultProducer -P 66.5", "CrossValidationResultProducer -X 3"]
)
@runs_the_experimenter
def test_regression(cli, producer):
    for name in ("glass", "iris"):
        wekaens.read(f"{name}.arff").iloc[:, :4].to_csv(f"{name}.csv", index=False)
        Path(f"{name}.arff").unlink()
        cli("convert", f"{name}.csv")
    save(producer, "Regression", NESTED, "weka.classifiers.functions.LinearRegression")
    assert_equal_to_the_experimenter(cli, "rmse", "Root_mean_squared_error")


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("CrossValidationResultProducer", "LearningRateResultProducer", "LearningRateResult"),
        (".ClassifierSplit", ".CostSensitiveClassifierSplit", "CostSensitiveClassifierSplit"),
        (">classifier<", ">attributeID<", "splitEvaluator.attributeID"),
        ("weka.experiment.Experiment", "java.lang.ProcessBuilder", "no experiment"),
        ('"yes">2<', '"yes">two<', "damaged"),
    ],
)
def test_what_cannot_be_carried_over_is_named(cli, old, new, named):
    Path("experiment.xml").write_text(XML.replace(old, new))
    assert named in cli("init", "experiment.xml", status=2).err
    assert not Path("job.toml").exists()
