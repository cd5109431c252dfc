"""A sheet as ARFF text."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wekaens.base.arrays import is_sparse, pick_columns, replace_columns
from wekaens.base.text import number_text
from wekaens.core.dataset import Column, Header
from wekaens.data.align import Aligner, text_column
from wekaens.data.files import aligned_blocks
from wekaens.data.sheet import Sheet, as_text, stack, with_column
from wekaens.options.recipe import ReadOptions
from wekaens.store.atomic import check_replaceable, write_texts
from wekaens.store.text_tables import CsvEncoding, arff_header, arff_word, csv_field, csv_lines

SIGNATURE = "% Converted by wekaens"
_BLOCK_CELLS = 500_000


def arff_text(sheet: Sheet, relation: str) -> Iterator[str]:
    """In pieces of bounded size. Sparse rows stay sparse, and row weights are kept."""
    yield f"{SIGNATURE}\n{arff_header(relation, sheet.columns)}"
    step = max(_BLOCK_CELLS // len(sheet.columns), 100)
    for start in range(0, len(sheet), step):
        rows = slice(start, start + step)
        block = Sheet(sheet.columns, sheet.values[rows], sheet.weights[rows])
        lines = _sparse_lines(block) if is_sparse(block.values) else _dense_lines(block)
        yield "".join(
            f"{line}\n" if weight == 1 else f"{line},{{{number_text(weight)}}}\n"
            for line, weight in zip(lines, block.weights, strict=True)
        )


def _word(column: Column, value: float) -> str:
    if np.isnan(value):
        return "?"
    if column.kind == "date":
        return str(np.datetime64(int(value), "ms"))
    return arff_word(as_text(column, value))


def _dense_lines(sheet: Sheet) -> Iterator[str]:
    columns = []
    for index, column in enumerate(sheet.columns):
        distinct, position = np.unique(sheet.column(index), return_inverse=True)
        columns.append(np.array([_word(column, one) for one in distinct], dtype=object)[position])
    return map(",".join, zip(*columns, strict=True))


def _sparse_lines(sheet: Sheet) -> Iterator[str]:
    values = sheet.values
    # A string that is left out would not be read back.
    strings = {index: 0.0 for index, column in enumerate(sheet.columns) if column.kind == "string"}
    for start, stop in zip(values.indptr[:-1], values.indptr[1:], strict=True):
        stored = zip(values.indices[start:stop].tolist(), values.data[start:stop], strict=True)
        cells = sorted((strings | dict(stored)).items())
        yield "{" + ",".join(f"{i} {_word(sheet.columns[i], value)}" for i, value in cells) + "}"


def like_model(path: Path, options: ReadOptions, header: Header) -> tuple[Sheet, list[str]]:
    """A file's rows under the header that a model's export needs, and notices."""
    aligner, blocks = Aligner(header), []
    for sheet, data in aligned_blocks(path, options, aligner):
        y = data.y
        if not header.is_regression:  # Weka would refuse a class that training lacks
            y = np.where((y < 0) | (y >= len(header.labels)), np.nan, y)
        block = Sheet(
            data.header.columns, replace_columns(data.values, {header.class_index: y}), data.weights
        )
        for name in header.unused_columns:  # so that the class keeps its place
            missing = Column(name, "string"), np.full(len(sheet), np.nan)
            found = text_column(sheet, sheet.names.index(name)) if name in sheet.names else missing
            block = with_column(block, *found)
        blocks.append(block)
    whole = stack(blocks)
    order = [index for index in range(len(whole.columns)) if index != header.class_index]
    order.insert((header.class_position or len(whole.columns)) - 1, header.class_index)
    columns = tuple(whole.columns[index] for index in order)
    return Sheet(columns, pick_columns(whole.values, order), whole.weights), aligner.notices


_RELATION = "wekaens-labels"


def write_predictions(out: Path, blocks: Iterable[Sheet], header: Header, csv: CsvEncoding) -> None:
    """The format goes by the file's ending. Only an earlier output is replaced."""
    if out.suffix.lower() == ".parquet":
        from wekaens.data import parquet

        check_replaceable(out, b"prediction_of_" if header.is_regression else b"p_")
        check_replaceable(out, parquet.SIGNATURE)
        parquet.write_parquet(out, blocks)
    elif out.suffix.lower() == ".arff":
        check_replaceable(out, _RELATION.encode())
        write_texts(out, _texts(blocks, as_arff=True))
    else:
        check_replaceable(out, b"prediction_of_" if header.is_regression else b"prediction,p_")
        write_texts(out, csv_texts(blocks, csv))


def csv_texts(blocks: Iterable[Sheet], csv: CsvEncoding) -> Iterator[str]:
    return csv.marked(_texts(blocks, as_arff=False))


def _texts(blocks: Iterable[Sheet], as_arff: bool) -> Iterator[str]:
    for number, block in enumerate(blocks):
        if not number:
            yield arff_header(_RELATION, block.columns) if as_arff else csv_lines([block.names])
        columns = [_cells(block, index, as_arff) for index in range(len(block.columns))]
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _cells(block: Sheet, index: int, as_arff: bool) -> list[str]:
    """Each distinct value is spelt once, which for a tree's probabilities is far less work."""
    column, spell = block.columns[index], arff_word if as_arff else csv_field
    # In ARFF a number cannot keep a decimal comma.
    if not as_arff and not column.is_text and block.as_typed and block.as_typed(index):
        return list(map(spell, block.texts(index)))
    distinct, place = np.unique(block.column(index), return_inverse=True)
    known = distinct[~np.isnan(distinct)].tolist()
    texts = [spell(column.labels[int(x)]) for x in known] if column.is_text else map(repr, known)
    return np.array([*texts, spell(None)], dtype=object)[place].tolist()
