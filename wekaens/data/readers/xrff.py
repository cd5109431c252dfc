"""Weka's XRFF, which is a table written as XML."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TextIO, cast, get_args
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from wekaens.base import limits
from wekaens.base.errors import InputError, counted, listing
from wekaens.bridge.reader import date_reader
from wekaens.core.dataset import ISO_DATE_FORMAT, Column, Kind
from wekaens.data.table import Table, multi_label_count

# Under this key, each element has the line that it begins on. No attribute of XML can be so named.
_LINE = " line"


def read_xrff(stream: TextIO) -> Table:
    root = parsed_xml(stream.read())
    attributes, rows = (
        root.findall("header/attributes/attribute"),
        root.findall("body/instances/instance"),
    )
    if root.tag != "dataset" or not attributes:
        raise InputError("This XML is not Weka's XRFF, which is a <dataset> with attributes.")
    if not rows:
        raise InputError("The file has a header but no rows. Add the data.")
    limits.ATTRIBUTES.check(len(attributes), "The header")
    limits.DENSE_CELLS.check(len(rows) * len(attributes), "This table, in full,")
    columns, values = list(map(_column, attributes)), np.zeros((len(rows), len(attributes)))
    for name, count in Counter(column.name for column in columns).items():
        if count > 1:
            raise InputError(f"Duplicate attribute name {name!r}. Rename one.")
    cells, typed = [_cells(row, len(columns)) for row in rows], {}
    for at, column in enumerate(columns):
        columns[at], values[:, at] = _values(column, own := [row.get(at) for row in cells])
        typed[at] = partial(_texts, own)
    marked = [one.get("name") for one in attributes if one.get("class") == "yes"]
    table = Table(
        tuple(columns), values, np.array([_weight(row, row.get("weight")) for row in rows])
    )
    table = replace(table, class_name=next(iter(marked), None), is_wekas=True, as_typed=dict(typed))
    return replace(table, multi_label=multi_label_count(root.get("name", ""))).with_finite_values()


def _refuse(element: Element, complaint: str) -> InputError:
    return InputError(f"Line {element.get(_LINE)}: {complaint}")


def _text(element: Element) -> str:
    """Weka drops the white space around a label or a value."""
    return (element.text or "").strip(" \t\r\n")


def _texts(cells: list[Element | None]) -> list[str | None]:
    return ["0" if cell is None else _text(cell) for cell in cells]


def _weight(element: Element, text: str | None) -> float:
    with suppress(ValueError):
        if 0 <= (weight := float(text or 1)) <= limits.LARGEST_WEIGHT:
            return weight
    raise _refuse(element, f"The weight is {text}. Use a number from 0 to 1e100.")


def _column(attribute: Element) -> Column:
    name, kind = attribute.get("name", ""), attribute.get("type")
    if kind not in get_args(Kind):
        raise _refuse(attribute, f"The type {kind!r} is not read. Use {listing(get_args(Kind))}.")
    labels = tuple(map(_text, attribute.iterfind("labels/label")))
    if len(set(labels)) < len(labels):
        raise _refuse(attribute, f"{name!r} has a duplicate label. List each once.")
    weight = _weight(attribute, attribute.findtext("metadata/property[@name='weight']"))
    date_format = attribute.get("format") or ISO_DATE_FORMAT if kind == "date" else ""
    return Column(name, cast(Kind, kind), labels, date_format, weight)


def _cells(row: Element, width: int) -> dict[int, Element]:
    """By their columns. A sparse row leaves out its zeros."""
    if row.get("type") != "sparse":
        if len(row) != width:
            raise _refuse(row, f"The row has {counted(len(row), 'value')} for {width}. Mend it.")
        return dict(enumerate(row))
    indices = [value.get("index", "") for value in row]
    if not all(index.isdecimal() and 1 <= int(index) <= width for index in indices):
        raise _refuse(row, f"Each value of a sparse row needs an index from 1 to {width}. Add it.")
    return {int(index) - 1: value for index, value in zip(indices, row, strict=True)}


def _values(column: Column, cells: list[Element | None]) -> tuple[Column, list[float]]:
    if column.kind == "string":
        texts = (_text(cell) for cell in cells if cell is not None and cell.get("missing") != "yes")
        column = replace(column, labels=tuple(dict.fromkeys(texts)) or ("",))
    read: Callable[[str], float] = (
        date_reader(column.date_format) if column.kind == "date" else float
    )
    if column.is_text:
        read = {label: float(code) for code, label in enumerate(column.labels)}.__getitem__

    def value(cell: Element) -> float:
        if cell.get("missing") == "yes" or (_text(cell) == "?" and "?" not in column.labels):
            return np.nan
        try:
            return read(_text(cell))
        except (ValueError, KeyError):
            complaint = f"{_text(cell)!r} is no value of the {column.kind} column {column.name!r}."
            raise _refuse(cell, f'{complaint} Correct it, or mark it missing="yes".') from None

    return column, [0.0 if cell is None else value(cell) for cell in cells]


def parsed_xml(text: str) -> Element:
    """Parse XML as plain data. expat itself fetches nothing from outside."""

    def refuse(name: str, *_: object) -> None:
        raise InputError(f"It uses the XML entity {name!r}, and none is read. Write it out.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, own: builder.start(
        tag, own | {_LINE: str(parser.CurrentLineNumber)}
    )
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"Not a whole XML file ({error}). Copy it again.") from error
    return builder.close()
