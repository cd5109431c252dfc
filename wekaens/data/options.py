"""What a user can say about a table: how it is laid out, and what each column is for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import AliasChoices, Field

from wekaens.core.dataset import Problem
from wekaens.core.parameters import Texts

_Target = Annotated[str | int | None, Field(validation_alias=AliasChoices("class", "target"))]


@dataclass(frozen=True, kw_only=True)
class Layout:
    encoding: str = "utf-8"
    decimal: Literal[".", ","] | None = None
    no_header: bool = False
    # Of a workbook.
    sheet: str | None = None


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
    positive: str | int | None = None
    merge: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Layout, Roles):
    pass
