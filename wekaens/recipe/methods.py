"""From a recipe to a method: the pool, selector and goal that its words stand for."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass, replace
from functools import cached_property, partial
from typing import Any

from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError, WrongTaskError, option, unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.parameters import (
    NodeBudget,
    Task,
    Vote,
    checked,
    field_names,
    given,
    only,
    picked,
)
from wekaens.core.combiner import Combiner
from wekaens.core.features import Features
from wekaens.core.goal import Goal
from wekaens.core.predictions import Predictions
from wekaens.metrics.scored import Scored
from wekaens.options.recipe import MethodOptions, Recipe
from wekaens.recipe.grids import flat_grid, mixes
from wekaens.recipe.pool import (
    Pool,
    PoolTables,
    best_features_filter,
    is_python_name,
    make_pool,
    pool_table,
    with_base,
)
from wekaens.selection.auto import Auto
from wekaens.selection.baselines import Alone
from wekaens.selection.catalogue import (
    SELECTORS,
    check_budgets,
    make_selector,
    name_of,
    run_selector,
    selector_class,
    selector_identity,
    selector_names,
    selector_parameters,
)
from wekaens.selection.cross_fitting import cross_fitted
from wekaens.selection.greedy import Greedy
from wekaens.selection.selector import Selector

TUNING_FOLDS = 3  # each value costs so many selections
_JAVA_CLASS = re.compile(r"weka\.|[a-z]\w*(\.\w+)*\.[A-Z]\w*( |$)")
BASELINES = {
    "j48": "weka.classifiers.trees.J48",
    "smo": "weka.classifiers.functions.SMO",
    "naive-bayes": "weka.classifiers.bayes.NaiveBayes",
    "logistic": "weka.classifiers.functions.Logistic",
    "random-forest": "weka.classifiers.trees.RandomForest",
    "bagging": "weka.classifiers.meta.Bagging",
    "adaboost": "weka.classifiers.meta.AdaBoostM1",
    "m5p": "weka.classifiers.trees.M5P",
    "linear": "weka.classifiers.functions.LinearRegression",
}
_ONLY_NUMBERS, _ONLY_CLASSES = (
    ("m5p", "linear"),
    ("j48", "smo", "naive-bayes", "logistic", "adaboost"),
)


@dataclass(frozen=True, kw_only=True)
class Method:
    """A pool and a selector. A single learner is a pool of one."""

    name: str
    # With the selector's parameters and the pool spelt out, so that it needs no other file.
    recipe: Recipe
    selector: Selector
    pool_name: str
    # With every filter, and the time limit.
    pool: Pool
    goal: Goal | None
    # In a grid: the name of the method that it is a case of, and each varied key's value.
    family: str = ""
    varied: Mapping[str, object] = field(default_factory=dict)
    # What the user should know of how their words were taken.
    notices: tuple[Notice, ...] = ()
    # The selector with each mix of the tuned values.
    rivals: tuple[tuple[Mapping[str, object], Selector], ...] = ()

    @property
    def task(self) -> Task:
        return "regression" if self.recipe.is_regression else "classification"

    @property
    def vote(self) -> Vote | None:
        """The vote that was asked of a selector that has no parameter for it."""
        return None if "vote" in self.recipe.parameters else self.recipe.vote

    @cached_property
    def identity(self) -> dict[str, Any] | None:
        identity = selector_identity(self.selector)
        return identity | {"tune": self.recipe.tune} if identity and self.rivals else identity

    def choose(
        self, validation: Predictions, seed: int, features: Callable[[], Features | None]
    ) -> Combiner:
        if self.selector.needs_features:
            validation = replace(validation, features=features())
        return self._choose(validation, seed)

    def cross_fitted(self, validation: Predictions, seed: int, groups: Ints | None) -> Scored:
        return cross_fitted(validation, partial(self._choose, seed=seed, cross_fits=False), groups)

    def _choose(self, validation: Predictions, seed: int, cross_fits: bool = True) -> Combiner:
        tuned, selector = dict[str, object](), self.selector
        if self.rivals:
            merits = [self._merit(rival, validation, seed) for _, rival in self.rivals]
            values, selector = self.rivals[merits.index(max(merits))]
            tuned.update(values)
        combiner = run_selector(selector, validation, seed, self.goal, self.vote, cross_fits)
        return replace(combiner, tuned=tuned) if tuned else combiner

    def _merit(self, selector: Selector, validation: Predictions, seed: int) -> float:
        """For the goal, on validation rows that did not choose the members."""
        goal = Goal(metric=self.goal.metric) if self.goal and self.goal.metric else validation.goal
        choose = partial(run_selector, selector, seed=seed, vote=self.vote)
        aimed = replace(validation, goal=goal)
        if selector.needs_features:  # it leaves each row out by itself
            return aimed.merit(choose(aimed))
        answers = cross_fitted(aimed, choose, count=TUNING_FOLDS)
        return aimed.merit_of(aimed.on_all_rows(answers.outcome))


@dataclass(frozen=True, kw_only=True)
class Distil:
    """The parameters of `distil`. It reads trees and features, and so is no selector."""

    max_nodes: NodeBudget = 0.03


def used_by(recipe: Recipe) -> Any:
    """The selector or learner behind a method's name."""
    return recipe.parameters.get("use", recipe.method)


