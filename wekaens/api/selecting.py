"""Selection from predictions that exist already. No JVM starts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from wekaens.core.errors import InputError, listing
from wekaens.core.predictions import Predictions, Selection
from wekaens.formats import prediction_file
from wekaens.formats.prediction_file import PredictionFile
from wekaens.formats.weka_predictions import read_members
from wekaens.selection.catalogue import make_selector, run_selector
from wekaens.selection.checking import checked_predictions


def select(
    proba: ArrayLike,
    y: ArrayLike,
    method: str = "greedy",
    seed: int | None = 0,
    *,
    labels: Sequence[object] | None = None,
    names: Sequence[str] | None = None,
    sample_weight: ArrayLike | None = None,
    **parameters: Any,
) -> Selection:
    """Choose members from their validation probabilities, `proba[member, row, class]`.

    `y` holds column numbers, or labels whose sorted order (or `labels`) is that of the columns.
    `parameters` are the selector's. In the result, `.weights` pairs with `.members`.
    """
    selector = make_selector(method, parameters)
    return run_selector(selector, checked_predictions(proba, y, labels, names, sample_weight), seed)


class Found(NamedTuple):
    validation: Predictions
    test: Predictions | None
    # The seed that the run gave its selectors.
    seed: int | None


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
        checked_predictions(found.proba, found.y, None, found.names, found.row_weights)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return file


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
