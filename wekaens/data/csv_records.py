"""A text table as rows of fields, in whichever dialect it was written."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from wekaens.core.errors import InputError
from wekaens.data.text import open_text

# A line's number and its fields.
Record = tuple[int, list[str]]

SAMPLE_ROWS = 50
_SEPARATORS = ("\t", ";", ",")
_END = "\x04end-of-file"
# Weka's CSVSaver puts single quotes around a value, but only around one that needs them.
_WEKA_QUOTED = r"'(?:\??|[^'\\ ,{}]*+(?:[ ,{}]|\\.)(?:[^'\\]|\\.)*+)'"
_WEKA_ESCAPE = re.compile(r"\\(u001E|.)")
_WEKA_ESCAPES = {"n": "\n", "r": "\r", "t": "\t", "u001E": "\x1e"}


class TextTable:
    def __init__(self, path: Path, encoding: str, spaces_may_separate: bool) -> None:
        self._path, self._encoding = path, encoding
        if found := next(filter(self._is_wekas, reversed(_SEPARATORS)), None):
            self.separator, self._by_weka = found, True
            return
        self._by_weka = False
        regularity = {separator: self._regularity(separator) for separator in _SEPARATORS}
        self.separator = max(_SEPARATORS, key=regularity.__getitem__)
        if spaces_may_separate and not any(regularity[self.separator]):
            self.separator = max((self.separator, " "), key=self._regularity)

    def records(self) -> Iterator[Record]:
        """The rows that are not blank."""
        rows = self._wekas_records() if self._by_weka else self._records(self.separator)
        return (record for record in rows if "".join(record[1]).strip())

    def has_quoted_start(self, line: int) -> bool:
        with open_text(self._path, self._encoding) as stream:
            return next(islice(stream, line - 1, None), "").startswith('"')

    def _records(self, separator: str) -> Iterator[Record]:
        with open_text(self._path, self._encoding) as stream:
            lines = map(str.strip, stream) if separator == " " else stream
            # An open quote would swallow the rest of the file in silence, and so this line too.
            reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
            line = 1
            try:
                for fields in reader:
                    if fields == [_END]:
                        return
                    if fields and fields[-1].endswith(_END):
                        raise InputError(f"Line {line}: A quote is never closed. Close it.")
                    yield line, fields
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"Line {line}: {error}. Look for a quote that is never closed."
                ) from error

    def _regularity(self, separator: str) -> tuple[bool, bool]:
        """Does this separator split most rows alike, and the first row too?"""
        widths: list[int] = []
        try:
            for _, fields in self._records(separator):
                widths += [len(fields)] if "".join(fields).strip() else []
                if len(widths) == SAMPLE_ROWS:
                    break
        except InputError:  # under the wrong separator, a wide row is one enormous field
            pass
        if not widths:
            return False, False
        return Counter(widths).most_common(1)[0][0] > 1, widths[0] > 1

    def _is_wekas(self, separator: str) -> bool:
        """Is every line as CSVSaver would write it, and is there a quote at all?"""
        field = rf"""(?:{_WEKA_QUOTED}|[^'" \t\n,{separator}]*+)"""
        row, quoted = re.compile(rf"{field}(?:{separator}{field})*+\n?"), False
        with open_text(self._path, self._encoding) as stream:
            if not any("'" in chunk for chunk in iter(lambda: stream.read(2**20), "")):
                return False
            stream.seek(0)
            for line in stream:
                if not row.fullmatch(line):
                    return False
                quoted = quoted or "'" in line
        return quoted

    def _wekas_records(self) -> Iterator[Record]:
        field = re.compile(rf"{self.separator}({_WEKA_QUOTED}|[^{self.separator}]*)")
        with open_text(self._path, self._encoding) as stream:
            for number, line in enumerate(stream, start=1):
                fields = field.findall(f"{self.separator}{line}".rstrip("\n"))
                yield number, [_unquoted(text) for text in fields]


def _unquoted(text: str) -> str:
    if not text.startswith("'"):
        return text
    return _WEKA_ESCAPE.sub(lambda match: _WEKA_ESCAPES.get(match[1], match[1]), text[1:-1])
