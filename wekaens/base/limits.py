"""Limits on input, each adjustable by an environment variable."""

import os
from dataclasses import dataclass
from gzip import GzipFile
from typing import IO

from wekaens.base.errors import InputError


@dataclass(frozen=True)
class Limit:
    unit: str
    default: int
    variable: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal():
            raise InputError(f"{self.variable} is {text!r}. Set it to a whole number.")
        return int(text)

    def check(self, amount: int, subject: str) -> None:
        if amount > self.value:
            raise InputError(
                f"{subject} is past the limit of {self.value:,} {self.unit}. "
                f"To go on, set the environment variable {self.variable} higher."
            )


def check_text_size(stream: IO[bytes] | GzipFile) -> None:
    """Read through a file in little memory, to refuse it if it or one of its lines is too long."""
    size = line = 0
    while chunk := stream.read(min(2**22, LINE_BYTES.value + 1)):
        size += len(chunk)
        UNPACKED_BYTES.check(size, "The file")
        ends = [mark for mark in (b"\n", b"\r") if mark in chunk]
        LINE_BYTES.check(line + min(map(chunk.find, ends), default=len(chunk)), "One of its lines")
        line = len(chunk) - max(map(chunk.rfind, ends)) - 1 if ends else line + len(chunk)


LINE_BYTES = Limit("bytes in a line", 2**26, "WEKAENS_MAX_LINE_BYTES")
RESULTS = Limit("folds and methods in a job", 1_000_000, "WEKAENS_MAX_TASKS")
DENSE_CELLS = Limit("cells in a dense copy", 10**8, "WEKAENS_MAX_DENSE_CELLS")
POOL_REPEATS = Limit("repeats of a pool's validation", 100, "WEKAENS_MAX_POOL_REPEATS")
# Sums and squares of weights must stay finite.
LARGEST_WEIGHT = 1e100
UNPACKED_BYTES = Limit("unpacked bytes", 2**31, "WEKAENS_MAX_BYTES")
# What a small workbook may unfold to, beyond ten cells for each value and 100 bytes for each text.
EMPTY_CELLS = Limit("empty cells in a table", 3_000_000, "WEKAENS_MAX_EMPTY_CELLS")
REPEATED_TEXT = Limit("bytes of repeated text in a table", 2**26, "WEKAENS_MAX_REPEATED_BYTES")
ATTRIBUTES = Limit("attributes", 200_000, "WEKAENS_MAX_ATTRIBUTES")
EXPLAINED_COLUMNS = Limit("features", 500, "WEKAENS_MAX_EXPLAINED_FEATURES")
CLASSES = Limit("classes", 1_000, "WEKAENS_MAX_CLASSES")
SETTINGS = Limit("learner settings in a pool", 10_000, "WEKAENS_MAX_SETTINGS")
