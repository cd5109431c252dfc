"""Writing a data file in another format."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from wekaens.base.arrays import pick_columns, replace_columns
from wekaens.base.notices import Notice, notice, warn
from wekaens.core.dataset import Column, Schema
from wekaens.data.align import Aligner
from wekaens.data.cells import CODE
from wekaens.data.files import aligned_blocks, read_table
from wekaens.data.folders import locate, short_name
from wekaens.data.infer.labels import near_duplicate_labels, with_nominal_columns
from wekaens.data.openml import is_openml, openml_task
from wekaens.data.table import Table, stack, with_column
from wekaens.data.writers.outputs import write_converted
from wekaens.options.recipe import Layout, ReadOptions
from wekaens.store import model_file
from wekaens.store.keys import file_name


def convert(
    data: str, out: Path | None, like: Path | None, options: ReadOptions
) -> tuple[Path, Table]:
    """Give the file and its table. With `like`, that is as the model's export needs it."""
    path = locate(data)
    if is_openml(data):
        out = out or Path(f"{file_name(openml_task(data).name)}.arff")
    out = out or Path(data).with_name(f"{short_name(path)}.arff")
    if like:
        table, notices = _like_model(path, options, model_file.read(like, str(like))[0].schema)
    else:
        table = read_table(path, options)
        table = with_nominal_columns(table, map(table.find, options.nominal))
        codes = [at for at in table.as_typed if _holds_codes(table, at)]
        notices = table.all_notices + [
            notice("codes-as-text", column=table.names[at]) for at in codes
        ]
        table = table.with_columns({at: table.as_text(at, "nominal") for at in codes})
    warn(*notices, *near_duplicate_labels(table.columns))
    if table.multi_label and out.suffix.lower() != ".arff":
        warn(notice("labels-unmarked", columns=table.label_columns))
    meka = f": -C {table.multi_label}" if table.multi_label else ""
    write_converted(out, replace(table, as_typed={}), short_name(path) + meka)
    return out, table


def _holds_codes(table: Table, index: int) -> bool:
    """As numbers, these would lose their leading zeros or their last digits."""
    texts = table.texts(index) if table.columns[index].kind == "numeric" else []
    return any(CODE.fullmatch(text.lstrip("+-")) for text in set(texts) if text)


def _like_model(path: Path, layout: Layout, schema: Schema) -> tuple[Table, list[Notice]]:
    """A file's rows under the schema that a model's export needs, and notices."""
    aligner, blocks = Aligner(schema, layout), []
    for table, data in aligned_blocks(path, aligner):
        y = data.y
        if not schema.is_regression:  # Weka would refuse a class that training lacks
            y = np.where((y < 0) | (y >= len(schema.labels)), np.nan, y)
        block = Table(
            data.schema.columns, replace_columns(data.values, {schema.class_index: y}), data.weights
        )
        for name in schema.unused_columns:  # so that the class keeps its place
            missing = Column(name, "string"), np.full(len(table), np.nan)
            found = table.as_text(table.names.index(name)) if name in table.names else missing
            block = with_column(block, *found)
        blocks.append(block)
    whole = stack(blocks)
    order = [index for index in range(len(whole.columns)) if index != schema.class_index]
    order.insert((schema.class_position or len(whole.columns)) - 1, schema.class_index)
    columns = tuple(whole.columns[index] for index in order)
    return Table(columns, pick_columns(whole.values, order), whole.weights), aligner.notices
