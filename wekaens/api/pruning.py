"""Pruning a model that Weka or scikit-learn trained."""

import copy
import secrets
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from wekaens.base.errors import InputError, option
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import checked, field_names, given, only
from wekaens.bridge.export import RELATION
from wekaens.bridge.queue import new_runner
from wekaens.data.folders import locate, path_or_frame
from wekaens.data.writers.outputs import check_ending
from wekaens.options.clashes import refuse_clashes
from wekaens.options.verbs import PruneOptions
from wekaens.pruning.of_weka import WekaEnsemble
from wekaens.pruning.pruning import Pruning, prune_and_measure, prune_in_place
from wekaens.selection.selector import Selector
from wekaens.store.atomic import check_replaceable, write_bytes


def prune(
    forest: Any,
    X: Any,
    y: ArrayLike | None = None,
    method: str | Selector | None = None,
    max_size: int | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    seed: int | None = 1,
    out: str | PathLike[str] | None = None,
    max_nodes: float | str | None = None,
    test: Any = None,
    with_report: bool = False,
    **parameters: Any,
) -> Any:
    """Make a fitted forest smaller: teach a few small trees its answers, or keep its best trees.

    Parameters
    ----------
    forest : scikit-learn's random forest, extra trees or bagging; or the path of a Weka model
        It may stand in a pipeline or a search, and is left as it was. Only Weka's needs a JVM.
    X, y
        With `max_nodes`, any rows will do, the training rows too, and y is not needed. To keep
        whole trees, give rows that the forest was not trained on. For a Weka model, X is a path
        or a DataFrame, and there is no y.
    method : str or Selector, optional
        Any that keeps a fixed subset. By default trees are added one by one, for the Brier score
        or the RMSE.
    max_size : int, optional
        The most trees to keep.
    sample_weight : array of shape (rows,), optional
    seed : int, optional
    out : path
        Where a pruned Weka model is written.
    max_nodes : float or int, optional
        A share of the forest's nodes, such as 0.03, or a count. With no `method`, new trees are
        taught within this budget.
    test : (X, y), or for a Weka model a path or DataFrame, optional
        Unseen rows, on which both models are scored.
    with_report : bool
        For scikit-learn: return what was measured too. `test` implies it.
    **parameters
        The selector's.

    Returns
    -------
    A model of the same class, which needs nothing of wekaens to be used or unpickled; or that and
    a report. For a Weka model it is the report alone. That has `.members`, `.nodes`, `.file_bytes`,
    `.seconds_a_row` and `.score`, each before and after, and `.agreement`, `.interval` and
    `.random_score`.

    Examples
    --------
    >>> import wekaens
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = RandomForestClassifier(random_state=0).fit(X[::2], y[::2])
    >>> wekaens.prune(forest, X[1::2], y[1::2], max_size=8).n_estimators <= 8
    True
    >>> small = wekaens.prune(forest, X[::2], max_nodes=0.03)
    >>> sum(tree.tree_.node_count for tree in small) < 40, small.score(X[1::2], y[1::2]) > 0.9
    (True, True)
    """
    flags = only(parameters, field_names(PruneOptions))
    options = {"parameters": {key: parameters[key] for key in parameters.keys() - flags}} | flags
    options |= given(method=method, max_size=max_size, max_nodes=max_nodes)
    options["seed"] = secrets.randbits(31) if seed is None else seed
    if isinstance(forest, str | PathLike):
        if out is None or y is not None or sample_weight is not None:
            raise InputError("A Weka model takes one table with its class, and needs `out`.")
        return prune_weka_model(forest, X, out, test=test, **options)
    from wekaens.pruning.of_sklearn import SklearnEnsemble  # scikit-learn is slow to import

    asked = _checked(options)
    trained = SklearnEnsemble(forest, asked.teaches)
    if out is not None or (y is None and not asked.teaches):
        raise InputError(
            "A scikit-learn model takes X and y, and is returned. Give y, and no `out`."
        )
    unseen = None if test is None else trained.rows(*test)
    rows = trained.rows(X, y, sample_weight)
    with threadpool_limits(1):
        if with_report or test is not None:
            found = prune_and_measure(trained, rows, unseen, asked)
            return copy.deepcopy(trained.model), found
        prune_in_place(trained, rows, asked)
    return copy.deepcopy(trained.model)


def _checked(options: dict[str, Any]) -> PruneOptions:
    asked = checked(PruneOptions, given(**options))
    refuse_clashes(vars(asked))
    return asked


def prune_weka_model(model: Any, data: Any, out: Any, **options: Any) -> Pruning:
    asked, path, out = _checked(options), locate(model), Path(out)
    check_ending(out, (".model",))
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the model itself. Choose another {option('out')}.")
    check_replaceable(out, RELATION.encode())
    with new_runner(asked.threads, asked.heap) as runner, threadpool_limits(1):
        trained = WekaEnsemble(path, asked, runner)
        rows = trained.rows(path_or_frame(data), needs_labels=not asked.teaches)
        test = None if asked.test is None else trained.rows(path_or_frame(asked.test), True)
        found = prune_and_measure(trained, rows, test, asked)
    write_bytes(out, trained.content)
    if asked.teaches and not trained.was_forest:
        warn(notice("now-a-forest"))
    return found
