"""A fitted ensemble, and voting with it."""

from collections.abc import Callable
from dataclasses import dataclass

from wekaens.bridge.queue import Lane
from wekaens.bridge.rows import Rows
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset
from wekaens.core.voting import Outcome
from wekaens.model.bisection import Members, fresh_members, predict_members
from wekaens.store.model_file import ModelInfo


@dataclass(frozen=True, eq=False)
class Ensemble:
    info: ModelInfo
    # For each member, the models that it averages.
    members: Members
    combiner: Combiner

    def voter(self, lane: Lane) -> Callable[[Dataset], Outcome]:
        """A function that predicts one block of rows after another, as if they were one table."""
        members = lane.call(lambda: fresh_members(self.members))

        def vote(block: Dataset) -> Outcome:
            rows = lane.call(lambda: Rows.of(block).unlabelled())
            outputs = predict_members(members, rows, lane, self.info.block_rows)
            return self.combiner.combine(outputs, block.X)

        return vote
