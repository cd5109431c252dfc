"""A method is a pool and a selector. A single learner is a pool of one."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from wekaens.core import user_code
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Header
from wekaens.core.errors import InputError, unknown
from wekaens.core.features import Features
from wekaens.core.goal import Goal
from wekaens.core.parameters import NoisePercent, Positive, checked, given
from wekaens.core.predictions import Predictions
from wekaens.core.voting import Vote
from wekaens.recipe.pool import (
    Pool,
    PoolTables,
    best_features_filter,
    is_python_name,
    make_pool,
    pool_table,
    with_base,
)
from wekaens.selection.baselines import Alone
from wekaens.selection.catalogue import (
    SELECTORS,
    make_selector,
    name_of,
    run_selector,
    selector_class,
    selector_identity,
    selector_names,
)
from wekaens.selection.selector import Selector

_JAVA_CLASS = re.compile(r"weka\.|[a-z]\w*(\.\w+)*\.[A-Z]\w*( |$)")
BASELINES = {
    "j48": "weka.classifiers.trees.J48",
    "smo": "weka.classifiers.functions.SMO",
    "naive-bayes": "weka.classifiers.bayes.NaiveBayes",
    "random-forest": "weka.classifiers.trees.RandomForest",
    "bagging": "weka.classifiers.meta.Bagging",
    "adaboost": "weka.classifiers.meta.AdaBoostM1",
    "m5p": "weka.classifiers.trees.M5P",
    "linear": "weka.classifiers.functions.LinearRegression",
}
_ONLY_NUMBERS, _ONLY_CLASSES = ("m5p", "linear"), ("j48", "smo", "naive-bayes", "adaboost")


@dataclass(frozen=True)
class Method:
    name: str
    # The name of its selector, or its one learner's options.
    use: str
    pool_name: str
    pool: Pool
    selector: Selector
    goal: Goal | None = None
    # For a selector that has no parameter of this name.
    vote: Vote | None = None
    # The percent of training labels that a run makes wrong on purpose.
    label_noise: float = 0.0
    # In a grid: the name of the method that it is a case of, and each varied key's value.
    family: str | None = None
    varied: Mapping[str, Any] = field(default_factory=dict)

    def choose(
        self, validation: Predictions, seed: int, features: Callable[[], Features | None]
    ) -> Combiner:
        if self.selector.needs_features:
            validation = replace(validation, features=features())
        return run_selector(self.selector, validation, seed, self.goal, self.vote)

    def for_data(self, header: Header) -> "Method":
        if self.goal:
            self.goal.check(header.positive)
        pool = self.pool.for_columns(header)
        return self if pool is self.pool else replace(self, pool=pool)

    @cached_property
    def selector_identity(self) -> dict[str, Any] | None:
        return selector_identity(self.selector)


@dataclass(frozen=True, kw_only=True)
class Shared:
    """What a job says of all its methods."""

    pools: PoolTables = field(default_factory=dict)
    filters: Sequence[str] = ()
    select_features: int | None = None
    is_regression: bool = False
    # For methods that do not say.
    vote: Vote | None = None
    label_noise: float = 0.0
    # Where a user's modules are.
    folder: Path | None = None


def is_single_learner(name: str, table: Mapping[str, Any]) -> bool:
    use = table.get("use", name)
    return (
        "weka" in table
        or "python" in table
        or hasattr(use, "fit")
        or (isinstance(use, str) and (use in BASELINES or bool(_JAVA_CLASS.match(use))))
    )


def make_method(name: str, table: Mapping[str, Any], shared: Shared) -> Method:
    """A method from a job file's table: `weka` or `use`, `pool`, and the selector's parameters."""
    parameters = dict(table)
    user_code.search_in(shared.folder)
    # An estimator has no truth value to go by.
    given_as = [parameters.pop(key) for key in ("weka", "python", "use") if key in parameters]
    use = given_as[0] if given_as else name
    # A user's selector may have parameters of these names, and then keeps them.
    own = () if is_single_learner(name, table) else own_parameters(use, shared)
    goal = _goal(name, parameters, own)
    if shared.vote and own:
        parameters.setdefault("vote", shared.vote)
    general = {
        key: parameters.pop(key)
        for key in ("vote", "label_noise", "time_limit")
        if key in parameters and key not in own
    }
    extras = checked(_Extras, {"label_noise": shared.label_noise} | general, f"Method {name!r}")
    _check_suits(name, use, goal, extras, shared.is_regression)
    if is_single_learner(name, table):
        method = _single_learner(name, use, parameters)
    else:
        method = _selective(name, use, parameters, shared)
    pool = method.pool
    if goal and goal.may_set_threshold and not pool.validates_on_unseen_rows:
        # A threshold that suits rows which the members have seen would suit no others.
        pool = pool.validated_out_of_fold()
    last = [best_features_filter(shared.select_features)] if shared.select_features else []
    pool = replace(
        pool,
        filters=(*shared.filters, *pool.filters, *last),
        time_limit=extras.time_limit or pool.time_limit,
    )
    vote = extras.vote if own else None  # one learner has nobody to vote with
    return replace(method, pool=pool, goal=goal, vote=vote, label_noise=extras.label_noise)


@dataclass(frozen=True, kw_only=True)
class _Extras:
    vote: Vote | None = None
    label_noise: NoisePercent = 0.0
    time_limit: Positive | None = None


def _check_suits(
    name: str, use: Any, goal: Goal | None, extras: _Extras, is_regression: bool
) -> None:
    if goal:
        goal.check_suits(is_regression)
    if is_regression and (extras.vote == "majority" or extras.label_noise):
        raise InputError(f"Method {name!r}: A majority vote and label noise need classes.")
    if is_regression and use in _ONLY_CLASSES:
        raise InputError(f"{use} needs classes. For regression, use m5p, linear or random-forest.")
    if not is_regression and use in _ONLY_NUMBERS:
        raise InputError(f"{use} predicts numbers. Add --task regression.")


def own_parameters(use: Any, shared: Shared) -> list[str]:
    if isinstance(use, str) and not (use in SELECTORS or ":" in use or use in selector_names()):
        raise unknown("method", use, [*selector_names(), *BASELINES])
    kind = selector_class(use, shared.folder) if isinstance(use, str) else use
    return [one.name for one in fields(kind)] if is_dataclass(kind) else []


def _goal(name: str, parameters: dict[str, Any], own: Collection[str]) -> Goal | None:
    """Takes its keys out of the parameters."""
    keys = {"metric": "goal", "min_sensitivity": "min_sensitivity", "cost": "cost"}
    stated = given(
        **{field: parameters.pop(key, None) for field, key in keys.items() if key not in own}
    )
    return checked(Goal, stated, f"Method {name!r}") if stated else None


def _single_learner(name: str, use: Any, parameters: dict[str, Any]) -> Method:
    learner = BASELINES.get(use, use) if isinstance(use, str) else use
    if not isinstance(learner, str) or is_python_name(learner):
        own = {key: parameters.pop(key) for key in ("parameters", "scale") if key in parameters}
        learner = {"python": learner, **own}
    if parameters:
        raise InputError(
            f"Method {name!r} is one learner, and takes no {next(iter(parameters))!r}."
            " Put its options in an option string, such as 'weka.classifiers.trees.J48 -C 0.1'."
        )
    pool = make_pool(name, {"learners": [learner], "validation": "none"})
    return Method(name, str(use), pool.learners[0].title, pool, Alone())


def _selective(name: str, use: Any, parameters: dict[str, Any], shared: Shared) -> Method:
    choice = parameters.pop("pool", {})
    selector = make_selector(use, parameters, shared.folder)
    selector.check_suits(shared.is_regression)
    pool_name, pool = _pool(choice, selector.default_pool, shared)
    if pool.validation == "none":
        raise InputError(
            f"Pool {pool_name!r} has no validation rows to select on. Choose a scheme."
        )
    selector.check_pool_size(pool.size)
    return Method(name, name_of(selector), pool_name, pool, selector)


def _pool(choice: object, default: str, shared: Shared) -> tuple[str, Pool]:
    """A pool by name, or a table of changes to the pool that it would otherwise `use`."""
    changes, pools = as_pool_table(choice), shared.pools
    if default == "auto" and "varied" in pools and "auto" not in pools:
        default = "varied"  # which `auto` used in release 0.1, and this job has changed for it
    stands_alone = "use" not in changes and ("learners" in changes or "base" in changes)
    name = str(changes.pop("use", default))
    start = {} if stands_alone else pool_table(name, pools, shared.is_regression)
    if "learners" in changes:  # a race suits the learners that it was tuned for
        start.pop("race", None)
    return name, make_pool(name, start | with_base(changes, shared.is_regression))


def as_pool_table(choice: object) -> dict[str, Any]:
    if isinstance(choice, list | tuple):
        return {"learners": choice, "validation": "by-size"}
    return dict(choice) if isinstance(choice, Mapping) else {"use": choice}


def with_parameters(table: Mapping[str, Any], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A method's table with more keys. A table for `pool` changes the pool that it has."""
    changed = {**table, **parameters}
    if "pool" in table and isinstance(parameters.get("pool"), Mapping):
        changed["pool"] = as_pool_table(table["pool"]) | parameters["pool"]
    return changed
