"""Weka's Instances, to and from numpy."""

from collections.abc import Sequence
from functools import cached_property

import jpype
import numpy as np

from wekaens.base.arrays import (
    Bools,
    Floats,
    Ints,
    Matrix,
    Targets,
    column_values,
    is_sparse,
    replace_columns,
)
from wekaens.bridge import handles
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.core.dataset import Column, Dataset, Kind, Schema, as_targets, strata_of
from wekaens.core.derived import Derived

_INSTANCE = "weka.core.Instance"
RELATION = "wekaens"


class Rows:
    """Rows on the Java side. Threads may share one, since nothing here changes it."""

    # Each row's group, where that is known.
    groups: Ints | None = None

    def __init__(self, instances: JavaObject) -> None:
        self.instances = instances
        self._rows = int(instances.numInstances())

    @classmethod
    def of(cls, dataset: Dataset) -> "Rows":
        with java_errors("Passing the data to Weka"):
            instances = empty_instances(dataset.schema.columns, dataset.schema.class_index)
            _add_rows(instances, _add_texts(instances, dataset), dataset.weights)
            return cls(instances)

    def __len__(self) -> int:
        return self._rows

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return labels_of(self.instances.classAttribute())

    @property
    def is_regression(self) -> bool:
        return not self.labels

    @property
    def strata(self) -> Ints:
        return strata_of(self.y, self.is_regression)

    @cached_property
    def feature_columns(self) -> tuple[Column, ...]:
        header, target = self.instances, self.instances.classIndex()
        places = (at for at in range(header.numAttributes()) if at != target)
        return tuple(column_of(header.attribute(at)) for at in places)

    @property
    def width(self) -> int:
        """The features, with one for each label of a nominal one that has more than two."""
        return sum(
            len(column.labels) if len(column.labels) > 2 else 1 for column in self.feature_columns
        )

    @property
    def has_text(self) -> bool:
        return any(column.kind == "string" for column in self.feature_columns)

    @cached_property
    def X(self) -> Floats:
        """The features, dense."""
        return np.delete(dense_values(self.instances), self.instances.classIndex(), axis=1)

    @cached_property
    def nominal(self) -> Bools:
        """For each feature."""
        return np.array([column.kind == "nominal" for column in self.feature_columns], dtype=bool)

    @property
    def outputs(self) -> int:
        """How many numbers a model answers with for each row."""
        return len(self.labels) or 1

    @cached_property
    def y(self) -> Targets:
        cells = np.array(self.instances.attributeToDoubleArray(self.instances.classIndex()))
        return as_targets(cells, self.is_regression)

    @cached_property
    def weights(self) -> Floats:
        return row_weights(self.instances)

    def take(self, rows: Ints) -> "Rows":
        """The given rows, which share their values with this table."""
        with java_errors("Taking rows"):
            getter = handles.method("weka.core.Instances", "instance", _INSTANCE, "int")
            row_at = handles.implement(
                "java.util.function.IntFunction", getter.bindTo(self.instances)
            )
            indices = java("java.util.Arrays").stream(jpype.JArray.of(rows.astype(np.int32)))
            subset = java("weka.core.Instances")(self.instances, len(rows))
            _add_all(subset, indices.mapToObj(row_at))
            return self._as_part(Rows(subset), rows)

    def derived(self, derived: Sequence[Derived], values: Sequence[Floats]) -> "Rows":
        """The same rows with other features."""
        sources = [self.feature_columns[column.source] for column in derived]
        taken, columns = {source.name for source in sources}, []

        def unused(name: str) -> str:
            while name in taken:
                name += "'"
            taken.add(name)
            return name

        for column, source in zip(derived, sources, strict=True):
            name = unused(column.name(source.name)) if column.steps else ""
            columns.append(Column(name, weight=source.weight) if name else source)
        kind: Kind = "numeric" if self.is_regression else "nominal"
        target = Column(unused("the class"), kind, self.labels)
        cells = self.y if self.is_regression else np.where(self.y < 0, np.nan, self.y)
        header = Schema((*columns, target), len(columns))
        made = _ArrayRows(Dataset(header, np.column_stack([*values, cells]), self.weights))
        made.groups = self.groups
        return made

    def as_dataset(self) -> Dataset:
        at = int(self.instances.classIndex())
        target = column_of(self.instances.classAttribute())
        columns = (*self.feature_columns[:at], target, *self.feature_columns[at:])
        groups = None if self.groups is None else self.groups.astype(object)
        return Dataset(
            Schema(columns, at), dense_values(self.instances), self.weights, groups=groups
        )

    def _as_part(self, part: "Rows", rows: Ints | slice) -> "Rows":
        """It need not ask Java for what is known here."""
        part.groups = None if self.groups is None else self.groups[rows]
        if "feature_columns" in vars(self):
            part.feature_columns = self.feature_columns
        return part

    def weights_as_copies(self) -> "Rows":
        """Rows of weight 1, each as often as its weight says, as near as some thousands allow."""
        total, wanted = self.weights.sum(), max(2 * len(self), min(20 * len(self), 5000))
        # A whole number, where there is room, so that whole weights are kept exactly.
        scale = wanted // total or wanted / total
        counts = np.diff(np.round(np.cumsum(self.weights * scale)), prepend=0).astype(int)
        copies = self.take(np.repeat(np.arange(len(self)), counts))
        setter = handles.method(_INSTANCE, "setWeight", "void", "double")
        to_one = handles.handles().insertArguments(setter, 1, jpype.JDouble(1))
        copies.instances.forEach(handles.implement("java.util.function.Consumer", to_one))
        return copies

    def block(self, start: int, stop: int) -> "Rows":
        if stop - start == len(self):
            return self
        with java_errors("Taking rows"):
            part = Rows(java("weka.core.Instances")(self.instances, start, stop - start))
            return self._as_part(part, slice(start, stop))

    def with_target(self, numbers: Floats) -> "Rows":
        with java_errors("Taking rows"):
            copy = java("weka.core.Instances")(self.instances)
            for row, number in zip(copy, numbers.tolist(), strict=True):
                row.setClassValue(number)
            return self._as_part(Rows(copy), slice(None))

    def unlabelled(self) -> "Rows":
        """A copy without the class values, so that nothing can peek at them."""
        with java_errors("Taking rows"):
            copy = java("weka.core.Instances")(self.instances)
            copy.forEach(handles.function("Consumer", _INSTANCE, "setClassMissing", "void"))
            return self._as_part(Rows(copy), slice(None))


