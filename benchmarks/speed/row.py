"""One line of the speed table."""

from typing import NamedTuple

from wekaens.papers.stopwatch import Race


class Row(NamedTuple):
    work: str
    against: str
    # The race's first side is theirs for a speed-up, and ours for a cost.
    race: Race
    is_cost: bool = False
