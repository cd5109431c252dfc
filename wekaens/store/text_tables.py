"""Rows of text as CSV or ARFF, with users' text kept as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from wekaens.core.dataset import Column

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-]+|[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20,'"%{}\\]|^\??$|^@""")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def csv_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text) else text


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Text cells are guarded; None and NaN become empty cells."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [
            csv_cell(cell) if isinstance(cell, str) else cell if cell == cell else None
            for cell in row
        ]
        for row in rows
    )
    return buffer.getvalue()


def arff_word(text: str | None) -> str:
    """Weka's quoting. liac-arff leaves braces, `?` and quotes in names bare."""
    if text is None:
        return "?"
    return f"'{text.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(text) else text


def arff_header(relation: str, columns: Sequence[Column]) -> str:
    lines = [f"@relation {arff_word(relation)}", ""]
    for column in columns:
        declared = {
            "nominal": "{" + ",".join(map(arff_word, column.labels)) + "}",
            "date": "date \"yyyy-MM-dd'T'HH:mm:ss.SSS\"",
        }
        lines.append(
            f"@attribute {arff_word(column.name)} {declared.get(column.kind, column.kind)}"
        )
    return "\n".join([*lines, "", "@data", ""])


def arff_lines(rows: Iterable[Iterable[object]]) -> str:
    """None and NaN become missing values."""
    return "".join(
        ",".join(arff_word(None if cell is None or cell != cell else str(cell)) for cell in row)
        + "\n"
        for row in rows
    )
