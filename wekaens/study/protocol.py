"""A job's protocol, and the catalogue of the resamplings that it can name."""

from collections.abc import Callable
from dataclasses import dataclass

from wekaens.bridge.sampling import WekaFolds
from wekaens.core.errors import unknown
from wekaens.core.parameters import Count, Percent, Several
from wekaens.core.resampling import AllRows, Holdout, Resampling
from wekaens.study.given_folds import TestFile

RESAMPLINGS: dict[str, Callable[["Protocol"], Resampling]] = {
    "cv": lambda protocol: WekaFolds(protocol.folds),
    "split": lambda protocol: Holdout(protocol.test_percent),
    "test-file": lambda protocol: TestFile(),
    "training": lambda protocol: AllRows(),
}


@dataclass(frozen=True, kw_only=True)
class Protocol:
    kind: str = "cv"
    folds: Several = 10
    repeats: Count = 1
    test_percent: Percent = 100 / 3

    def __post_init__(self) -> None:
        if self.kind not in RESAMPLINGS:
            raise unknown("kind", self.kind, RESAMPLINGS)

    @property
    def resampling(self) -> Resampling:
        return RESAMPLINGS[self.kind](self)
