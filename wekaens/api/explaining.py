"""What a model looks at."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaens.api.models import opened
from wekaens.core.errors import InputError
from wekaens.core.flags import for_python
from wekaens.core.listener import Listener
from wekaens.core.metrics import Metric, metric_named
from wekaens.data.files import load_test
from wekaens.data.folders import as_table
from wekaens.model.explaining import Feature, features_used, with_importance
from wekaens.store.model_file import ModelInfo
from wekaens.store.output_folder import OutputFolder

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Explanation:
    ranked: list[Feature]
    info: ModelInfo
    metric: Metric

    @property
    def features(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.ranked, columns=Feature._fields)


@for_python()
def explain(model: Any, data: Any = None, **options: Any) -> Explanation:
    """Name the features that a model uses and, with data, how much each matters.

    Parameters
    ----------
    model : path or fitted estimator
    data : path or DataFrame, optional
        Labelled rows, best of all new ones.
    **options
        Any flag of `wekaens explain`, such as `out`, `metric` and `shuffles`.

    Returns
    -------
    Explanation
        Its `.features` is a DataFrame of `name`, `share`, `importance` and `spread`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> wekaens.explain(wekaens.fit(iris[::2], "j48"), iris[1::2]).features.name[0]
    'petalwidth'
    """
    return explain_model(model, data, Listener(), **options)


def explain_model(
    model: Any,
    data: Any,
    listener: Listener,
    *,
    out: str | PathLike[str] | None = None,
    bom: bool = False,
    metric: str | None = None,
    shuffles: int = 5,
    **options: Any,
) -> Explanation:
    if shuffles < 2:
        raise InputError("A spread needs two shuffles or more. Raise --shuffles.")
    with opened(model, options) as (name, ensemble, lane, reading):
        header = ensemble.info.header
        measure = metric_named(metric or ("rmse" if header.is_regression else "brier"))
        measure.check_suits(header.is_regression)
        if measure.needs_positive and header.positive is None:
            raise InputError(f"This model has no positive label, which {metric} needs.")
        if data is None:
            features = features_used(ensemble, lane)
        else:
            rows = load_test(as_table(data), reading, header)
            for notice in rows.notices:
                listener.notice(notice)
            features = with_importance(ensemble, rows, measure, shuffles, lane, listener)
    if out:
        from wekaens.report.explanation import write_explanation  # matplotlib is slow to import

        write_explanation(
            OutputFolder(Path(out), bom), name, features, ensemble.info, measure, listener
        )
    return Explanation(features, ensemble.info, measure)
