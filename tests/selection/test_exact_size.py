from dataclasses import dataclass

import pytest

import wekaens
from tests.support import random_pool, right_or_wrong
from wekaens.selection.catalogue import SELECTORS, make_selector, run_selector

STATIC = [name for name, kind in SELECTORS.items() if "size" not in kind.lacks]


@dataclass(frozen=True, kw_only=True)
class Last(wekaens.Selector):
    def select(self, predictions, rng):
        return predictions.choose([len(predictions) - 1])


@dataclass(frozen=True, kw_only=True)
class OwnSize(Last):
    size: str = "large"


@pytest.mark.parametrize("name", STATIC)
@pytest.mark.parametrize("size", [1, 7])
def test_every_static_selector_keeps_exactly_so_many(name, size):
    chosen = run_selector(make_selector(name, {"size": size}), random_pool(9), 1)
    assert len(set(chosen.members)) == size and chosen.weights.min() > 0


def test_a_selector_that_stops_short_is_filled_with_the_best_alone():
    proba, y = right_or_wrong("1000", "1110", "1100", "0000")
    chosen = wekaens.select(proba, y, Last(size=3))
    assert chosen.members.tolist() == [1, 2, 3] and chosen.filled == 2


def test_a_users_own_size_keeps_its_meaning():
    assert len(wekaens.select(*right_or_wrong("10", "11"), OwnSize()).members) == 1


def test_under_a_varied_budget_all_is_whole_and_random_fills_it():
    asked = {"folds": 2, "pool": {"use": "forest", "bags": 12}}
    for key in ("max_size", "size"):
        results = wekaens.run("bundled:iris", "all,random", vary={key: [8]}, **asked)
        assert sorted(results["size"]) == [8, 8, 12, 12]
