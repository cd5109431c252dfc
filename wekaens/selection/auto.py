"""The selector of the default recipe. docs/benchmarks.md gives the measurements behind it."""

from dataclasses import dataclass
from typing import Annotated

from wekaens.base.parameters import Count
from wekaens.selection.greedy import Greedy


@dataclass(frozen=True, kw_only=True)
class Auto(Greedy):
    """This is the default: greedy selection from a varied pool that is validated out of fold.

    It takes fewer steps than `greedy`, and keeps at most eight members.
    """

    default_pool = "auto"

    steps: Annotated[Count, "Members added, with replacement."] = 25
    max_size: Annotated[Count | None, "The most members to keep."] = 8
