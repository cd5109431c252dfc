"""A method is a pool with a selector, or one Weka learner alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekaens.core.errors import InputError, unknown
from wekaens.selection.catalogue import SELECTORS, make_selector, selector_names
from wekaens.selection.selector import Selector
from wekaens.training.pool import POOL_FILES, Learner, Pool, make_pool

BASELINES = {
    "j48": "weka.classifiers.trees.J48",
    "smo": "weka.classifiers.functions.SMO",
    "naive-bayes": "weka.classifiers.bayes.NaiveBayes",
    "random-forest": "weka.classifiers.trees.RandomForest",
    "bagging": "weka.classifiers.meta.Bagging",
    "adaboost": "weka.classifiers.meta.AdaBoostM1",
}
_OWN_POOLS = {"hsdu": "hsdu", "auto": "varied"}

PoolTables = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Method:
    name: str
    pool_name: str
    pool: Pool
    selector: Selector | None


def default_pool(selector_name: str) -> str:
    return _OWN_POOLS.get(selector_name, "bagged")


def is_single_learner(name: str, table: Mapping[str, Any]) -> bool:
    use = str(table.get("use", name))
    return "weka" in table or use in BASELINES or use.startswith("weka.")


def make_method(
    name: str, table: Mapping[str, Any], pools: PoolTables, folder: Path | None = None
) -> Method:
    """A method from a job file's table: `weka` or `use`, `pool`, and the selector's parameters."""
    parameters = dict(table)
    use = str(parameters.pop("weka", None) or parameters.pop("use", name))
    if is_single_learner(name, table):
        if parameters:
            raise InputError(
                f"Method {name!r} is one Weka learner, and takes no {next(iter(parameters))!r}."
                " Put its options in an option string, such as 'weka.classifiers.trees.J48 -C 0.1'."
            )
        learner = Learner(weka=BASELINES.get(use, use))
        return Method(name, learner.title, Pool(learners=(learner,), validation="none"), None)
    if use not in SELECTORS and ":" not in use and use not in selector_names():
        raise unknown("method", use, [*selector_names(), *BASELINES])
    pool_name, pool = _pool(parameters.pop("pool", default_pool(use)), use, pools)
    if pool.validation == "none":
        raise InputError(
            f"Pool {pool_name!r} has no validation rows to select on. Choose a scheme."
        )
    selector = make_selector(use, parameters, folder)
    selector.check_pool_size(pool.size)
    return Method(name, pool_name, pool, selector)


def _pool(choice: object, selector_name: str, pools: PoolTables) -> tuple[str, Pool]:
    """A pool by name, or a table of changes to the selector's own pool."""
    if isinstance(choice, Mapping):
        name = default_pool(selector_name)
        return name, make_pool(name, choice)
    name = str(choice)
    if name not in pools and name not in POOL_FILES:
        raise unknown("pool", name, [*pools, *POOL_FILES])
    return name, make_pool(name, pools.get(name, {}))
