"""Limits on input, each adjustable by an environment variable."""

import os
from dataclasses import dataclass

from wekaens.core.errors import InputError


@dataclass(frozen=True)
class Limit:
    unit: str
    default: int
    variable: str

    @property
    def value(self) -> int:
        text = os.environ.get(self.variable, str(self.default))
        if not text.isdecimal():
            raise InputError(f"{self.variable} is {text!r}. Set it to a whole number.")
        return int(text)

    def check(self, amount: int, subject: str) -> None:
        if amount > self.value:
            raise InputError(
                f"{subject} is past the limit of {self.value:,} {self.unit}. "
                f"To go on, set the environment variable {self.variable} higher."
            )


UNPACKED_BYTES = Limit("unpacked bytes", 2**31, "WEKAENS_MAX_BYTES")
ATTRIBUTES = Limit("attributes", 200_000, "WEKAENS_MAX_ATTRIBUTES")
CLASSES = Limit("classes", 1_000, "WEKAENS_MAX_CLASSES")
SETTINGS = Limit("learner settings in a pool", 10_000, "WEKAENS_MAX_SETTINGS")
