"""What every selector is."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np

from wekaens.base.errors import WrongTaskError
from wekaens.base.parameters import Count, Vote
from wekaens.core.combiner import Combiner
from wekaens.core.predictions import Predictions

MaxBytes = Annotated[Count | None, "The most bytes that the kept members may take."]
KeptVote = Annotated[Vote, "How the kept members vote."]


@dataclass(frozen=True, kw_only=True)
class Selector(ABC):
    """A dataclass of parameters that chooses members from their validation predictions.

    Subclass it, and write `select(predictions, rng)`, which returns `predictions.choose(...)`.

    Parameters
    ----------
    max_size : int, optional
        The most members to keep.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import wekaens
    >>> @dataclass(frozen=True, kw_only=True)
    ... class GoodEnough(wekaens.Selector):
    ...     least: float = 0.6
    ...
    ...     def select(self, predictions, rng):
    ...         return predictions.choose(predictions.accuracies >= self.least)
    >>> proba = [[[0.9, 0.1], [0.6, 0.4]], [[0.6, 0.4], [0.1, 0.9]]]
    >>> wekaens.select(proba, [0, 1], GoodEnough()).members.tolist()
    [1]
    """

    # Raise this when a change alters results, so that stored selections are made again.
    revision: ClassVar[int] = 1
    default_pool: ClassVar[str] = "bagged"
    needs_features: ClassVar[bool] = False
    # Make it False in a selector that also serves regression.
    needs_classes: ClassVar[bool] = True

    max_size: Annotated[Count | None, "The most members to keep."] = None

    @abstractmethod
    def select(self, predictions: Predictions, rng: np.random.Generator) -> Combiner:
        """Choose from the validation predictions. Use no source of chance but `rng`."""

    @property
    def heeds_positive(self) -> bool:
        """Whether the positive label may change its answer, as it may for any user's selector."""
        return not type(self).__module__.startswith("wekaens.")

    def check_suits(self, is_regression: bool) -> None:
        if is_regression and self.needs_classes:
            raise WrongTaskError(
                f"{type(self).__name__} needs classes, so it cannot do regression. "
                "`wekaens list` marks the methods that can."
            )

    def most_members(self, predictions: Predictions) -> int:
        """The most members that `select` may keep."""
        return min(self.max_size or len(predictions), len(predictions))

    def check_pool_size(self, members: int) -> None:  # noqa: B027
        """Refuse, before any training, a pool that this selector cannot take."""
