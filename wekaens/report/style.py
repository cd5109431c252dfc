"""The one style of all figures, and drawing them to PNG and PDF."""

import io
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib import font_manager
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
_MARKERS = "os^DvP*Xh<>"
GREY = "#999999"
_FONT = "DejaVu Sans"
_LONGEST_LABEL = 40
_SETTINGS = {
    "font.size": 9,
    "text.parse_math": False,  # a $ in a name is only a dollar
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "savefig.dpi": 160,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[Figure], None]


def colour(index: int) -> str:
    return _COLOURS[index % len(_COLOURS)]


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


def label(text: str) -> str:
    """One line, cut in the middle if it is long."""
    text, half = " ".join(text.split()), _LONGEST_LABEL // 2
    return text if len(text) <= _LONGEST_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def fonts_for(texts: Iterable[str]) -> tuple[list[str], bool]:
    """Font families for these texts, and whether they have every character."""

    def lacking(path: Any, characters: set[str]) -> set[str]:
        font = font_manager.get_font(path)
        return {character for character in characters if not font.get_char_index(ord(character))}

    families = [_FONT]
    missing = lacking(font_manager.findfont(_FONT), set("".join(map(label, texts))))
    installed = font_manager.findSystemFonts() if missing else []
    for path in sorted(installed, key=lambda path: ("Regular" not in path, path)):
        try:
            if (rest := lacking(path, missing)) != missing:
                font_manager.fontManager.addfont(path)
                families.append(font_manager.get_font(path).family_name)
                missing = rest
        except (RuntimeError, OSError):  # a font that matplotlib cannot use
            continue
    return families, not missing


def render(plot: Plot, fonts: list[str]) -> dict[str, bytes]:
    """The figure's bytes, by file ending."""
    files = {}
    settings: Any = _SETTINGS | {"font.family": fonts}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the report has one notice instead
        figure = Figure()
        plot.draw(figure)
        for ending, undated in (("png", {}), ("pdf", {"CreationDate": None})):
            buffer = io.BytesIO()
            figure.savefig(buffer, format=ending, metadata=undated)
            files[ending] = buffer.getvalue()
            figure.set_layout_engine("none")
    return files
