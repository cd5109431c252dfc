"""Measuring a zipped workbook before it is read, since a small one can unfold to gigabytes."""

import posixpath
from collections.abc import Callable
from itertools import dropwhile
from xml.parsers import expat
from zipfile import ZipFile

from wekaens.base import limits

Attributes = dict[str, str]


class Extent:
    """How far a sheet reaches, and how much it holds."""

    def __init__(self) -> None:
        self.values = self._rows = self._columns = self._long_text = 0
        self._farthest = 0, 0
        # The cells that a format such as 000000 pads, by row and column, with their width.
        self.padded: dict[tuple[int, int], int] = {}

    def add(self, row: int, column: int, count: int = 1, text: int = 0) -> None:
        """`count` cells that end here, each with `text` bytes that are stored only once."""
        self.values += 1
        self._long_text += count * max(text - 100, 0)
        if row > self._rows or column > self._columns:
            self._rows, self._columns = max(row, self._rows), max(column, self._columns)
            self._farthest = row, column

    def check(self) -> None:
        (row, column), letters = self._farthest, ""
        while column:
            column, letter = divmod(column - 1, 26)
            letters = chr(ord("A") + letter) + letters
        empty = self._rows * self._columns - 10 * self.values
        far = f"The cell {letters}{row} lies far from the others. Delete it, for with it the sheet"
        limits.EMPTY_CELLS.check(empty, far)
        limits.REPEATED_TEXT.check(
            self._long_text, "A long text fills so many cells that the sheet"
        )


def extents(archive: ZipFile) -> dict[str, Extent]:
    """Of each sheet, by its name."""
    if "content.xml" in archive.namelist():
        return _open_document(archive)
    parts = {posixpath.basename(name).lower(): name for name in archive.namelist()}
    targets: dict[str, str] = {}
    sheets: dict[str, str] = {}
    _walk(
        archive,
        parts["workbook.xml.rels"],
        lambda _, a: targets.update({a.get("Id", ""): a.get("Target", "")}),
    )
    _walk(
        archive,
        parts["workbook.xml"],
        lambda tag, a: sheets.update({a["name"]: a["id"]} if tag == "sheet" else {}),
    )
    sizes = (
        _shared_text_sizes(archive, parts["sharedstrings.xml"])
        if "sharedstrings.xml" in parts
        else []
    )
    whole_paths = {name.lower(): name for name in archive.namelist()}
    found, widths = (
        {},
        _padded_widths(archive, parts["styles.xml"]) if "styles.xml" in parts else {},
    )
    for name, key in sheets.items():
        path = posixpath.normpath(posixpath.join("/xl", targets[key])).lstrip("/").lower()
        part = whole_paths.get(path) or parts[posixpath.basename(path)]
        found[name] = _sheet(archive, part, sizes, widths)
    return found


def _walk(
    archive: ZipFile,
    part: str,
    on_tag: Callable[[str, Attributes], object],
    on_text: Callable[[str], object] | None = None,
) -> None:
    """With the names of tags and attributes stripped of their prefixes."""

    def start(tag: str, attributes: Attributes) -> None:
        if ":" in "".join(attributes):
            attributes = {name.rpartition(":")[2]: value for name, value in attributes.items()}
        on_tag(tag.rpartition(":")[2], attributes)

    parser = expat.ParserCreate()
    parser.buffer_text, parser.StartElementHandler, parser.CharacterDataHandler = (
        True,
        start,
        on_text,
    )
    with archive.open(part) as stream:
        parser.ParseFile(stream)


def _shared_text_sizes(archive: ZipFile, part: str) -> list[int]:
    sizes = [0]  # the first is for any white space before the texts

    def count(text: str) -> None:
        sizes[-1] += len(text.encode())

    _walk(archive, part, lambda tag, _: sizes.extend([0] if tag == "si" else []), count)
    return sizes[1:]


def _padded_widths(archive: ZipFile, part: str) -> dict[str, int]:
    """For each style whose number format is only zeros, by its number: how many those are."""
    tags: list[tuple[str, Attributes]] = []
    _walk(archive, part, lambda *tag: tags.append(tag))
    codes = {found["numFmtId"]: found["formatCode"] for tag, found in tags if tag == "numFmt"}
    from_cells = dropwhile(lambda pair: pair[0] != "cellXfs", tags)
    formats = (codes.get(found.get("numFmtId", ""), "") for tag, found in from_cells if tag == "xf")
    return {str(style): len(code) for style, code in enumerate(formats) if set(code) == {"0"}}


def _sheet(archive: ZipFile, part: str, text_sizes: list[int], widths: dict[str, int]) -> Extent:
    extent, row, column, is_shared = Extent(), 0, 0, False

    def on_tag(tag: str, attributes: Attributes) -> None:
        nonlocal row, column, is_shared
        if tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif tag == "c":
            column, is_shared = column + 1, attributes.get("t") == "s"
            if place := attributes.get("r"):
                letters, column = place.rstrip("0123456789"), 0
                row = int(place[len(letters) :])
                for letter in letters.upper():
                    column = 26 * column + ord(letter) - ord("A") + 1
            if (
                widths
                and (width := widths.get(attributes.get("s", "")))
                and attributes.get("t", "n") == "n"
            ):
                extent.padded[row, column] = width
        elif tag in ("v", "is") and not is_shared:
            extent.add(row, column)

    def on_text(text: str) -> None:
        if is_shared and text.strip().isdecimal():
            extent.add(row, column, text=text_sizes[int(text)])

    _walk(archive, part, on_tag, on_text)
    return extent


def _open_document(archive: ZipFile) -> dict[str, Extent]:
    """It can repeat a row or a cell any number of times. All its sheets are read at once."""
    found: dict[str, Extent] = {}
    extent, row, column, rows, cells = Extent(), 0, 0, 1, 0

    def on_tag(tag: str, attributes: Attributes) -> None:
        nonlocal extent, row, column, rows, cells
        if tag == "table":
            extent, row = found.setdefault(attributes.get("name", ""), Extent()), 0
        elif tag == "table-row":
            rows = int(attributes.get("number-rows-repeated", 1))
            row, column = row + rows, 0
        elif tag in ("table-cell", "covered-table-cell"):
            columns = int(attributes.get("number-columns-repeated", 1))
            column, cells = column + columns, rows * columns
            if "value-type" in attributes:
                extent.add(row, column, cells - 1, len(attributes.get("string-value", "")))

    def on_text(text: str) -> None:
        if text.strip():
            extent.add(row, column, cells - 1, len(text))

    _walk(archive, "content.xml", on_tag, on_text)
    for one in found.values():
        one.check()
    return found
