"""`info` and `convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wekaens.base.errors import InputError, counted, listing
from wekaens.base.notices import notice, warn
from wekaens.base.parameters import checked, field_names
from wekaens.cli.options import Data, takes
from wekaens.cli.terminal import show, table
from wekaens.data.openml import with_roles
from wekaens.options.recipe import Layout, ReadOptions

if TYPE_CHECKING:
    from wekaens.core.dataset import Dataset
    from wekaens.data.table import Table

_MOST_COLUMNS = 200


@takes(ReadOptions)
def info(data: Data, **flags: Any) -> None:
    """Show a data file's rows, types, missing values and class counts.

    wekaens info bundled:labor
    wekaens info visits.xlsx --sheet 2024 --class status
    """
    from wekaens.data.files import read_table
    from wekaens.data.folders import locate
    from wekaens.data.infer.decisions import training_data
    from wekaens.data.infer.labels import near_duplicate_labels, with_nominal_columns

    options = checked(ReadOptions, with_roles(data, flags))
    found = read_table(locate(data), options)
    found = with_nominal_columns(found, map(found.find, options.nominal))
    found.class_column(options)
    missing = found.missing_counts()
    size = f"{counted(len(found), 'row')}, {counted(len(found.columns), 'attribute')}"
    show(f"{data}: {size}, {counted(int(missing.sum()), 'missing value')}")
    show("".join(f"{one}\n" for one in found.readings))
    rows = [
        (index + 1, one.name, one.kind, missing[index], _values(found, index))
        for index, one in enumerate(found.columns[:_MOST_COLUMNS])
    ]
    show(table([("#", "attribute", "type", "missing", "values"), *rows]))
    if len(found.columns) > _MOST_COLUMNS:
        show(f"and {len(found.columns) - _MOST_COLUMNS:,} more")
    try:
        dataset = training_data(found, options)
    except InputError as error:  # the file is still fit for prediction
        notices = [*found.all_notices, *near_duplicate_labels(found.columns)]
        notices.append(notice("unfit-for-training", error=error))
    else:
        notices = list(dataset.notices)
        show(f"\n{_target_summary(dataset)}")
    warn(*notices)


def _values(found: "Table", index: int) -> str:
    """A column's labels, or its range."""
    import numpy as np

    from wekaens.data.table import value_text

    column, cells = found.columns[index], found.column(index)
    if column.is_text or np.isnan(cells).all():
        return listing(column.labels, most=5)
    return " to ".join(value_text(column, float(end(cells))) for end in (np.nanmin, np.nanmax))


def _target_summary(data: "Dataset") -> str:
    import numpy as np

    name, labels = data.schema.target.name, data.schema.labels
    if data.schema.is_regression:
        low, median, high = np.quantile(data.y, [0, 0.5, 1])
        return f"Target: {name}, from {low:g} to {high:g}, with a median of {median:g}"
    counts = zip(labels, np.bincount(data.y, minlength=len(labels)), strict=True)
    return f"Class: {name}\n{table([('label', 'rows'), *counts])}"


@takes(ReadOptions, "nominal", *field_names(Layout))
def convert(
    data: Data,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Default: the same name, ending in .arff.")
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="MODEL", help="Write the header that its export needs.")
    ] = None,
    **flags: Any,
) -> None:
    """Write a data file as UTF-8 ARFF, as Parquet or as a workbook.

    wekaens convert visits.xlsx --out visits.arff
    wekaens convert test.csv --like model.zip --out test.arff
    """
    from wekaens.api import converting

    out, written = converting.convert(data, out, like, checked(ReadOptions, flags))
    show(
        f"Wrote {out}: {counted(len(written), 'row')}, {counted(len(written.columns), 'attribute')}"
    )
