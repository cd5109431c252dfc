"""Pruning what Weka's own command line trained, and scikit-learn's bagging."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.ensemble import BaggingClassifier, BaggingRegressor

import wekaens
from tests.support import BAYES, CASES, J48, plain_weka
from wekaens.bridge import jvm
from wekaens.bridge.classifiers import distributions
from wekaens.bridge.committees import Committee
from wekaens.bridge.jvm import java
from wekaens.bridge.options import build
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import to_bytes
from wekaens.data.folders import locate

META, TREES = "weka.classifiers.meta", "weka.classifiers.trees"
FOREST = f"{TREES}.RandomForest -I 30"


@pytest.fixture(autouse=True)
def _halves():
    jvm.start()
    header, _, rows = re.split("(?i)(@data)", locate("bundled:pima-diabetes").read_text())
    for name, start in (("train", 0), ("unseen", 1)):
        Path(f"{name}.arff").write_text("\n".join([header, "@data", *rows.split()[start::2]]))


def wekas_rows(name, class_index=8):
    text = java("java.io.StringReader")(Path(f"{name}.arff").read_text())
    (rows := java("weka.core.Instances")(text)).setClassIndex(class_index)
    return rows


def trained(options, class_index=8, with_header=True):
    (model := build(options)).buildClassifier(rows := wekas_rows("train", class_index))
    header = [java("weka.core.Instances")(rows, 0)] * with_header
    Path("big.model").write_bytes(to_bytes(model, *header))
    return model


def saved():
    return java("weka.core.SerializationHelper").read(str(Path("small.model").absolute()))


def test_weka_opens_a_pruned_forest_and_the_scores_are_honest(cli):
    forest = "weka.classifiers.trees.RandomForest"
    plain_weka(forest, "-I", 30, "-O", "-t", "train.arff", "-no-cv", "-d", "big.model")
    printed = cli("prune", "big.model", "unseen.arff", "--max-size", 8, "--out", "small.model").out
    before, after = map(float, re.search(r"accuracy +([\d.]+)% +([\d.]+)%", printed).groups())

    def wekas_accuracy(model):
        output = plain_weka(forest, "-l", model, "-T", "unseen.arff")
        return float(re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", output)[-1])

    assert before == pytest.approx(wekas_accuracy("big.model"), abs=0.006)
    assert before - 8 < after < wekas_accuracy("small.model")  # which has chosen on these rows
    sizes = [Path(f"{name}.model").stat().st_size for name in ("big", "small")]
    assert re.search(f"bytes +{sizes[0]:,} +{sizes[1]:,}", printed) and sizes[1] < 0.35 * sizes[0]
    assert "wekaens prune" in cli("show", "small.model", status=2).err


@pytest.mark.parametrize(
    ("options", "method", "class_index"),
    [
        (f"{META}.Bagging -W {J48}", "greedy", 8),
        (f"{META}.Bagging", "reduced-error", 5),
        (f"{META}.RandomCommittee", "acossen", 8),
        (f"{META}.Bagging -I 4 -W weka.classifiers.lazy.IBk", "best", 8),
        ("weka.classifiers.trees.RandomForest -I 10", "kappa", 8),
        (f"{META}.Vote -B {J48} -B {BAYES} -B weka.classifiers.functions.Logistic", "cawpe", 8),
    ],
)
def test_its_answers_in_weka_are_the_vote_of_the_members_chosen(options, method, class_index):
    members = Committee(trained(options, class_index), None).members
    found = wekaens.prune("big.model", "unseen.arff", method=method, max_size=3, out="small.model")
    rows = Rows(wekas_rows("unseen", class_index))
    small = saved()
    outputs = [distributions(members[place], rows) for place in found.votes]
    expected = np.average(outputs, axis=0, weights=list(found.votes.values()))
    assert distributions(small, rows) == pytest.approx(expected, abs=1e-12)
    assert found.members[1] == len(found.votes) <= 3
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune("big.model", "train.arff", out="small.model")


def test_a_model_with_no_header_takes_that_of_the_data(cli):
    trained(f"{META}.Bagging", with_header=False)
    assert "no header" in cli("prune", "big.model", "unseen.arff", "--out", "small.model").err


def test_what_cannot_be_pruned_is_refused_and_nothing_is_replaced(cli):
    def refusal(*more, out="small.model"):
        return cli("prune", "big.model", "unseen.arff", *more, "--out", out, status=2).err

    trained(J48)
    assert "is a J48" in refusal()
    trained(f"{META}.Vote -B {J48} -B {BAYES} -R PROD")
    assert "Product" in refusal()
    trained(f"{META}.Bagging")
    assert "fixed subset" in refusal("--method", "stacking")
    assert "the model itself" in refusal(out="big.model")
    Path("mine.model").write_bytes(Path("big.model").read_bytes())
    assert "not an earlier output" in refusal(out="mine.model")
    Path("big.model").write_bytes(to_bytes(java("java.net.URI")("urn:x")))
    assert "allow-list" in refusal()
    assert not Path("small.model").exists()


@pytest.mark.parametrize("is_regression", [False, True])
def test_scikit_learns_bagging(is_regression):
    X = wekaens.read("bundled:pima-diabetes")
    y = X.pop(X.columns[5 if is_regression else 8])
    X = X.select_dtypes("number")
    kind = BaggingRegressor if is_regression else BaggingClassifier
    bagging = kind(n_estimators=20, max_features=0.6, random_state=0).fit(X[::2], y[::2])
    small = wekaens.prune(bagging, X[1::2], y[1::2], max_size=5)
    verb = "predict" if is_regression else "predict_proba"
    pairs = zip(small.estimators_, small.estimators_features_, strict=True)
    each = [getattr(tree, verb)(X.to_numpy()[:, columns]) for tree, columns in pairs]
    assert getattr(small, verb)(X) == pytest.approx(np.mean(each, axis=0))
    assert len(small) <= 5 and len(bagging) == 20
    with pytest.raises(wekaens.InputError, match="training rows"):
        wekaens.prune(bagging, X[::2], y[::2])


def test_weka_opens_a_taught_forest_and_scores_it_as_we_print(cli):
    forest = f"{TREES}.RandomForest"
    plain_weka(forest, "-t", "train.arff", "-no-cv", "-d", "big.model")
    asked = ["prune", "big.model", "train.arff", "--max-nodes", "3%", "--out", "small.model"]
    printed = cli(*asked, "--test", "unseen.arff", "--threads", 2).out
    after = float(re.search(r"accuracy +[\d.]+% +([\d.]+)%", printed)[1])
    output = plain_weka(forest, "-l", "small.model", "-T", "unseen.arff")
    wekas = float(re.findall(r"Correctly Classified Instances +\d+ +([\d.]+)", output)[-1])
    assert after == pytest.approx(wekas, abs=0.006) and after > 70
    assert "of the test rows" in printed and "95% interval" in printed and "at random" in printed
    first = Path("small.model").read_bytes()
    assert len(first) < 0.05 * Path("big.model").stat().st_size
    printed = cli(*asked, "--threads", 1).out
    assert "made-up rows that were held back" in printed and "accuracy" not in printed
    assert Path("small.model").read_bytes() == first


@pytest.mark.parametrize(
    ("options", "class_index", "kind"),
    [
        (f"{META}.Bagging -I 30", 8, "Bagging"),
        (f"{META}.Bagging -I 30", 5, "Bagging"),
        (f"{META}.RandomCommittee", 8, "RandomCommittee"),
        (FOREST, 5, "RandomForest"),
        (f"{META}.AdaBoostM1 -W {J48}", 8, "RandomForest"),
        (f"{META}.Vote -B {J48} -B {BAYES} -R PROD", 8, "RandomForest"),
        (
            f'{META}.FilteredClassifier -F "weka.filters.unsupervised.attribute.Remove -R 1"'
            f" -W {TREES}.RandomForest -- -I 30",
            8,
            "FilteredClassifier",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:This model is no forest")
def test_a_taught_model_keeps_its_class_and_weka_gives_the_agreement(options, class_index, kind):
    big = trained(options, class_index)
    found = wekaens.prune(
        "big.model", "train.arff", max_nodes=150, test="unseen.arff", out="small.model"
    )
    small, rows = saved(), Rows(wekas_rows("unseen", class_index))
    assert small.getClass().getSimpleName() == kind and str(small.toString())
    sizes = re.findall(
        r"Size of the tree : (\d+)", " ".join(map(str, Committee(small, None).members))
    )
    assert sum(map(int, sizes)) == found.nodes[1] <= 150
    ours, theirs = distributions(small, rows), distributions(big, rows)
    if class_index == 8:
        assert found.agreement == pytest.approx(np.mean(ours.argmax(1) == theirs.argmax(1)))
        assert found.agreement > 0.75
    else:
        assert found.agreement == pytest.approx(np.sqrt(np.mean((ours - theirs) ** 2)))
        assert found.agreement < 0.6 * theirs.std()


def test_taught_trees_follow_labels_gaps_and_a_class_that_is_not_last():
    def write(name, count):
        cells = np.random.default_rng(count).choice([*"abcd?"], (count, 2))
        rows = [f"{'yes' if one in 'ac?' else 'no'},{one},{other},{{2}}" for one, other in cells]
        columns = ["y {no,yes}", "u {a,b,c,d}", "v {a,b,c,d}"]
        header = ["@relation r", *(f"@attribute {one}" for one in columns), "@data"]
        Path(f"{name}.arff").write_text("\n".join(header + rows))

    write("train", 200), write("unseen", 100)
    big = trained(FOREST, 0)
    Path("train.csv").write_text("u,v\n" + "\n".join(f"{u},{v}" for u in "abcd?" for v in "abcd?"))
    wekaens.prune("big.model", "train.csv", max_nodes=40, out="small.model")  # with no labels
    rows = Rows(wekas_rows("unseen", 0))
    assert (distributions(saved(), rows).argmax(1) == distributions(big, rows).argmax(1)).all()


def test_whole_members_are_chosen_inside_a_filter_and_a_vote_forgets_its_files():
    trained(f"{META}.FilteredClassifier -W {TREES}.RandomForest -- -I 30")
    wekaens.prune("big.model", "unseen.arff", max_size=4, out="small.model")
    assert len(set(Committee(saved(), None).members)) <= 4
    assert saved().getClass().getSimpleName() == "FilteredClassifier"
    trained(J48)
    Path("big.model").rename(part := Path("part.model").absolute())
    trained(f"{META}.Vote -P {part} -B {BAYES}")
    wekaens.prune("big.model", "unseen.arff", method="best", out="small.model")
    assert "-P" not in saved().getOptions()


def test_no_accuracy_is_printed_from_training_rows(cli):
    cases = CASES / "pruning"
    Path("train.arff").write_bytes((cases / "forest-train.arff").read_bytes())
    trained(f"{TREES}.RandomForest", 3)
    most, out = cases / "forest-train-less-one-row.arff", ("--out", "small.model")
    assert "training rows" in cli("prune", "big.model", most, *out, status=2).err
    asked = ["prune", "big.model", cases / "forest-unseen.arff", *out]
    assert "training rows" in cli(*asked, "--max-nodes", "3%", "--test", most, status=2).err
    assert re.search(r"accuracy +65.00%", cli(*asked, "--max-size", 10).out)
    trained(f"{META}.RandomCommittee", 3)  # it has no bags, by which such rows would show
    assert "accuracy" not in cli("prune", "big.model", most, *out).out


def test_what_cannot_be_taught_is_refused(cli):
    def refusal(model, data, budget):
        asked = ["prune", model, data, "--max-nodes", budget, "--out", "small.model"]
        return cli(*asked, status=2).err

    trained(FOREST)
    assert "too small for one split" in refusal("big.model", "train.arff", 2)
    assert "such as 3%" in refusal("big.model", "train.arff", "300%")
    assert "preg" in refusal("big.model", "bundled:iris", "3%")
    old = CASES / "pruning/weka-3.6.14-forest.model"
    assert "another version of Weka" in refusal(old, "train.arff", "3%")
    trained(BAYES)
    assert "a count" in refusal("big.model", "train.arff", "3%")


def test_a_users_own_selector_prunes(cli):
    Path("first_two.py").write_text(
        "import wekaens\nclass FirstTwo(wekaens.Selector):\n"
        "    def select(self, predictions, rng): return predictions.choose([0, 1])"
    )
    trained(FOREST)
    asked = ["prune", "big.model", "unseen.arff", "--method", "first_two:FirstTwo"]
    assert re.search(r"members +30 +2\n", cli(*asked, "--out", "small.model").out)
