"""What a model costs to keep and to use is a result, and can be bounded."""

from pathlib import Path

import pytest

import wekaens
from tests.support import CASES, J48, plain_weka


def test_a_trees_bytes_are_about_those_of_wekas_own_file():
    plain_weka(J48, "-t", CASES / "plain.arff", "-d", "tree.model")
    [row] = wekaens.run(CASES / "plain.arff", "j48", test=CASES / "plain.arff").itertuples()
    assert row.model_bytes == pytest.approx(Path("tree.model").stat().st_size, rel=0.15)
    assert row.predict_seconds >= 0


@pytest.mark.parametrize("method", ["greedy", "kappa"])
def test_max_bytes_bounds_a_selection_from_stored_predictions_too(method):
    free = wekaens.run("bundled:glass", method, folds=2, out="o")
    most = int(free.model_bytes.min() / 2)
    bound = wekaens.run("bundled:glass", {method: {"max_bytes": most}}, folds=2, out="o")
    assert bound.model_bytes.between(1, most).all()
    with pytest.raises(wekaens.InputError, match="smallest member"):
        wekaens.fit("bundled:glass", method, parameters={"max_bytes": 10})


def test_a_selector_that_cannot_heed_max_bytes_refuses_it():
    with pytest.raises(wekaens.InputError, match="max_bytes"):
        wekaens.fit("bundled:glass", "acossen", parameters={"max_bytes": 10**5})
