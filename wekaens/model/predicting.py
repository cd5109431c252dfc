"""Predictions for a data file, block by block."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wekaens.base.arrays import Floats, Ints, column_values
from wekaens.base.errors import unknown
from wekaens.base.notices import Notice, notice
from wekaens.base.voting import Outcome, answers
from wekaens.bridge.queue import Runner
from wekaens.core.dataset import Column, Dataset, Schema
from wekaens.data.align import Aligner
from wekaens.data.files import PathOrFrame, aligned_blocks
from wekaens.data.infer.labels import near_duplicate_labels
from wekaens.data.table import Table
from wekaens.metrics.persistence import last_known, series_of
from wekaens.metrics.scored import Scored, ScoredOn
from wekaens.model.ensemble import Ensemble
from wekaens.model.evaluation import Evaluation, series_cells
from wekaens.model.intervals import Margins
from wekaens.model.profiling import Watch
from wekaens.options.recipe import Layout

_MOST_NAMING_COLUMNS, _MOST_DESCRIBED = 5, 60


class Predictor:
    def __init__(
        self, ensemble: Ensemble, runner: Runner, layout: Layout, schema: Schema | None = None
    ) -> None:
        """`schema` is the model's own, unless the user names another group or positive label."""
        self._schema = schema or ensemble.info.schema
        self._vote = ensemble.voter(runner)
        self._aligner = Aligner(self._schema, layout)
        self._watch = Watch(ensemble.info.details.profile, self._schema)
        self._training_digest = ensemble.info.data_digest
        self._is_training_file: bool | None = None
        self._labelled: list[Floats] = []
        self._groups: list[Any] = []
        self._times: list[Floats] = []
        self._series: list[Floats] = []
        self._known_keys = 0
        self._unclassified = 0
        self._is_grouped = bool(ensemble.info.recipe.group)

    def blocks(self, path: PathOrFrame) -> Iterator[tuple[Table, Dataset, Outcome]]:
        for table, block in aligned_blocks(path, self._aligner):
            outcome, known = self._vote(block), is_scored(block)
            self._watch.add(block, table)
            self._is_training_file = (
                self._is_training_file is None and block.digest == self._training_digest
            )
            self._unclassified += int((~answers(outcome.proba)).sum())
            self._labelled.append(Scored(outcome, block.y, block.weights).as_array()[known])
            if block.groups is not None:
                self._groups.append(block.groups[known])
            if self._schema.time_column in table.names:
                place = table.find(str(self._schema.time_column))
                if not table.columns[place].is_text:
                    self._times.append(table.column(place)[known])
                    self._series.append(series_cells(block)[known])
            if key := self._schema.key_column:
                cells = column_values(block.values, self._schema.place_of(key))[known]
                self._known_keys += int((~np.isnan(cells)).sum())
            yield table, block, outcome

    def tables(
        self, path: PathOrFrame, carry: Sequence[str], margins: Margins | None
    ) -> Iterator[Table]:
        """Give the carried columns beside the answers, block by block."""
        for table, block, outcome in self.blocks(path):
            own, as_typed = [], dict[int, Callable[[], list[str | None]]]()
            for place, index in enumerate(carried_columns(table, self._schema, carry)):
                column = table.columns[index]
                # Its type must not depend on this block's values. An ID may be 007, or very long.
                is_read = column.name in {known.name for known in self._schema.columns}
                is_code = column.kind == "numeric" and index in table.as_typed
                if column.is_text or (
                    is_code and (not is_read or column.name in self._schema.identifiers)
                ):
                    own.append(table.as_text(index))
                    continue
                own.append((column, table.column(index)))
                as_typed |= {place: table.as_typed[index]} if index in table.as_typed else {}
            ours = answer_columns(self._schema, bool(margins))
            columns = _beside([column for column, _ in own], ours)
            values = [*(cells for _, cells in own), *_answers(outcome, self._schema)]
            if margins:
                margin = margins(outcome.predicted, block)
                values += [outcome.predicted - margin, outcome.predicted + margin]
            ones = np.ones(len(table))
            yield Table(tuple(columns), np.column_stack(values), ones, as_typed=as_typed)

    @property
    def notices(self) -> list[Notice]:
        notices = self._aligner.notices + self._schema.without_key_labels(
            near_duplicate_labels(self._schema.columns)
        )
        if self._is_training_file and not self._watch.has_training_rows:
            notices.append(notice("training-file"))
        notices += self._watch.notices()
        if self._unclassified:
            notices.append(notice("unclassified", rows=self._unclassified))
        return notices

    def evaluation(self) -> Evaluation | None:
        """Of the rows so far that came with a class."""
        self._labelled = [np.concatenate(self._labelled)]  # the blocks need not be held twice
        scored = Scored.of_array(self._labelled[0], self._schema.positive_index)
        labels = (*self._schema.labels, *self._aligner.new_classes)
        groups = np.concatenate(self._groups) if self._groups else None
        if not len(scored.y):
            return None
        past = None
        if self._times and len(moments := np.unique(times := np.concatenate(self._times))) > 1:
            # The model knows nothing of this file, so the baseline knows only its first moment.
            series = series_of(times, groups, np.concatenate(self._series))
            past = last_known(scored.y, times, series, np.full(len(times), moments[1]))
        return Evaluation(
            scored, labels, groups, last_known=past, scored_on=self._scored_on(len(scored.y))
        )

    def _scored_on(self, rows: int) -> ScoredOn:
        if self._is_training_file or self._watch.has_training_rows:
            return "training rows"
        if 2 * self._known_keys > rows:
            return "known groups"
        return "groups that may be known" if self._is_grouped else "test rows"


