"""Predictions for a data file, block by block, as CSV or ARFF text."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from wekaens.bridge.queue import Lane
from wekaens.core.arrays import Floats
from wekaens.core.dataset import Column
from wekaens.core.errors import counted, unknown
from wekaens.core.metrics import Scored
from wekaens.data.align import Aligner
from wekaens.data.files import aligned_blocks
from wekaens.data.sheet import ReadOptions, Sheet
from wekaens.data.training_data import near_duplicate_labels
from wekaens.ensemble.model import Ensemble
from wekaens.store.text_tables import arff_header, arff_lines, csv_lines

_CODE = re.compile(r"0\d+|\d{16,}")
_RELATION = "wekaens-labels"
# By these an earlier output is known.
CSV_SIGNATURE, ARFF_SIGNATURE = b"prediction,p_", _RELATION.encode()


class Predictor:
    def __init__(self, ensemble: Ensemble, lane: Lane, carry: Sequence[str] = ()) -> None:
        self._header, self._carry = ensemble.info.header, carry
        self._vote = ensemble.voter(lane)
        self._aligner = Aligner(self._header)
        self._labelled: list[Floats] = []
        self._unclassified = 0

    def texts(self, path: Path, options: ReadOptions, as_arff: bool) -> Iterator[str]:
        labels = self._header.labels
        names = np.array([*labels, None], dtype=object)  # -1 is an unclassified row
        for number, (sheet, block) in enumerate(aligned_blocks(path, options, self._aligner)):
            carried = self._carried(sheet)
            outcome = self._vote(block)
            self._unclassified += int((outcome.predicted < 0).sum())
            known = (block.y >= 0) & (block.weights > 0)
            self._labelled.append(Scored(outcome, block.y, block.weights).as_array()[known])
            columns = [sheet.texts(index) for index in carried]
            columns += [names[outcome.predicted].tolist(), *outcome.proba.T.tolist()]
            head = "" if number else self._head([_kept_as(sheet, i) for i in carried], as_arff)
            if not number:
                numeric = [_kept_as(sheet, index).kind == "numeric" for index in carried]
            for place, index in enumerate(carried):
                if as_arff and numeric[place]:  # a later block may have a decimal comma
                    columns[place] = sheet.column(index).tolist()
            yield head + (arff_lines if as_arff else csv_lines)(zip(*columns, strict=True))

    def _carried(self, sheet: Sheet) -> list[int]:
        """IDs, and every column that the model does not read."""
        for name in set(self._carry) - set(sheet.names):
            raise unknown("column to carry", name, sheet.names)
        read = {column.name for column in self._header.columns}
        read -= {*self._header.identifiers, *self._carry}
        return [index for index, name in enumerate(sheet.names) if name not in read]

    def _head(self, carried: list[Column], as_arff: bool) -> str:
        labels = self._header.labels
        ours = [Column("prediction", "nominal", labels), *(Column(f"p_{one}") for one in labels)]
        taken, theirs = {column.name for column in ours}, []
        for column in carried:
            name = column.name
            while name in taken:
                name = f"input_{name}"
            taken.add(name)
            theirs.append(Column(name, column.kind))
        if as_arff:
            return arff_header(_RELATION, theirs + ours)
        return csv_lines([[column.name for column in theirs + ours]])

    @property
    def notices(self) -> list[str]:
        silent = f"No member could classify {counted(self._unclassified, 'row')}."
        of_labels = near_duplicate_labels(self._header.columns)
        return self._aligner.notices + of_labels + ([silent] if self._unclassified else [])

    @property
    def labels(self) -> tuple[str, ...]:
        """The model's, and then those that only the rows have."""
        return (*self._header.labels, *self._aligner.new_classes)

    def scored(self) -> Scored:
        """The rows so far that came with a class."""
        return Scored.of_array(np.concatenate(self._labelled))


def _kept_as(sheet: Sheet, index: int) -> Column:
    """A carried column is numeric only if its numbers lose nothing by it, unlike 007."""
    column = sheet.columns[index]
    texts = filter(None, sheet.texts(index))
    is_plain = column.kind == "numeric" and not any(map(_CODE.fullmatch, texts))
    return Column(column.name, "numeric" if is_plain else "string")
