"""What to fit. Flags, a job's tables and an estimator's arguments all become this."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from wekaens.core.combiner import Combiner
from wekaens.core.dataset import Header
from wekaens.core.features import Features
from wekaens.core.goal import Goal
from wekaens.core.parameters import given, only
from wekaens.core.predictions import Predictions
from wekaens.core.voting import Vote
from wekaens.data.options import Roles
from wekaens.learners.estimator_tables import as_table
from wekaens.learners.python_learner import PythonLearner
from wekaens.recipe.candidate import Candidate
from wekaens.recipe.pool import Pool
from wekaens.selection.catalogue import run_selector, selector_identity, selector_parameters
from wekaens.selection.selector import Selector


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A pool and a selector. A single learner is a pool of one."""

    name: str
    # The name of its selector, or its one learner's options.
    use: str
    selector: Selector
    pool_name: str
    # With every filter, and the time limit.
    pool: Pool
    goal: Goal | None = None
    # For a selector that has no parameter of this name.
    vote: Vote | None = None
    # The percent of training labels that are made wrong on purpose.
    label_noise: float = 0.0
    seed: int = 1
    no_digests: bool = False
    # In a job, each data set has its own.
    roles: Roles = field(default_factory=Roles)
    # In a grid: the name of the method that it is a case of, and each varied key's value.
    family: str | None = None
    varied: Mapping[str, Any] = field(default_factory=dict)
    # What the user should know of how their words were taken.
    notices: tuple[str, ...] = ()

    def choose(
        self, validation: Predictions, seed: int, features: Callable[[], Features | None]
    ) -> Combiner:
        if self.selector.needs_features:
            validation = replace(validation, features=features())
        return run_selector(self.selector, validation, seed, self.goal, self.vote)

    @cached_property
    def selector_identity(self) -> dict[str, Any] | None:
        return selector_identity(self.selector)

    def as_arguments(self, header: Header) -> dict[str, Any]:
        """As plain data for a model file: the arguments with which an estimator fits the same."""
        arguments = {
            "method": self.use,
            "filters": self.pool.filters,
            "text": [column.name for column in header.columns if column.kind == "string"],
            "nominal": header.made_nominal,
            "ignore": header.ignored,
            "no_digests": self.no_digests,
            **given(time_column=header.time_column),
            **given(group=header.group_column or self.roles.group, merge=self.roles.merge or None),
        }
        if self.goal:
            arguments |= given(**asdict(self.goal))
        if not header.is_regression and (self.goal or self.roles.positive is not None):
            arguments["positive"] = header.positive
        learners = [_as_table(candidate) for candidate in self.pool.learners]
        parameters = given(label_noise=self.label_noise or None)
        if self.selector_identity is not None:
            arguments["pool"] = asdict(replace(self.pool, filters=())) | {"learners": learners}
            parameters |= selector_parameters(self.selector) | given(vote=self.vote)
        elif learners[0]["python"]:
            parameters |= only(learners[0], ["python", "parameters", "scale"])
        return arguments | {"parameters": parameters or None}


def _as_table(candidate: Candidate) -> dict[str, Any]:
    """JSON cannot hold an estimator itself."""
    if isinstance(candidate.learner, PythonLearner) and not isinstance(candidate.python, str):
        return asdict(candidate) | as_table(candidate.learner.estimator)
    return asdict(candidate) | {"parameters": as_table(candidate.parameters)}
