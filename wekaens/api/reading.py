"""Data files as DataFrames."""

from os import PathLike
from typing import Any

import pandas as pd

from wekaens.base.notices import warn
from wekaens.base.parameters import checked, given
from wekaens.data.files import read_table
from wekaens.data.folders import path_or_frame
from wekaens.data.infer.roles import as_asked
from wekaens.data.openml import with_roles
from wekaens.data.readers.frames import frame_of
from wekaens.options.recipe import ReadOptions


def read(
    path: str | PathLike[str] | pd.DataFrame, *, encoding: str = "utf-8", **reading: Any
) -> pd.DataFrame:
    """Read a data file of any supported kind, as every command reads it. Also `read_arff`.

    Parameters
    ----------
    path : path or DataFrame
        A file, `bundled:NAME`, or a DataFrame whose columns are to get their types.
    encoding : str
    **reading
        The other reading options, such as `decimal`, `nominal` and `ignore`.

    Returns
    -------
    DataFrame
        Nominal columns are categorical, in their declared order. Row weights, if the file has
        any, are in `.attrs["weights"]`, and weights of columns in `.attrs["column_weights"]`.

    Examples
    --------
    >>> import wekaens
    >>> wekaens.read("bundled:iris", ignore=["sepalwidth"]).shape
    (150, 4)
    """
    options = checked(ReadOptions, with_roles(path, given(encoding=encoding, **reading)))
    table = as_asked(read_table(path_or_frame(path), options), options)
    warn(*table.all_notices)
    return frame_of(table)


read_arff = read
