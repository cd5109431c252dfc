"""What a user can say about a table: how it is laid out, and what each column is for."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AfterValidator, AliasChoices, Field

from wekaens.core.dataset import Problem
from wekaens.core.parameters import Texts

_Target = Annotated[str | int | None, Field(validation_alias=AliasChoices("class", "target"))]


def _checked_rows(text: str) -> str:
    found = re.fullmatch(r"([1-9]\d{0,11})?:([1-9]\d{0,11})?", text)
    if not found or (found[1] and found[2] and int(found[1]) > int(found[2])):
        raise ValueError("should be FIRST:LAST, counted from 1, such as 3:40 or 3: or :40")
    return text


@dataclass(frozen=True, kw_only=True)
class Layout:
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    no_header: bool = False
    # Of a workbook.
    sheet: str | None = None
    # FIRST:LAST, as lines of the file or sheet from 1, with the header. Either may be left out.
    rows: Annotated[str, AfterValidator(_checked_rows)] | None = None
    # For dates such as 01/02/2024.
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    @property
    def states_start(self) -> bool:
        return not (self.rows or ":").startswith(":")

    @property
    def states_end(self) -> bool:
        return not (self.rows or ":").endswith(":")

    @property
    def lines(self) -> range:
        first, _, last = (self.rows or ":").partition(":")
        return range(int(first or 1), int(last or sys.maxsize - 1) + 1)


@dataclass(frozen=True, kw_only=True)
class Roles:
    # By default the column that the file names as its class, or else the last.
    target: _Target = None
    task: Problem | None = None
    ignore: Texts = ()
    nominal: Texts = ()
    # Columns of free text, whose words become features.
    text: Texts = ()
    group: str | int | None = None
    # Rows are tested only by models that were trained on earlier ones.
    time_column: str | int | None = None
    positive: str | int | None = None
    merge: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Layout, Roles):
    pass
