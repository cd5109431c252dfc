"""What the selectors share that choose members for each row, by that row's neighbours."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Annotated, Any

import numpy as np

from wekaens.base.arrays import Bools, Floats, Ints, Matrix
from wekaens.base.errors import InputError, WekaensError, counted, option
from wekaens.base.parameters import Count, Vote
from wekaens.base.voting import Outcome, combine_by_row, most_probable
from wekaens.core.combiner import OWN_ROWS, Combiner, State
from wekaens.core.features import Features
from wekaens.core.neighbours import Nearest, Neighbours
from wekaens.core.predictions import Predictions
from wekaens.metrics.catalogue import accuracy
from wekaens.metrics.counts import share
from wekaens.selection.selector import Selector

_CELLS_AT_ONCE = 2**20
_ON_ALL_ROWS = {"pool.validation": "out-of-fold"}


@dataclass(frozen=True, eq=False)
class Region:
    """Some new rows, each with its nearest validation rows, the nearest first.

    Attributes
    ----------
    validation : Predictions
        Of the members that the model holds.
    proba : array of shape (members, rows, classes)
        The members' answers on the new rows.
    neighbours, distances : arrays of shape (rows, k)
        Places in `validation`, and how far away each is.
    correct : array of shape (members, rows, k)
        Whether a member is right on a neighbour.
    weights : array of shape (members, rows, k)
        A neighbour's row weight, or 0 where the member does not cover it.
    accuracies : array of shape (members, rows)
        On the neighbours.

    Examples
    --------
    >>> import wekaens
    >>> class Nearest(wekaens.DynamicSelector):
    ...     def weigh(self, region):
    ...         return region.correct[:, :, 0]
    >>> proba = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]
    >>> model = wekaens.select(proba, [0, 1], Nearest(k=1), X=[[0], [9]])
    >>> model.apply(proba, X=[[8], [1]]).predicted.tolist()
    [1, 0]
    """

    validation: Predictions
    proba: Floats
    neighbours: Ints
    distances: Floats
    # What `DynamicSelector.learn` gave.
    learnt: dict[str, Any]
    # Their places, where the new rows are validation rows themselves.
    own_rows: Ints | None

    @cached_property
    def correct(self) -> Bools:
        return self.validation.correct.take(self.neighbours, axis=1)

    @cached_property
    def weights(self) -> Floats:
        weights = self.validation.row_weights[self.neighbours] * np.isfinite(self.distances)
        if self.validation.partial:
            return weights * self.validation.covered.take(self.neighbours, axis=1)
        return np.broadcast_to(weights, self.correct.shape)

    @cached_property
    def answers(self) -> Ints:
        """`answers[member, row]`: the class that a member gives a new row."""
        return most_probable(self.proba)

    @cached_property
    def accuracies(self) -> Floats:
        right = np.einsum("mrk,mrk->mr", self.correct, self.weights)
        weights = self.weights if self.validation.partial else self.weights[:1]
        return share(right, np.einsum("mrk->mr", weights)).round(12)


@dataclass(frozen=True, kw_only=True)
class DynamicSelector(Selector):
    """A selector that weighs the members anew for each row. Subclass it, and write `weigh`.

    Parameters
    ----------
    k : int
        How many of the nearest validation rows judge the members.
    vote : {"majority", "average"}
    max_size : int, optional
        Hold only so many members, the most accurate.

    Examples
    --------
    >>> import wekaens
    >>> class LocallyRight(wekaens.DynamicSelector):
    ...     def weigh(self, region):
    ...         return region.accuracies > 0.5
    >>> results = wekaens.run("bundled:iris", [LocallyRight(k=5)], folds=2)
    >>> bool(results.accuracy.mean() > 0.9)
    True
    """

    default_pool = "bagged-holdout"
    needs_features = True
    lacks = ("size", "max_nodes")

    k: Annotated[Count, "The nearest validation rows that judge the members."] = 7
    vote: Annotated[Vote, "How the members chosen for a row vote."] = "majority"

    @abstractmethod
    def weigh(self, region: Region) -> Any:
        """`weights[member, row]`, or a mask. Where all are zero, every member votes."""

    def learn(self, regions: Iterator[Region]) -> dict[str, Any]:
        """Arrays that `weigh` then finds in `region.learnt`, from the validation rows' regions."""
        return {}

    def select(self, predictions: Predictions, rng: np.random.Generator) -> Combiner:
        if predictions.features is None:
            raise InputError(
                "This method chooses members by each row's features, which these predictions "
                "lack. Give `select` the validation rows as X, or use `run` or `fit`. There, a "
                "pool with filters needs unseen validation rows, as from holdout."
            )
        if self.k > len(predictions.y):
            raise InputError(
                f"k is {self.k}, with only {counted(len(predictions.y), 'validation row')}."
                f" Lower k, or validate on more rows, as with {option('parameters', _ON_ALL_ROWS)}."
            )
        members, held = np.arange(len(predictions)), predictions
        if (most := self.most_members(predictions)) < len(predictions):
            members = np.sort(np.argsort(-predictions.merits, kind="stable")[:most])
            names = tuple(predictions.names[member] for member in members)
            held = replace(predictions, proba=predictions.proba[members], names=names)
        dynamic = Dynamic(
            members, np.full(most, 1 / most), self.vote, np.nan, selector=self, validation=held
        )
        dynamic = replace(dynamic, learnt=self.learn(dynamic.regions(held.proba, OWN_ROWS)))
        return replace(dynamic, score=accuracy(predictions.scored(dynamic)))


