"""Predictions for a data file, block by block."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wekaens.base.arrays import Floats, Ints
from wekaens.base.errors import counted, unknown
from wekaens.base.voting import Outcome, answers
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Column, Dataset, Header, Kind
from wekaens.data.align import Aligner, text_column
from wekaens.data.files import PathOrFrame, aligned_blocks
from wekaens.data.sheet import Sheet
from wekaens.data.training_data import find_column, near_duplicate_labels
from wekaens.metrics.scored import Scored
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation
from wekaens.model.intervals import Margins
from wekaens.model.profiling import Watch
from wekaens.options.recipe import ReadOptions

_CODE = re.compile(r"0\d+|\d{16,}")
_MOST_NAMING_COLUMNS = 5


class Predictor:
    def __init__(self, ensemble: Ensemble, runner: Runner, header: Header | None = None) -> None:
        """`header` is the model's own, unless the user names another group or positive label."""
        self._header = header or ensemble.info.header
        self._vote = ensemble.voter(runner)
        self._aligner = Aligner(self._header)
        self._watch = Watch(ensemble.info.details.profile, self._header)
        self._training_digest = ensemble.info.data_digest
        self._is_training_file: bool | None = None
        self._labelled: list[Floats] = []
        self._groups: list[Any] = []
        self._unclassified = 0

    def blocks(
        self, path: PathOrFrame, options: ReadOptions
    ) -> Iterator[tuple[Sheet, Dataset, Outcome]]:
        for sheet, block in aligned_blocks(path, options, self._aligner):
            outcome, known = self._vote(block), is_scored(block)
            self._watch.add(block, sheet)
            self._is_training_file = (
                self._is_training_file is None and block.digest == self._training_digest
            )
            self._unclassified += int((~answers(outcome.proba)).sum())
            self._labelled.append(Scored(outcome, block.y, block.weights).as_array()[known])
            if block.groups is not None:
                self._groups.append(block.groups[known])
            yield sheet, block, outcome

    def sheets(
        self, path: PathOrFrame, options: ReadOptions, carry: Sequence[str], margins: Margins | None
    ) -> Iterator[Sheet]:
        """The carried columns beside the answers, block by block."""
        kinds: list[Kind] = []
        for sheet, _, outcome in self.blocks(path, options):
            carried = carried_columns(sheet, self._header, carry)
            kinds = kinds or [_kept_as(sheet, index) for index in carried]
            own = [
                (sheet.columns[i], sheet.column(i)) if kind == "numeric" else text_column(sheet, i)
                for i, kind in zip(carried, kinds, strict=True)
            ]
            columns = _beside(
                [column for column, _ in own], answer_columns(self._header, bool(margins))
            )
            values = [*(cells for _, cells in own), *_answers(outcome, self._header, margins)]
            as_typed = partial(_as_typed, sheet, carried)
            yield Sheet(tuple(columns), np.column_stack(values), sheet.weights, as_typed=as_typed)

    @property
    def notices(self) -> list[str]:
        notices = self._aligner.notices + near_duplicate_labels(self._header.columns)
        if self._is_training_file and not any(
            "training rows" in text for text in self._watch.notices()
        ):
            notices.append("These are the model's own training rows, so every figure flatters it.")
        notices += self._watch.notices()
        if self._unclassified:
            notices.append(f"No member could classify {counted(self._unclassified, 'row')}.")
        return notices

    def evaluation(self) -> Evaluation | None:
        """Of the rows so far that came with a class."""
        self._labelled = [np.concatenate(self._labelled)]  # the blocks need not be held twice
        scored = Scored.of_array(self._labelled[0], self._header.positive_index)
        labels = (*self._header.labels, *self._aligner.new_classes)
        groups = np.concatenate(self._groups) if self._groups else None
        return Evaluation(scored, labels, groups) if len(scored.y) else None