def is_single_learner(recipe: Recipe) -> bool:
    use = used_by(recipe)
    is_weka = isinstance(use, str) and (use in BASELINES or bool(_JAVA_CLASS.match(use)))
    return is_weka or hasattr(use, "fit") or bool(recipe.parameters.keys() & {"weka", "python"})


def own_parameters(recipe: Recipe) -> list[str]:
    """Give the keys that belong to the selector itself, even if an option has that name."""
    if is_single_learner(recipe):
        return []
    use = used_by(recipe)
    if use == "distil":
        return field_names(Distil)
    if isinstance(use, str) and not (use in SELECTORS or ":" in use or use in selector_names()):
        raise unknown("method", use, [*selector_names(), "distil", *BASELINES])
    kind = selector_class(use) if isinstance(use, str) else use
    lacking = ("pool", *getattr(kind, "lacks", ()))
    return [key for key in field_names(kind) if key not in lacking] if is_dataclass(kind) else []


def merged(recipe: Recipe, name: str) -> Recipe:
    """Move the options that a method's table holds into their fields, where the table wins."""
    general = set(field_names(MethodOptions)) - set(own_parameters(recipe))
    table = with_parameters(given(pool=recipe.pool), recipe.parameters)
    changes = {key: table.pop(key) for key in general & table.keys()}
    changes |= {"method": table.pop("use", recipe.method), "parameters": table}
    return checked(Recipe, vars(picked(Recipe, recipe)) | changes, f"Method {name!r}")


def make_method(asked: Recipe, pools: PoolTables | None = None, name: str = "") -> Method:
    """`pools` are those that a job defines."""
    name = name or (asked.method if isinstance(asked.method, str) else type(asked.method).__name__)
    recipe, notices = merged(asked, name), []
    if asked.goal not in (None, recipe.goal):
        notices.append(notice("goal-replaced", goal=recipe.goal, metric=asked.goal))
    goal = goal_of(recipe, name)
    recipe = replace(recipe, tune=flat_grid(recipe.tune, "tune"))
    for key in recipe.tune.keys() - set(own_parameters(recipe)):
        raise unknown(f"parameter of {name} to tune", key, own_parameters(recipe))
    make = _single_learner if is_single_learner(recipe) else _selective
    make = _distilled if recipe.method == "distil" else make
    recipe, selector, pool_name, pool = make(name, recipe, pools or {}, notices)
    if goal and goal.may_set_threshold and not pool.validates_on_unseen_rows:
        # A threshold that suits rows which the members have seen would suit no others.
        pool = pool.validated_out_of_fold()
    tuned = mixes(recipe.tune, f"The tuning of {name!r}") if recipe.tune else []
    if tuned and not pool.validates_on_unseen_rows:
        notices.append(notice("tuned-on-seen-rows", method=name))
    last = [best_features_filter(recipe.select_features)] if recipe.select_features else []
    filters = (*recipe.filters, *pool.filters, *last)
    return Method(
        name=name,
        recipe=recipe,
        selector=selector,
        pool_name=pool_name,
        pool=replace(pool, filters=filters, time_limit=recipe.time_limit or pool.time_limit),
        goal=goal,
        notices=tuple(notices),
        rivals=tuple((values, make_selector(selector, values)) for values in tuned),
    )


def goal_of(recipe: Recipe, name: str = "") -> Goal | None:
    if recipe.is_regression and recipe.label_noise:
        raise WrongTaskError(f"Method {name!r}: Label noise needs classes. Remove it.")
    if recipe.is_regression and recipe.vote == "majority":
        raise WrongTaskError(f"Method {name!r}: A majority vote needs classes. Remove it.")
    stated = given(metric=recipe.goal, min_sensitivity=recipe.min_sensitivity, cost=recipe.cost)
    if not stated:
        return None
    goal = checked(Goal, stated, f"Method {name!r}")
    goal.check_suits(recipe.is_regression)
    return goal


# The recipe spelt out, its selector, and its pool with the name that it goes by.
Parts = tuple[Recipe, Selector, str, Pool]


