"""The selector of the default recipe. docs/benchmarks.md gives the measurements behind it."""

from dataclasses import dataclass
from typing import Annotated

from wekaens.core.parameters import Count, about
from wekaens.selection.greedy import Greedy


@dataclass(frozen=True, kw_only=True)
class Auto(Greedy):
    """The default: greedy on Brier score, over a varied pool validated out of fold."""

    default_pool = "auto"

    steps: Annotated[Count, about("Members added, with replacement.")] = 25
    max_size: Annotated[Count | None, about("The most members to keep.")] = 8
