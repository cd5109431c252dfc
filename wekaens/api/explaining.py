"""What a model looks at."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.api.models import opened
from wekaens.core.dataset import Dataset, Header
from wekaens.core.errors import InputError
from wekaens.core.flags import for_python
from wekaens.core.listener import Listener
from wekaens.core.metrics import metric_named
from wekaens.data.align import Aligner
from wekaens.data.files import aligned_blocks, joined, load_test
from wekaens.data.folders import as_table
from wekaens.data.options import ReadOptions
from wekaens.model.contributions import contributions
from wekaens.model.explaining import Explanation, by_contribution, features_used, with_importance
from wekaens.model.predicting import RowNotes
from wekaens.store.output_folder import OutputFolder


@for_python()
def explain(model: Any, data: Any = None, **options: Any) -> Explanation:
    """Name the features that a model uses and, with data, how much each matters.

    Parameters
    ----------
    model : path or fitted estimator
    data : path or DataFrame, optional
        Labelled rows, best of all new ones.
    **options
        Any flag of `wekaens explain`, such as `out`, `metric` and `each_row`.

    Returns
    -------
    Explanation
        Its `.features` is a DataFrame of `name`, `share`, `importance` and `spread`. With
        `each_row`, its `.contributions` has the rows of contributions.csv.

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
    each_row: bool = False,
    background: Any = None,
    **options: Any,
) -> Explanation:
    if shuffles < 2:
        raise InputError("A spread needs two shuffles or more. Raise --shuffles.")
    if (each_row or background is not None) and (data is None or not each_row):
        raise InputError("To explain rows, give both the data and --each-row.")
    each, notes = None, None
    with opened(model, options) as (name, ensemble, lane, reading):
        header = ensemble.info.header
        measure = metric_named(metric or ("rmse" if header.is_regression else "brier"))
        measure.check_suits(header.is_regression)
        if measure.needs_positive and header.positive is None:
            raise InputError(f"This model has no positive label, which {metric} needs.")
        if data is None:
            features = features_used(ensemble, lane)
        elif each_row:
            notes, features = RowNotes(header), features_used(ensemble, lane)
            rows, others = _rows_and_background(data, background, reading, header, notes, listener)
            each = contributions(
                ensemble, rows, others, [one.name for one in features], lane, listener
            )
            features = by_contribution(features, each)
        else:
            rows = load_test(as_table(data), reading, header)
            for notice in rows.notices:
                listener.notice(notice)
            features = with_importance(ensemble, rows, measure, shuffles, lane, listener)
    found = Explanation(features, ensemble.info, measure, each, notes.names if notes else {})
    if out:
        from wekaens.report.explanation import write_explanation  # matplotlib is slow to import

        write_explanation(OutputFolder(Path(out), bom), name, found, listener)
    return found


def _rows_and_background(
    data: Any,
    background: Any,
    reading: ReadOptions,
    header: Header,
    notes: RowNotes,
    listener: Listener,
) -> tuple[Dataset, Dataset]:
    """Under one header, as text columns need."""
    aligner, blocks = Aligner(header), []
    for sheet, block in aligned_blocks(as_table(data), reading, aligner):
        notes.add(sheet)
        blocks.append(block)
    count = sum(map(len, blocks))
    if background is not None:
        blocks += [block for _, block in aligned_blocks(as_table(background), reading, aligner)]
    for notice in aligner.notices:
        listener.notice(notice)
    both, places = joined(blocks), np.arange(sum(map(len, blocks)))
    return both.take(places[:count]), both.take(places[count:] if len(both) > count else places)
