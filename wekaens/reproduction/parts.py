"""The job files behind `wekaens reproduce`. Each runs into a folder of its own name."""

from typing import NamedTuple


class Part(NamedTuple):
    paper: str
    protocol: str


PARTS = {
    "acossen-paper": Part("acossen", "paper"),
    "acossen-held-out": Part("acossen", "held-out"),
    "hsdu": Part("hsdu", "paper"),
}
TIMING = "timing"
