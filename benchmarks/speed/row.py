"""One line of the speed table."""

from typing import NamedTuple

from wekaens.reproduction.stopwatch import Race


class Row(NamedTuple):
    work: str
    against: str
    # The race's first side is theirs for a speed-up, and ours for a cost that is `at_most`.
    race: Race
    target: float
    at_most: bool = False
