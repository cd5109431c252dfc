"""Other people's predictions: FOLDER/DATASET/FOLD.npz, with one pool's answers in each file."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Matrix
from wekaens.base.errors import InputError, listing, option
from wekaens.core.checking import checked_numbers, checked_predictions
from wekaens.core.features import Features
from wekaens.core.predictions import Predictions

_NEEDED = ("validation", "y_validation", "test", "y_test")
_OPTIONAL = ("names", "X_validation", "X_test")


@dataclass(frozen=True, eq=False)
class StoredFold:
    validation: Predictions
    test: Predictions
    # Of the validation rows and of the test rows, if the file has them.
    features: Features | None
    test_X: Matrix | None
    unused_arrays: tuple[str, ...]


def in_natural_order(name: str) -> list[tuple[int, str]]:
    """So that fold 2 comes before fold 10."""
    return [(int(digits or 0), rest) for digits, rest in re.findall(r"(\d*)(\D*)", name)]


def read_fold(content: bytes, file: str, is_regression: bool) -> StoredFold:
    arrays, unused = _arrays(content, file)
    validation, test = (
        _predictions(arrays, role, file, is_regression) for role in ("validation", "test")
    )
    if validation.proba.shape[::2] != test.proba.shape[::2]:
        raise InputError(
            f"{file}: 'test' has shape {test.proba.shape}, but 'validation' has "
            f"{validation.proba.shape}. Give both the same members and classes."
        )
    if ("X_validation" in arrays) != ("X_test" in arrays):
        raise InputError(f"{file}: It has only one of 'X_validation' and 'X_test'. Give both.")
    if "X_test" not in arrays:
        return StoredFold(validation, test, None, None, unused)
    with _about(file, "'X_validation'"):
        features = Features.of_users(arrays["X_validation"])
        features.alike(arrays["X_validation"], len(validation.y))
    with _about(file, "'X_test'"):
        test_X = features.alike(arrays["X_test"], len(test.y))
    return StoredFold(validation, test, features, test_X, unused)


def _arrays(content: bytes, file: str) -> tuple[dict[str, np.ndarray], tuple[str, ...]]:
    """Those that are used, and the names of the others."""
    with _about(file, "as an .npz file"):
        stored = np.lib.npyio.NpzFile(io.BytesIO(content), allow_pickle=False)
    assert stored.zip
    limits.UNPACKED_BYTES.check(sum(entry.file_size for entry in stored.zip.infolist()), file)
    if absent := [name for name in _NEEDED if name not in stored]:
        raise InputError(f"{file}: It lacks {listing(absent)}. Save each array under its name.")
    arrays = {}
    for name in stored.keys() & {*_NEEDED, *_OPTIONAL}:
        with _about(file, repr(name)):
            arrays[name] = np.asarray(stored[name])
    return arrays, tuple(name for name in stored if name not in arrays)


def _predictions(
    arrays: dict[str, np.ndarray], role: str, file: str, is_regression: bool
) -> Predictions:
    outputs, y, names = arrays[role], arrays[f"y_{role}"], None
    if outputs.ndim != 3 and not is_regression:
        raise InputError(
            f"{file}: {role!r} has shape {outputs.shape}. Give it as [member, row, class], or add "
            f"{option('task', 'regression')} if it holds predicted numbers."
        )
    if "names" in arrays:
        names = arrays["names"].astype(str).ravel().tolist()
        if not len(names) == len(set(names)) == len(np.atleast_1d(outputs)):
            raise InputError(f"{file}: 'names' does not fit {role!r}. Give each member its own.")
    with _about(file, f"{role!r} with 'y_{role}'"):
        limits.SETTINGS.check(len(outputs), "It")
        if is_regression:
            return checked_numbers(outputs, y, names)
        limits.CLASSES.check(classes := outputs.shape[2], "It")
        if not np.isin(y, np.arange(classes)).all():
            raise InputError(f"Give each row's class as its column, from 0 to {classes - 1}.")
        return checked_predictions(outputs, y.astype(int), range(classes), names)


@contextmanager
def _about(file: str, part: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}, {part}: {error}") from error
    except (ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{file}: Cannot read {part}: {error}. Save plain arrays of numbers, and of text "
            "for the names, with numpy.savez."
        ) from error
