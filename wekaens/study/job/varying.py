"""A grid of methods: each one with every mix of the varied values that apply to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from wekaens.base.errors import InputError, WrongTaskError
from wekaens.base.parameters import checked, field_names
from wekaens.options.recipe import MethodOptions, Recipe
from wekaens.options.verbs import JobOptions
from wekaens.recipe.grids import check_keys, mixes, own_part
from wekaens.recipe.methods import (
    Distil,
    Method,
    as_pool_table,
    is_single_learner,
    make_method,
    merged,
    own_parameters,
    used_by,
    with_parameters,
)
from wekaens.recipe.pool import Pool

# Varied keys that change the problem or the budget. Methods are compared only within one.
BUDGETS = ("max_size", "max_bytes", "size", "max_nodes")
CONDITIONS = ("label_noise", *BUDGETS)


def varied_methods(
    recipes: Sequence[tuple[str, Recipe]], options: JobOptions
) -> tuple[list[Method], dict[str, str]]:
    """With the task `any`, a method is left out of the task that it does not suit.

    For each task, it also gives the first such cause.
    """
    check_keys("vary", options.vary, {name: _keys_of(recipe) for name, recipe in recipes})
    check_keys("tune", options.tune, {name: own_parameters(recipe) for name, recipe in recipes})
    methods, refused, causes = list[Method](), set[str](), dict[str, str]()
    for name, recipe in recipes:
        try:
            methods += list(_cases(name, recipe, options))
        except WrongTaskError as error:
            if options.task != "any" or name in refused:
                raise
            refused.add(name)
            causes.setdefault(str(recipe.task), str(error))
    return methods, causes


def _cases(name: str, recipe: Recipe, options: JobOptions) -> Iterator[Method]:
    tuned = own_part(options.tune, name, own_parameters(recipe))
    grid = own_part(options.vary, name, _keys_of(recipe))
    for varied in mixes(grid, f"The grid of {name!r}"):
        if "max_nodes" in varied:
            varied["max_nodes"] = checked(Distil, {"max_nodes": varied["max_nodes"]}).max_nodes
        # A varied pool keeps the changes that the method makes to its own.
        changes = {"pool.use" if key == "pool" else key: varied[key] for key in varied}
        if (
            used_by(recipe) == "random"
            and varied.keys() & BUDGETS
            and "k" not in recipe.parameters | grid | tuned
        ):
            changes["k"] = None
        case = merged(replace(recipe, parameters=with_parameters(recipe.parameters, changes)), name)
        method = make_method(replace(case, tune=case.tune | tuned), options.pools, name)
        for key in varied.keys() & method.recipe.tune.keys():
            raise InputError(f"{key} of {name} is both varied and tuned. Remove one.")
        yield replace(method, name=case_name(name, varied), family=name, varied=varied)


def case_name(family: str, varied: Mapping[str, object]) -> str:
    values = ",".join(f"{key}={value}" for key, value in varied.items())
    return f"{family}[{values}]" if varied else family


def rival_name(family: str, varied: Mapping[str, object]) -> str:
    """Give a case's name without its condition."""
    return case_name(family, {key: varied[key] for key in varied if key not in CONDITIONS})


def _keys_of(recipe: Recipe) -> list[str]:
    general = [key for key in field_names(MethodOptions) if key != "tune"]
    if is_single_learner(recipe):
        return [key for key in general if key not in ("pool", "vote")]
    of_pool = [f"pool.{key}" for key in field_names(Pool)]
    # `all` stays the whole pool, to compare the others with.
    own = [key for key in own_parameters(recipe) if used_by(recipe) != "all" or key not in BUDGETS]
    return [*own, *general, *of_pool]


def whole_forests(recipes: Mapping[str, Recipe]) -> dict[str, Recipe]:
    """The pool that teaches `distil`, as a method to compare it with, unless the job has that."""
    plain = [
        merged(one, name) for name, one in recipes.items() if used_by(one) in ("distil", "all")
    ]
    pools = [one.pool for one in plain if one.method == "all"]
    pools += ["forest" for one in recipes.values() if used_by(one) == "random-forest"]
    whole: dict[str, Recipe] = {}
    for recipe in plain:
        if recipe.method == "distil" and (pool := recipe.pool or "forest") not in pools:
            table = as_pool_table(pool)
            table = table if table.keys() & {"learners", "base"} else {"use": "forest"} | table
            name = "whole-forest" + f"-{len(whole) + 1}" * bool(whole)
            whole[name] = replace(recipe, method="all", parameters={}, pool=table)
            pools.append(pool)
    return {name: recipe for name, recipe in whole.items() if name not in recipes}
