"""Made-up rows with a model's answers, by which a translation of it can check itself."""

from typing import Any

import numpy as np

from wekaens.base.arrays import Floats
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Column, unlabelled
from wekaens.model.ensemble import Ensemble

_FEWEST_WHOLE, _WITH_GAPS = 24, 14
# For a column whose range the model does not keep. Dates are from 1990 to 2030.
_USUAL_RANGES = {"numeric": (0.0, 100.0), "date": (6.3e11, 1.9e12)}


def probes(ensemble: Ensemble, runner: Runner) -> list[dict[str, Any]]:
    """Every label occurs, and every column is missing somewhere. None stands for NaN."""
    schema, profile = ensemble.info.schema, ensemble.info.details.profile
    rng, ranges = np.random.default_rng(0), profile.ranges if profile else {}
    whole = max(_FEWEST_WHOLE, *(len(column.labels) for column in schema.features))

    def cells(column: Column) -> Floats:
        if column.is_text:
            codes = rng.permutation(len(column.labels)).tolist() or [np.nan]
            return np.resize(codes, whole + _WITH_GAPS)
        low, *_, high = ranges.get(column.name, _USUAL_RANGES[column.kind])
        values = rng.uniform(low, high, whole + _WITH_GAPS)
        return values.round() if column.kind == "date" else values

    X = np.column_stack(list(map(cells, schema.features))).astype(float)
    rows, columns = np.indices((_WITH_GAPS, X.shape[1]))
    X[whole:][(rows + columns) % (_WITH_GAPS // 2) == 0] = X[-1] = np.nan
    data = unlabelled(schema, X)
    outcome = ensemble.voter(runner)(data)
    return [
        {"row": _plain(row), "outputs": _plain(outputs)}
        for row, outputs in zip(np.asarray(data.values), outcome.proba, strict=True)
    ]


def _plain(values: Floats) -> list[float | None]:
    return [value if np.isfinite(value) else None for value in values.tolist()]
