"""Scoring a model on labelled rows."""

from dataclasses import dataclass, field, replace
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
from wekaens.model.findings import Findings
from wekaens.model.intervals import coverage, margins_asked
from wekaens.model.predicting import Predictor, RowNotes, is_scored
from wekaens.store.output_folder import OutputFolder


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found, as in `wekaens evaluate --json`. A figure with no value is None."""

    rows: int
    metrics: dict[str, float | None]
    intervals: dict[str, list[float | None]]
    positive: str | None
    # With `by`, the main metrics and their intervals for each of its values.
    subgroups: dict[str, "Evaluation"] = field(default_factory=dict)
    # With `interval`, for all rows and then for each quarter by the size of the prediction.
    coverage: list[dict[str, float]] = field(default_factory=list)

    @classmethod
    def of_all(cls, found: Findings) -> Self:
        subgroups = {name: Evaluation.of(one) for name, one in found.subgroups.items()}
        return replace(cls.of(found.assessment), subgroups=subgroups, coverage=found.coverage)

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
        Any flag of `wekaens evaluate`, such as `out`, `by`, `interval` and `group`.

    Returns
    -------
    Evaluation
        With `.rows`, `.positive`, and the dicts `.metrics` and `.intervals`; and where they were
        asked for, `.subgroups` and `.coverage`.

    Examples
    --------
    >>> import wekaens
    >>> iris = wekaens.read("bundled:iris")
    >>> wekaens.evaluate(wekaens.fit(iris[::2], "j48"), iris[1::2]).rows
    75
    """
    return Evaluation.of_all(assess(model, data, Listener(), **options))


def assess(
    model: Any,
    data: Any,
    listener: Listener,
    *,
    out: str | PathLike[str] | None = None,
    bom: bool = False,
    group: str | None = None,
    positive: object = None,
    by: str | None = None,
    interval: float | None = None,
    scaled: bool = False,
    **options: Any,
) -> Findings:
    table, known = as_table(data), []
    with opened(model, options) as (name, ensemble, lane, reading):
        header = _as_asked(ensemble.info.header, group, positive)
        margins = margins_asked(ensemble.info.details, interval, scaled)
        predictor, notes = Predictor(ensemble, lane, header), RowNotes(header, by)
        for sheet, block, _ in predictor.blocks(table, reading):
            if group and group not in sheet.names:
                raise unknown("column", group, sheet.names)
            known.append(is_scored(block))
            if out or by:
                notes.add(sheet)
    if not (assessment := predictor.assessment()):
        raise InputError(
            f"{name_of(table)}: No row has a class in {header.target.name!r}. Use `predict`."
        )
    notices = predictor.notices
    if header.group_column and assessment.groups is None:
        notices.append(f"With no column {header.group_column!r}, intervals are by row.")
    for notice in notices:
        listener.notice(notice)
    file = table.name if isinstance(table, Path) else "the table"
    scored = assessment.scored
    found = Findings(
        info=ensemble.info,
        threshold=ensemble.combiner.cut(),
        assessment=assessment,
        about=f"{name} on {counted(len(scored.y), 'row')} of {file}.",
        notices=notices,
        notes=notes,
        places=np.flatnonzero(np.concatenate(known)),
        by=by,
        coverage=coverage(scored, margins(scored.outcome.predicted)) if margins else [],
    )
    if out:
        from wekaens.report.evaluation import write_evaluation  # matplotlib is slow to import

        write_evaluation(OutputFolder(Path(out), bom), file, found, listener)
    return found


def _as_asked(header: Header, group: str | None, positive: object) -> Header:
    label = header.positive if positive is None else label_text(positive)
    if label is not None and label not in header.labels:
        raise unknown("positive label", label, header.labels)
    return replace(header, group_column=group or header.group_column, positive=label)
