"""HSDU's bisection vote: halve the rows, predict the blocks in parallel, join them in order."""

import math
from collections.abc import Sequence

import numpy as np

from wekaens.bridge.instances import Table
from wekaens.bridge.models import Model
from wekaens.bridge.workers import Lane
from wekaens.core.arrays import Floats
from wekaens.core.voting import combine

Block = tuple[int, int]

# Enough to share the work evenly. More would only add hand-overs between Python and Java.
_BLOCKS_A_THREAD = 2


def bisect(start: int, stop: int, threshold: int) -> list[Block]:
    if stop - start <= threshold:
        return [(start, stop)]
    middle = (start + stop) // 2
    return bisect(start, middle, threshold) + bisect(middle, stop, threshold)


def member_proba(of_its_models: Sequence[Floats]) -> Floats:
    if len(of_its_models) == 1:
        return of_its_models[0]
    return combine(of_its_models, np.ones(len(of_its_models))).proba


def predict_members(
    members: Sequence[Sequence[Model]], table: Table, lane: Lane, threshold: int
) -> list[Floats]:
    """Each member's probabilities. One unit of work is one model on one block."""
    models = [model for member in members for model in member]
    whole = (0, len(table))
    threshold = max(threshold, math.ceil(len(table) / (_BLOCKS_A_THREAD * lane.threads)))
    blocks = bisect(*whole, threshold) if lane.threads > 1 else [whole]
    # A model that remembers rows must see them all in order, so it starts first.
    units = [(model, whole) for model in models if model.remembers_rows]
    divisible = [model for model in models if not model.remembers_rows]
    units += [(model, block) for block in blocks for model in divisible]
    threads = min(lane.threads, len(blocks))
    lane.map(lambda model: model.reserve(threads), [m for m in divisible if m.lacks(threads)])
    tables = {block: table.block(*block) for block in {block for _, block in units}}
    proba = {model: np.empty((len(table), len(table.labels))) for model in models}

    def predict(unit: tuple[Model, Block]) -> None:
        model, block = unit
        proba[model][slice(*block)] = model.predict_next(tables[block])

    lane.map(predict, units)
    return [member_proba([proba[model] for model in member]) for member in members]
