"""Reading a data file of any supported kind."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from wekaens.core.dataset import Dataset, Header
from wekaens.core.errors import InputError, counted
from wekaens.data.align import Aligner
from wekaens.data.arff_reader import read_arff_blocks
from wekaens.data.sheet import Kinds, ReadOptions, Sheet, stack
from wekaens.data.text import check_size, is_packed, open_text, reading
from wekaens.data.training_data import training_data

DATA_ENDINGS = (".arff", ".csv", ".tsv")
_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt")
_FOREIGN_ENDINGS = (".xlsx", ".xls", ".ods", ".zip", ".parquet", ".pdf")


def unpacked_name(path: Path) -> Path:
    return Path(path.stem if is_packed(path) else path.name)


def ending(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def _blocks(path: Path, options: ReadOptions, kinds: Kinds | None) -> Iterator[Sheet]:
    check_size(path)
    if ending(path) in _FOREIGN_ENDINGS:
        raise InputError(f"{ending(path)} files are not read. Save the table as CSV or ARFF.")
    if ending(path) in _TABLE_ENDINGS:
        from wekaens.data.csv_reader import read_csv_blocks  # pandas is slow to import

        yield from read_csv_blocks(path, options, kinds)
    else:
        with open_text(path, options.encoding) as stream:
            yield from read_arff_blocks(stream)


def _some_blocks(path: Path, options: ReadOptions, header: Header | None) -> Iterator[Sheet]:
    kinds = {column.name: column.kind for column in header.columns} if header else None
    empty = True
    for block in _blocks(path, options, kinds):
        empty = False
        yield block
    if empty:
        raise InputError("The file has a header but no rows. Add the data.")


def read_sheet(path: Path, options: ReadOptions) -> Sheet:
    with reading(path, options.encoding):
        return stack(list(_some_blocks(path, options, None)))


def load_training(path: Path, options: ReadOptions) -> Dataset:
    sheet = read_sheet(path, options)
    with reading(path, options.encoding):
        return training_data(sheet, options)


def aligned_blocks(
    path: Path, options: ReadOptions, aligner: Aligner
) -> Iterator[tuple[Sheet, Dataset]]:
    """Each block as it was read, and as the model needs it."""
    with reading(path, options.encoding):
        for block in _some_blocks(path, options, aligner.header):
            yield block, aligner.align(block)


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Rows under one header. Each keeps the number that it has in its own part."""
    whole = stack([Sheet(part.header.columns, part.values, part.weights) for part in parts])
    header = replace(parts[0].header, columns=whole.columns)
    places = np.concatenate([part.row_numbers for part in parts])
    return Dataset(header, whole.values, whole.weights, places=places)


def load_test(path: Path, options: ReadOptions, header: Header) -> Dataset:
    """The labelled rows of a test file, under the training header."""
    aligner = Aligner(header)
    blocks = [data for _, data in aligned_blocks(path, options, aligner)]
    dataset = replace(joined(blocks), places=None)
    labelled = np.flatnonzero(dataset.y >= 0)
    if not len(labelled):
        raise InputError(
            f"{path}: No row has a known class in {header.target.name!r}, so nothing can be "
            "scored. For unlabelled rows use `wekaens fit` and `wekaens predict`."
        )
    notices = aligner.notices
    if unlabelled := len(dataset) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'test row')} with no known class.")
    return replace(dataset.take(labelled), notices=tuple(notices))
