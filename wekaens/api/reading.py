"""Data files as DataFrames."""

from os import PathLike

import pandas as pd

from wekaens.core.listener import Listener
from wekaens.loading.files import read_sheet
from wekaens.loading.folders import locate
from wekaens.loading.frames import frame_of
from wekaens.loading.sheet import ReadOptions


def read_arff(path: str | PathLike[str], *, encoding: str = "utf-8") -> pd.DataFrame:
    """An ARFF, CSV or TSV file, read as every command reads it.

    Nominal columns are categorical, in their declared order. Row weights, if the file has any,
    are in `.attrs["weights"]`.
    """
    sheet = read_sheet(locate(path), ReadOptions(encoding=encoding))
    for notice in sheet.all_notices:
        Listener().notice(notice)
    return frame_of(sheet)
