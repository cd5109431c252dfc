"""A pool's predictions as an ARFF file that Weka opens, and that reads back exactly."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO

import arff
import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError
from wekaens.core.dataset import Column
from wekaens.core.predictions import Predictions
from wekaens.store.text_tables import arff_header, arff_word
from wekaens.store.versions import check_format

FORMAT = 2  # only regression needs it
RELATION = "wekaens-predictions"

Role = Literal["validation", "test"]


@dataclass(frozen=True, eq=False)
class PredictionFile:
    predictions: Predictions
    role: Role
    # The seed that the run gave its selectors.
    seed: int


def encode(file: PredictionFile, packed: bool = False) -> bytes:
    predictions = file.predictions
    about = {
        "format": FORMAT if predictions.is_regression else 1,
        "role": file.role,
        "seed": file.seed,
        "rows": len(predictions.y),
        "members": predictions.names,
        "labels": predictions.labels,
    }
    outputs = predictions.labels or ("prediction",)
    names = [f"{name}: {output}" for name in predictions.names for output in outputs]
    if len(set(names)) < len(names):
        names = [f"{number} {name}" for number, name in enumerate(names, start=1)]
    target, words = _truth(predictions)
    columns = [*map(Column, [*names, "weight"]), target]
    numbers = np.column_stack([*predictions.proba, predictions.row_weights])
    lines = [
        f"{','.join(map(repr, row.tolist())).replace('nan', '?')},{word}\n"
        for row, word in zip(numbers, words, strict=True)
    ]
    data = f"% {json.dumps(about)}\n{arff_header(RELATION, columns)}{''.join(lines)}".encode()
    return gzip.compress(data, compresslevel=3, mtime=0) if packed else data


def _truth(predictions: Predictions) -> tuple[Column, list[str]]:
    if predictions.is_regression:
        return Column("class"), list(map(repr, predictions.y.tolist()))
    # A test row may have a class that training lacks.
    lacking = range(len(predictions.labels), predictions.y.max(initial=0) + 1)
    labels = (*predictions.labels, *(f"class {code + 1}, not in training" for code in lacking))
    words = [arff_word(label) for label in labels]
    return Column("class", "nominal", labels), [words[code] for code in predictions.y]


def decode(data: bytes, name: str) -> PredictionFile:
    with opened(data, name) as stream:
        document = arff.load(stream, encode_nominal=True, return_type=arff.DENSE_GEN)
        about = json.loads(document["description"])
        check_format(about["format"], FORMAT, "The file")
        members, labels = tuple(about["members"]), tuple(about["labels"])
        outputs = len(labels) or 1
        rows = np.fromiter(document["data"], (float, len(members) * outputs + 2))
        if len(rows) != about["rows"]:
            raise InputError(f"It has {len(rows)} of its {about['rows']} rows. Copy it again.")
        proba = rows[:, :-2].reshape(len(rows), len(members), outputs).swapaxes(0, 1).copy()
        y = np.array([int(code) for code in rows[:, -1]]) if labels else rows[:, -1].copy()
        predictions = Predictions(proba, y, labels, members, rows[:, -2].copy())
        return PredictionFile(predictions, about["role"], about["seed"])


def read_bytes(path: Path) -> bytes:
    try:
        limits.UNPACKED_BYTES.check(path.stat().st_size, str(path))
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from error


def is_ours(data: bytes, name: str) -> bool:
    with opened(data, name) as stream:
        return RELATION in next((line for line in stream if line.startswith("@")), "")


@contextmanager
def opened(data: bytes, name: str) -> Iterator[TextIO]:
    """The text of an ARFF file, packed or not. Any fault in it is refused by name."""
    try:
        if name.lower().endswith(".gz"):
            with gzip.open(io.BytesIO(data)) as packed:
                limits.check_text_size(packed)
            data = gzip.decompress(data)
        yield io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except arff.ArffException as error:
        raise _damaged(name, type(error).__name__) from error
    except (ValueError, KeyError, TypeError, EOFError, OSError, zlib.error) as error:
        raise _damaged(name, str(error)) from error


def _damaged(name: str, cause: str) -> InputError:
    return InputError(f"{name}: Not a whole ARFF file of predictions ({cause}). Write it again.")
