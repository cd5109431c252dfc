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

from wekaens.core import limits
from wekaens.core.dataset import Column
from wekaens.core.errors import InputError
from wekaens.core.predictions import Predictions
from wekaens.store.text_tables import arff_header, arff_word
from wekaens.store.versions import check_format

FORMAT = 1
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
        "format": FORMAT,
        "role": file.role,
        "seed": file.seed,
        "rows": len(predictions.y),
        "members": predictions.names,
        "labels": predictions.labels,
    }
    names = [f"{name}: {label}" for name in predictions.names for label in predictions.labels]
    if len(set(names)) < len(names):
        names = [f"{number} {name}" for number, name in enumerate(names, start=1)]
    # A test row may have a class that training lacks.
    lacking = range(len(predictions.labels), predictions.y.max(initial=0) + 1)
    labels = (*predictions.labels, *(f"class {code + 1}, not in training" for code in lacking))
    columns = [*map(Column, [*names, "weight"]), Column("class", "nominal", labels)]
    numbers = np.column_stack([*predictions.proba, predictions.row_weights])
    words = [arff_word(label) for label in labels]
    lines = [
        f"{','.join(map(repr, row.tolist()))},{words[y]}\n"
        for row, y in zip(numbers, predictions.y, strict=True)
    ]
    data = f"% {json.dumps(about)}\n{arff_header(RELATION, columns)}{''.join(lines)}".encode()
    return gzip.compress(data, compresslevel=3, mtime=0) if packed else data


def decode(data: bytes, name: str) -> PredictionFile:
    with opened(data, name) as stream:
        document = arff.load(stream, encode_nominal=True, return_type=arff.DENSE_GEN)
        about = json.loads(document["description"])
        check_format(about["format"], FORMAT, "The file")
        members, labels = tuple(about["members"]), tuple(about["labels"])
        rows = np.fromiter(document["data"], (float, len(members) * len(labels) + 2))
        if len(rows) != about["rows"]:
            raise InputError(f"It has {len(rows)} of its {about['rows']} rows. Copy it again.")
        proba = rows[:, :-2].reshape(len(rows), len(members), len(labels)).swapaxes(0, 1).copy()
        y = np.array([int(code) for code in rows[:, -1]])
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
