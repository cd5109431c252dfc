"""Rows of text as CSV or ARFF, with users' text kept as text."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence

from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import Column

_FORMULA_START = re.compile(r"\s*[=+\-@]|[\t\r]")
_HARMLESS = re.compile(r"[+-]+|[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_NEEDS_CSV_QUOTES = re.compile(r'[,"\t\r\n]')
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20,'"%{}\\]|^\??$|^@""")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def csv_cell(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    return f"'{text}" if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text) else text


def unguarded(cell: str) -> str:
    """Undo `csv_cell`."""
    return cell[1:] if cell[:1] == "'" and csv_cell(cell[1:]) == cell else cell


def csv_field(text: str | None) -> str:
    """Guarded, and quoted where it must be. Python's own writer would not quote a lone return."""
    text = csv_cell(text or "")
    return '"' + text.replace('"', '""') + '"' if _NEEDS_CSV_QUOTES.search(text) else text


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """None and NaN become empty cells."""
    return "".join((",".join(map(_any_field, row)) or '""') + "\n" for row in rows)


def _any_field(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell) if cell == cell else ""
    if cell is None or isinstance(cell, str):
        return csv_field(cell)
    return str(cell) if isinstance(cell, int) else csv_field(str(cell))


class CsvEncoding:
    """UTF-8, with a byte-order mark for those who ask. Excel needs one, and programs trip on it."""

    def __init__(self, bom: bool) -> None:
        self._bom = bom or os.environ.get("WEKAENS_BOM", "") not in ("", "0")
        self._is_ascii = True

    def marked(self, texts: Iterable[str]) -> Iterator[str]:
        """The pieces of one file."""
        if self._bom:
            yield "\N{BYTE ORDER MARK}"
        for text in texts:
            self._is_ascii &= text.isascii()
            yield text

    @property
    def notices(self) -> list[Notice]:
        is_misread = sys.platform == "win32" and not (self._bom or self._is_ascii)
        return [notice("needs-bom")] if is_misread else []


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
        kind = declared.get(column.kind, column.kind)
        weight = "" if column.weight == 1 else f" {{{column.weight!r}}}"
        lines.append(f"@attribute {arff_word(column.name)} {kind}{weight}")
    return "\n".join([*lines, "", "@data", ""])


def arff_lines(rows: Iterable[Iterable[object]]) -> str:
    """None and NaN become missing values."""
    return "".join(
        ",".join(arff_word(None if cell is None or cell != cell else str(cell)) for cell in row)
        + "\n"
        for row in rows
    )