class RowNotes:
    """What a page tells of a file's rows besides the answers, gathered block by block."""

    def __init__(self, schema: Schema, by: str | None = None) -> None:
        self._schema, self._by = schema, by
        # The columns by which a user knows the rows.
        self.names: dict[str, list[str | None]] = {}
        self.subgroups: list[str | None] = []
        self.missing = Counter[str]()
        # The places of the first features, and a row of values for each, in blocks of scored rows.
        places = (
            at
            for at in schema.plain_features
            if schema.columns[at].name not in (*schema.identifiers, *schema.label_keys)
        )
        self.described = list(places)[:_MOST_DESCRIBED]
        self.features: list[Floats] = []
        # The places of the scored rows in the table.
        self.places: Ints = np.zeros(0, dtype=int)

    def add(self, table: Table, scored: Dataset | None = None) -> None:
        if scored is not None:
            cells = [column_values(scored.values, at) for at in self.described]
            self.features.append(np.reshape(cells, (len(cells), len(scored))))
        for index in carried_columns(table, self._schema)[:_MOST_NAMING_COLUMNS]:
            self.names.setdefault(table.names[index], []).extend(table.texts(index))
        if self._by is not None:
            self.subgroups += table.texts(table.find(self._by))
        gaps = dict(zip(table.names, table.missing_counts().tolist(), strict=True))
        self.missing.update(
            {column.name: gaps.get(column.name, 0) for column in self._schema.columns}
        )

    def with_subgroups(self, evaluation: Evaluation) -> Evaluation:
        if self._by is None:
            return evaluation
        return evaluation.with_subgroups(self._by, [self.subgroups[row] for row in self.places])

    def beside(self, evaluation: Evaluation) -> tuple[list[str], list[list[Any]]]:
        """Names and cells of a table of these rows of the file, with truth and answer."""
        scored, labels, rows = evaluation.scored, evaluation.labels, self.places
        ours = [Column("row"), Column("truth"), *answer_columns(self._schema)]
        theirs = _beside(list(map(Column, self.names)), ours)[: len(self.names)]
        cells = [[column[row] for row in rows] for column in self.names.values()]
        truth = [labels[code] for code in scored.y] if labels else scored.y.tolist()
        answers_given = [one.tolist() for one in _answers(scored.outcome, self._schema)]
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


def carried_columns(table: Table, schema: Schema, carry: Sequence[str] = ()) -> list[int]:
    """Give the IDs, the time, and every column that the model does not read."""
    for name in set(carry) - set(table.names):
        raise unknown("column to carry", name, table.names)
    read = {column.name for column in schema.columns} - {
        *schema.identifiers,
        schema.time_column,
        *carry,
    }
    return [index for index, name in enumerate(table.names) if name not in read]


def answer_columns(schema: Schema, with_ends: bool = False) -> list[Column]:
    if schema.is_regression:
        ends = ["lower", "upper"] if with_ends else []
        return [Column(name) for name in (f"prediction_of_{schema.target.name}", *ends)]
    labels = schema.labels
    return [Column("prediction", "nominal", labels), *(Column(f"p_{label}") for label in labels)]


def _answers(outcome: Outcome, schema: Schema) -> list[Floats]:
    """The values of each of `answer_columns`, but for the ends of an interval."""
    if schema.is_regression:
        return [outcome.predicted]
    return [np.where(outcome.predicted < 0, np.nan, outcome.predicted), *outcome.proba.T]


def _beside(carried: list[Column], ours: list[Column]) -> list[Column]:
    taken, renamed = {column.name for column in ours}, []
    for column in carried:
        name = column.name
        while name in taken:
            name = f"input_{name}"
        taken.add(name)
        renamed.append(replace(column, name=name))
    return renamed + ours
