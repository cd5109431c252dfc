"""What every selector is."""

import inspect
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np

from wekaens.base.errors import WrongTaskError
from wekaens.base.parameters import Count, NodeBudget, Vote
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
    size : int, optional
        Keep exactly so many. wekaens fills up or cuts down what `select` returns.
    max_nodes : float, optional
        The most nodes in the trees kept, as a share of the pool's or as a count.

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
    # It ranks the members, so its `size` is a cut of that ranking, and may exceed the pool.
    ranks: ClassVar[bool] = False
    # Which of `size` and `max_nodes` make no sense for it.
    lacks: ClassVar[tuple[str, ...]] = ()

    max_size: Annotated[Count | None, "The most members to keep."] = None
    size: Annotated[Count | None, "Keep exactly so many members."] = None
    max_nodes: Annotated[NodeBudget | None, "The most nodes: a share such as 3%, or a count."] = (
        None
    )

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
        return min(filter(None, [self.max_size, self.budget("size"), len(predictions)]))

    def budget(self, key: str) -> Any:
        """Its `size` or `max_nodes`, unless that is a user's own field, with its own meaning."""
        owner = next(kind for kind in type(self).__mro__ if key in inspect.get_annotations(kind))
        return getattr(self, key) if owner.__module__.startswith("wekaens.") else None

    def check_pool_size(self, members: int) -> None:  # noqa: B027
        """Refuse, before any training, a pool that this selector cannot take."""
