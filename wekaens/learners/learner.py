"""What every learner is, and what it gives."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from wekaens.base.arrays import Floats
from wekaens.bridge.filters import Filters
from wekaens.bridge.rows import Rows
from wekaens.core.plain import Step


class Model(ABC):
    """A trained learner. Any thread may ask it to predict."""

    # Whether an answer depends on the rows predicted before it.
    remembers_rows = False

    @abstractmethod
    def predict_next(self, rows: Rows) -> Floats:
        """Outputs for rows that follow those predicted before."""

    @abstractmethod
    def to_bytes(self, for_file: bool = False) -> bytes:
        """Those for a model file can be loaded with no trust. Others need it, as a pickle does."""

    @abstractmethod
    def text(self) -> str:
        """How its makers print it."""

    @abstractmethod
    def plain_steps(self, class_index: int, width: int, outputs: int) -> list[Step]:
        """Its arithmetic, for a row of this width that has a place for the class."""

    def nodes(self) -> int | None:
        """If it is a tree, or is made of trees."""
        return None

    def fresh(self) -> "Model":
        """A model whose predictions leave no trace in this one."""
        return self

    def lacks(self, threads: int) -> bool:
        """Would so many threads have to take turns?"""
        return False

    def reserve(self, threads: int) -> None:  # noqa: B027
        """Get ready for so many threads to predict at once."""

    def predict(self, rows: Rows) -> Floats:
        return self.fresh().predict_next(rows)


class Learner(ABC):
    """One algorithm with all its parameters set."""

    @property
    @abstractmethod
    def options(self) -> str:
        """The text that names it, in results and in model files."""

    @abstractmethod
    def check(self) -> None:
        """Refuse, before any training, a learner that is misspelt."""

    @abstractmethod
    def suits(self, is_regression: bool) -> bool:
        """Whether it can predict this kind of target at all."""

    @abstractmethod
    def objection(self, rows: Rows) -> str | None:
        """Why it cannot take this data, if it cannot."""

    @abstractmethod
    def fit(self, rows: Rows, seed: int) -> Model: ...

    @abstractmethod
    def check_can_be_saved(self) -> None: ...

    @abstractmethod
    def load(self, data: bytes) -> Model:
        """From the bytes that this process made a moment ago."""

    @abstractmethod
    def with_option(self, option: str, value: str, inner: bool) -> tuple[str, "Learner"]:
        """One setting of a sweep: how the option is spelt with its value, and that learner."""

    def in_plain_unit(self) -> "Learner":
        """The same learner, for a target that is tiny or far from zero."""
        return self

    def identity(self) -> str | None:
        """What its answers depend on, besides its options and Weka's version."""
        return None


class FilteredModel(NamedTuple):
    """A model behind the filters that were fitted on its training rows. Models share these."""

    filters: Filters
    model: Model


class Trained(NamedTuple):
    """A member's models, and the bytes of each."""

    learner: Learner
    models: list[FilteredModel]
    serialised: list[bytes]
