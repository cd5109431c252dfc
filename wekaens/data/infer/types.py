"""What each column of text means: numbers, dates, labels or free text.

One reader serves training, where it learns the table's conventions, and prediction, where it
follows those that the model stored.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from wekaens.base.arrays import Floats, is_sparse, replace_columns
from wekaens.base.errors import InputError
from wekaens.base.notices import Notice, notice
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Conventions, DateStyle, Kind
from wekaens.data.cells import NUMBER, CellError, Cells
from wekaens.data.infer import dates, numbers
from wekaens.data.table import ROW_NAMES, Table, end_hint, relabelled
from wekaens.options.recipe import Layout, ReadOptions

# A number with a currency, a unit, grouped digits, brackets or a typographic minus.
_DRESSED_NUMBER = re.compile(
    r"[-+\u2212(']?[$€£¥]?\s?[-\u2212]?\d[\d.,'\u2019\s]*(?:[%$€£¥)-]|[^\W\d]{1,3})?"
)
FEW = 10


class CellReader:
    """Gives types to the text columns of one block after another."""

    def __init__(
        self, layout: Layout, model: Conventions | None = None, merges_cases: bool = False
    ) -> None:
        self._merges_cases = merges_cases
        self._layout, self._is_learning = layout, model is None
        self._model = model or Conventions()
        self._missing = self._model.missing if layout.missing is None else layout.missing
        self._styles = dict(self._model.dates)
        self._decimal: str | None = layout.decimal

    def read(self, table: Table, wanted: Mapping[int, Column], keeps_signs: int = -1) -> Table:
        """Columns that are not `wanted` as some kind get the one that their cells suggest.

        A class such as 5%, 10% and 20% keeps its labels, if its place is `keeps_signs`.
        """
        try:
            return self._with_missing_codes(self._read(table, wanted, keeps_signs))
        except CellError as error:
            last = next(iter(table.cells.values())).lines[-1]
            if table.separator is None or last - error.line > 5:
                raise
            raise InputError(f"{error} {end_hint(table.start, error.line)}") from error

    def _read(self, table: Table, wanted: Mapping[int, Column], keeps_signs: int) -> Table:
        texts, may_be_numbers, readings = {}, [], list[Notice]()
        for index, cells in table.cells.items():
            cells = cells if self._missing is None else replace(cells, missing=self._missing)
            kind = (
                wanted[index].kind if index in wanted else "string" if cells.is_declared else None
            )
            if kind == "numeric" or not (
                kind or (index == keeps_signs and len(cells.words) <= FEW)
            ):
                cells, spelling = numbers.in_plain_numbers(cells, may_mix=kind == "numeric")
                readings += [notice(spelling, column=cells.name)] if spelling else []
            texts[index] = cells
            may_be_numbers += [cells] if kind in (None, "numeric") else []
        decimal = self._mark(may_be_numbers, table.separator)
        readings += [notice("decimal-comma")] if decimal == "," else []
        columns, non_numbers = list(table.columns), Counter(table.non_numbers)
        notices = list[Notice]()
        for index, cells in texts.items():
            kind = wanted[index].kind if index in wanted else _infer(cells, decimal)
            if kind in ("nominal", "string"):
                columns[index], values = self._labels(cells, kind, wanted.get(index), notices)
            elif kind == "date":
                values = self._dates(cells, readings)
                columns[index] = Column(cells.name, "date", date_format=ISO_DATE_FORMAT)
            else:
                values = numbers.read_numbers(cells, decimal, index in wanted)
                columns[index] = Column(cells.name)
            columns[index] = replace(columns[index], weight=table.columns[index].weight)
            non_numbers.update({} if columns[index].is_text else cells.non_numbers)
            table = _filled(table, index, values)
        for index, offsets in table.offsets.items() if self._model.in_utc else ():
            table = _filled(table, index, table.column(index) - offsets)
        is_learnt = self._decimal and table.separator  # a workbook's numbers have no mark
        return replace(
            table,
            columns=tuple(columns),
            non_numbers=non_numbers,
            notices=(*table.notices, *notices),
            readings=(*table.readings, *readings),
            as_typed=table.as_typed | {index: cells.by_row for index, cells in table.cells.items()},
            cells={},
            conventions=Conventions(
                self._decimal if is_learnt else None, self._missing, self._styles
            ),
        ).with_finite_values()

    def _mark(self, columns: list[Cells], separator: str | None) -> str:
        if self._layout.decimal:
            return self._layout.decimal
        learnt = "." if separator == "" else self._model.decimal
        self._decimal, disputed = numbers.decimal_mark(columns, separator, learnt, self._decimal)
        if disputed and not self._is_learning:  # alone, that row would be read otherwise
            raise numbers.in_doubt(*disputed)
        for cells in columns if self._is_learning and separator == self._decimal else ():
            numbers.check_is_no_list(cells)
        return self._decimal or "."

    def _dates(self, cells: Cells, readings: list[Notice]) -> Floats:
        usual = DateStyle(first_year=None if self._is_learning else self._model.first_year)
        style = self._styles.get(cells.name, usual)
        style = replace(style, order=self._layout.date_order or style.order)
        values, style = dates.read_dates(cells, style, self._model.in_utc)
        self._styles[cells.name] = style
        if style.order:
            readings.append(notice("date-order", column=cells.name, order=style.order))
        return values

    def _labels(
        self, cells: Cells, kind: Kind, wanted: Column | None, notices: list[Notice]
    ) -> tuple[Column, Floats]:
        if self._merges_cases and kind == "nominal" and (becomes := _in_one_case(cells)):
            notices.append(notice("cases-merged", column=cells.name, labels=becomes))
            cells = cells.respelt(becomes)
        blanks = cells.blanks - set(wanted.labels if wanted else ())
        labels = [text for text in cells.texts if text not in blanks]
        codes = cells.spread({label: code for code, label in enumerate(labels)})
        doubtful = [text for text in labels if text in cells.gaps]
        if doubtful and kind == "nominal" and not wanted and not cells.is_declared:
            notices.append(notice("gap-as-label", label=doubtful[0], column=cells.name))
        return Column(cells.name, kind, tuple(labels)), codes

    def _with_missing_codes(self, table: Table) -> Table:
        """The user's codes hold in columns that came with a type, too."""
        if not self._missing:
            return table
        changed, codes = {}, [float(text) for text in self._missing if NUMBER["."].fullmatch(text)]
        for index, column in enumerate(table.columns):
            if column.is_text and set(column.labels) & set(self._missing):
                gone: dict[str, str | None] = dict.fromkeys(self._missing)
                changed[index] = relabelled(column, table.column(index), gone)
            elif column.kind == "numeric" and codes:
                values = table.column(index)
                if (is_code := np.isin(values, codes)).any():
                    changed[index] = column, np.where(is_code, np.nan, values)
        return table.with_columns(changed)


