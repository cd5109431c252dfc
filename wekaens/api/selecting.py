"""Selection from predictions that exist already. No JVM starts."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

from numpy.typing import ArrayLike

from wekaens.base.errors import InputError, listing, unknown
from wekaens.base.parameters import Task
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import positive_class
from wekaens.core.features import Features
from wekaens.core.predictions import Predictions
from wekaens.metrics.scored import Scored
from wekaens.selection.catalogue import make_selector, run_selector
from wekaens.selection.selector import Selector
from wekaens.store import prediction_file
from wekaens.store.prediction_file import PredictionFile
from wekaens.store.weka_predictions import read_members


def select(
    proba: ArrayLike,
    y: ArrayLike,
    method: str | Selector = "greedy",
    seed: int | None = 0,
    *,
    labels: Sequence[object] | None = None,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    X: Any = None,
    positive: object = None,
    task: Task = "classification",
    **parameters: Any,
) -> Combiner:
    """Choose members from their validation probabilities. No JVM starts.

    Parameters
    ----------
    proba : array of shape (members, rows, classes)
        A row of zeros means that the member does not cover that row, as out of bag.
    y : array of shape (rows,)
        Column numbers, or labels whose sorted order (or `labels`) is that of the columns.
    method : str or Selector
        Any selector that `wekaens list` shows, a `module:Class`, or an instance.
    seed : int or None
    labels : list, optional
        The label of each column.
    names : list of str, optional
        Of the members, for messages.
    sample_weight : array of shape (rows,), optional
    X : array or DataFrame of shape (rows, features), optional
        The rows' features, for a method that chooses members for each row.
    positive : label, optional
        For a metric such as `sensitivity`. Of two classes it is by default the rarer.
    task : {"classification", "regression"}
        In regression `proba` holds predicted numbers, of shape (members, rows).
    **parameters
        The selector's.

    Returns
    -------
    Selection
        Its `.weights` pair with its `.members`, and `.apply(proba)` answers for new rows.
        Stacking and the dynamic methods give another kind of combiner with the same attributes.

    Examples
    --------
    >>> import wekaens
    >>> proba = [[[0.9, 0.1], [0.6, 0.4]], [[0.6, 0.4], [0.1, 0.9]]]
    >>> wekaens.select(proba, ["no", "yes"], "best").members.tolist()
    [1]
    """
    selector = make_selector(method, parameters)
    if task not in get_args(Task):
        raise unknown("task", task, get_args(Task))
    if task == "regression":
        predictions = checked_numbers(proba, y, names, sample_weight)
    else:
        predictions = checked_predictions(proba, y, labels, names, sample_weight)
    predictions = with_positive(predictions, positive)
    if X is not None and selector.needs_features:
        features = Features.of_users(X)
        features.alike(X, len(predictions.y))
        predictions = replace(predictions, features=features)
    members, _, columns = predictions.proba.shape
    return replace(run_selector(selector, predictions, seed), pool_shape=(members, columns))


def with_positive(predictions: Predictions, asked: object) -> Predictions:
    if predictions.is_regression:
        if asked is not None:
            raise InputError("Regression has no positive label. Remove it.")
        return predictions
    return replace(predictions, positive=positive_class(predictions.labels, predictions.y, asked))


class Found(NamedTuple):
    validation: Predictions
    test: Predictions | None
    # The seed that the run gave its selectors.
    seed: int | None


def select_from_files(
    paths: Sequence[Path], selector: Selector, seed: int | None, positive: object
) -> tuple[Found, Combiner, float | None]:
    """Give what was read, with the seed used; the selection; and its score on any test file."""
    validation, test, run_seed = read_predictions(paths)
    found = Found(
        with_positive(validation, positive), test, (run_seed or 0) if seed is None else seed
    )
    selection = run_selector(selector, found.validation, found.seed)
    if test is None:
        return found, selection, None
    scored = Scored(selection.apply(test.proba), test.y, test.row_weights)
    return found, selection, validation.headline.measure(scored)


def read_predictions(paths: Sequence[Path]) -> Found:
    """One pool's files from a run, or Weka's files with one member each."""
    files = [file for path in paths for file in _arff_files(path)]
    ours = [prediction_file.is_ours(prediction_file.read_bytes(f), str(f)) for f in files]
    if not any(ours):
        return Found(checked_predictions(*read_members(files)), None, None)
    if not all(ours):
        raise InputError(
            f"{files[ours.index(False)]} is not a prediction file of wekaens, but "
            f"{files[ours.index(True)]} is. Give files of one kind."
        )
    pools = list(dict.fromkeys(file.name.partition(".")[0] for file in files))
    if len(files) > 2:
        raise InputError(
            f"These are the files of several pools or folds: {listing(pools, most=4)}. "
            "Give one validation file, and its test file if you want that scored."
        )
    read = [_checked(file) for file in files]
    by_role = {file.role: file for file in read}
    if "validation" not in by_role or len(by_role) < len(read):
        raise InputError(
            "Give exactly one .validation.arff file. Selection never looks at test rows."
        )
    validation, test = by_role["validation"], by_role.get("test")
    if test and _identity(test) != _identity(validation):
        raise InputError(f"{files[0]} and {files[1]} differ in members, labels or fold. Pair them.")
    return Found(validation.predictions, test.predictions if test else None, validation.seed)


def _identity(file: PredictionFile) -> tuple[object, ...]:
    return file.predictions.names, file.predictions.labels, file.seed


def _checked(path: Path) -> PredictionFile:
    file = prediction_file.decode(prediction_file.read_bytes(path), str(path))
    found = file.predictions
    try:
        as_checked = _checked_again(found)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return replace(file, predictions=replace(found, partial=as_checked.partial))


def _checked_again(found: Predictions) -> Predictions:
    if found.is_regression:
        return checked_numbers(found.proba, found.y, found.names, found.row_weights)
    columns = range(found.proba.shape[2])
    y = found.y.clip(max=columns[-1])  # a test row's class may be one that training lacks
    return checked_predictions(found.proba, y, columns, found.names, found.row_weights)


def _arff_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.iterdir())
        if file.name.lower().endswith((".arff", ".arff.gz")) and not file.name.startswith(".")
    ]
    if not found:
        raise InputError(f"{path}: No .arff file is directly in this folder. Check the path.")
    return found
