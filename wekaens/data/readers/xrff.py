"""Weka's XRFF, which is ARFF written as XML, and is read by turning it back."""

from collections.abc import Iterator
from typing import TextIO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from wekaens.base.errors import InputError
from wekaens.store.text_tables import arff_word


def arff_lines_of(stream: TextIO) -> Iterator[str]:
    root = parsed_xml(stream.read())
    attributes = root.findall("header/attributes/attribute")
    if root.tag != "dataset" or not attributes:
        raise InputError("This XML is not Weka's XRFF, which is a <dataset> with attributes.")
    yield "@relation data\n"
    for attribute in attributes:
        name, kind = arff_word(attribute.get("name", "")), attribute.get("type", "")
        if kind == "nominal":
            labels = (arff_word(label.text or "") for label in attribute.iterfind("labels/label"))
            kind = f"{{{','.join(labels)}}}"
        elif form := attribute.get("format"):
            kind += f" {arff_word(form)}"
        yield f"@attribute {name} {kind}\n"
        if attribute.get("class") == "yes":
            yield f"@outputs {name}\n"
    yield "@data\n"
    for row in root.iterfind("body/instances/instance"):
        words = [
            "?"
            if value.text == "?" or value.get("missing") == "yes"
            else arff_word(value.text or "")
            for value in row
        ]
        line = ",".join(words)
        if row.get("type") == "sparse":
            places = (value.get("index", "") for value in row)
            indices = [int(place) - 1 if place.isdecimal() else "?" for place in places]
            line = f"{{{','.join(map('{} {}'.format, indices, words))}}}"
        yield f"{line},{{{arff_word(row.get('weight'))}}}\n" if row.get("weight") else f"{line}\n"


def parsed_xml(text: str) -> Element:
    """Parse XML as plain data. expat itself fetches nothing from outside."""

    def refuse(name: str, *_: object) -> None:
        raise InputError(f"It uses the XML entity {name!r}, and none is read. Write it out.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"Not a whole XML file ({error}). Copy it again.") from error
    return builder.close()
