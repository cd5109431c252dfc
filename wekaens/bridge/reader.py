"""Weka's own ARFF reader, on text that Python has decoded."""

import re
from collections.abc import Callable
from dataclasses import replace

from wekaens.base.arrays import Floats, Matrix
from wekaens.base.errors import InputError
from wekaens.bridge.handles import private_field
from wekaens.bridge.jvm import JavaObject, java, java_errors
from wekaens.bridge.rows import column_of, dense_values, labels_of, row_weights, sparse_values
from wekaens.core.dataset import Column

_READER = "weka.core.converters.ArffLoader$ArffReader"


class ArffSyntaxError(InputError):
    """What Weka said, and where in the text that it was given."""

    def __init__(self, message: str) -> None:
        place = re.search(r", read (?:Token\[(.*)\]|.*), line (\d+)$", message)
        self.token = (place[1] or "") if place else ""
        self.line = int(place[2]) if place else 0
        super().__init__(message[: place.start()] if place else message)


class ArffParser:
    """Parses a header once, then any number of blocks of rows under it."""

    def __init__(self, header_text: str) -> None:
        with java_errors("Weka's reader says", ArffSyntaxError):
            reader = java(_READER)(java("java.io.StringReader")(header_text), 0)
            self._structure = reader.getStructure()
            self.columns = columns_of(self._structure)

    def parse(self, text: str, sparse: bool) -> tuple[tuple[Column, ...], Matrix, Floats]:
        """Columns (a string column's labels are this block's), values and weights."""
        with java_errors("Weka's reader says", ArffSyntaxError):
            template = self._structure.stringFreeStructure()
            source = java("java.io.StringReader")(text)
            rows = java(_READER)(source, template, 0, java("java.lang.String")[:](0)).getData()
            columns = tuple(
                replace(column, labels=labels_of(rows.attribute(index)))
                if column.kind == "string"
                else column
                for index, column in enumerate(self.columns)
            )
            return columns, (sparse_values if sparse else dense_values)(rows), row_weights(rows)


def columns_of(header: JavaObject) -> tuple[Column, ...]:
    return tuple(_column(header.attribute(at)) for at in range(header.numAttributes()))


def _column(attribute: JavaObject) -> Column:
    if attribute.isDate():
        _read_in_utc(attribute)
        return replace(
            column_of(attribute), kind="date", date_format=str(attribute.getDateFormat())
        )
    return column_of(attribute)


def date_reader(date_format: str) -> Callable[[str], float]:
    """Weka's own, which gives milliseconds since 1970 or raises a ValueError."""
    with java_errors(f"The date format {date_format!r}", InputError):
        _read_in_utc(attribute := java("weka.core.Attribute")("date", date_format))

    def read(text: str) -> float:
        with java_errors("Reading a date", InputError):
            return float(attribute.parseDate(text))

    return read


def _read_in_utc(date: JavaObject) -> None:
    """A JVM that the user started has a time zone of its own."""
    about = private_field("weka.core.Attribute", "m_AttributeInfo").get(date)
    date_format = private_field("weka.core.DateAttributeInfo", "m_DateFormat").get(about)
    date_format.setTimeZone(java("java.util.SimpleTimeZone")(0, "UTC"))
