"""The copies of public data sets that give published figures, known by their digests."""

from pathlib import Path
from typing import Any

import pandas as pd


def reference_digests() -> dict[str, str]:
    """For each digest, the data set's name."""
    table = pd.read_csv(Path(__file__).with_suffix(".csv"))
    return dict(zip(table.digest, table.dataset, strict=True))


def is_reference_copy(data: dict[str, Any], digests: dict[str, str]) -> bool | None:
    """None for a data set that has no reference copy."""
    if data["digest"] in digests:
        return True
    return False if data["name"] in digests.values() else None
