"""What a selector returns."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from wekaens.core.arrays import Floats, Ints
from wekaens.core.voting import Outcome, Vote


@dataclass(frozen=True, eq=False)
class Combiner(ABC):
    """The members that a model needs, and how their outputs become one answer."""

    members: Ints
    weights: Floats
    vote: Vote
    score: float
    evaluations: int = 0
    trace: tuple[float, ...] = ()
    front: tuple[tuple[int, float], ...] = ()

    @abstractmethod
    def combine(self, outputs: Sequence[Floats]) -> Outcome:
        """One answer from the outputs of `members`, in that order."""

    def apply(self, proba: Floats) -> Outcome:
        """Answer for new rows.

        Parameters
        ----------
        proba : array of shape (members, rows, classes)
            The whole pool's probabilities, in the order that the selector saw.

        Returns
        -------
        predicted : array of shape (rows,)
            The column of each row's class, or -1 where no member answers.
        proba : array of shape (rows, classes)
        """
        return self.combine([proba[member] for member in self.members])
