"""Reading a data file of any supported kind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base.errors import InputError, option
from wekaens.base.notices import notice
from wekaens.core.dataset import Dataset, Schema
from wekaens.core.row_digests import copy_groups
from wekaens.data.align import Aligner
from wekaens.data.infer.decisions import training_data
from wekaens.data.infer.types import with_types
from wekaens.data.readers.arff import read_arff_blocks
from wekaens.data.readers.text import check_size, is_packed, open_text, reading
from wekaens.data.readers.xrff import read_xrff
from wekaens.data.table import Table, stack
from wekaens.options.recipe import Layout, ReadOptions

DATA_ENDINGS = (".arff", ".csv", ".tsv", ".data", ".dat", ".libsvm", ".svm", ".parquet", ".xrff")
WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xls", ".ods")
_FORMATS = {
    **{".arff": "ARFF", ".xrff": "XRFF", ".csv": "text", ".tsv": "text", ".parquet": "Parquet"},
    ".pq": "Parquet",
    **dict.fromkeys(WORKBOOK_ENDINGS, "workbook"),
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), "LibSVM"),
}
# These may hold ARFF, KEEL's dialect of it, or a plain table.
_OPEN_ENDINGS = (".data", ".dat")
_TABLE_ENDINGS = (".tab", ".txt", *_OPEN_ENDINGS)
_FOREIGN_ENDINGS = (".zip", ".pdf", ".xlsb", ".bsi", ".kf", ".kfml")
_WEKAS_OWN = {
    ".model": "a model of Weka's. `wekaens prune` takes one, and `wekaens fit` makes ours",
    ".exp": "an experiment of Weka's. Save it as XML, and give that to `wekaens init`",
    ".xml": "XML. If it is an experiment of Weka's, give it to `wekaens init`",
}
_LIBSVM_LINE = re.compile(r"[+-]?[\d.]+(?:\s+(?:qid|0|[1-9]\d*):[^\s:]+)*+\s*(?:#.*)?")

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
    if end in _WEKAS_OWN:
        raise InputError(f"This is no table, but {_WEKAS_OWN[end]}.")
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


def _blocks(path: PathOrFrame, options: Layout, model: Schema | None) -> Iterator[Table]:
    # The readers are imported late, since their libraries load slowly.
    if isinstance(path, Path):
        check_size(path)
    kind = _format_of(path, options.encoding) if isinstance(path, Path) else "DataFrame"
    if options.rows and kind not in ("workbook", "text"):
        raise InputError(
            f"{option('rows')} is for sheets and text tables, and this is {kind}. Remove it."
        )
    if kind == "DataFrame":
        from wekaens.data.readers.frames import weighted_table_of

        yield weighted_table_of(path)
    elif kind == "workbook":
        from wekaens.data.readers.workbooks import read_workbook_blocks

        yield from read_workbook_blocks(path, options, model)
    elif kind == "Parquet":
        from wekaens.data.readers.parquet import read_parquet_blocks

        yield from read_parquet_blocks(path, model)
    elif kind == "text":
        from wekaens.data.readers.csv_files import read_csv_blocks

        yield from read_csv_blocks(path, ending(path), options, model)
    elif kind == "LibSVM":
        from wekaens.data.readers.libsvm import read_libsvm

        with open_text(path, options.encoding) as stream:
            yield replace(read_libsvm(stream, model), readings=(notice("libsvm"),))
    else:
        with open_text(path, options.encoding) as stream:
            yield from [read_xrff(stream)] if kind == "XRFF" else read_arff_blocks(stream)


def _with_empty_columns_named(table: Table, names: Iterable[str]) -> Table:
    is_empty = dict(zip(table.names, table.missing_counts() == len(table), strict=True))
    if not (empty := [name for name in names if is_empty.get(name)]):
        return table
    kind = "uncalculated-columns" if table.separator == "" else "empty-columns"
    return replace(table, notices=(*table.notices, notice(kind, columns=empty)))


def raw_blocks(path: PathOrFrame, layout: Layout, model: Schema | None) -> Iterator[Table]:
    """Give a file's rows as its reader finds them: for a model, in blocks of bounded size."""
    blocks = _blocks(path, layout, model)
    if (first := next(blocks, None)) is None:
        raise InputError("The file has a header but no rows. Add the data.")
    return chain([first], blocks)


def raw_table(path: PathOrFrame, layout: Layout) -> Table:
    with reading(table_name(path), layout.encoding):
        return stack(list(raw_blocks(path, layout, None)))


def read_table(path: PathOrFrame, options: ReadOptions, raw: Table | None = None) -> Table:
    """Read a whole table, unless it comes `raw`, and decide the type of each column."""
    table = raw_table(path, options) if raw is None else raw
    with reading(table_name(path), options.encoding):
        table = with_types(table, options)
    ignored = {table.names[table.find(name)] for name in options.ignore}
    return _with_empty_columns_named(table, [name for name in table.names if name not in ignored])


def load_training(path: PathOrFrame, options: ReadOptions, reads_text: bool = False) -> Dataset:
    table = read_table(path, options)
    with reading(table_name(path), options.encoding):
        return training_data(table, options, reads_text)


def aligned_blocks(path: PathOrFrame, aligner: Aligner) -> Iterator[tuple[Table, Dataset]]:
    """Give each block with its types, and as the model needs it."""
    schema = aligner.schema
    needed = [column.name for column in schema.features if column.name not in schema.empty_columns]
    with reading(table_name(path), aligner.layout.encoding):
        blocks = raw_blocks(path, aligner.layout, schema)
        for block, following in pairwise(chain(blocks, [None])):
            assert block is not None
            table = aligner.with_types(block)
            if table.separator == "":
                table = _with_empty_columns_named(table, needed)
            data = aligner.align(table)
            if following is None:
                aligner.check_labels()
            yield table, data


def joined(parts: Sequence[Dataset]) -> Dataset:
    """Rows under one schema. Each keeps the number that it has in its own part."""
    whole = stack([Table(part.schema.columns, part.values, part.weights) for part in parts])
    schema = replace(parts[0].schema, columns=whole.columns)
    places = np.concatenate([part.row_numbers for part in parts])
    named = [
        np.full(len(part), "", object) if part.groups is None else part.groups for part in parts
    ]
    groups = None if parts[0].groups is None else np.concatenate(named)
    timed = [np.full(len(part), np.nan) if part.times is None else part.times for part in parts]
    times = None if parts[0].times is None else np.concatenate(timed)
    return Dataset(schema, whole.values, whole.weights, (), places, groups, times)


def load_test(path: PathOrFrame, options: Layout, schema: Schema) -> Dataset:
    """The labelled rows of a test file, under the training schema."""
    aligner = Aligner(schema, options)
    blocks = [data for _, data in aligned_blocks(path, aligner)]
    dataset = replace(joined(blocks), places=None)
    labelled = np.flatnonzero(dataset.has_class)
    if not (schema.is_regression | (dataset.y[labelled] < len(schema.labels))).any():
        raise InputError(
            f"{table_name(path)}: No row has a known class in {schema.target.name!r}, so nothing "
            "can be scored. For unlabelled rows use `wekaens fit` and `wekaens predict`."
        )
    notices = aligner.notices
    if options.states_end:
        notices.append(notice("rows-hold-too", lines=options.rows, file=table_name(path)))
    if unlabelled := len(dataset) - len(labelled):
        notices.append(notice("unlabelled-test-rows", rows=unlabelled))
    if schema.groups_copies:
        dataset = replace(dataset, groups=copy_groups(dataset))
    return replace(dataset.take(labelled), notices=tuple(notices))
