"""The selector of the default recipe. docs/choosing.md gives the measurements behind it."""

from dataclasses import dataclass

from wekaens.core.parameters import Count
from wekaens.selection.greedy import Greedy


@dataclass(frozen=True, kw_only=True)
class Auto(Greedy):
    """The default: greedy on Brier score, over a varied pool validated out of fold."""

    steps: Count = 25
    max_size: Count | None = 8
