"""The rows under a table's header, as blocks of columns of text."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

import numpy as np

from wekaens.base.errors import InputError, counted
from wekaens.data import extent
from wekaens.data.cells import CellError, Cells
from wekaens.data.csv_records import Record, TextTable
from wekaens.data.extent import rows_option
from wekaens.options.recipe import ReadOptions

_BLOCK_CELLS = 500_000
# Of a long file, for prediction and for training.
_BLOCK_CHARACTERS, _WHOLE_CHARACTERS = 2**19, 2**26


class TableBody:
    """`start` is the FIRST of the `--rows` that a message offers. `notices` grows as it reads."""

    def __init__(self, names: list[str], start: str, options: ReadOptions, notices: list[str]):
        self._names, self._start, self._notices = names, start, notices
        # Where the user has said where the table ends, that holds.
        self._seeks_end = not options.states_end

    def blocks(
        self, records: Iterator[Record], text: TextTable | None, whole: bool
    ) -> Iterator[list[Cells]]:
        blocks = self._from_text(records, text, whole)
        ahead = list(blocks if whole else islice(blocks, 2))
        if ahead and (whole or len(ahead) == 1):
            ahead = [[Cells.joined(parts) for parts in zip(*ahead, strict=True)]]
            if self._seeks_end:
                ahead[0], found = extent.above_totals(ahead[0], self._start)
                self._notices += found
        while ahead:  # each leaves memory in its turn
            yield ahead.pop(0)
        yield from blocks

    @contextmanager
    def hinting_at_its_end(self, last: int) -> Iterator[None]:
        try:
            yield
        except CellError as error:
            if last - error.line > 5:
                raise
            raise InputError(f"{error} {self._hint(error.line)}") from error

    def _hint(self, line: int) -> str:
        return f"Use {rows_option(self._start, line - 1)} if the table ends above this line."

    def _from_text(
        self, records: Iterator[Record], text: TextTable | None, whole: bool
    ) -> Iterator[list[Cells]]:
        if text and text.is_long_and_plain and (first := next(records, None)):
            # Each column of a block costs some time, so a wide table gets larger blocks.
            size = _WHOLE_CHARACTERS if whole else max(_BLOCK_CHARACTERS, 4000 * len(self._names))
            line = first[0]
            for cells in text.plain_blocks(line, self._names, size):
                line = int(cells[0].lines[-1]) + 1
                yield cells
            records = text.records(line)
        width = len(self._names)
        if self._seeks_end:
            records = extent.above_notes(records, width, self._notices)
        while block := list(islice(records, max(_BLOCK_CELLS // width, 100))):
            for line, fields in block:
                if len(fields) < width or "".join(fields[width:]).strip():
                    raise InputError(
                        f"Line {line}: The row has {counted(len(fields), 'value')} under "
                        f"{counted(width, 'column name')}. Complete a row that is cut short, and "
                        "quote a value that holds the separator (a decimal comma too). "
                        + self._hint(line)
                    )
            lines = np.array([line for line, _ in block])
            columns = zip(*(fields for _, fields in block), strict=False)
            yield [Cells.of(*pair, lines) for pair in zip(self._names, columns, strict=False)]
