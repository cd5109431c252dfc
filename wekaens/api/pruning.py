"""Pruning a model that Weka or scikit-learn trained."""

from collections import Counter
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from wekaens.base.errors import InputError, option
from wekaens.base.parameters import checked, field_names, given, only
from wekaens.bridge.export import RELATION
from wekaens.bridge.queue import new_runner
from wekaens.data.folders import locate, path_or_frame
from wekaens.data.writers.outputs import check_ending
from wekaens.options.clashes import refuse_clashes
from wekaens.options.verbs import PruneOptions
from wekaens.pruning.choosing import choose_members
from wekaens.pruning.of_weka import WekaEnsemble
from wekaens.selection.cross_fitting import cross_fitted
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
    **parameters: Any,
) -> Any:
    """Choose the members of a fitted forest that vote best together.

    Parameters
    ----------
    forest : scikit-learn's random forest, extra trees or bagging; or the path of a Weka model
        It is left as it was. Only a Weka model needs a JVM.
    X, y
        Rows that the forest was not trained on. For a Weka model, X is a path or a DataFrame with
        the class, and there is no y.
    method : str or Selector, optional
        Any that keeps a fixed subset. By default trees are added one by one, for the Brier score
        or the RMSE.
    max_size : int, optional
        The most trees to keep.
    sample_weight : array of shape (rows,), optional
    seed : int, optional
    out : path
        Where a pruned Weka model is written.
    **parameters
        The selector's.

    Returns
    -------
    A forest of the same class, which needs nothing of wekaens to be used or unpickled. For a
    Weka model: its `.members`, `.file_bytes` and `.score`, each before and after.

    Examples
    --------
    >>> import wekaens
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> X, y = load_iris(return_X_y=True)
    >>> forest = RandomForestClassifier(random_state=0).fit(X[::2], y[::2])
    >>> wekaens.prune(forest, X[1::2], y[1::2], max_size=8).n_estimators <= 8
    True
    """
    if isinstance(forest, str | PathLike):
        if out is None or y is not None or sample_weight is not None:
            raise InputError("A Weka model takes one table with its class, and needs `out`.")
        options = given(method=method, max_size=max_size, seed=seed)
        return _prune_file(forest, X, out, options, parameters)
    if y is None or out is not None:
        raise InputError(
            "A scikit-learn model takes X and y, and is returned. Give y, and no `out`."
        )
    from wekaens.pruning.of_sklearn import SklearnEnsemble  # scikit-learn is slow to import

    trained = SklearnEnsemble(forest, X, y, sample_weight)
    return trained.with_only(
        choose_members(trained, method, parameters | given(max_size=max_size), seed).members
    )


def _prune_file(
    model: Any, data: Any, out: Any, options: dict[str, object], more: dict[str, object]
) -> "Pruning":
    """Of `more`, some are flags of `wekaens prune`, and the rest the selector's parameters."""
    flags = only(more, field_names(PruneOptions))
    parameters = {key: value for key, value in more.items() if key not in flags}
    return prune_weka_model(model, data, out, **{"parameters": parameters} | flags | options)


@dataclass(frozen=True)
class Pruning:
    """Each pair is before and after. The score after is cross-fitted."""

    members: tuple[int, int]
    file_bytes: tuple[int, int]
    metric: str
    score: tuple[float, float]
    rows: int
    # The places of the members kept, from 0, with the votes that each has.
    votes: dict[int, int]


def prune_weka_model(model: Any, data: Any, out: Any, **options: Any) -> Pruning:
    asked, path, out = checked(PruneOptions, given(**options)), locate(model), Path(out)
    refuse_clashes(vars(asked))
    check_ending(out, (".model",))
    if out.exists() and out.samefile(path):
        raise InputError(f"{out} is the model itself. Choose another {option('out')}.")
    check_replaceable(out, RELATION.encode())
    parameters = asked.parameters | given(max_size=asked.max_size)
    with new_runner(asked.threads, asked.heap) as runner:
        trained = WekaEnsemble(path, path_or_frame(data), asked, runner)
        predictions, choose, members = choose_members(trained, asked.method, parameters, asked.seed)
        write_bytes(out, content := trained.with_only(members))
    whole, metric = (
        predictions.choose(range(len(predictions)), vote=trained.vote),
        predictions.headline,
    )
    return Pruning(
        members=(len(predictions), len(set(members))),
        file_bytes=(trained.file_bytes, len(content)),
        metric=metric.name,
        score=(whole.score, metric.measure(cross_fitted(predictions, choose))),
        rows=len(predictions.y),
        votes=dict(Counter(members.tolist())),
    )
