"""The method `distil`: a pool of trees is trained, and then teaches a far smaller forest."""

from collections.abc import Callable
from typing import Any

import numpy as np

from wekaens.base.arrays import Floats, total_if_known
from wekaens.base.parameters import nodes_within
from wekaens.base.voting import combine
from wekaens.bridge.committees import set_members
from wekaens.bridge.queue import InlineRunner, Runner
from wekaens.bridge.rows import Rows
from wekaens.bridge.taught_trees import empty_forest, weka_trees
from wekaens.core.dataset import Dataset, dense_features, unlabelled
from wekaens.core.units import centre_and_spread
from wekaens.learners.learner import Learner, Model, Trained
from wekaens.learners.weka_learner import WekaModel
from wekaens.recipe.candidate import Candidate
from wekaens.recipe.pool import Pool, make_pool
from wekaens.training.bisection import predict_members
from wekaens.training.sweep import SeparateTraining

# `fit_pool`, which this is a part of.
FitPool = Callable[[Pool, Dataset, int, Runner, Callable[[Trained], Any]], Any]


class TaughtTraining(SeparateTraining):
    def __init__(self, candidate: Candidate, fit_pool: FitPool, rescales: bool) -> None:
        self._pool = make_pool("of distil", candidate.teacher or {})
        self._budget, self._fit_pool, self._rescales = candidate.max_nodes or 0, fit_pool, rescales

    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        # Imported late, since scipy loads slowly.
        from wekaens.distilling.teaching import teach

        centre, spread = centre_and_spread(rows.y) if self._rescales else (0.0, 1.0)
        taught_on = rows.with_target((rows.y - centre) / spread) if self._rescales else rows
        data, runner = taught_on.as_dataset().labelled(), InlineRunner()
        fitted = self._fit_pool(
            self._pool, data, self._pool.seed_or(seed), runner, lambda member: member.models
        )
        nodes = nodes_within(self._budget, total_if_known([one.nodes for one in fitted.members]))

        def answer(X: Floats) -> Floats:
            outputs = predict_members(
                fitted.kept, Rows.of(unlabelled(data.schema, X)), runner, len(X)
            )
            return combine(outputs, np.ones(len(outputs))).proba * spread + centre

        trees, forest = (
            teach(*dense_features(data), answer, nodes, seed),
            empty_forest(rows.instances),
        )
        set_members(forest, weka_trees(trees, "RandomTree", rows.instances))
        return WekaModel(forest)
