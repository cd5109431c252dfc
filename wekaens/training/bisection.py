"""HSDU's bisection vote: halve the rows, predict the blocks in parallel, join them in order."""

import math
import time
from collections.abc import Sequence

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.base.voting import combine
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.learners.learner import FilteredModel

Block = tuple[int, int]
# A member's outputs, and the CPU seconds that its models took for them.
Timed = tuple[Floats, float]
Members = Sequence[Sequence[FilteredModel]]

# Enough to share the work evenly. More would only add hand-overs between Python and Java.
_BLOCKS_A_THREAD = 2


def bisect(start: int, stop: int, block_rows: int) -> list[Block]:
    if stop - start <= block_rows:
        return [(start, stop)]
    middle = (start + stop) // 2
    return bisect(start, middle, block_rows) + bisect(middle, stop, block_rows)


def member_output(of_its_models: Sequence[Floats]) -> Floats:
    if len(of_its_models) == 1:
        return of_its_models[0]
    return combine(of_its_models, np.ones(len(of_its_models))).proba


def fresh_members(members: Members) -> Members:
    """Members whose predictions leave no trace in these."""
    chains = {model.filters for member in members for model in member}
    fresh = {filters: filters.fresh() for filters in chains}
    return [
        [FilteredModel(fresh[filters], model.fresh()) for filters, model in member]
        for member in members
    ]


def predict_members(members: Members, rows: Rows, runner: Runner, block_rows: int) -> list[Floats]:
    return [outputs for outputs, _ in timed_outputs(members, rows, runner, block_rows)]


def timed_outputs(members: Members, rows: Rows, runner: Runner, block_rows: int) -> list[Timed]:
    """Each member's outputs. One unit of work is one model on one block."""
    models = [model for member in members for model in member]
    chains = list({filters for filters, _ in models if filters.fitted or filters.derived})
    filtered = dict(zip(chains, runner.map(lambda chain: chain.apply(rows), chains), strict=True))
    whole = (0, len(rows))
    block_rows = max(block_rows, math.ceil(len(rows) / (_BLOCKS_A_THREAD * runner.threads)))
    blocks = bisect(*whole, block_rows) if runner.threads > 1 else [whole]
    # A model that remembers rows must see them all in order, so it starts first.
    units = [(model, whole) for model in models if model.model.remembers_rows]
    divisible = [model for model in models if not model.model.remembers_rows]
    units += [(model, block) for block in blocks for model in divisible]
    threads = min(runner.threads, len(blocks))
    lacking = [model for _, model in divisible if model.lacks(threads)]
    runner.map(lambda model: model.reserve(threads), lacking)
    inputs = {
        (filters, block): filtered.get(filters, rows).block(*block)
        for filters, block in {(model.filters, block) for model, block in units}
    }
    outputs = {model: np.empty((len(rows), rows.outputs)) for model in models}

    def predict(unit: tuple[FilteredModel, Block]) -> float:
        (one, block), began = unit, time.thread_time()
        outputs[one][slice(*block)] = one.model.predict_next(inputs[one.filters, block])
        return time.thread_time() - began

    seconds = dict.fromkeys(models, 0.0)
    for (model, _), taken in zip(units, runner.map(predict, units), strict=True):
        seconds[model] += taken
    return [
        (member_output([outputs[model] for model in member]), sum(seconds[one] for one in member))
        for member in members
    ]
