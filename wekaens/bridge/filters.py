"""Weka filters, fitted on training rows and then applied to others."""

import threading
from collections.abc import Iterable, Sequence

import numpy as np

from wekaens.base.errors import TrainingError
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.options import build, full_options
from wekaens.bridge.plain_models import filter_steps
from wekaens.bridge.rows import Rows
from wekaens.bridge.serialization import copy_of
from wekaens.bridge.state import forget_last_row, in_its_turn, remembers_rows
from wekaens.core import plain
from wekaens.core.derived import Derived

_ATTRIBUTE = "weka.filters.unsupervised.attribute"


class Filters:
    """A fitted chain of filters, which may be empty; and then any derived columns."""

    def __init__(self, fitted: Sequence[JavaObject] = (), derived: Sequence[Derived] = ()) -> None:
        self.fitted, self.derived = tuple(fitted), tuple(derived)
        self._lock = threading.Lock()  # a filter queues its rows in itself

    @classmethod
    def fit(cls, options: Sequence[str], table: Rows) -> tuple["Filters", Rows]:
        """The fitted chain, and the training rows as they leave it."""
        fitted, given = [], table
        for option in options:
            with java_errors(f"Fitting {option}"), in_its_turn(option):
                step = build(option)
                if _refuses_the_weights(step, table):
                    step.setInputFormat((copies := table.weights_as_copies()).instances)
                    _through(step, copies)
                else:
                    step.setInputFormat(table.instances)
                table = _through(step, table)
            if not _has_same_class(table, given):
                raise TrainingError(
                    f"The filter {option} removes or changes the class. "
                    "Keep the class out of its range; to join labels, use `merge` in a job file."
                )
            fitted.append(step)
        return cls(fitted), table

    def outputs(self) -> list[list[str]]:
        """For each filter, the names of the features that leave it."""
        formats = [step.getOutputFormat() for step in self.fitted]
        return [
            [
                str(header.attribute(i).name())
                for i in range(header.numAttributes())
                if i != header.classIndex()
            ]
            for header in formats
        ]

    def forget_last_row(self) -> None:
        with self._lock:
            for step in self.fitted:
                forget_last_row(step)

    def fresh(self) -> "Filters":
        """A chain whose use leaves no trace in this one."""
        if any(remembers_rows(full_options(step)) for step in self.fitted):
            return Filters([copy_of(step) for step in self.fitted], self.derived)
        return self

    def apply(self, table: Rows) -> Rows:
        rows = len(table)
        with self._lock, java_errors("Filtering"):
            for step in self.fitted:
                table = _through(step, table)
        if len(table) != rows:
            raise TrainingError(
                f"The filters turn {rows} rows to predict into {len(table)}. "
                "Use filters that add or remove training rows only."
            )
        return self.derive(table)

    def then(self, derived: Sequence[Derived]) -> "Filters":
        """The same filters, which the two chains share, with these columns after them."""
        if not derived:
            return self
        chain = Filters(self.fitted, derived)
        chain._lock = self._lock
        return chain

    def derive(self, filtered: Rows) -> Rows:
        if not self.derived:
            return filtered
        X = np.asfortranarray(filtered.X)
        return filtered.derived(
            self.derived, [column.values(X[:, column.source]) for column in self.derived]
        )

    def plain_steps(self, class_index: int, width: int) -> tuple[list[plain.Step], int, int]:
        """From the class's place and the width of a row: its steps, and those two after them."""
        steps = filter_steps(self.fitted)
        if self.fitted:
            header = self.fitted[-1].getOutputFormat()
            class_index, width = int(header.classIndex()), int(header.numAttributes())
        if not self.derived:
            return steps, class_index, width
        made = [
            plain.formula(one, one.source + (one.source >= class_index)) for one in self.derived
        ]
        return [*steps, plain.columns([*made, plain.MISSING])], len(made), len(made) + 1

    def in_plain_weka(self, header: JavaObject) -> list[JavaObject]:
        """With filters that derive the same columns. `header` is of the rows that come in."""
        if not self.derived:
            return list(self.fitted)
        header = self.fitted[-1].getOutputFormat() if self.fitted else header
        count, target = header.numAttributes(), header.classIndex()
        place_of = [at + 1 for at in range(count) if at != target]
        # An expression sees a label as text, so it gets a copy of the column as numbers.
        used = dict.fromkeys(place_of[column.source] for column in self.derived if column.steps)
        nominal = [place for place in used if header.attribute(place - 1).isNominal()]
        as_number = {place: count + at for at, place in enumerate(nominal, start=1)}
        steps, order, count = [], [], count + len(nominal)
        if nominal:
            steps.append(build(f"{_ATTRIBUTE}.Copy -R {_listed(nominal)}"))
            steps.append(build(f"{_ATTRIBUTE}.OrdinalToNumeric -R {_listed(as_number.values())}"))
        for column in self.derived:
            place = place_of[column.source]
            if column.steps:
                steps.append(step := java(f"{_ATTRIBUTE}.AddExpression")())
                step.setExpression(column.formula(f"a{as_number.get(place, place)}"))
                count += 1
                step.setName(f"derived by wekaens {count}")
            order.append(count if column.steps else place)
        steps.append(build(f"{_ATTRIBUTE}.Reorder -R {_listed([*order, target + 1])}"))
        chain = java("weka.filters.MultiFilter")()
        chain.setFilters(java("weka.filters.Filter")[:](steps))
        chain.setInputFormat(header)
        _through(chain, Rows(header))
        return [*self.fitted, chain]


def _listed(places: Iterable[int]) -> str:
    return ",".join(map(str, places))


def _refuses_the_weights(step: JavaObject, table: Rows) -> bool:
    """Most of Weka's ways to select features take no weighted rows."""
    if not isinstance(step, java("weka.filters.supervised.attribute.AttributeSelection")):
        return False
    heeds = isinstance(step.getEvaluator(), java("weka.core.WeightedInstancesHandler"))
    return not heeds and bool(np.ptp(table.weights))


def _has_same_class(filtered: Rows, given: Rows) -> bool:
    if filtered.instances.classIndex() < 0 or filtered.labels != given.labels:
        return False
    return not given.is_regression or bool(np.isin(filtered.y, given.y).all())


def _through(step: JavaObject, table: Rows) -> Rows:
    copy = java("weka.core.Instances")(table.instances)
    return Rows(java("weka.filters.Filter").useFilter(copy, step))
