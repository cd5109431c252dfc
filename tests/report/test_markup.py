"""A figure shows no raw markup."""

import pandas as pd

from wekaens.report.figures import size_axis
from wekaens.report.style import Plot, drawn


def test_a_logarithmic_axis_has_plain_numbers():
    plot = Plot("sizes", "", lambda figure: size_axis(figure.subplots(), pd.Series([1, 2000])))
    with drawn(plot, ["DejaVu Sans"]) as figure:
        figure.draw_without_rendering()
        ticks = [tick.get_text() for tick in figure.axes[0].get_xticklabels(which="both")]
    assert {"1", "100", "1,000"} <= set(ticks) and "$" not in "".join(ticks)
