"""Blocks of predictions as a CSV, ARFF or Parquet file."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wekaens.core.arrays import distinct_and_places
from wekaens.core.dataset import Header
from wekaens.data.sheet import Sheet
from wekaens.store.atomic import check_replaceable, write_texts
from wekaens.store.text_tables import CsvEncoding, arff_header, arff_word, csv_field, csv_lines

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
    distinct, place = distinct_and_places(block.column(index))
    known = distinct[~np.isnan(distinct)].tolist()
    texts = [spell(column.labels[int(x)]) for x in known] if column.is_text else map(repr, known)
    return np.array([*texts, spell(None)], dtype=object)[place].tolist()
