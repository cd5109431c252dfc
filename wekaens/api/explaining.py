"""What a model looks at."""

from typing import Any

import numpy as np

from wekaens.api.models import opened
from wekaens.base.errors import InputError, option
from wekaens.base.notices import warn
from wekaens.base.parameters import checked, given
from wekaens.core.dataset import Dataset, Schema
from wekaens.data.align import Aligner
from wekaens.data.files import aligned_blocks, joined, load_test
from wekaens.data.folders import path_or_frame
from wekaens.metrics.catalogue import metric_named
from wekaens.model.contributions import contributions
from wekaens.model.explaining import Explanation, by_contribution, features_used, with_importance
from wekaens.model.predicting import RowNotes
from wekaens.model.words import words_that_matter
from wekaens.options.recipe import Layout
from wekaens.options.verbs import ExplainOptions
from wekaens.store.output_folder import OutputFolder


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
        `each_row`, its `.contributions` has the rows of contributions.csv. Its `.words` are those
        that matter in a text column.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> wekaens.explain(wekaens.fit(iris[::2], "j48"), iris[1::2]).features.name[0]
    'petalwidth'
    """
    asked = checked(ExplainOptions, given(**options))
    each_row, background = asked.each_row, asked.background
    if (each_row or background is not None) and (data is None or not each_row):
        raise InputError(f"To explain rows, give both the data and {option('each_row', True)}.")
    each, notes = None, None
    with opened(model, asked) as (name, ensemble, runner):
        schema = ensemble.info.schema
        measure = metric_named(asked.metric or ("rmse" if schema.is_regression else "brier"))
        measure.check_suits(schema.is_regression)
        if measure.needs_positive and schema.positive is None:
            raise InputError(f"This model has no positive label, which {measure.name} needs.")
        if data is None:
            features = features_used(ensemble, runner)
        elif each_row:
            notes, features = RowNotes(schema), features_used(ensemble, runner)
            rows, others = _rows_and_background(data, background, asked, schema, notes)
            each = contributions(
                ensemble, rows, others, [feature.name for feature in features], runner
            )
            features = by_contribution(features, each)
        else:
            rows = load_test(path_or_frame(data), asked, schema)
            warn(*rows.notices)
            features = with_importance(ensemble, rows, measure, asked.shuffles, runner)
        words = [] if data is None else words_that_matter(ensemble, rows, runner)
    found = Explanation(features, ensemble.info, measure, each, notes.names if notes else {}, words)
    if asked.out:
        from wekaens.report.explanation import write_explanation  # matplotlib is slow to import

        write_explanation(OutputFolder(asked.out, asked.bom), name, found)
    return found


def _rows_and_background(
    data: Any, background: Any, layout: Layout, schema: Schema, notes: RowNotes
) -> tuple[Dataset, Dataset]:
    """Join the blocks first, because each numbers its texts in its own way."""
    aligner, blocks = Aligner(schema, layout), []
    for table, block in aligned_blocks(path_or_frame(data), aligner):
        notes.add(table)
        blocks.append(block)
    count = sum(map(len, blocks))
    if background is not None:
        blocks += [block for _, block in aligned_blocks(path_or_frame(background), aligner)]
    warn(*aligner.notices)
    both, places = joined(blocks), np.arange(sum(map(len, blocks)))
    return both.take(places[:count]), both.take(places[count:] if len(both) > count else places)
