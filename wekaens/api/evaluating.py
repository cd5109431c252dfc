"""Scoring a model on labelled rows."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from wekaens.api.models import opened
from wekaens.core.dataset import Header
from wekaens.core.errors import InputError, counted, unknown
from wekaens.core.flags import for_python
from wekaens.core.listener import Listener
from wekaens.core.spelling import label_text
from wekaens.data.files import name_of
from wekaens.data.folders import as_table
from wekaens.model.assessment import Assessment
from wekaens.model.predicting import Predictor, RowNames, is_scored
from wekaens.store.output_folder import OutputFolder


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found, as in `wekaens evaluate --json`. A figure with no value is None."""

    rows: int
    metrics: dict[str, float | None]
    intervals: dict[str, list[float | None]]
    positive: str | None

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        positive = assessment.scored.positive
        return cls(
            rows=len(assessment.scored.y),
            metrics={name: _plain(value) for name, value in assessment.metrics.items()},
            intervals={name: [*map(_plain, ends)] for name, ends in assessment.intervals.items()},
            positive=None if positive is None else assessment.labels[positive],
        )


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else value  # JSON has no NaN


@for_python()
def evaluate(model: Any, data: Any, **options: Any) -> Evaluation:
    """Score a model on labelled rows, as `wekaens evaluate` does.

    Parameters
    ----------
    model : path or fitted estimator
    data : path or DataFrame
        With the class, under the name that it had in training.
    **options
        Any flag of `wekaens evaluate`, such as `out`, `group`, `positive` and `encoding`.

    Returns
    -------
    Evaluation
        With `.rows`, `.positive`, and the dicts `.metrics` and `.intervals`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> wekaens.evaluate(wekaens.fit(iris[::2], "j48"), iris[1::2]).rows
    75
    """
    return Evaluation.of(assess(model, data, Listener(), **options)[0])


def assess(
    model: Any,
    data: Any,
    listener: Listener,
    *,
    out: str | PathLike[str] | None = None,
    bom: bool = False,
    group: str | None = None,
    positive: object = None,
    **options: Any,
) -> tuple[Assessment, str]:
    """Also returns what was measured on which rows, in words."""
    table, known, seen = as_table(data), [], False
    with opened(model, options) as (name, ensemble, lane, reading):
        header = _as_asked(ensemble.info.header, group, positive)
        predictor, names = Predictor(ensemble, lane, header), RowNames(header)
        for sheet, block, _ in predictor.blocks(table, reading):
            if group and group not in sheet.names:
                raise unknown("column", group, sheet.names)
            known.append(is_scored(block))
            seen = len(known) == 1 and block.digest == ensemble.info.data_digest
            if out:
                names.add(sheet)
    if not (assessment := predictor.assessment()):
        raise InputError(
            f"{name_of(table)}: No row has a class in {header.target.name!r}. Use `predict`."
        )
    notices = predictor.notices
    if seen:
        notices.append("These are the model's own training rows, so every figure flatters it.")
    if header.group_column and assessment.groups is None:
        notices.append(f"With no column {header.group_column!r}, intervals are by row.")
    for notice in notices:
        listener.notice(notice)
    file = table.name if isinstance(table, Path) else "the table"
    about = f"{name} on {counted(len(assessment.scored.y), 'row')} of {file}."
    if out:
        from wekaens.report.evaluation import write_evaluation  # matplotlib is slow to import

        rows = names.beside(assessment, np.flatnonzero(np.concatenate(known)))
        write_evaluation(
            OutputFolder(Path(out), bom), file, [about, *notices], assessment, rows, listener
        )
    return assessment, about


def _as_asked(header: Header, group: str | None, positive: object) -> Header:
    label = header.positive if positive is None else label_text(positive)
    if label is not None and label not in header.labels:
        raise unknown("positive label", label, header.labels)
    return replace(header, group_column=group or header.group_column, positive=label)
