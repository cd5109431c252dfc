"""What pruning needs of a trained ensemble, whichever library it belongs to."""

from abc import ABC, abstractmethod
from typing import Any

from wekaens.base.arrays import Ints
from wekaens.base.parameters import Vote
from wekaens.core.predictions import Predictions


class TrainedEnsemble(ABC):
    """It comes with the rows that it is pruned by."""

    vote: Vote = "average"
    # Whether a member may stand in it several times, which serves as a weight.
    repeats_members = False

    @abstractmethod
    def predictions(self) -> Predictions:
        """Each member's answers on the rows. The training rows are refused."""

    @abstractmethod
    def with_only(self, members: Ints) -> Any:
        """The library's own model, with these members."""
