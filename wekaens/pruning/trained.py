"""What pruning needs of a trained model, whichever library it belongs to."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from wekaens.base.arrays import Bools, Floats, Ints
from wekaens.base.parameters import Vote
from wekaens.core.dataset import Dataset, Schema
from wekaens.distilling.tree import Tree


class TrainedEnsemble(ABC):
    """Pruning changes it in place. Rows reach it as they leave any wrapper's filters."""

    vote: Vote = "average"
    # Whether a member may stand in it several times, which serves as a weight.
    repeats_members = False

    @abstractmethod
    def outputs(self, data: Dataset) -> Floats: ...

    @abstractmethod
    def member_outputs(self, data: Dataset) -> Floats:
        """By [member, row, output]."""

    @abstractmethod
    def member_count(self) -> int:
        """It is 0 if the model is no committee that averages its members."""

    @abstractmethod
    def member_nodes(self) -> list[int | None]: ...

    @abstractmethod
    def member_bytes(self) -> list[int | None]: ...

    @abstractmethod
    def nodes(self) -> int | None: ...

    @abstractmethod
    def size_in_bytes(self) -> int: ...

    @abstractmethod
    def bags(self) -> Bools | None:
        """By [member, training row]: was the row in its bag? None where that is not known."""

    @abstractmethod
    def was_trained_on(self, data: Dataset) -> bool:
        """Are these just its training rows?"""

    @abstractmethod
    def keep_only(self, members: Ints) -> None: ...

    @abstractmethod
    def take(self, trees: Sequence[Tree], schema: Schema) -> None:
        """Put taught trees in the place of its own."""
