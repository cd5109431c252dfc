"""A text table as rows of fields, in whichever dialect it was written."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Ints
from wekaens.base.errors import InputError
from wekaens.data.cells import Cells
from wekaens.data.readers.text import open_text
from wekaens.options.recipe import Layout

# A line's number and its fields.
Record = tuple[int, list[str]]

SAMPLE_ROWS = 50
_LONG_BYTES = 2**20  # a shorter file is read sooner than pyarrow is imported
_SEPARATORS = ("\t", ";", ",")
_END = "\x04end-of-file"
# Weka's CSVSaver puts single quotes around a value, but only around one that needs them.
_WEKA_QUOTED = r"'(?:\??|[^'\\ ,{}]*+(?:[ ,{}]|\\.)(?:[^'\\]|\\.)*+)'"
_WEKA_ESCAPE = re.compile(r"\\(u001E|.)")
_WEKA_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "u001E": "\x1e"}


def is_filled(record: Record) -> bool:
    return bool("".join(record[1]).strip())


class TextTable:
    def __init__(self, path: Path, layout: Layout, spaces_may_separate: bool) -> None:
        self._path, self._encoding, self._lines = path, layout.encoding, layout.lines
        csv.field_size_limit(min(limits.LINE_BYTES.value, 2**31 - 1))
        with self._from(self._lines.start) as stream:
            self._head = list(islice(stream, 4 * SAMPLE_ROWS))
        found = next(filter(self._is_wekas, reversed(_SEPARATORS)), None)
        self._by_weka = bool(found)
        regularity = {separator: self._regularity(separator) for separator in _SEPARATORS}
        self.separator = found or max(_SEPARATORS, key=regularity.__getitem__)
        if spaces_may_separate and not found and not any(regularity[self.separator]):
            self.separator = max((self.separator, " "), key=self._regularity)

    def records(self, first: int | None = None) -> Iterator[Record]:
        """Give the rows from the start or from this line. A blank line is none."""
        with self._from(first := first or self._lines.start) as stream:
            rows = self._split(stream, self.separator, first)
            yield from (row for row in rows if len(row[1]) > 1 or is_filled(row))

    def has_quoted_start(self, line: int) -> bool:
        return "".join(self._head[line - self._lines.start :]).startswith('"')

    @property
    def is_long_and_plain(self) -> bool:
        is_plain = not self._by_weka and self.separator != " "
        return is_plain and self._path.stat().st_size > _LONG_BYTES

    def plain_blocks(self, first: int, names: list[str], size: int) -> Iterator[list[Cells]]:
        """Parsed by pyarrow, from this line on, for as long as each line is one whole row.

        A block has about `size` characters.
        """
        with self._from(first) as stream:
            while lines := list(islice(stream, 100)):
                lines += islice(stream, size * len(lines) // sum(map(len, lines)))
                numbers, text = np.arange(first, first + len(lines)), "".join(lines)
                del lines
                if not (columns := _parsed(text, self.separator, names, numbers)):
                    return
                yield columns
                first += len(numbers)

    @contextmanager
    def _from(self, first: int) -> Iterator[Iterator[str]]:
        with open_text(self._path, self._encoding) as stream:
            yield islice(stream, first - 1, self._lines.stop - 1)

    def _split(self, lines: Iterable[str], separator: str, first: int) -> Iterator[Record]:
        lines, line = map(str.strip, lines) if separator == " " else lines, first
        # An open quote would swallow the rest of the file in silence, and so this line too.
        lines, quotes = chain(lines, [_END]), dict[str, Any]()
        if self._by_weka:
            lines, quotes = map(_unescaped, lines), {"quotechar": "'", "escapechar": "\\"}
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, **quotes)
        try:
            for fields in reader:
                if fields == [_END]:
                    return
                if fields and fields[-1].endswith(_END):
                    raise csv.Error
                yield line, fields
                line = reader.line_num + first
        except csv.Error as error:
            raise InputError(f"Line {line}: A quote is never closed. Close it.") from error

    def _regularity(self, separator: str) -> tuple[bool, bool, bool]:
        """Does this separator split most rows alike, the first row too, and even all?"""
        widths: list[int] = []
        try:
            for record in islice(
                filter(is_filled, self._split(self._head, separator, 1)), SAMPLE_ROWS
            ):
                widths.append(len(record[1]))
        except InputError:  # the lines at hand may end inside a quote
            pass
        if not widths:
            return False, False, False
        usual = Counter(widths).most_common(1)[0][0]
        return usual > 1, widths[0] > 1, 1 < min(widths) == max(widths)

    def _is_wekas(self, separator: str) -> bool:
        """Is every line as CSVSaver would write it, and is there a quote at all?"""
        field = rf"""(?:{_WEKA_QUOTED}|[^'"\\ \t\n,{separator}]*+)"""
        row, quoted = re.compile(rf"{field}(?:{separator}{field})*+\n?"), False
        if not all(map(row.fullmatch, self._head)) or separator not in "".join(self._head):
            return False
        with open_text(self._path, self._encoding) as stream:
            if not any("'" in chunk for chunk in iter(lambda: stream.read(2**20), "")):
                return False
            stream.seek(0)
            for line in islice(stream, self._lines.start - 1, self._lines.stop - 1):
                if not row.fullmatch(line):
                    return False
                quoted = quoted or "'" in line
        return quoted


def _parsed(text: str, separator: str, names: list[str], lines: Ints) -> list[Cells] | None:
    """None where Python's reader might see other cells, or has a line to name."""
    import pyarrow as pa
    import pyarrow.csv

    if (
        text.count('"') % 2
        or f'{separator} "' in text
        or '  "' in text
        or text[:2] == ' "'
        or '\n "' in text
    ):
        return None
    keys = [str(place) for place in range(len(names))]
    try:
        table = pa.csv.read_csv(
            pa.BufferReader(text.encode()),
            pa.csv.ReadOptions(column_names=keys, use_threads=False, block_size=2**24),
            pa.csv.ParseOptions(delimiter=separator),
            pa.csv.ConvertOptions(
                column_types=dict.fromkeys(keys, pa.dictionary(pa.int32(), pa.string()))
            ),
            pa.system_memory_pool(),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != len(lines):
        return None
    columns, is_blank = [], np.ones(len(lines), dtype=bool)
    for name, chunks in zip(names, table.columns, strict=True):
        coded = chunks.combine_chunks()
        codes: Any = np.from_dlpack(coded.indices)  # to_numpy would import pandas
        columns.append(cells := Cells.trimmed(name, coded.dictionary.to_pylist(), codes, lines))
        is_blank &= cells.codes == (cells.texts.index("") if "" in cells.texts else -1)
    return None if is_blank.any() else columns


def _unescaped(line: str) -> str:
    """To the csv module, a backslash only protects the character after it."""
    return _WEKA_ESCAPE.sub(lambda match: "\\" + _WEKA_ESCAPES.get(match[1], match[1]), line)
