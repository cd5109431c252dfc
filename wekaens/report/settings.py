"""What each method of a run really did, from its record. The page and the paper both read this."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from wekaens.base.errors import counted
from wekaens.base.parameters import given
from wekaens.selection.catalogue import SELECTORS, built_in
from wekaens.selection.greedy import Greedy
from wekaens.store.records import MethodRecord
from wekaens.training.validation import LARGE_DATA, SMALL_DATA

_VALIDATIONS = {
    "holdout": "a holdout of {percent:g}% of the training rows",
    "out-of-fold": "out-of-fold predictions, from {folds} inner folds of the training rows{again}",
    "out-of-bag": "the training rows outside each member's bag",
    "bootstrap": "a bootstrap sample of the training rows, which the members had seen",
    "training": "the training rows, which the members had seen",
    "by-size": (
        "out-of-fold predictions, from {folds} inner folds of the training rows (twice under "
        f"{SMALL_DATA} rows; over {LARGE_DATA:,} rows, a holdout of {{percent:g}}% and a refit)"
    ),
}


def pool_table(method: MethodRecord) -> Mapping[str, Any]:
    return method.pool if isinstance(method.pool, Mapping) and "validation" in method.pool else {}


def validation_words(method: MethodRecord) -> str:
    """The rows on which its members were judged, if any."""
    if not (pool := pool_table(method)) or method.validation not in _VALIDATIONS:
        return ""
    again = f", repeated {pool['repeats']} times" if pool.get("repeats", 1) > 1 else ""
    return _VALIDATIONS[method.validation].format(again=again, **pool)


def learner_words(method: MethodRecord, filters_of_job: list[str]) -> str:
    if not method.learners:
        return "Stored predictions"
    parts = [method.learners[0]]
    if method.selector or method.taught_nodes:
        parts = [f"Pool {pool_name(method)}: {counted(len(method.learners), 'learner')}"]
        parts += [counted(method.bags, "bag")] if method.bags else []
        parts += [] if method.validation == "none" else [f"{method.validation} validation"]
    parts += [f"after {options}" for options in method.filters if options not in filters_of_job]
    if method.time_limit:
        parts.append(f"at most {method.time_limit:g} s")
    return ", ".join(parts)


def pool_name(method: MethodRecord) -> str:
    return method.pool_name.removesuffix("-distilled") if method.taught_nodes else method.pool_name


def selector_name(method: MethodRecord) -> str:
    if known := built_in(method.selector):
        return known[0]
    return "distil" if method.taught_nodes else (method.selector or {}).get("code", "")


def tuned(method: MethodRecord) -> Mapping[str, list[object]]:
    return (method.selector or {}).get("tune", {})


def settings(method: MethodRecord, is_regression: bool) -> dict[str, object]:
    """Those that took effect, and not those that a goal, a size or tuning overruled."""
    hidden = {"selector", "revision", "code", "tune", *tuned(method)}
    stated = {key: value for key, value in (method.selector or {}).items() if key not in hidden}
    stated |= given(vote=method.vote, max_nodes=method.taught_nodes)
    goal, kind = asdict(method.goal) if method.goal else {}, SELECTORS.get(selector_name(method))
    if kind and issubclass(kind, Greedy) and "metric" in stated:
        is_own = is_regression and stated["metric"] != Greedy.metric
        usual = "rmse" if is_regression else stated["metric"]
        stated["metric"] = stated["metric"] if is_own else goal.get("metric") or usual
    if kind and stated.get("size"):
        stated |= {"k": None, "tolerance": None, "max_size": None}
    if is_regression and "vote" in stated:
        stated["vote"] = "average"
    stated |= {f"goal.{name}": value for name, value in goal.items()}
    return given(**stated, label_noise=method.label_noise or None)


def setting_words(method: MethodRecord, is_regression: bool) -> str:
    parts = [f"{key}={value}" for key, value in settings(method, is_regression).items()]
    parts += [f"{key} tuned over {', '.join(map(str, one))}" for key, one in tuned(method).items()]
    return ", ".join(parts)