def only_best(competence: Floats) -> Bools:
    """For each row the one most competent member; of equals, the first."""
    return np.arange(len(competence))[:, None] == competence.argmax(axis=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Dynamic(Combiner):
    """Holds the validation rows. Its `score` judges each by its neighbours among the others."""

    kind = "dynamic"
    remark = "Members are weighed anew for each row, so the model holds its validation rows."
    beyond_weka = "the model chooses members for each row, and Weka's Vote has fixed weights"

    selector: DynamicSelector
    validation: Predictions
    learnt: dict[str, Any] = field(default_factory=dict)

    def regions(self, outputs: Sequence[Floats] | Floats, X: Matrix | None) -> Iterator[Region]:
        """In blocks, so that memory does not grow with the rows."""
        features, rows, k = self.validation.features, len(outputs[0]), self.selector.k
        assert features
        nearest = features.neighbours.nearest(None if X is OWN_ROWS else features.alike(X, rows), k)
        step = max(_CELLS_AT_ONCE // (len(outputs) * k), 1)
        for start in range(0, max(rows, 1), step):
            block = slice(start, start + step)
            proba = np.array([member[block] for member in outputs])
            own = np.arange(rows)[block] if X is OWN_ROWS else None
            found = nearest.rows[block], nearest.distances[block]
            yield Region(self.validation, proba, *found, self.learnt, own)

    def _weights(self, region: Region) -> Floats:
        weights = np.asarray(self.selector.weigh(region), dtype=float)
        if (
            weights.shape != region.proba.shape[:2]
            or not ((weights >= 0) & (weights < np.inf)).all()
        ):
            raise WekaensError(
                f"{type(self.selector).__name__}.weigh must return finite numbers from 0 up, "
                f"of shape (members, rows), here {region.proba.shape[:2]}."
            )
        if self.validation.partial:  # a member has no say on a row that it does not cover
            weights = weights * region.proba.any(axis=2)
        return np.where(weights.any(axis=0), weights, 1)

    def combine(self, outputs: Sequence[Floats], X: Matrix | None = None) -> Outcome:
        parts = [
            combine_by_row(r.proba, self._weights(r), self.vote) for r in self.regions(outputs, X)
        ]
        return Outcome(*map(np.concatenate, zip(*parts, strict=True)))

    def members_per_row(self, proba: Floats, X: Matrix) -> float:
        regions = self.regions(proba[self.members], X)
        return sum(np.count_nonzero(self._weights(region)) for region in regions) / proba.shape[1]

    def state(self) -> State:
        validation = self.validation
        assert validation.features
        return {
            "selector": self.selector,
            "partial": validation.partial,
            "X": validation.features.neighbours.X,
            "nominal": validation.features.neighbours.nominal,
            **{name: getattr(validation, name) for name in ("proba", "y", "row_weights")},
            **{f"learnt-{name}": np.asarray(array) for name, array in self.learnt.items()},
        }

    @classmethod
    def restored(cls, plain: Combiner, state: State) -> Combiner:
        proba, features = state["proba"], Features(Neighbours(state["X"], state["nominal"]))
        names, labels = (tuple(map(str, range(count))) for count in proba.shape[::2])
        arrays = proba, state["y"], labels, names, state["row_weights"]
        validation = Predictions(*arrays, state["partial"], features=features)
        learnt = {k.removeprefix("learnt-"): v for k, v in state.items() if k.startswith("learnt-")}
        return cls.like(plain, selector=state["selector"], validation=validation, learnt=learnt)


def with_similar_answers(region: Region, k: int) -> Nearest:
    """For each row of the region, the k validation rows with the nearest profiles."""
    stored = _of_validation(region.validation)
    if region.own_rows is None:
        return stored.nearest(_profiles(region.proba), min(k, len(stored)))
    rows, distances = stored.nearest(None, min(k, len(stored)))
    return Nearest(rows[region.own_rows], distances[region.own_rows])


def _profiles(proba: Floats) -> Floats:
    return proba.swapaxes(0, 1).reshape(proba.shape[1], len(proba) * proba.shape[2])


@lru_cache(maxsize=1)
def _of_validation(pool: Predictions) -> Neighbours:
    assert pool.features
    answers = _profiles(pool.proba)
    numeric = np.zeros(answers.shape[1], dtype=bool)
    return Neighbours(answers, numeric, pool.features.neighbours.units, scale=False)
