"""What a selector returns."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Self

import numpy as np

from wekaens.base.arrays import Floats, Ints, Matrix
from wekaens.base.errors import InputError
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import Vote
from wekaens.base.voting import Outcome

State = dict[str, Any]
# In the place of features: the rows are the validation rows themselves.
OWN_ROWS = object()


@dataclass(frozen=True, eq=False)
class Combiner(ABC):
    """The members that a model needs, and how their outputs become one answer."""

    # Its name in a model file.
    kind: ClassVar[str]
    # What a model's description says of it. It may name `{label}`, the positive one, and its state.
    remark: ClassVar[str] = ""
    # Why plain Weka cannot do the same, if it cannot.
    beyond_weka: ClassVar[str | None] = None

    members: Ints
    weights: Floats
    vote: Vote
    score: float
    evaluations: int = 0
    trace: tuple[float, ...] = ()
    front: tuple[tuple[int, float], ...] = ()
    order: tuple[int, ...] = ()
    # The members and columns that it was chosen from, where a user's own array will be applied.
    pool_shape: tuple[int, int] | None = field(default=None, kw_only=True, repr=False)
    # How many of its members were added only to reach the `size` that was asked for.
    filled: int = field(default=0, kw_only=True, repr=False)
    # The value that each tuned parameter of its selector got.
    tuned: Mapping[str, object] = field(default_factory=dict, kw_only=True, repr=False)

    @abstractmethod
    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        """One answer from the outputs of `members`, in that order, and the rows' features."""

    def layers(self) -> list["Combiner"]:
        """Any combiners that it wraps, from the innermost out, and then itself."""
        return [self]

    def cut(self) -> float | None:
        """The probability from which it answers the positive class, if it has such a threshold."""
        return None

    def members_per_row(self, proba: Floats, X: Matrix | None) -> float | None:
        """How many members vote on a row on average, if that differs from row to row."""
        return None

    def state(self) -> State:
        """What a model file needs besides members, weights and vote: arrays and plain values."""
        return {}

    @classmethod
    def restored(cls, plain: "Combiner", state: State) -> "Combiner":
        """From its `state`, and a combiner that has its members, weights and vote."""
        return cls.like(plain, **state)

    @classmethod
    def like(cls, other: "Combiner", **own: Any) -> Self:
        """One of this kind, with all that every combiner has taken from the other."""
        return cls(**{part.name: getattr(other, part.name) for part in fields(Combiner)} | own)

    def apply(self, proba: Floats, X: Matrix | None = None) -> Outcome:
        """Answer for new rows.

        Parameters
        ----------
        proba : array of shape (members, rows, classes)
            The whole pool's probabilities, in the order that the selector saw.
            In regression its numbers, of shape (members, rows).
        X : array or DataFrame of shape (rows, features), optional
            The rows' features, for a method that chooses members for each row.

        Returns
        -------
        predicted : array of shape (rows,)
            The column of each row's class, or -1 where no member answers; or the number.
        proba : array of shape (rows, classes)
        """
        members, columns = self.pool_shape or (None, None)
        if members and len(proba) != members and not isinstance(proba, Mapping):
            warn(notice("other-pool", given=len(proba), members=members))
        outputs = [np.asarray(proba[member]) for member in self.members]
        outputs = [member[:, None] if member.ndim == 1 else member for member in outputs]
        if columns and (found := outputs[0].shape[-1]) != columns:
            raise InputError(
                f"proba has {found} columns for each row, but selection saw {columns}. "
                "Give the same classes, in the same order."
            )
        return self.combine(outputs, X)


@dataclass(frozen=True, eq=False, kw_only=True)
class Thresholded(Combiner):
    """Answers `positive` wherever another combiner gives it at least `threshold`."""

    kind = "threshold"
    remark = "Threshold: {label!r} from a probability of {threshold:.4f}"

    inner: Combiner
    positive: int
    threshold: float

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        predicted, proba = self.inner.combine(outputs, X)
        others = np.array(proba)
        others[:, self.positive] = -1
        answer = np.where(
            proba[:, self.positive] >= self.threshold, self.positive, others.argmax(1)
        )
        return Outcome(np.where(predicted < 0, -1, answer), proba)

    def layers(self) -> list[Combiner]:
        return [*self.inner.layers(), self]

    def cut(self) -> float:
        return self.threshold

    def members_per_row(self, proba: Floats, X: Matrix | None) -> float | None:
        return self.inner.members_per_row(proba, X)

    def state(self) -> State:
        return {"positive": self.positive, "threshold": self.threshold}

    @classmethod
    def restored(cls, plain: Combiner, state: State) -> Combiner:
        return cls.like(plain, inner=plain, **state)
