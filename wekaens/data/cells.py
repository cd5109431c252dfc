"""A column of text, before it has a type."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError

NUMBER = {
    ".": re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII),
    # With a decimal comma, points group the thousands.
    ",": re.compile(
        r"[+-]?(?:(?:\d+,?\d*|,\d+)(?:[eE][+-]?\d+)?|[1-9]\d{0,2}(?:\.\d{3})+(?:,\d*)?)", re.ASCII
    ),
}
# How spreadsheets, R, pandas and databases spell a number that is not there, in lower case.
NOT_FINITE = r"[+-]?(?:nan|inf|infinity)"
NOT_A_NUMBER = (
    rf"{NOT_FINITE}|na|nat|n/a|<na>|null|<null>|none"
    r"|#n/a|#div/0!|#num!|#value!|#null!|#ref!|#name\?"
)
SPELT_GAP = re.compile(rf"{NOT_A_NUMBER}|\.[a-z_]?", re.IGNORECASE)  # SAS and Stata use a point
# A number that would lose something as a float.
CODE = re.compile(r"0\d+|\d{16,}")
_OF_PLAIN_NUMBERS = re.compile(r"[0-9.eE+-]*")


def spells_missing(text: str) -> bool:
    return text in ("", "?") or bool(SPELT_GAP.fullmatch(text))


def looks_numeric(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in NUMBER.values())


def _distinct(texts: Sequence[str]) -> tuple[list[str], Ints]:
    """In order of first appearance, and each text's place among them."""
    place = {text: index for index, text in enumerate(dict.fromkeys(texts))}
    return list(place), np.fromiter(map(place.__getitem__, texts), np.int32, len(texts))


class CellError(InputError):
    """A cell that cannot be what its column is."""

    line = 0


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as its distinct texts, in order of first appearance, and a code for each row."""

    name: str
    texts: list[str]
    codes: Ints
    lines: Ints
    # Whether its format says that it is text, as a DataFrame's strings do.
    is_declared: bool = False
    # The texts that mean missing, if they are not the usual ones.
    missing: tuple[str, ...] | None = None

    @classmethod
    def of(cls, name: str, raw: Sequence[str], lines: Ints) -> Self:
        return cls.trimmed(name, *_distinct(raw), lines)

    @classmethod
    def trimmed(cls, name: str, distinct: list[str], codes: Ints, lines: Ints) -> Self:
        if (texts := list(map(str.strip, distinct))) == distinct:
            return cls(name, texts, codes, lines)
        texts, place = _distinct(texts)
        return cls(name, texts, place[codes], lines)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        texts, place = _distinct([text for part in parts for text in part.texts])
        starts = np.cumsum([0, *(len(part.texts) for part in parts[:-1])])
        codes = [place[start + part.codes] for start, part in zip(starts, parts, strict=True)]
        lines = np.concatenate([part.lines for part in parts])
        return cls(parts[0].name, texts, np.concatenate(codes), lines)

    def head(self, rows: int) -> "Cells":
        codes = self.codes[:rows]
        return Cells(self.name, self.texts[: codes.max(initial=0) + 1], codes, self.lines[:rows])

    def respelt(self, spelling: dict[str, str]) -> "Cells":
        texts, place = _distinct([spelling.get(text, text) for text in self.texts])
        return replace(self, texts=texts, codes=place[self.codes])

    @property
    def blanks(self) -> set[str]:
        """The texts that are missing even among labels."""
        return {"", *(("?",) if self.missing is None else self.missing)}

    def by_row(self) -> list[str | None]:
        return np.array(self.texts, dtype=object)[self.codes].tolist()

    @cached_property
    def gaps(self) -> set[str]:
        """The texts that are missing among numbers. None of the usual ones ends in a digit."""
        if self.missing is not None:
            return self.blanks & set(self.texts)
        return {text for text in self.texts if not text[-1:].isdigit() and spells_missing(text)}

    @cached_property
    def words(self) -> list[str]:
        """The other texts."""
        return [text for text in self.texts if text not in self.gaps] if self.gaps else self.texts

    @cached_property
    def plain_numbers(self) -> Floats | None:
        """Each row's, if the column holds nothing else. That spares a look at each text."""
        if not _OF_PLAIN_NUMBERS.fullmatch("".join(self.words)):
            return None
        texts = ["nan" if text in self.gaps else text for text in self.texts]
        try:
            return np.array(texts, dtype=float)[self.codes]
        except ValueError:
            return None

    @property
    def non_numbers(self) -> Counter[str]:
        return Counter({text: self.count([text]) for text in sorted(self.gaps - self.blanks)})

    def count(self, texts: list[str]) -> int:
        wanted = set(texts)
        return int(np.array([text in wanted for text in self.texts])[self.codes].sum())

    def spread(self, meaning: dict[str, Any]) -> Floats:
        return np.array([meaning.get(text, np.nan) for text in self.texts], float)[self.codes]

    def refuse(self, text: str, complaint: str) -> CellError:
        line = int(self.lines[np.argmax(self.codes == self.texts.index(text))])
        error = CellError(
            f"{'Row' if self.is_declared else 'Line'} {line}, column {self.name!r}: {text!r} "
            f"{complaint}"
        )
        error.line = line
        return error
