"""From a method's name and its table of options to a recipe."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from typing import Any

from wekaens.core.dataset import Problem
from wekaens.core.errors import InputError, unknown
from wekaens.core.goal import Cost, Goal
from wekaens.core.metrics import MetricName
from wekaens.core.parameters import (
    Count,
    NoisePercent,
    Positive,
    SeedNumber,
    Share,
    Texts,
    checked,
    field_names,
    given,
    only,
)
from wekaens.core.voting import Vote
from wekaens.data.options import Roles
from wekaens.recipe.pool import (
    Pool,
    best_features_filter,
    is_python_name,
    make_pool,
    pool_table,
    with_base,
)
from wekaens.recipe.recipe import Recipe
from wekaens.selection.baselines import Alone
from wekaens.selection.catalogue import (
    SELECTORS,
    make_selector,
    name_of,
    selector_class,
    selector_names,
)
from wekaens.selection.greedy import Greedy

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


@dataclass(frozen=True, kw_only=True)
class Options:
    """What any method takes. Each is a key of its table, of a job's top level, and of Python's."""

    pool: Any = None
    goal: MetricName | None = None
    min_sensitivity: Share | None = None
    cost: Cost | None = None
    vote: Vote | None = None
    label_noise: NoisePercent = 0.0
    time_limit: Positive | None = None


@dataclass(frozen=True, kw_only=True)
class Shared(Options):
    """What is said of all methods at once. Its options hold for a method that does not say."""

    task: Problem = "classification"
    seed: SeedNumber = 1
    filters: Texts = ()
    select_features: Count | None = None
    no_digests: bool = False
    pools: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"


def learner_or_selector(name: str, table: Mapping[str, Any]) -> Any:
    return next((table[key] for key in ("weka", "python", "use") if key in table), name)


def is_single_learner(name: str, table: Mapping[str, Any]) -> bool:
    use = learner_or_selector(name, table)
    is_weka = isinstance(use, str) and (use in BASELINES or bool(_JAVA_CLASS.match(use)))
    return is_weka or "weka" in table or "python" in table or hasattr(use, "fit")


def own_parameters(name: str, table: Mapping[str, Any]) -> list[str]:
    """The keys that belong to the selector or learner itself, even if an option has that name."""
    use = learner_or_selector(name, table)
    if is_single_learner(name, table):
        return []
    if isinstance(use, str) and not (use in SELECTORS or ":" in use or use in selector_names()):
        raise unknown("method", use, [*selector_names(), *BASELINES])
    kind = selector_class(use) if isinstance(use, str) else use
    return [key for key in field_names(kind) if key != "pool"] if is_dataclass(kind) else []


def make_recipe(name: str, table: Mapping[str, Any], shared: Shared) -> Recipe:
    """`table` is as in a job file."""
    use, own = learner_or_selector(name, table), own_parameters(name, table)
    general = [key for key in field_names(Options) if key not in own]
    stated = with_parameters(given(**only(vars(shared), general)), only(table, general))
    options = checked(Options, stated, f"Method {name!r}")
    parameters = {k: v for k, v in table.items() if k not in (*general, "weka", "python", "use")}
    if "vote" in own and shared.vote:
        parameters.setdefault("vote", shared.vote)
    goal = _goal(name, options, shared.is_regression)
    _check_suits(name, use, options, shared.is_regression)
    if is_single_learner(name, table):
        recipe = _single_learner(name, use, parameters)
        recipe = replace(recipe, notices=_unused_pool(name, table.get("pool"), shared))
    else:
        recipe = _selective(name, use, parameters, options, shared)
    pool = recipe.pool
    if goal and goal.may_set_threshold and not pool.validates_on_unseen_rows:
        # A threshold that suits rows which the members have seen would suit no others.
        pool = pool.validated_out_of_fold()
    last = [best_features_filter(shared.select_features)] if shared.select_features else []
    return replace(
        recipe,
        pool=replace(
            pool,
            filters=(*shared.filters, *pool.filters, *last),
            time_limit=options.time_limit or pool.time_limit,
        ),
        goal=goal,
        label_noise=options.label_noise,
        seed=shared.seed,
        no_digests=shared.no_digests,
        roles=Roles(task=shared.task),
    )


def _goal(name: str, options: Options, is_regression: bool) -> Goal | None:
    stated = given(metric=options.goal, min_sensitivity=options.min_sensitivity, cost=options.cost)
    if not stated:
        return None
    goal = checked(Goal, stated, f"Method {name!r}")
    goal.check_suits(is_regression)
    return goal


def _check_suits(name: str, use: Any, options: Options, is_regression: bool) -> None:
    if is_regression and (options.vote == "majority" or options.label_noise):
        raise InputError(f"Method {name!r}: A majority vote and label noise need classes.")
    if is_regression and use in _ONLY_CLASSES:
        raise InputError(f"{use} needs classes. For regression, use m5p, linear or random-forest.")
    if not is_regression and use in _ONLY_NUMBERS:
        raise InputError(f"{use} predicts numbers. Use --task regression.")


def _single_learner(name: str, use: Any, parameters: dict[str, Any]) -> Recipe:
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
    title = pool.learners[0].title
    return Recipe(name=name, use=str(use), selector=Alone(), pool_name=title, pool=pool)


def _unused_pool(name: str, choice: object, shared: Shared) -> tuple[str, ...]:
    if choice is None:
        return ()
    _pool(choice, "auto", shared)  # a misspelt one is refused all the same
    return (f"{name} is one learner, so the pool is not used. Name a selector, or no pool.",)


def _selective(
    name: str, use: Any, parameters: dict[str, Any], options: Options, shared: Shared
) -> Recipe:
    selector, notices = make_selector(use, parameters), []
    selector.check_suits(shared.is_regression)
    pool_name, pool = _pool(options.pool or {}, selector.default_pool, shared)
    if pool.validation == "none":
        raise InputError(
            f"Pool {pool_name!r} has no validation rows to select on. Choose a scheme."
        )
    selector.check_pool_size(pool.size)
    keys = set(options.pool) if isinstance(options.pool, Mapping) else set()
    if "learners" in keys and not keys & {"validation", "use", "base"}:
        notices.append(
            f"{name}: A table of learners validates on a holdout, where a plain list validates "
            "out of fold. Give the table a `validation`, to say which you mean."
        )
    aims = {options.goal, selector.metric} if isinstance(selector, Greedy) else set()
    if len(aims - {None, Greedy.metric}) > 1:
        notices.append(
            f"{name}: Its steps follow only one of its goal and its own `metric`. Remove one."
        )
    return Recipe(
        name=name,
        use=name_of(selector),
        selector=selector,
        pool_name=pool_name,
        pool=pool,
        vote=options.vote,
        notices=tuple(notices),
    )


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
    if isinstance(choice, str) and _JAVA_CLASS.match(choice):
        choice = [choice]
    if isinstance(choice, list | tuple):
        return {"learners": choice, "validation": "by-size"}
    return dict(choice) if isinstance(choice, Mapping) else {"use": choice}


def with_parameters(table: Mapping[str, Any], parameters: Mapping[str, Any]) -> dict[str, Any]:
    """A method's table with more keys. `pool.bags`, or a table for `pool`, changes its pool."""
    changed = dict(table)
    for key, value in parameters.items():
        if key.startswith("pool."):
            key, value = "pool", {key.removeprefix("pool."): value}
        if key == "pool" and "pool" in changed and isinstance(value, Mapping):
            value = as_pool_table(changed["pool"]) | dict(value)
        changed[key] = value
    return changed


def overridden_goal(metric: str | None, parameters: Mapping[str, Any]) -> list[str]:
    """A notice for one who gives both."""
    if metric is None or parameters.get("goal", metric) == metric:
        return []
    return [f"The parameter goal={parameters['goal']} takes the place of the metric {metric}."]
