"""A fitted ensemble, and voting with it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from wekaens.base.notices import Notice
from wekaens.base.voting import Outcome
from wekaens.bridge.queue import Runner
from wekaens.bridge.rows import Rows
from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Dataset
from wekaens.learners.learner import Model
from wekaens.store.model_file import ModelInfo
from wekaens.training.bisection import Members, fresh_members, predict_members


@dataclass(frozen=True, eq=False)
class Ensemble:
    info: ModelInfo
    # For each member, the models that it averages.
    members: Members
    combiner: Combiner
    # The warnings that its fit gave, if it has just been fitted.
    notices: tuple[Notice, ...] = ()
    # The bytes that its Weka models gave in that fit, until they are saved.
    serialised: Mapping[Model, bytes] = field(default_factory=dict)

    def voter(self, runner: Runner) -> Callable[[Dataset], Outcome]:
        """A function that predicts one block of rows after another, as if they were one table."""
        members = runner.call(lambda: fresh_members(self.members))

        def vote(block: Dataset) -> Outcome:
            rows = runner.call(lambda: Rows.of(block).unlabelled())
            outputs = predict_members(members, rows, runner, self.info.block_rows)
            return self.combiner.combine(outputs, block.X)

        return vote
