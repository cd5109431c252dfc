"""Tables for pdflatex: each as a bare booktabs tabular, and all as one document."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wekaens.report.tables import Cell, Number, Table, broken_into_lines, one_line

_ESCAPES = (
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # or the \\ that ends a row would take them
    | {
        "\u2026": r"\ldots{}",
        "\u2013": "--",
        "\u2014": "---",
        "\u2264": r"$\le$",
        "\u2265": r"$\ge$",
    }
    | {"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}"}
)
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK_CAPITALS = "ΓΔΘΛΞΠΣΦΨΩ"


class Page(NamedTuple):
    """In characters and lines of small type, which leave room for a caption."""

    width: int
    lines: int
    # Where a column of text wraps, and where the heading of a column of numbers does.
    text_width: int
    heading_width: int


_A4, _ARTICLE = Page(100, 42, 30, 14), Page(112, 40, 22, 10)
_LONGEST_UNBROKEN = 15
_PREAMBLE = r"""\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,graphicx}
\newsavebox{\tablebox}
% Shrinks a tabular only if it is wider than the page.
\newcommand{\fit}[1]{\sbox{\tablebox}{\small#1}%
  \ifdim\wd\tablebox>\linewidth\resizebox{\linewidth}{!}{\usebox{\tablebox}}%
  \else\usebox{\tablebox}\fi}
\setlength{\parindent}{0pt}
\raggedbottom
\begin{document}
"""
_TABLE = r"""\begin{table}[tbp]
\centering
\caption{%s}
\label{tab:%s}
\smallskip\footnotesize\setlength{\tabcolsep}{3.5pt}
\sbox0{%s}
\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\usebox0}\else\usebox0\fi
\end{table}
"""
_FIGURE = r"""\begin{figure}[tbp]
\centering
\includegraphics{%s.pdf}
\caption{%s}
\label{fig:%s}
\end{figure}
"""
_PREVIEW = r"""%% To see it all: pdflatex main; bibtex main; pdflatex main; pdflatex main
\documentclass{article}
\usepackage{booktabs,graphicx}
\extrafloats{200}
\begin{document}
%s\clearpage
\nocite{*}
\bibliographystyle{plain}
\bibliography{references}
\end{document}
"""


def escaped(text: str) -> str:
    """A character that pdflatex has no glyph for becomes its code point."""
    return "".join(map(_character, unicodedata.normalize("NFC", text)))


def _character(char: str) -> str:
    if char in _ESCAPES or char.isascii():
        return _ESCAPES.get(char, char)
    base, *marks = list(unicodedata.normalize("NFD", char))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return rf"\{_ACCENTS[marks[0]]}{{{base}}}"
    is_small_greek = "\u03b1" <= char <= "\u03c9" and char != "\u03bf"  # TeX has no omicron
    if is_small_greek or char in _GREEK_CAPITALS:
        letter = unicodedata.name(char).split()[-1].lower().replace("lamda", "lambda")
        return f"$\\{letter if is_small_greek else letter.capitalize()}$"
    return f"U+{ord(char):04X}"


def _lines(cell: Cell, width: int) -> list[str]:
    if isinstance(cell, Number):
        return [str(cell)]
    longest_word = max(map(len, re.split(r"[\s-]", cell)))
    width = max(width, min(longest_word, _LONGEST_UNBROKEN))
    return broken_into_lines(one_line(cell), width)[: _A4.lines // 2]


def _widths(table: Table, page: Page) -> list[int]:
    """Where each column's text wraps. A column of text alone may fill the page."""
    text = max(page.text_width, page.width // len(table.header) - 3)
    return [page.heading_width if numeric else text for numeric in table.numeric]


def as_latex(table: Table) -> str:
    """It needs the package booktabs. Put it in a table, with a caption, as you see fit."""
    about = escaped(one_line(f"{table.title}. {table.note}".strip()))
    return f"% {about}\n{_tabular(table, _A4)}\n"


def _tabular(table: Table, page: Page) -> str:
    sides, widths = ["r" if numeric else "l" for numeric in table.numeric], _widths(table, page)

    def line(row: Sequence[Cell], anchor: str = "t") -> str:
        cells = []
        for cell, side, width in zip(row, sides, widths, strict=True):
            first, *more = map(escaped, _lines(cell, width))
            text = r"\\ ".join([first, *more])
            if more:
                text = rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
            if isinstance(cell, Number):
                if cell.spread:
                    text = rf"{escaped(cell.text)}{{\tiny$\pm${cell.spread}}}"
                text = rf"\textbf{{{text}}}" if cell.best else text
                text += rf"\rlap{{$^{{{cell.mark}}}$}}" if cell.mark else ""
            cells.append(text)
        return " & ".join(cells) + r" \\"

    footer = [r"\midrule", *map(line, table.footer)] if table.footer else []
    lines = [
        rf"\begin{{tabular}}{{{''.join(sides)}}}",
        *(r"\toprule", line(table.header, "b"), r"\midrule", *map(line, table.rows), *footer),
        *(r"\bottomrule", r"\end{tabular}"),
    ]
    return "\n".join(lines)


def document(tables: Sequence[Table]) -> str:
    blocks = []
    for number, table in enumerate(tables, start=1):
        pieces = _pieces(table, _A4)
        for place, piece in enumerate(pieces, start=1):
            part = f" (part {place} of {len(pieces)})" if len(pieces) > 1 else ""
            note = breakable(table.note) if place == len(pieces) else ""
            blocks.append(
                "\\begin{minipage}{\\linewidth}\\raggedright\n"
                f"\\textbf{{Table {number}.}} {breakable(table.title)}{part}\\par\\smallskip\n"
                f"\\fit{{%\n{_tabular(piece, _A4)}}}\\par\\smallskip\n"
                f"{{\\footnotesize {note}\\par}}\n\\end{{minipage}}\\par\\bigskip\n"
            )
    return _PREAMBLE + "\n".join(blocks) + "\\end{document}\n"


def table_floats(table: Table) -> str:
    """For the class article, with booktabs and graphicx. A large table becomes several."""
    floats, pieces = [], _pieces(table, _ARTICLE)
    for place, piece in enumerate(pieces, start=1):
        part = f" (part {place} of {len(pieces)})" if len(pieces) > 1 else ""
        caption = f"{table.title}{part}. {table.note if place == 1 else ''}"
        key = table.name.replace("_", "-") + (f"-{place}" if place > 1 else "")
        floats.append(_TABLE % (breakable(caption), key, _tabular(piece, _ARTICLE)))
    return "\n".join(floats)


def figure_float(name: str, caption: str) -> str:
    return _FIGURE % (name, breakable(caption), name.replace("_", "-"))


def preview(files: Iterable[str]) -> str:
    return _PREVIEW % "".join(f"\\input{{{name}}}\n" for name in files)


def _pieces(table: Table, page: Page) -> list[Table]:
    return [piece for part in _by_columns(table, page) for piece in _by_rows(part, page)]


def breakable(text: str) -> str:
    """With a place to break a line in every long word."""
    words = (re.findall(".{1,24}", word) for word in one_line(text).split())
    return " ".join(r"\allowbreak{}".join(map(escaped, pieces)) for pieces in words)


def _by_columns(table: Table, page: Page) -> Iterator[Table]:
    """Pieces that fit the page's width. Each repeats the columns of names that lead the table."""
    rows = [table.header, *table.rows, *table.footer]
    sizes = [
        3 + max(_printed_width(row[index], width) for row in rows)
        for index, width in enumerate(_widths(table, page))
    ]
    lead = table.numeric.index(True) if any(table.numeric) else len(sizes)
    rest = list(range(lead, len(sizes)))
    room = max(page.width - sum(sizes[:lead]), page.text_width)
    pieces = max(-(-sum(sizes[lead:]) // room), 1)
    each = max(-(-len(rest) // pieces), 1)
    for start in range(0, max(len(rest), 1), each):
        shown = [*range(lead), *rest[start : start + each]]
        header, *body = ([row[index] for index in shown] for row in rows)
        count = len(table.rows)
        yield replace(table, header=list(map(str, header)), rows=body[:count], footer=body[count:])


def _printed_width(cell: Cell, width: int) -> int:
    if isinstance(cell, Number) and cell.spread:
        return len(cell.text + cell.spread)  # a spread is in smaller type
    return max(map(len, _lines(cell, width)))


def _by_rows(table: Table, page: Page) -> Iterator[Table]:
    """Pieces that fit the page's height."""
    widths, rows, lines = _widths(table, page), list[Sequence[Cell]](), 0
    for row in table.rows:
        height = max(len(_lines(cell, width)) for cell, width in zip(row, widths, strict=True))
        if rows and lines + height > page.lines:
            yield replace(table, rows=rows, footer=())
            rows, lines = [], 0
        rows.append(row)
        lines += height
    yield replace(table, rows=rows)
