"""Data files as DataFrames."""

from os import PathLike
from typing import Any

import pandas as pd

from wekaens.core.flags import for_python
from wekaens.core.listener import warn
from wekaens.core.parameters import checked
from wekaens.data.files import read_sheet
from wekaens.data.folders import locate
from wekaens.data.frames import frame_of
from wekaens.data.options import ReadOptions
from wekaens.data.training_data import as_asked


@for_python()
def read(path: str | PathLike[str], *, encoding: str = "utf-8", **reading: Any) -> pd.DataFrame:
    """Read a data file of any supported kind, as every command reads it. Also `read_arff`.

    Parameters
    ----------
    path : path
        A file, or `bundled:NAME`.
    encoding : str
    **reading
        The other reading options, such as `decimal`, `nominal` and `ignore`.

    Returns
    -------
    DataFrame
        Nominal columns are categorical, in their declared order. Row weights, if the file has
        any, are in `.attrs["weights"]`.

    Examples
    --------
    >>> import wekaens
    >>> wekaens.read("bundled:iris", ignore=["sepalwidth"]).shape
    (150, 4)
    """
    options = checked(ReadOptions, {"encoding": encoding, **reading}, "read")
    sheet = as_asked(read_sheet(locate(path), options), options)
    for notice in sheet.all_notices:
        warn(notice)
    return frame_of(sheet)


read_arff = read
