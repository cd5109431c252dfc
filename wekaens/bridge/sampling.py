"""Row samples that must come from Java's random numbers to equal Weka's."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import InputError, counted, option
from wekaens.base.notices import Notice, notice
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.rows import Rows
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.core.resampling import Folds, Holdout, Population, Seed, Split


@dataclass(frozen=True)
class WekaFolds(Folds):
    """The folds, in the row order, of `Evaluation.crossValidateModel(..., new Random(seed))`."""

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        if rows.groups is not None:  # Weka knows no groups
            return super().splits(rows, seed)
        return _weka_folds(rows, self.folds, seed)

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "cv", self.folds, seed, fold

    def description(self, group: str | None, is_regression: bool) -> str:
        folds = f"{'' if is_regression else 'Stratified '}{self.folds}-fold cross-validation"
        return f"{folds} in groups by {group!r}" if group else f"{folds} on Weka's folds"

    def check(self, rows: Population, labels: Sequence[str]) -> list[Notice]:
        if len(rows) < self.folds:
            raise InputError(
                f"It has {counted(len(rows), 'row')}, fewer than the {self.folds} folds. Use "
                f"fewer {option('folds')}, or more rows."
            )
        super().check(rows, labels)
        counts = zip(labels, np.bincount(rows.strata[rows.strata >= 0]), strict=False)
        rare = [label for label, count in counts if 0 < count < self.folds]
        return [notice("class-rarer-than-folds", folds=self.folds, labels=rare)] if rare else []


@dataclass(frozen=True)
class WekaSplit(Holdout):
    """The random split of Weka's Experimenter."""

    def splits(self, rows: Population, seed: Seed) -> list[Split]:
        if rows.groups is not None:
            return super().splits(rows, seed)
        random, utils = java("java.util.Random")(seed), java("weka.core.Utils")
        (shuffled := _numbered(rows)).randomize(random)
        classes = np.array(shuffled.attributeToDoubleArray(1))
        is_training = np.zeros(len(classes), dtype=bool)
        # Each class is split apart, and then come the rows with none. Numbers are one stratum.
        count = rows.classes + 1 if rows.classes else 1
        strata = np.nan_to_num(classes, nan=count - 1).astype(int)
        for stratum in range(count):
            places = np.flatnonzero(strata == stratum)
            is_training[
                places[: utils.probRound(len(places) * (100 - self.percent) / 100, random)]
            ] = True
        sides = []
        for side in (is_training, ~is_training):
            part = np.flatnonzero(side)
            instances = Rows(shuffled).take(part[np.argsort(strata[part], kind="stable")]).instances
            if rows.classes:
                instances.randomize(random)
            sides.append(_row_numbers(instances))
        return [Split(*sides)]

    def key(self, seed: int, fold: int) -> tuple[object, ...]:
        return "Weka's split", self.percent, seed


def _weka_folds(rows: Population, folds: int, seed: Seed) -> list[Split]:
    with java_errors("Drawing folds"):
        instances, random = _numbered(rows), java("java.util.Random")(seed)
        instances.randomize(random)
        if (rows.strata > 0).any():  # Weka does not stratify a numeric class
            instances.stratify(folds)
        return [
            Split(
                _row_numbers(instances.trainCV(folds, fold, random)),
                _row_numbers(instances.testCV(folds, fold)),
            )
            for fold in range(folds)
        ]


def _numbered(rows: Population) -> JavaObject:
    """Weka looks only at the class, so a table of row numbers stands in for the data."""
    labels = tuple(str(label) for label in range(rows.strata.max() + 1))
    header = Schema((Column("row"), Column("class", "nominal", labels)), class_index=1)
    numbered = np.column_stack(
        [np.arange(len(rows)), np.where(rows.strata < 0, np.nan, rows.strata)]
    )
    return Rows.of(Dataset(header, numbered, np.ones(len(numbered)))).instances


def _row_numbers(part: JavaObject) -> Ints:
    return np.array(part.attributeToDoubleArray(0)).astype(np.int32)


def running_sum_samples(rows: int, count: int, seed: int) -> list[Ints]:
    """The samples behind ACOSSEN's Table 1. They repeat fewer rows than a true bootstrap."""
    random = java("java.util.Random")(seed)
    samples = []
    for _ in range(count):
        sums = np.cumsum(np.array(random.doubles(rows).toArray()))
        samples.append(np.ceil(sums / sums[-1] * rows).astype(np.int64) - 1)
    return samples


def forest_bag(rows: Rows, seed: int, tree: int) -> Rows:
    """What Weka's RandomForest draws for one tree. A row's weight is how often it was drawn."""
    random = java("java.util.Random")(seed + tree)
    return Rows(rows.instances.resampleWithWeights(random, None, True, 100.0))


def forest_sample(weights: Floats, seed: int, tree: int) -> Ints:
    """The places of the rows in that bag."""
    numbers = np.arange(len(weights), dtype=float)[:, None]
    numbered = Rows.of(Dataset(Schema((Column("row"),), class_index=0), numbers, weights))
    return forest_bag(numbered, seed, tree).y.astype(np.int64)


def tree_seed(seed: int, tree: int) -> int:
    """The seed that RandomForest gives that tree."""
    return int(java("java.util.Random")(seed).ints(tree + 1).toArray()[tree])
