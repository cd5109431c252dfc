"""Reading a data file of any supported kind."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.core.dataset import Dataset, Header
from wekaens.core.errors import InputError, counted
from wekaens.data.align import Aligner
from wekaens.data.arff_reader import read_arff_blocks
from wekaens.data.options import ReadOptions
from wekaens.data.sheet import Sheet, stack
from wekaens.data.text import check_size, is_packed, open_text, reading
from wekaens.data.training_data import training_data

DATA_ENDINGS = (".arff", ".csv", ".tsv", ".data", ".dat", ".libsvm", ".svm")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
_LIBSVM_ENDINGS = (".libsvm", ".svm", ".svmlight")
_TABLE_ENDINGS = (".csv", ".tsv", ".tab", ".txt")
# These may hold ARFF, KEEL's dialect of it, or a plain table.
_OPEN_ENDINGS = (".data", ".dat")
_FOREIGN_ENDINGS = (".zip", ".parquet", ".pdf")

# A file, or a DataFrame.
Table = Path | Any


def name_of(table: Table) -> str:
    return str(table) if isinstance(table, Path) else "The DataFrame"


def unpacked_name(path: Path) -> Path:
    return Path(path.stem if is_packed(path) else path.name)


def ending(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def _is_table(path: Path, encoding: str) -> bool:
    if ending(path) not in _OPEN_ENDINGS:
        return ending(path) in _TABLE_ENDINGS
    with open_text(path, encoding) as stream:
        texts = (line.strip() for line in stream)
        return not next((text for text in texts if text and text[0] != "%"), "").startswith("@")


def _blocks(path: Table, options: ReadOptions, model: Header | None) -> Iterator[Sheet]:
    if not isinstance(path, Path):
        from wekaens.data.frames import weighted_sheet_of

        yield weighted_sheet_of(path)
        return
    check_size(path)
    if ending(path) in _FOREIGN_ENDINGS:
        raise InputError(f"{ending(path)} files are not read. Save the table as CSV or ARFF.")
    # These readers are imported late, since pandas and scikit-learn load slowly.
    if ending(path) in WORKBOOK_ENDINGS:
        from wekaens.data.workbooks import read_workbook_blocks

        yield from read_workbook_blocks(path, options, model)
    elif ending(path) in _LIBSVM_ENDINGS:
        from wekaens.data.libsvm import read_libsvm

        yield read_libsvm(path, model)
    elif _is_table(path, options.encoding):
        from wekaens.data.csv_reader import read_csv_blocks

        yield from read_csv_blocks(path, ending(path), options, model)
    else:
        with open_text(path, options.encoding) as stream:
            yield from read_arff_blocks(stream, keep_spelling=model is not None)


def _some_blocks(path: Table, options: ReadOptions, model: Header | None) -> Iterator[Sheet]:
    empty = True
    for block in _blocks(path, options, model):
        empty = False
        yield block
    if empty:
        raise InputError("The file has a header but no rows. Add the data.")


def read_sheet(path: Table, options: ReadOptions) -> Sheet:
    with reading(name_of(path), options.encoding):
        return stack(list(_some_blocks(path, options, None)))


def load_training(path: Table, options: ReadOptions, keep_strings: bool = False) -> Dataset:
    sheet = read_sheet(path, options)
    with reading(name_of(path), options.encoding):
        return training_data(sheet, options, keep_strings)


def aligned_blocks(
    path: Table, options: ReadOptions, aligner: Aligner
) -> Iterator[tuple[Sheet, Dataset]]:
    """Each block as it was read, and as the model needs it."""
    with reading(name_of(path), options.encoding):
        for block in _some_blocks(path, options, aligner.header):
            yield block, aligner.align(block)


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Rows under one header. Each keeps the number that it has in its own part."""
    whole = stack([Sheet(part.header.columns, part.values, part.weights) for part in parts])
    header = replace(parts[0].header, columns=whole.columns)
    places = np.concatenate([part.row_numbers for part in parts])
    named = [np.full(len(part), "") if part.groups is None else part.groups for part in parts]
    groups = None if parts[0].groups is None else np.concatenate(named)
    return Dataset(header, whole.values, whole.weights, (), places, groups)


def load_test(path: Table, options: ReadOptions, header: Header) -> Dataset:
    """The labelled rows of a test file, under the training header."""
    aligner = Aligner(header)
    blocks = [data for _, data in aligned_blocks(path, options, aligner)]
    dataset = replace(joined(blocks), places=None)
    labelled = np.flatnonzero(dataset.has_class)
    if not (header.is_regression | (dataset.y[labelled] < len(header.labels))).any():
        raise InputError(
            f"{name_of(path)}: No row has a known class in {header.target.name!r}, so nothing "
            "can be scored. For unlabelled rows use `wekaens fit` and `wekaens predict`."
        )
    notices = aligner.notices
    if unlabelled := len(dataset) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'test row')} with no class.")
    return replace(dataset.take(labelled), notices=tuple(notices))
