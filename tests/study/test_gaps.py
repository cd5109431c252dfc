"""Statistics depend on the gaps between scores, and not on how those were rounded."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.support import CASES
from wekaens.study.results.significance import bayesian_signed_ranks, corrected_t_test, rank_methods

# Right rows of 300, so that many gaps are tied, and none is a round number.
COUNTS = arrays(int, (7, 2), elements=st.integers(100, 106))


def scores(counts):
    return pd.DataFrame(counts / 300, columns=["a", "b"])


@settings(max_examples=15)
@given(COUNTS, st.integers(1, 150))
def test_shifting_all_scores_changes_nothing_and_swapping_mirrors(counts, shift):
    plain, shifted, swapped = scores(counts), scores(counts + shift), scores(counts[:, ::-1])
    pairs = [rank_methods(one, "a").pairs.iloc[0] for one in (plain, shifted, swapped)]
    assert pairs[0].equals(pairs[1])
    assert (pairs[0].wins, pairs[0].p) == (pairs[2].losses, pairs[2].p)
    chances = [
        bayesian_signed_ranks(one, "a", 0.01).iloc[0, 1:].tolist()
        for one in (plain, shifted, swapped)
    ]
    assert chances[0] == chances[1] == chances[2][::-1]
    t = [corrected_t_test(*one.to_numpy().T, 0.1)[1] for one in (plain, shifted, swapped)]
    assert t[0] == pytest.approx(t[1], abs=1e-9) == pytest.approx(t[2], abs=1e-9)


@pytest.mark.parametrize("start", [0.1, 0.57, 0.83])
def test_a_gap_of_exactly_the_rope_lies_inside_it(start):
    table = pd.DataFrame({"a": np.full(8, start), "b": start + 0.01})
    assert bayesian_signed_ranks(table, "a", 0.01).equivalent[0] == 1


def test_the_cases(cli):
    def run(name, *flags):
        return cli(
            "run", CASES / "statistics" / name, "--methods=best,all", "--out", name, *flags
        ).out

    run("tied-gaps")
    assert pd.read_csv("tied-gaps/tables/pairs.csv")["Wilcoxon p"][0] == 0.125
    run("identical-methods", "--rope", 0)
    [chances] = pd.read_csv(Path("identical-methods/tables/bayesian.csv")).to_dict("records")
    assert chances["P(better)"] == chances["P(worse)"]
    assert "all leads over 8 data sets. Its RMSE is 50.0% below" in run(
        "zero-rmse", "--task=regression"
    )