def _single_learner(name: str, recipe: Recipe, pools: PoolTables, notices: list[Notice]) -> Parts:
    table = dict(recipe.parameters)
    use = table.pop("weka", None) or table.pop("python", recipe.method)
    if recipe.is_regression and use in _ONLY_CLASSES:
        raise WrongTaskError(
            f"{use} needs classes. For regression, use m5p, linear or random-forest."
        )
    if not recipe.is_regression and use in _ONLY_NUMBERS:
        raise WrongTaskError(f"{use} predicts numbers. Use {option('task', 'regression')}.")
    learner = BASELINES.get(use, use) if isinstance(use, str) else use
    if not isinstance(learner, str) or is_python_name(learner):
        own = {key: table.pop(key) for key in ("parameters", "scale") if key in table}
        learner = {"python": learner, **own}
    if table:
        raise InputError(
            f"Method {name!r} is one learner, and takes no {next(iter(table))!r}."
            " Put its options in an option string, such as 'weka.classifiers.trees.J48 -C 0.1'."
        )
    if recipe.pool is not None:
        _pool(recipe, "auto", pools)  # a misspelt one is refused all the same
        notices.append(notice("pool-unused", method=name))
    pool = make_pool(name, {"learners": [learner], "validation": "none"})
    [only_learner] = pool.learners
    if only_learner.weka is None:
        use, table = name, only(only_learner.as_table(), ["python", "parameters", "scale"])
    spelt_out = replace(recipe, method=use, parameters=table, pool=None)
    return spelt_out, Alone(), only_learner.title, pool


def _distilled(name: str, recipe: Recipe, pools: PoolTables, notices: list[Notice]) -> Parts:
    """One forest, which its pool teaches. So the pool needs no validation of its own."""
    if recipe.tune:
        raise InputError(f"{name} has no validation rows to tune on. Use {option('vary')}.")
    own = checked(Distil, recipe.parameters, f"Method {name!r}")
    pool_name, pool = _pool(recipe, "forest", pools)
    table = pool.as_table()
    unvalidated = {} if pool.is_swept else {"validation": "none", "refit": False}
    teacher = table | unvalidated | {"filters": (), "race": False}
    forest = {"weka": BASELINES["random-forest"], "name": "TaughtForest", "teacher": teacher}
    lone = {"learners": [forest | vars(own)], "validation": "none", "filters": pool.filters}
    return (
        replace(recipe, parameters=vars(own), pool=table),
        Alone(),
        f"{pool_name}-distilled",
        make_pool(name, lone),
    )


def _selective(name: str, recipe: Recipe, pools: PoolTables, notices: list[Notice]) -> Parts:
    vote = given(vote=recipe.vote) if "vote" in own_parameters(recipe) else {}
    selector = make_selector(recipe.method, vote | recipe.parameters)
    selector.check_suits(recipe.is_regression)
    pool_name, pool = _pool(recipe, selector.default_pool, pools)
    if pool.sampler == "adaboost" and recipe.is_regression:
        raise WrongTaskError(f"The pool {pool_name!r} needs classes. For regression, use bagged.")
    if pool.validation == "none":
        raise InputError(
            f"Pool {pool_name!r} has no validation rows to select on. Choose a scheme."
        )
    selector.check_pool_size(pool.size)
    check_budgets(selector)
    size = 0 if selector.ranks else selector.budget("size") or 0
    if size > pool.size:
        raise InputError(
            f"size is {size}, but the pool {pool_name!r} has {pool.size} members. Lower it."
        )
    if isinstance(selector, Auto) and selector.tolerance is None:
        selector = replace(selector, tolerance=pool.tolerance)
    bounds = ("max_bytes", "max_nodes")
    if size or any(getattr(selector, key, None) or key in recipe.tune for key in bounds):
        pool = replace(pool, race=False)  # which might leave too few members, or only large ones
    keys = set(recipe.pool) if isinstance(recipe.pool, Mapping) else set()
    if "learners" in keys and not keys & {"validation", "use", "base"}:
        notices.append(notice("table-of-learners").about(name))
    aims = {recipe.goal, selector.metric} if isinstance(selector, Greedy) else set()
    if len(aims - {None, Greedy.metric}) > 1:
        notices.append(notice("goal-and-metric").about(name))
    spelt_out = replace(
        recipe,
        method=name_of(selector),
        parameters=selector_parameters(selector),
        pool=pool.as_table(),
    )
    return spelt_out, selector, pool_name, pool


def _pool(recipe: Recipe, default: str, pools: PoolTables) -> tuple[str, Pool]:
    """Make a pool by name, or from a table of changes to the pool that it would otherwise `use`."""
    changes = as_pool_table(recipe.pool or {})
    stands_alone = "use" not in changes and ("learners" in changes or "base" in changes)
    name = str(changes.pop("use", default))
    start = {} if stands_alone else pool_table(name, pools, recipe.is_regression)
    if "learners" in changes:  # a race suits the learners that it was tuned for
        start.pop("race", None)
    return name, make_pool(name, start | with_base(changes, recipe.is_regression))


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
