"""Work that the settings of a sweep can share on the same rows. The largest setting comes first."""

from wekaens.bridge.neighbour_votes import NeighbourVotes, is_plain_ibk
from wekaens.bridge.prefixes import has_prefixes, prefix_of
from wekaens.bridge.rows import Rows
from wekaens.core.arrays import Floats
from wekaens.learners.learner import Learner, Model
from wekaens.learners.weka_learner import WekaLearner, WekaModel


class PlainWay:
    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        return learner.fit(rows, seed)

    def predict(self, model: Model, rows: Rows) -> Floats:
        return model.predict(rows)


class _Prefixes(PlainWay):
    _largest: Model | None = None

    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        if isinstance(self._largest, WekaModel):
            return WekaModel(prefix_of(self._largest.classifier, learner.options))
        self._largest = learner.fit(rows, seed)
        return self._largest


class _OneSearch(PlainWay):
    _votes: NeighbourVotes | None = None

    def fit(self, learner: Learner, rows: Rows, seed: int) -> Model:
        self._can_share = not rows.is_regression and len(rows) > 0 and (rows.weights == 1).all()
        return learner.fit(rows, seed)

    def predict(self, model: Model, rows: Rows) -> Floats:
        if not self._can_share or not isinstance(model, WekaModel):
            return model.predict(rows)
        self._votes = self._votes or NeighbourVotes(model.classifier, rows)
        return self._votes.distributions(model.classifier)


def way_to_sweep(learner: Learner, option: str, inner: bool) -> type[PlainWay]:
    if not isinstance(learner, WekaLearner) or learner.filters:
        return PlainWay
    if option.removeprefix("-") == "I" and not inner and has_prefixes(learner.options):
        return _Prefixes
    if option.removeprefix("-") == "K" and inner and is_plain_ibk(learner.options):
        return _OneSearch
    return PlainWay
