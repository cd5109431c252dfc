"""Why a row got its answer: Shapley values of the user's columns, against background rows.

A column that is left out takes its value from a background row. With few columns every coalition
is tried. With more, each background row is turned into the row one column at a time, in a random
order and then in the reverse. Either way the contributions add up exactly.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from wekaens.base import limits
from wekaens.base.arrays import Bools, Floats, Ints, is_sparse
from wekaens.base.errors import PROGRESS, InputError, log, option
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Dataset
from wekaens.model.ensemble import Ensemble

_MOST_BACKGROUND, _FEWEST_BACKGROUND = 100, 4
# How many made-up rows are predicted for each row that is explained.
_EXACT_UP_TO, _SAMPLED = 4096, 640
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 2**22, 8000


@dataclass(frozen=True, eq=False)
class Contributions:
    # The rows, and which output of each is explained: the positive class, or else its answer.
    data: Dataset
    outputs: Ints
    # The mean of that output over the background.
    base: Floats
    # By [row, feature].
    values: Floats
    is_exact: bool


def contributions(
    ensemble: Ensemble, data: Dataset, background: Dataset, used: list[str], runner: Runner
) -> Contributions:
    """Both tables have one schema. Features other than those `used` contribute nothing."""
    if len(background) < 2:
        raise InputError(
            f"One row has nothing to be compared with. Give more, or {option('background')} FILE."
        )
    schema, rng = data.schema, np.random.default_rng(0)
    limits.EXPLAINED_COLUMNS.check(len(used), "To explain each row, this model")
    places = [at for at, column in enumerate(schema.columns) if column.name in set(used)]
    count = min(len(background), _MOST_BACKGROUND)
    is_exact = count * 2 ** len(places) <= _EXACT_UP_TO
    if not is_exact:
        count = min(count, max(_SAMPLED // (2 * len(places)), _FEWEST_BACKGROUND))
    rows, others = _dense(data), _dense(background.take(rng.permutation(len(background))[:count]))

    def predict(values: Floats) -> Floats:
        return ensemble.voter(runner)(Dataset(schema, values, np.ones(len(values)))).proba

    own, of_others = predict(rows), predict(others)
    outputs = own.argmax(axis=1)
    if schema.positive_index is not None:
        outputs[:] = schema.positive_index
    values = np.zeros(rows.shape)
    coalitions = _every_coalition if is_exact else _two_walks
    by_row = _in_blocks(rows, others, places, lambda: coalitions(len(places), count, rng), predict)
    for done, shares in enumerate(by_row):
        values[done, places] = shares[:, outputs[done]]
        log.log(PROGRESS, f"{done + 1}/{len(rows)} rows explained")
    features = np.delete(values, schema.class_index, axis=1)
    return Contributions(data, outputs, of_others.mean(axis=0)[outputs], features, is_exact)


def _dense(data: Dataset) -> Floats:
    if not is_sparse(data.values):
        return data.values
    limits.DENSE_CELLS.check(math.prod(data.values.shape), "This sparse table, in full,")
    return data.values.toarray()


# For each made-up row: its background row, the columns that it takes from the explained row, and
# what its answer counts toward each column's contribution.
Design = tuple[Ints, Bools, Floats]


def _every_coalition(columns: int, others: int, rng: np.random.Generator) -> Design:
    taken = (np.arange(2**columns)[:, None] >> np.arange(columns)) % 2 == 1
    # Shapley's weight of a coalition of each size, to which one more column is added.
    by_size = np.array(
        [1 / (columns * math.comb(columns - 1, size)) for size in range(columns)] + [0]
    )
    sizes = taken.sum(axis=1, keepdims=True)
    counts = np.where(taken, by_size[sizes - 1], -by_size[sizes]) / others
    return (
        np.repeat(np.arange(others), len(taken)),
        np.tile(taken, (others, 1)),
        np.tile(counts, (others, 1)),
    )


def _two_walks(columns: int, others: int, rng: np.random.Generator) -> Design:
    forward = rng.permuted(np.tile(np.arange(columns), (others, 1)), axis=1)
    # By [walk, step, column]. A column is taken from the step after its turn.
    turns, steps = (
        np.vstack([forward, columns - 1 - forward])[:, None],
        np.arange(columns + 1)[:, None],
    )
    counts = ((steps == turns + 1) * 1.0 - (steps == turns)) / (2 * others)
    source = np.repeat(np.tile(np.arange(others), 2), columns + 1)
    return source, (steps > turns).reshape(-1, columns), counts.reshape(-1, columns)


def _in_blocks(
    rows: Floats,
    others: Floats,
    places: list[int],
    design: Callable[[], Design],
    predict: Callable[[Floats], Floats],
) -> Iterator[Floats]:
    """For each row, its contributions by [column, output]."""
    made: list[Floats] = []
    weights: list[Floats] = []
    for number, row in enumerate(rows, start=1):
        source, taken, counts = design()
        mixed = others[source]
        mixed[:, places] = np.where(taken, row[places], mixed[:, places])
        made.append(mixed)
        weights.append(counts)
        waiting = len(made) * len(mixed)
        if number == len(rows) or waiting > _ROWS_AT_ONCE or waiting * len(row) > _CELLS_AT_ONCE:
            answers = np.split(predict(np.vstack(made)), len(made))
            yield from (counts.T @ answer for counts, answer in zip(weights, answers, strict=True))
            made, weights = [], []