def _in_one_case(cells: Cells) -> dict[str, str]:
    """Give `Well` the commoner spelling `well`. AA and Aa are genotypes, and hid and hId vowels."""
    counts, alike = np.bincount(cells.codes), defaultdict[str, list[tuple[int, str]]](list)
    for text, count in zip(cells.texts, counts.tolist(), strict=False):
        lower = text.lower()
        is_word = sum(map(str.isalpha, text)) >= 3 or lower == "no"
        if is_word and text in (lower, lower.capitalize(), lower.title(), lower.upper()):
            alike[lower].append((count, text))
    commonest = {key: max(found, key=lambda pair: pair[0])[1] for key, found in alike.items()}
    return {text: new for key, new in commonest.items() for _, text in alike[key] if text != new}


def _filled(table: Table, index: int, values: Floats) -> Table:
    """In place, where it can be, since a copy for each column would be slow."""
    if is_sparse(table.values):
        return replace(table, values=replace_columns(table.values, {index: values}))
    table.values[:, index] = values
    return table


def with_types(table: Table, options: ReadOptions) -> Table:
    """Decide the type of each column of a whole table that came as text."""
    as_text = [*table.free_text, *options.ignore, *options.text, *filter(None, [options.group])]
    kinds: dict[int, Kind] = dict.fromkeys(map(table.find, as_text), "string")
    kinds |= dict.fromkeys(map(table.find, options.nominal), "nominal")
    kinds |= {0: "string"} if table.names[0] == ROW_NAMES else {}
    if options.time_column:
        kinds.pop(table.find(options.time_column), None)
    wanted = {index: Column("", kind) for index, kind in kinds.items()}
    keeps_signs = -1 if options.is_regression else table.class_column(options)
    return CellReader(options, merges_cases=not options.as_weka).read(table, wanted, keeps_signs)


def _infer(cells: Cells, decimal: str) -> Kind:
    words = cells.words
    if not cells.is_declared and decimal == "." and cells.plain_numbers is not None:
        return "numeric"
    others = [word for word in words if not NUMBER[decimal].fullmatch(word)]
    rows, other_rows = cells.count(words), cells.count(others)
    # Texts that never repeat are names or notes, not labels.
    as_text: Kind = "string" if len(words) == rows > FEW else "nominal"
    if cells.is_declared:
        return "date" if words and all(map(dates.spelt, words)) else as_text
    if not others:
        return "numeric"
    # A few words among numbers are a slip; "2, 3, 4, more" are labels.
    rare = other_rows <= max(2, rows // 10) or len(words) - len(others) > FEW
    if 2 * other_rows < rows and rare:
        # As in ticket numbers, too many different words to be slips.
        codes = [word for word in others if not _DRESSED_NUMBER.fullmatch(word)]
        return "string" if len(codes) > max(3, len(words) // 10) else "numeric"
    orders = [found.order for found in map(dates.spelt, words) if found]
    if 10 * len(orders) > 9 * len(words) or 2 * orders.count("ymd") > len(words):
        return "date"
    are_amounts = len(words) > FEW or len(words) == rows > FEW // 2
    if are_amounts and all(_DRESSED_NUMBER.fullmatch(word) for word in words):
        return "numeric"
    return as_text
