"""Columns as labels, and labels that may be one."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace

from wekaens.base.notices import Notice, notice
from wekaens.base.text import number_text
from wekaens.core.dataset import Column
from wekaens.data.cells import CODE
from wekaens.data.table import Table, recode


def with_nominal_columns(table: Table, indices: Iterable[int], in_order: bool = False) -> Table:
    """Numbers become labels in the order of the rows. Weka sorts them, as `in_order` does."""
    changed = {}
    for index in indices:
        column, values = table.columns[index], table.column(index)
        if not column.is_text:
            column, values = table.as_text(index)
        if not table.columns[index].is_text and (in_order or table.is_wekas):
            # Only codes such as 007, or too long for a float, keep their spelling.
            plain = {
                text: number_text(x)
                for text, x in zip(table.texts(index), table.column(index), strict=True)
                if text
            }
            becomes = {text: text if CODE.fullmatch(text) else plain[text] for text in plain}
            labels = sorted(dict.fromkeys(becomes.values()), key=float)
            code_of = {label: code for code, label in enumerate(labels)}
            values = recode(values, [code_of[becomes[text]] for text in column.labels])
            column = replace(column, labels=tuple(labels))
        changed[index] = replace(column, kind="nominal"), values
    return table.with_columns(changed)


def near_duplicate_labels(columns: Sequence[Column]) -> list[Notice]:
    notices = []
    for column in (column for column in columns if column.kind == "nominal"):
        seen: dict[str, str] = {}
        for label in column.labels:
            plain = unicodedata.normalize("NFKC", label).casefold().strip().removesuffix(".")
            plain = plain.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")  # as autocorrect types it
            if whole := re.fullmatch(r"\+?0*(\d+)(?:\.0+)?", plain):
                plain = whole[1]
            if (other := seen.setdefault(plain, label)) != label:
                notices.append(notice("near-labels", column=column.name, labels=[other, label]))
                break
    return notices
