from functools import partial

import pytest

from wekaens.base.errors import WekaensError
from wekaens.papers.stopwatch import Race, race, races


def test_every_round_runs_every_pair_and_the_sides_take_turns_to_begin():
    calls = []
    pairs = [tuple(partial(calls.append, side) for side in pair) for pair in ("aA", "bB")]
    timed = races(pairs, rounds=2, warm_ups=1)
    assert "".join(calls) == "AaBb" + "aAbB" + "AaBb"
    assert [(len(one.first), len(one.second)) for one in timed] == [(2, 2), (2, 2)]


def test_sides_that_disagree_give_no_timing():
    with pytest.raises(WekaensError, match="different outputs"):
        race(lambda: [1, 2], lambda: [1, 3], rounds=1)


def test_the_ratio_is_that_of_the_medians():
    assert Race([4, 6, 50], [1, 3, 2]).ratio == 3
