"""One text for each number and label, whatever type it came as."""

import numpy as np


def number_text(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value) + 0.0).removesuffix(".0")


def label_text(value: object) -> str:
    return number_text(float(value)) if isinstance(value, float | np.floating) else str(value)