class _ArrayRows(Rows):
    """Rows that go to Java only if a Weka learner asks for them. The class is their last column."""

    def __init__(self, data: Dataset) -> None:
        self._data, self._rows = data, len(data)
        self.feature_columns, self.labels = data.schema.features, data.schema.labels
        self.X, self.y, self.weights = data.values[:, :-1], data.y, data.weights

    @cached_property
    def instances(self) -> JavaObject:
        return Rows.of(self._data).instances

    def take(self, rows: Ints) -> Rows:
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return self._as_part(_ArrayRows(self._data.take(rows)), rows)

    def block(self, start: int, stop: int) -> Rows:
        return self.take(np.arange(start, stop))


def empty_instances(
    columns: Sequence[Column], class_index: int, keep_dates: bool = False, name: str = RELATION
) -> JavaObject:
    """A header. Dates are declared numeric unless kept, since several learners refuse them."""
    attribute, new_list = java("weka.core.Attribute"), java("java.util.ArrayList")
    attributes = new_list()
    for column in columns:
        if column.kind == "nominal":
            attributes.add(attribute(column.name, new_list(list(column.labels))))
        elif column.kind == "string":
            attributes.add(attribute(column.name, True))
        elif column.kind == "date" and keep_dates:
            attributes.add(attribute(column.name, column.date_format))
        else:
            attributes.add(attribute(column.name))
        if column.weight != 1:
            attributes.get(len(attributes) - 1).setWeight(column.weight)
    instances = java("weka.core.Instances")(name, attributes, 0)
    instances.setClassIndex(class_index)
    return instances