class RowNotes:
    """What a page tells of a file's rows besides the answers, gathered block by block."""

    def __init__(self, header: Header, by: str | None = None) -> None:
        self._header, self._by = header, by
        # The columns by which a user knows the rows.
        self.names: dict[str, list[str | None]] = {}
        self.subgroups: list[str | None] = []
        self.missing = Counter[str]()
        # The places of the scored rows in the table.
        self.places: Ints = np.zeros(0, dtype=int)

    def add(self, sheet: Sheet) -> None:
        for index in carried_columns(sheet, self._header)[:_MOST_NAMING_COLUMNS]:
            self.names.setdefault(sheet.names[index], []).extend(sheet.texts(index))
        if self._by is not None:
            self.subgroups += sheet.texts(find_column(sheet, self._by))
        gaps = dict(zip(sheet.names, sheet.missing_counts().tolist(), strict=True))
        self.missing.update(
            {column.name: gaps.get(column.name, 0) for column in self._header.columns}
        )

    def with_subgroups(self, evaluation: Evaluation) -> Evaluation:
        if self._by is None:
            return evaluation
        return evaluation.with_subgroups(self._by, [self.subgroups[row] for row in self.places])

    def beside(self, evaluation: Evaluation) -> tuple[list[str], list[list[Any]]]:
        """Names and cells of a table of these rows of the file, with truth and answer."""
        scored, labels, rows = evaluation.scored, evaluation.labels, self.places
        ours = [Column("row"), Column("truth"), *answer_columns(self._header)]
        theirs = _beside(list(map(Column, self.names)), ours)[: len(self.names)]
        cells = [[column[row] for row in rows] for column in self.names.values()]
        truth = [labels[code] for code in scored.y] if labels else scored.y.tolist()
        answers_given = [one.tolist() for one in _answers(scored.outcome, self._header)]
        if labels:  # -1 is an unclassified row
            answers_given[0] = [
                labels[code] if code >= 0 else None for code in scored.outcome.predicted
            ]
        return (
            [column.name for column in (ours[0], *theirs, *ours[1:])],
            [(rows + 1).tolist(), *cells, truth, *answers_given],
        )


def is_scored(data: Dataset) -> np.ndarray:
    return data.has_class & (data.weights > 0)


def carried_columns(sheet: Sheet, header: Header, carry: Sequence[str] = ()) -> list[int]:
    """IDs, and every column that the model does not read."""
    for name in set(carry) - set(sheet.names):
        raise unknown("column to carry", name, sheet.names)
    read = {column.name for column in header.columns} - {*header.identifiers, *carry}
    return [index for index, name in enumerate(sheet.names) if name not in read]


def answer_columns(header: Header, with_ends: bool = False) -> list[Column]:
    if header.is_regression:
        ends = ["lower", "upper"] if with_ends else []
        return [Column(name) for name in (f"prediction_of_{header.target.name}", *ends)]
    labels = header.labels
    return [Column("prediction", "nominal", labels), *(Column(f"p_{label}") for label in labels)]


def _answers(outcome: Outcome, header: Header, margins: Margins | None = None) -> list[Floats]:
    """The values of each of `answer_columns`."""
    if header.is_regression:
        ends = [sign * margins(outcome.predicted) for sign in (-1, 1)] if margins else []
        return [outcome.predicted, *(outcome.predicted + end for end in ends)]
    return [np.where(outcome.predicted < 0, np.nan, outcome.predicted), *outcome.proba.T]


def _as_typed(source: Sheet, carried: list[int], index: int) -> list[str | None] | None:
    return source.texts(carried[index]) if index < len(carried) else None


def _beside(carried: list[Column], ours: list[Column]) -> list[Column]:
    taken, renamed = {column.name for column in ours}, []
    for column in carried:
        name = column.name
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        renamed.append(replace(column, name=name))
    return renamed + ours


def _kept_as(sheet: Sheet, index: int) -> Kind:
    """A carried column is numeric only if its numbers lose nothing by it, unlike 007."""
    texts = filter(None, sheet.texts(index))
    is_plain = sheet.columns[index].kind == "numeric" and not any(map(_CODE.fullmatch, texts))
    return "numeric" if is_plain else "string"
