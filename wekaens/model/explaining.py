"""Which features a model uses, and how much each matters."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from wekaens.base.arrays import Floats, column_values, replace_columns
from wekaens.base.errors import PROGRESS, InputError, log
from wekaens.base.notices import notice, warn
from wekaens.bridge.filters import Filters
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Dataset
from wekaens.metrics.catalogue import Metric
from wekaens.metrics.scored import Scored
from wekaens.model.contributions import Contributions
from wekaens.model.ensemble import Ensemble
from wekaens.model.words import Word
from wekaens.store.model_file import ModelInfo

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS, _MOST_SHUFFLED = 2000, 100


class Feature(NamedTuple):
    name: str
    # Of the vote, held by models whose filters let this feature through.
    share: float
    # How much worse the metric gets when the feature is shuffled: the mean and its deviation.
    importance: float | None = None
    spread: float | None = None


@dataclass(frozen=True, repr=False)
class Explanation:
    ranked: list[Feature]
    info: ModelInfo
    metric: Metric
    each_row: Contributions | None = None
    # The columns by which the user knows those rows.
    row_names: dict[str, list[str | None]] = field(default_factory=dict)
    words: list[Word] = field(default_factory=list)

    def _repr_html_(self) -> str:
        return self.features.to_html(index=False, max_rows=20)

    @property
    def features(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.ranked, columns=Feature._fields)

    @property
    def contributions(self) -> "pd.DataFrame":
        """Any IDs, the base, and a column for each feature."""
        import pandas as pd

        if self.each_row is None:
            raise InputError("No row was explained. Give `explain` each_row=True.")
        schema, each = self.info.schema, self.each_row
        names = [column.name for column in schema.features]
        leading: dict[str, Any] = dict(self.row_names)
        if schema.labels and schema.positive is None:
            leading["explained_label"] = np.array(schema.labels)[each.outputs]
        leading["base"] = each.base
        # An ID that is also a feature would stand twice under one name.
        first = pd.DataFrame(leading).rename(columns=lambda x: f"input_{x}" if x in names else x)
        return pd.concat([first, pd.DataFrame(each.values, columns=names)], axis=1)


def by_contribution(features: list[Feature], each: Contributions) -> list[Feature]:
    """With the mean size of each one's contribution as its importance, the largest first."""
    names = [column.name for column in each.data.schema.features]
    sizes = dict(zip(names, np.abs(each.values).mean(axis=0).tolist(), strict=True))
    ranked = sorted(features, key=lambda one: -sizes[one.name])
    return [feature._replace(importance=sizes[feature.name]) for feature in ranked]


def features_used(ensemble: Ensemble, runner: Runner) -> list[Feature]:
    """Those that pass the filters, the most widely used first."""
    names = [column.name for column in ensemble.info.schema.features]
    votes: dict[Filters, float] = {}
    for weight, member in zip(ensemble.info.weights, ensemble.members, strict=True):
        for filters, _ in member:
            votes[filters] = votes.get(filters, 0) + weight / len(member)
    shares: dict[str, float] = {}
    for filters, vote in votes.items():
        for name in _sources(names, runner.call(filters.outputs)):
            shares[name] = shares.get(name, 0) + vote
    features = [Feature(name, round(share, 9)) for name, share in shares.items()]
    return sorted(features, key=lambda feature: -feature.share)


def _sources(inputs: list[str], outputs_of_steps: list[list[str]]) -> list[str]:
    """The inputs that the last step's outputs are made of."""
    made_of = {name: [name] for name in inputs}
    for outputs in outputs_of_steps:
        staying = set(outputs)
        gone = [name for name in made_of if name not in staying]
        # A new column comes from those that made way for it, or else from any.
        unknown = list(
            dict.fromkeys(source for name in gone or made_of for source in made_of[name])
        )
        made_of = {
            name: made_of.get(name) or made_of.get(name.partition("=")[0]) or unknown
            for name in outputs
        }
    return list(dict.fromkeys(name for sources in made_of.values() for name in sources))


def with_importance(
    ensemble: Ensemble, data: Dataset, metric: Metric, shuffles: int, runner: Runner
) -> list[Feature]:
    """Permutation importance on labelled rows, the most important first."""
    if len(data) < 2:
        raise InputError("One row cannot be shuffled, so it shows no importance. Give more rows.")
    rng, features = np.random.default_rng(0), features_used(ensemble, runner)
    if len(data) > _MOST_ROWS:
        warn(notice("sampled-rows", rows=_MOST_ROWS))
        data = data.take(np.sort(rng.choice(len(data), _MOST_ROWS, replace=False)))
    place = {column.name: index for index, column in enumerate(data.schema.columns)}

    def scored(rows: Dataset) -> Scored:
        return Scored(
            ensemble.voter(runner)(rows), rows.y, rows.weights, rows.schema.positive_index
        )

    def loss(rows: Scored) -> float:
        return -metric.merit(metric.measure(rows))

    whole, shuffled = scored(data), features
    if len(features) > _MOST_SHUFFLED:
        warn(notice("sampled-features", features=len(features), shuffled=_MOST_SHUFFLED))
        closeness = {
            feature: _correlation(
                column_values(data.values, place[feature.name]), whole.outcome.proba
            )
            for feature in features
        }
        shuffled = sorted(features, key=lambda one: -closeness[one])[:_MOST_SHUFFLED]
    measured = []
    for feature in shuffled:
        index, losses = place[feature.name], []
        for _ in range(shuffles):
            cells = rng.permutation(column_values(data.values, index))
            changed = replace(data, values=replace_columns(data.values, {index: cells}))
            losses.append(loss(scored(changed)) - loss(whole))
        spread = float(np.std(losses, ddof=1))
        measured.append(feature._replace(importance=float(np.mean(losses)), spread=spread))
        log.log(PROGRESS, f"{len(measured)}/{len(shuffled)} features shuffled")
    measured.sort(key=lambda feature: -(feature.importance or 0))
    return measured + [feature for feature in features if feature not in set(shuffled)]


def _correlation(cells: Floats, outputs: Floats) -> float:
    """The largest in size, with any output."""
    known = ~np.isnan(cells)
    if known.sum() < 2:
        return 0.0
    x, y = cells[known] - cells[known].mean(), outputs[known] - outputs[known].mean(axis=0)
    return float(np.max(np.abs(x @ y) / (np.linalg.norm(x) * np.linalg.norm(y, axis=0) + 1e-300)))
