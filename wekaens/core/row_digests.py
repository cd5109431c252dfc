"""Short digests of rows, by which one that comes again is known."""

import base64
import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wekaens.base.arrays import Floats, Strings, column_values, is_sparse, replace_columns
from wekaens.core.dataset import Dataset

Digests = NDArray[np.uint64]
# With so few, a third of all strangers match, and no one row can be shown to have been there.
BITS_A_ROW = 2.4


def text_digests(texts: Iterable[str]) -> Digests:
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8) for text in texts)
    return np.frombuffer(b"".join(digest.digest() for digest in digests), "<u8")


def row_digests(data: Dataset) -> Digests:
    """Of the features and the target. Equal rows under one schema have equal digests."""
    texts = {}
    for at, column in enumerate(data.schema.columns):
        if column.kind == "string":  # each table numbers its own texts
            own = np.append(text_digests(column.labels) >> 24, 0).astype(float)
            texts[at] = own[np.nan_to_num(column_values(data.values, at), nan=-1).astype(int)]
    values = replace_columns(data.values, texts)
    if is_sparse(values):
        sums = np.cumsum(np.append(np.uint64(0), _mixed(values.data, values.indices)))
        return np.diff(sums[values.indptr])
    places, step = np.arange(values.shape[1]), max(2**15 // values.shape[1], 1)
    blocks = (values[start : start + step] for start in range(0, max(len(values), 1), step))
    return np.concatenate([_mixed(block, places).sum(axis=1) for block in blocks])


def _mixed(cells: Floats, columns: NDArray[np.integer]) -> Digests:
    """A zero gives 0, as in a sparse row. The last bits are rounded off, since parsers differ."""
    bits: Any = (np.where(np.isnan(cells), np.inf, cells + 0.0).view(np.uint64) + 2**11) >> 12
    bits ^= bits >> 27
    bits *= (2 * columns.astype(np.uint64) + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits ^= bits >> 31
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    return bits ^ (bits >> 29)


def share_with_a_twin(digests: Digests) -> float:
    counts = np.unique(digests, return_counts=True)[1]
    return float(counts[counts > 1].sum() / len(digests))


def marks_of(digests: Digests, bits_a_row: float = BITS_A_ROW) -> str:
    """Each digest sets one bit of a row of bits, which is given in base 64."""
    bits = np.zeros(8 * max(round(len(np.unique(digests)) * bits_a_row / 8), 1), dtype=bool)
    bits[digests % np.uint64(len(bits))] = True
    return base64.b64encode(np.packbits(bits).tobytes()).decode()


def matches(digests: Digests, marks: str) -> tuple[int, float]:
    """How many find their bit set, and the share of strangers that would."""
    bits = np.unpackbits(np.frombuffer(base64.b64decode(marks), np.uint8))
    return int(bits[digests % np.uint64(len(bits))].sum()), float(bits.mean())


def sampled(digests: Digests, share: float) -> Digests:
    """The same rows are in the sample wherever they come."""
    return np.unique(digests[digests <= share * 2.0**64])


def copy_groups(data: Dataset) -> Strings:
    return row_digests(data).astype(str).astype(object)
