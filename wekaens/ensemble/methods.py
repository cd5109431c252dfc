"""A method is a pool and a selector. A single learner is a pool of one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from wekaens.core.errors import InputError, unknown
from wekaens.ensemble.pool import Pool, PoolTables, make_pool, pool_table, with_base
from wekaens.selection.baselines import Alone
from wekaens.selection.catalogue import SELECTORS, make_selector, selector_identity, selector_names
from wekaens.selection.selector import Selector

BASELINES = {
    "j48": "weka.classifiers.trees.J48",
    "smo": "weka.classifiers.functions.SMO",
    "naive-bayes": "weka.classifiers.bayes.NaiveBayes",
    "random-forest": "weka.classifiers.trees.RandomForest",
    "bagging": "weka.classifiers.meta.Bagging",
    "adaboost": "weka.classifiers.meta.AdaBoostM1",
}


@dataclass(frozen=True)
class Method:
    name: str
    # The name of its selector, or its one learner's options.
    use: str
    pool_name: str
    pool: Pool
    selector: Selector

    @cached_property
    def selector_identity(self) -> dict[str, Any] | None:
        return selector_identity(self.selector)


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What a job says of all its methods."""

    pools: PoolTables = field(default_factory=dict)
    filters: Sequence[str] = ()
    # Where a user's modules are.
    folder: Path | None = None


def is_single_learner(name: str, table: Mapping[str, Any]) -> bool:
    use = table.get("use", name)
    return "weka" in table or (isinstance(use, str) and (use in BASELINES or use[:5] == "weka."))


def make_method(name: str, table: Mapping[str, Any], shared: Shared) -> Method:
    """A method from a job file's table: `weka` or `use`, `pool`, and the selector's parameters."""
    parameters = dict(table)
    use = parameters.pop("weka", None) or parameters.pop("use", name)
    if is_single_learner(name, table):
        method = _single_learner(name, str(use), parameters)
    else:
        method = _selective(name, use, parameters, shared)
    pool = replace(method.pool, filters=(*shared.filters, *method.pool.filters))
    return replace(method, pool=pool)


def _single_learner(name: str, use: str, parameters: Mapping[str, Any]) -> Method:
    if parameters:
        raise InputError(
            f"Method {name!r} is one Weka learner, and takes no {next(iter(parameters))!r}."
            " Put its options in an option string, such as 'weka.classifiers.trees.J48 -C 0.1'."
        )
    pool = make_pool(name, {"learners": [BASELINES.get(use, use)], "validation": "none"})
    return Method(name, use, pool.learners[0].title, pool, Alone())


def _selective(name: str, use: Any, parameters: dict[str, Any], shared: Shared) -> Method:
    if isinstance(use, str) and not (use in SELECTORS or ":" in use or use in selector_names()):
        raise unknown("method", use, [*selector_names(), *BASELINES])
    choice = parameters.pop("pool", {})
    selector = make_selector(use, parameters, shared.folder)
    pool_name, pool = _pool(choice, selector.default_pool, shared.pools)
    if pool.validation == "none":
        raise InputError(
            f"Pool {pool_name!r} has no validation rows to select on. Choose a scheme."
        )
    selector.check_pool_size(pool.size)
    if not isinstance(use, str):
        use = f"{type(selector).__module__}:{type(selector).__qualname__}"
    return Method(name, use, pool_name, pool, selector)


def _pool(choice: object, default: str, pools: PoolTables) -> tuple[str, Pool]:
    """A pool by name, or a table of changes to the pool that it would otherwise `use`."""
    changes = dict(choice) if isinstance(choice, Mapping) else {"use": choice}
    stands_alone = "use" not in changes and ("learners" in changes or "base" in changes)
    name = str(changes.pop("use", default))
    start = {} if stands_alone else pool_table(name, pools)
    return name, make_pool(name, start | with_base(changes))
