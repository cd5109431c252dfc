"""What every selector is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wekaens.core.parameters import Count
from wekaens.core.predictions import Predictions, Selection


@dataclass(frozen=True, kw_only=True)
class Selector(ABC):
    """A dataclass of parameters that chooses members from their validation predictions."""

    # Raise this when a change alters results, so that stored selections are made again.
    revision: ClassVar[int] = 1

    max_size: Count | None = None

    @abstractmethod
    def select(self, predictions: Predictions, rng: np.random.Generator) -> Selection: ...

    def most_members(self, predictions: Predictions) -> int:
        return min(self.max_size or len(predictions), len(predictions))

    def check_pool_size(self, members: int) -> None:  # noqa: B027
        """Refuse, before any training, a pool that this selector cannot take."""
