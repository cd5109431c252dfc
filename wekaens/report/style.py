"""The one style of all figures, and drawing them to PNG and PDF."""

import io
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from colorsys import hsv_to_rgb
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers, and then some of Tol's.
_COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000"),
    *("#882255", "#999933", "#332288", "#AA4499", "#44AA99", "#8C510A", "#EE3377", "#777777"),
)
_MARKERS = "os^DvP*Xh<>"
_FILLS, _HATCHES = ("full", "none", "left", "bottom", "right", "top"), ("", "///", "...", "xxx")
GREY = "#999999"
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
    "figure.dpi": 160,
    "savefig.dpi": "figure",
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    draw: Callable[[Figure], None]


def colour(index: int) -> str:
    """Never the same twice. Past the list, hues advance by the golden angle."""
    if index < len(_COLOURS):
        return _COLOURS[index]
    return to_hex(hsv_to_rgb(index * 0.381966 % 1, 0.8, 0.55 + 0.15 * (index % 3)))


def marker(index: int) -> str:
    return _MARKERS[index % len(_MARKERS)]


class Palette:
    """One colour and marker for each method, the same in every figure of a report.

    `cases` gives the method of each other name, such as that at one budget. The cases of a method
    differ in how their markers and bars are filled.
    """

    def __init__(self, names: Iterable[str], cases: Mapping[str, str] | None = None) -> None:
        self._places = {name: (place, 0) for place, name in enumerate(dict.fromkeys(names))}
        counts = Counter[str]()
        for case, method in (cases or {}).items():
            if case not in self._places:
                self._places[case] = self._places[method][0], counts[method]
                counts[method] += 1

    def colour(self, name: str) -> str:
        return colour(self._places[name][0])

    def hatch(self, name: str) -> str:
        return _HATCHES[self._places[name][1] % len(_HATCHES)]

    def style(self, name: str, in_print: bool = False) -> dict[str, Any]:
        """In print a marker has an outline, and is hollow when the shapes come round again."""
        place, case = self._places[name]
        fill = _FILLS[(case + place // len(_MARKERS)) % len(_FILLS)]
        style = {"color": colour(place), "marker": marker(place), "fillstyle": fill}
        return style | ({"markeredgecolor": "black", "markeredgewidth": 0.6} if in_print else {})


def label(text: str, longest: int = 40) -> str:
    """One line, cut in the middle if it is long."""
    text, half = " ".join(text.split()), longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


class ShownFigure(Figure):
    """A notebook shows it, whatever matplotlib's backend."""

    def _repr_png_(self) -> bytes:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=110)
        return buffer.getvalue()


@contextmanager
def drawn(plot: Plot, fonts: list[str]) -> Iterator[Figure]:
    settings: Any = _SETTINGS | {"font.family": fonts}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the report has one notice instead
        figure = ShownFigure()
        plot.draw(figure)
        yield figure


def render(
    plot: Plot, fonts: list[str], endings: Iterable[str] = ("png", "pdf")
) -> dict[str, bytes]:
    """The figure's bytes, by file ending."""
    files = {}
    with drawn(plot, fonts) as figure:
        # A figure that kept its engine would be laid out and drawn once more for each file.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        matplotlib.rcParams["figure.constrained_layout.use"] = False  # or None would mean this one
        figure.set_layout_engine(None)
        for ending in endings:
            buffer, undated = io.BytesIO(), {"CreationDate": None} if ending == "pdf" else {}
            figure.savefig(buffer, format=ending, metadata=undated)
            files[ending] = buffer.getvalue()
    return files