def _add_texts(instances: JavaObject, dataset: Dataset) -> Matrix:
    """Give the string attributes these rows' texts alone. Returns the values, renumbered."""
    renumbered = {}
    for index, column in enumerate(dataset.schema.columns):
        if column.kind == "string":
            codes, attribute = column_values(dataset.values, index), instances.attribute(index)
            attribute.addStringValue("")  # a sparse row cannot hold the text numbered 0
            used, place = np.unique(codes, return_inverse=True)
            numbers = [
                np.nan if np.isnan(code) else attribute.addStringValue(column.labels[int(code)])
                for code in used
            ]
            renumbered[index] = np.array(numbers, dtype=float)[place]
    return replace_columns(dataset.values, renumbered)


def _add_rows(instances: JavaObject, values: Matrix, weights: Floats) -> None:
    if is_sparse(values):
        sparse_instance = java("weka.core.SparseInstance")
        data, indices, ends = values.data.copy(), values.indices.astype(np.int32), values.indptr
        for weight, start, stop in zip(weights, ends[:-1], ends[1:], strict=True):
            cells = jpype.JDouble[:](data[start:stop]), jpype.JInt[:](indices[start:stop])
            instances.add(sparse_instance(float(weight), *cells, values.shape[1]))
    elif len(values):
        # row -> new DenseInstance(weights[row], values[row])
        combinators = handles.handles()
        # JPype takes only aligned memory, which an unpickled array need not be.
        arrays = [
            jpype.JArray.of(np.require(part, float, ["C", "A"])) for part in (weights, values)
        ]
        getters = [combinators.arrayElementGetter(a.getClass()).bindTo(a) for a in arrays]
        build = handles.constructor("weka.core.DenseInstance", "double", "double[]")
        build = combinators.filterArguments(build, 0, *getters)
        build = combinators.permuteArguments(
            build, handles.signature("weka.core.DenseInstance", "int"), 0, 0
        )
        rows = java("java.util.stream.IntStream").range(0, len(values))
        _add_all(
            instances, rows.mapToObj(handles.implement("java.util.function.IntFunction", build))
        )


def _add_all(instances: JavaObject, stream: JavaObject) -> None:
    instances.addAll(stream.collect(java("java.util.stream.Collectors").toList()))


def column_of(attribute: JavaObject) -> Column:
    """A date counts as a number."""
    name, weight = str(attribute.name()), float(attribute.weight())
    if attribute.isNominal():
        return Column(name, "nominal", labels_of(attribute), weight=weight)
    return Column(name, "string" if attribute.isString() else "numeric", weight=weight)


def labels_of(attribute: JavaObject) -> tuple[str, ...]:
    return tuple(str(attribute.value(index)) for index in range(attribute.numValues()))


def row_weights(instances: JavaObject) -> Floats:
    weight = handles.function("ToDoubleFunction", _INSTANCE, "weight", "double")
    return np.array(instances.stream().mapToDouble(weight).toArray())


def dense_values(instances: JavaObject) -> Floats:
    values = np.empty((instances.numInstances(), instances.numAttributes()))
    for index in range(values.shape[1]):
        values[:, index] = np.asarray(instances.attributeToDoubleArray(index))
    return values


def sparse_values(instances: JavaObject) -> Matrix:
    from scipy.sparse import csr_array

    sparse_instance = java("weka.core.SparseInstance")
    indices_field = handles.private_field("weka.core.SparseInstance", "m_Indices")
    values_field = handles.private_field("weka.core.AbstractInstance", "m_AttValues")
    indices, data = [np.empty(0, np.int32)], [np.empty(0)]
    for instance in instances:
        row = sparse_instance(instance)
        indices.append(np.array(indices_field.get(row), np.int32))
        data.append(np.array(values_field.get(row), float))
    ends = np.cumsum([len(row) for row in data])
    shape = (instances.numInstances(), instances.numAttributes())
    return csr_array((np.concatenate(data), np.concatenate(indices), ends), shape=shape)
