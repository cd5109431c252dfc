"""The job files behind `wekaens reproduce`. Each runs into a folder of its own name."""

from typing import NamedTuple


class PaperJob(NamedTuple):
    paper: str
    protocol: str


PAPER_JOBS = {
    "acossen-paper": PaperJob("acossen", "paper"),
    "acossen-held-out": PaperJob("acossen", "held-out"),
    "hsdu": PaperJob("hsdu", "paper"),
}
TIMING = "timing"
