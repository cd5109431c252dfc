"""A table to a file: its ending is its format, and nothing of a user's is overwritten."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from wekaens.base.errors import InputError, listing
from wekaens.core.dataset import Schema
from wekaens.data.files import raw_blocks
from wekaens.data.readers.records import TextTable
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.data.writers.text import arff_text, csv_text
from wekaens.options.recipe import Layout
from wekaens.store.atomic import check_replaceable, not_ours, replacing
from wekaens.store.text_tables import CsvEncoding, unguarded

_SIGNATURE = "% Converted by wekaens"
_PREDICTIONS = (".csv", ".tsv", ".arff", ".parquet", ".xlsx", ".txt", "")
_CONVERTED = (".arff", ".parquet", ".xlsx")


def check_ending(out: Path, endings: Sequence[str]) -> None:
    if out.suffix.lower() not in endings:
        raise InputError(
            f"No {out.suffix or 'such'} file is written here. Give {out} one of the endings "
            f"{listing(filter(None, endings))}."
        )


def write_predictions(out: Path, blocks: Iterator[Table], schema: Schema, csv: CsvEncoding) -> None:
    """An earlier file must be one of predictions."""
    check_ending(out, _PREDICTIONS)
    first, names = next(blocks), _names_in(out, schema)
    if names is not None and not set(names) & {"prediction", f"prediction_of_{schema.target.name}"}:
        raise not_ours(out)
    with replacing(out) as stream:
        _write(stream, out, chain([first], blocks), "wekaens-labels", csv)


def _names_in(path: Path, schema: Schema) -> list[str] | None:
    """Give a file's columns, or none if it is no table. None means that there is no file."""
    if not path.exists() or (path.is_file() and not path.stat().st_size):
        return None
    try:
        with reading(str(path), "utf-8"):
            if path.suffix.lower() in _CONVERTED and path.is_file():
                return next(
                    raw_blocks(path, Layout(rows="1:" if path.suffix == ".xlsx" else None), schema)
                ).names
            _, names = next(TextTable(path, Layout(), spaces_may_separate=False).records())
            return list(map(unguarded, names))
    except (InputError, StopIteration):
        return []


def write_converted(out: Path, table: Table, relation: str) -> None:
    check_ending(out, _CONVERTED)
    check_replaceable(
        out, b"wekaens-column" if out.suffix.lower() == ".parquet" else _SIGNATURE.encode()
    )
    with replacing(out) as stream:
        _write(stream, out, [table], relation, CsvEncoding(False))
        if out.suffix.lower() == ".arff":
            stream.write(f"{_SIGNATURE}\n".encode())


def _write(
    stream: BinaryIO, out: Path, blocks: Iterable[Table], relation: str, csv: CsvEncoding
) -> None:
    # The libraries are imported late, since they load slowly.
    if (ending := out.suffix.lower()) == ".parquet":
        from wekaens.data.writers.parquet import write_parquet

        write_parquet(stream, blocks)
    elif ending == ".xlsx":
        from wekaens.data.writers.workbook import write_workbook

        write_workbook(stream, blocks, _SIGNATURE.encode())
    elif ending == ".arff":
        stream.writelines(text.encode() for text in arff_text(blocks, relation))
    else:
        texts = csv.marked(csv_text(blocks, "\t" if ending == ".tsv" else ","))
        stream.writelines(text.encode() for text in texts)
