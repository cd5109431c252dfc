"""Saying in every file of a quick reproduction that it is one, since each may be copied alone."""

from dataclasses import replace
from typing import TypeVar

import pandas as pd
from matplotlib.figure import Figure

from wekaens.report.style import Plot
from wekaens.report.tables import Table
from wekaens.store.records import QUICK

Part = TypeVar("Part")
_INCHES = 0.15


def labelled(part: Part) -> Part:
    if isinstance(part, Table):
        return replace(part, title=f"{part.title} ({QUICK})", remark=QUICK)
    if not isinstance(part, Plot):
        return part

    def draw(figure: Figure) -> None:
        part.draw(figure)
        figure.set_figheight(height := figure.get_figheight() + _INCHES)
        figure.set_layout_engine("constrained", rect=(0, _INCHES / height, 1, 1 - _INCHES / height))
        figure.text(0.005, 0.005, QUICK, color="#555555", fontsize=7, va="bottom")

    return replace(part, caption=f"{part.caption} ({QUICK})", draw=draw)


def remarked(frame: pd.DataFrame, is_quick: bool) -> pd.DataFrame:
    return frame.assign(remark=QUICK) if is_quick else frame


def commented(content: str | bytes, is_quick: bool) -> str | bytes:
    """For ARFF, TeX and BibTeX, whose comments are alike."""
    return f"% {QUICK}\n{content}" if is_quick and isinstance(content, str) else content
