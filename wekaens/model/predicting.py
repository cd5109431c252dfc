"""Predictions for a data file, block by block, as CSV or ARFF text."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wekaens.bridge.queue import Lane
from wekaens.core.arrays import Floats, Ints
from wekaens.core.dataset import Column, Dataset, Header
from wekaens.core.errors import counted, unknown
from wekaens.core.scored import Scored
from wekaens.core.voting import Outcome, answers
from wekaens.data.align import Aligner
from wekaens.data.files import Table, aligned_blocks
from wekaens.data.options import ReadOptions
from wekaens.data.sheet import Sheet
from wekaens.data.training_data import near_duplicate_labels
from wekaens.model.assessment import Assessment
from wekaens.model.ensemble import Ensemble
from wekaens.store.text_tables import arff_header, arff_lines, csv_lines

_CODE = re.compile(r"0\d+|\d{16,}")
_MOST_NAMING_COLUMNS = 5
_RELATION = "wekaens-labels"
# By these an earlier output is known.
ARFF_SIGNATURE = _RELATION.encode()


def csv_signature(header: Header) -> bytes:
    return b"prediction_of_" if header.is_regression else b"prediction,p_"


class Predictor:
    def __init__(self, ensemble: Ensemble, lane: Lane, header: Header | None = None) -> None:
        """`header` is the model's own, unless the user names another group or positive label."""
        self._header = header or ensemble.info.header
        self._vote = ensemble.voter(lane)
        self._aligner = Aligner(self._header)
        self._labelled: list[Floats] = []
        self._groups: list[Any] = []
        self._unclassified = 0

    def blocks(self, path: Table, options: ReadOptions) -> Iterator[tuple[Sheet, Dataset, Outcome]]:
        for sheet, block in aligned_blocks(path, options, self._aligner):
            outcome, known = self._vote(block), is_scored(block)
            self._unclassified += int((~answers(outcome.proba)).sum())
            self._labelled.append(Scored(outcome, block.y, block.weights).as_array()[known])
            if block.groups is not None:
                self._groups.append(block.groups[known])
            yield sheet, block, outcome

    def texts(
        self,
        path: Table,
        options: ReadOptions,
        carry: Sequence[str],
        as_arff: bool,
        half_width: float | None = None,
    ) -> Iterator[str]:
        kept: list[Column] | None = None
        for sheet, _, outcome in self.blocks(path, options):
            carried = carried_columns(sheet, self._header, carry)
            if kept is None:
                kept = [_kept_as(sheet, index) for index in carried]
                columns = _beside(kept, answer_columns(self._header, half_width))
                names = [[column.name for column in columns]]
                yield arff_header(_RELATION, columns) if as_arff else csv_lines(names)
            cells: list[Any] = [
                # In ARFF a number cannot keep a decimal comma.
                sheet.column(i).tolist() if as_arff and one.kind == "numeric" else sheet.texts(i)
                for i, one in zip(carried, kept, strict=True)
            ]
            cells += answer_cells(outcome, self._header, half_width)
            yield (arff_lines if as_arff else csv_lines)(zip(*cells, strict=True))

    @property
    def notices(self) -> list[str]:
        notices = self._aligner.notices + near_duplicate_labels(self._header.columns)
        if self._unclassified:
            notices.append(f"No member could classify {counted(self._unclassified, 'row')}.")
        return notices

    def assessment(self) -> Assessment | None:
        """Of the rows so far that came with a class."""
        scored = Scored.of_array(np.concatenate(self._labelled), self._header.positive_index)
        labels = (*self._header.labels, *self._aligner.new_classes)
        groups = np.concatenate(self._groups) if self._groups else None
        return Assessment(scored, labels, groups) if len(scored.y) else None


class RowNames:
    """The columns by which a user knows the rows of a file, gathered block by block."""

    def __init__(self, header: Header) -> None:
        self._header = header
        self._cells: dict[str, list[str | None]] = {}

    def add(self, sheet: Sheet) -> None:
        for index in carried_columns(sheet, self._header)[:_MOST_NAMING_COLUMNS]:
            self._cells.setdefault(sheet.names[index], []).extend(sheet.texts(index))

    def beside(self, assessment: Assessment, rows: Ints) -> tuple[list[str], list[list[Any]]]:
        """Names and cells of a table of these rows of the file, with truth and answer."""
        scored, labels = assessment.scored, assessment.labels
        ours = [Column("row"), Column("truth"), *answer_columns(self._header)]
        theirs = _beside(list(map(Column, self._cells)), ours)[: len(self._cells)]
        cells = [[column[row] for row in rows] for column in self._cells.values()]
        truth = [labels[code] for code in scored.y] if labels else scored.y.tolist()
        return (
            [column.name for column in (ours[0], *theirs, *ours[1:])],
            [(rows + 1).tolist(), *cells, truth, *answer_cells(scored.outcome, self._header)],
        )


def is_scored(data: Dataset) -> np.ndarray:
    return data.has_class & (data.weights > 0)


def carried_columns(sheet: Sheet, header: Header, carry: Sequence[str] = ()) -> list[int]:
    """IDs, and every column that the model does not read."""
    for name in set(carry) - set(sheet.names):
        raise unknown("column to carry", name, sheet.names)
    read = {column.name for column in header.columns} - {*header.identifiers, *carry}
    return [index for index, name in enumerate(sheet.names) if name not in read]


def answer_columns(header: Header, half_width: float | None = None) -> list[Column]:
    if header.is_regression:
        ends = [] if half_width is None else ["lower", "upper"]
        return [Column(name) for name in (f"prediction_of_{header.target.name}", *ends)]
    labels = header.labels
    return [Column("prediction", "nominal", labels), *(Column(f"p_{label}") for label in labels)]


def answer_cells(
    outcome: Outcome, header: Header, half_width: float | None = None
) -> list[list[Any]]:
    """A list for each of `answer_columns`."""
    if header.is_regression:
        shifts = [0] if half_width is None else [0, -half_width, half_width]
        return [(outcome.predicted + shift).tolist() for shift in shifts]
    names = np.array([*header.labels, None], dtype=object)  # -1 is an unclassified row
    return [names[outcome.predicted].tolist(), *outcome.proba.T.tolist()]


def _beside(carried: list[Column], ours: list[Column]) -> list[Column]:
    taken, renamed = {column.name for column in ours}, []
    for column in carried:
        name = column.name
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        renamed.append(Column(name, column.kind))
    return renamed + ours


def _kept_as(sheet: Sheet, index: int) -> Column:
    """A carried column is numeric only if its numbers lose nothing by it, unlike 007."""
    column, texts = sheet.columns[index], filter(None, sheet.texts(index))
    is_plain = column.kind == "numeric" and not any(map(_CODE.fullmatch, texts))
    return Column(column.name, "numeric" if is_plain else "string")
