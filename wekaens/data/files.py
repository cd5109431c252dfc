"""Reading a data file of any supported kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base.errors import InputError, counted, listing, option
from wekaens.core.dataset import Dataset, Header
from wekaens.data.align import Aligner
from wekaens.data.arff_reader import read_arff_blocks
from wekaens.data.sheet import Sheet, stack
from wekaens.data.text import check_size, is_packed, open_text, reading
from wekaens.data.training_data import training_data
from wekaens.options.recipe import ReadOptions

DATA_ENDINGS = (".arff", ".csv", ".tsv", ".data", ".dat", ".libsvm", ".svm", ".parquet")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
_FORMATS = {
    **{".arff": "ARFF", ".csv": "text", ".tsv": "text", ".parquet": "Parquet"},
    **dict.fromkeys(WORKBOOK_ENDINGS, "workbook"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "LibSVM"),
}
# These may hold ARFF, KEEL's dialect of it, or a plain table.
_OPEN_ENDINGS = (".data", ".dat")
_TABLE_ENDINGS = (".tab", ".txt", *_OPEN_ENDINGS)
_FOREIGN_ENDINGS = (".zip", ".pdf", ".xlsb")
_LIBSVM_LINE = re.compile(r"[+-]?[\d.]+(?:\s+(?:qid|0|[1-9]\d*):[^\s:]+)*+\s*(?:#.*)?")
_NOT_CALCULATED = (
    "If it holds formulas, open the workbook and save it, so that they are calculated."
)

# A file, or a DataFrame.
PathOrFrame = Path | Any


def table_name(table: PathOrFrame) -> str:
    return str(table) if isinstance(table, Path) else "The DataFrame"


def unpacked_name(path: Path) -> Path:
    return Path(path.stem if is_packed(path) else path.name)


def ending(path: Path) -> str:
    return unpacked_name(path).suffix.lower()


def _format_of(path: Path, encoding: str) -> str:
    """By its ending and, where that leaves it open, by its first lines."""
    end = ending(path)
    if end in _FOREIGN_ENDINGS:
        raise InputError(f"{end} files are not read. Save the table as CSV or ARFF.")
    if end in _FORMATS:
        return _FORMATS[end]
    with open_text(path, encoding) as stream:
        lines = list(islice((t for t in map(str.strip, stream) if t and t[0] not in "%#"), 20))
    if any(":" in line for line in lines) and all(map(_LIBSVM_LINE.fullmatch, lines)):
        return "LibSVM"
    is_arff = end not in _TABLE_ENDINGS or (end in _OPEN_ENDINGS and "".join(lines).startswith("@"))
    return "ARFF" if is_arff else "text"


def _blocks(path: PathOrFrame, options: ReadOptions, model: Header | None) -> Iterator[Sheet]:
    # The readers are imported late, since their libraries load slowly.
    if isinstance(path, Path):
        check_size(path)
    kind = _format_of(path, options.encoding) if isinstance(path, Path) else "DataFrame"
    if options.rows and kind not in ("workbook", "text"):
        raise InputError(
            f"{option('rows')} is for sheets and text tables, and this is {kind}. Remove it."
        )
    if kind == "DataFrame":
        from wekaens.data.frames import weighted_sheet_of

        yield weighted_sheet_of(path)
    elif kind == "workbook":
        from wekaens.data.workbooks import read_workbook_blocks

        for block in read_workbook_blocks(path, options, model):
            yield _with_empty_columns_named(block, options, model, _NOT_CALCULATED)
    elif kind == "Parquet":
        from wekaens.data.parquet import read_parquet_blocks

        yield from read_parquet_blocks(path, model)
    elif kind == "text":
        from wekaens.data.csv_reader import read_csv_blocks

        yield from read_csv_blocks(path, ending(path), options, model)
    elif kind == "LibSVM":
        from wekaens.data.libsvm import read_libsvm

        with open_text(path, options.encoding) as stream:
            yield replace(read_libsvm(stream, model), decisions=("It is in LibSVM's format.",))
    else:
        with open_text(path, options.encoding) as stream:
            yield from read_arff_blocks(stream, keep_spelling=model is not None)


def _with_empty_columns_named(
    sheet: Sheet, options: ReadOptions, model: Header | None, remedy: str
) -> Sheet:
    names = np.array(sheet.names)[sheet.missing_counts() == len(sheet)].tolist()
    needed = {one.name for one in model.features} - {*model.empty_columns} if model else set(names)
    if not (empty := [name for name in names if name in needed and name not in options.ignore]):
        return sheet
    notice = f"There is no value at all in the column {listing(empty)}."
    if any(text.startswith(notice) for text in sheet.notices):
        return sheet
    return replace(sheet, notices=(*sheet.notices, f"{notice} {remedy}"))


def _some_blocks(path: PathOrFrame, options: ReadOptions, model: Header | None) -> Iterator[Sheet]:
    empty = True
    for block in _blocks(path, options, model):
        empty = False
        yield block
    if empty:
        raise InputError("The file has a header but no rows. Add the data.")


def read_sheet(path: PathOrFrame, options: ReadOptions) -> Sheet:
    with reading(table_name(path), options.encoding):
        sheet = stack(list(_some_blocks(path, options, None)))
    return _with_empty_columns_named(
        sheet, options, None, f"Fill it, or name it in {option('ignore')}."
    )


def load_training(path: PathOrFrame, options: ReadOptions, keep_strings: bool = False) -> Dataset:
    sheet = read_sheet(path, options)
    with reading(table_name(path), options.encoding):
        return training_data(sheet, options, keep_strings)


def aligned_blocks(
    path: PathOrFrame, options: ReadOptions, aligner: Aligner
) -> Iterator[tuple[Sheet, Dataset]]:
    """Each block as it was read, and as the model needs it."""
    with reading(table_name(path), options.encoding):
        for block in _some_blocks(path, options, aligner.header):
            yield block, aligner.align(block)


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Rows under one header. Each keeps the number that it has in its own part."""
    whole = stack([Sheet(part.header.columns, part.values, part.weights) for part in parts])
    header = replace(parts[0].header, columns=whole.columns)
    places = np.concatenate([part.row_numbers for part in parts])
    named = [np.full(len(part), "") if part.groups is None else part.groups for part in parts]
    groups = None if parts[0].groups is None else np.concatenate(named)
    timed = [np.full(len(part), np.nan) if part.times is None else part.times for part in parts]
    times = None if parts[0].times is None else np.concatenate(timed)
    return Dataset(header, whole.values, whole.weights, (), places, groups, times)


def load_test(path: PathOrFrame, options: ReadOptions, header: Header) -> Dataset:
    """The labelled rows of a test file, under the training header."""
    aligner = Aligner(header)
    blocks = [data for _, data in aligned_blocks(path, options, aligner)]
    dataset = replace(joined(blocks), places=None)
    labelled = np.flatnonzero(dataset.has_class)
    if not (header.is_regression | (dataset.y[labelled] < len(header.labels))).any():
        raise InputError(
            f"{table_name(path)}: No row has a known class in {header.target.name!r}, so nothing "
            "can be scored. For unlabelled rows use `wekaens fit` and `wekaens predict`."
        )
    notices = aligner.notices
    if options.states_end:
        notices.append(f"{option('rows', options.rows)} holds for {table_name(path)} too.")
    if unlabelled := len(dataset) - len(labelled):
        notices.append(f"Left out {counted(unlabelled, 'test row')} with no class.")
    return replace(dataset.take(labelled), notices=tuple(notices))
