"""One HTML page that needs no network, with its tables and figures also written as files."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from wekaens.base.notices import notice, warn
from wekaens.report.fonts import fonts_for
from wekaens.report.latex import as_latex, document
from wekaens.report.style import Plot, render
from wekaens.report.tables import Link, Table, as_csv, as_markdown
from wekaens.store.output_folder import OutputFolder

_TEMPLATE = Path(__file__).with_name("page.html")
_EXPORTS = {"csv": as_csv, "md": as_markdown, "tex": as_latex}

Content = str | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Content]
    folded: bool = False


def write_page(
    folder: OutputFolder, title: str, sections: Sequence[Section], names: Iterable[str]
) -> None:
    """`names` are the users' texts that the plots show."""
    sections = [section for section in sections if section.parts]
    parts = [part for section in sections for part in section.parts]
    fonts, complete = fonts_for(names)
    notices, images = [] if complete else [notice("no-font")], {}
    files: dict[str, str | bytes] = {}
    for part in parts:
        if isinstance(part, Table):
            files |= {f"tables/{part.name}.{end}": form(part) for end, form in _EXPORTS.items()}
        elif isinstance(part, Plot):
            drawn = render(part, fonts)
            files |= {f"plots/{part.name}.{ending}": data for ending, data in drawn.items()}
            images[part.name] = base64.b64encode(drawn["png"]).decode()
    files["tables/all.tex"] = document([part for part in parts if isinstance(part, Table)])
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.tests["link"] = lambda cell: isinstance(cell, Link)
    template = environment.from_string(_TEMPLATE.read_text(encoding="utf-8"))
    page = template.render(title=title, sections=sections, images=images, notices=notices)
    folder.write_all(files | {"report.html": page})
    warn(*notices + folder.csv.notices)
