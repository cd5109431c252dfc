"""Any Weka classifier, by its option string."""

from dataclasses import dataclass, replace
from queue import SimpleQueue

from wekaens.base.arrays import Floats
from wekaens.base.errors import InputError
from wekaens.bridge import classifiers, state
from wekaens.bridge.jvm import JavaObject
from wekaens.bridge.options import (
    add_option,
    behind_filters,
    build,
    check_options,
    full_options,
    packages_in,
)
from wekaens.bridge.packages import required
from wekaens.bridge.plain_models import steps_of
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import (
    RefusedClassError,
    copy_of,
    from_foreign_bytes,
    from_own_bytes,
    to_bytes,
)
from wekaens.core.plain import Step
from wekaens.learners.learner import Learner, Model


class WekaModel(Model):
    """Keeps a copy of its classifier for each thread, unless threads can share it."""

    def __init__(self, classifier: JavaObject) -> None:
        self.classifier = classifier
        options = full_options(classifier)
        self._shareable = state.is_shareable(options)
        self.remembers_rows = state.remembers_rows(options)
        self._idle: SimpleQueue[JavaObject] = SimpleQueue()
        self._idle.put(classifier)
        self._copies = 1

    def to_bytes(self, for_file: bool = False) -> bytes:
        state.forget_last_row(self.classifier)
        return to_bytes(self.classifier)

    def plain_steps(self, class_index: int, width: int, outputs: int) -> list[Step]:
        return steps_of(self.classifier, outputs)

    def text(self) -> str:
        return str(self.classifier.toString())

    def nodes(self) -> int | None:
        return classifiers.nodes(self.classifier)

    def fresh(self) -> Model:
        return WekaModel(copy_of(self.classifier)) if self.remembers_rows else self

    def lacks(self, threads: int) -> bool:
        return not self._shareable and self._copies < threads

    def reserve(self, threads: int) -> None:
        idle = self._idle.get()
        try:
            while self.lacks(threads):
                self._idle.put(copy_of(idle))
                self._copies += 1
        finally:
            self._idle.put(idle)

    def predict_next(self, rows: Rows) -> Floats:
        if self._shareable:
            return classifiers.distributions(self.classifier, rows)
        classifier = self._idle.get()
        try:
            return classifiers.distributions(classifier, rows)
        finally:
            self._idle.put(classifier)


@dataclass(frozen=True)
class WekaLearner(Learner):
    classifier: str
    filters: tuple[str, ...] = ()
    rescales_target: bool = False

    @property
    def options(self) -> str:
        return behind_filters(self.classifier, self.filters)

    def check(self) -> None:
        for options in self.filters:
            check_options(options, "filter")
        check_options(self.options, "classifier")

    def suits(self, is_regression: bool) -> bool:
        return classifiers.suits(self.options, is_regression)

    def objection(self, rows: Rows) -> str | None:
        return classifiers.objection(self.options, rows)

    def fit(self, rows: Rows, seed: int) -> WekaModel:
        """A Weka learner keeps the seed in its own options."""
        train = classifiers.train_in_plain_unit if self.rescales_target else classifiers.train
        return WekaModel(train(self.options, rows))

    def in_plain_unit(self) -> Learner:
        return replace(self, rescales_target=True)

    def check_can_be_saved(self) -> None:
        check_allowed(self.options)

    def load(self, data: bytes) -> WekaModel:
        return WekaModel(from_own_bytes(data))

    def with_option(self, option: str, value: str, inner: bool) -> tuple[str, Learner]:
        flag = "-" + option.removeprefix("-")
        changed = add_option(self.classifier, flag, value, inner)
        return f"{flag} {value}", WekaLearner(changed, self.filters)


def check_allowed(options: str) -> None:
    """Refuse a classifier or filter that a model file could not give back."""
    more = [name for one in required(packages_in([options]), options) for name in one.classes]
    try:
        from_foreign_bytes(to_bytes(build(options)), "java.lang.Object", more)
    except RefusedClassError as error:
        raise cannot_save(options) from error


def cannot_save(subject: str) -> InputError:
    return InputError(
        f"{subject} cannot be saved, since it holds a class that is not on the allow-list for "
        "model files. Choose another, or compare it with `wekaens run`, which saves no model."
    )
