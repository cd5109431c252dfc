"""`info` and `convert`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from wekaens.base.errors import InputError, counted, listing, warn
from wekaens.base.parameters import checked, field_names
from wekaens.cli.options import Data, takes
from wekaens.cli.terminal import show, table
from wekaens.options.recipe import Layout, ReadOptions

if TYPE_CHECKING:
    from wekaens.core.dataset import Dataset
    from wekaens.data.sheet import Sheet

_MOST_COLUMNS = 200


def _read(data: str, options: ReadOptions) -> "Sheet":
    from wekaens.data.files import read_sheet
    from wekaens.data.folders import locate
    from wekaens.data.training_data import find_column, with_nominal_columns

    sheet = read_sheet(locate(data), options)
    return with_nominal_columns(sheet, {find_column(sheet, name) for name in options.nominal})


@takes(ReadOptions)
def info(data: Data, **flags: Any) -> None:
    """Show a data file's rows, types, missing values and class counts.

    wekaens info bundled:labor
    wekaens info visits.xlsx --sheet 2024 --class status
    """
    from wekaens.data.training_data import class_column, near_duplicate_labels, training_data

    options = checked(ReadOptions, flags)
    sheet = _read(data, options)
    class_column(sheet, options)
    missing = sheet.missing_counts()
    size = f"{counted(len(sheet), 'row')}, {counted(len(sheet.columns), 'attribute')}"
    show(f"{data}: {size}, {counted(int(missing.sum()), 'missing value')}")
    show("".join(f"{decision}\n" for decision in sheet.decisions))
    rows = [
        (index + 1, one.name, one.kind, missing[index], listing(one.labels, most=5))
        for index, one in enumerate(sheet.columns[:_MOST_COLUMNS])
    ]
    show(table([("#", "attribute", "type", "missing", "values"), *rows]))
    if len(sheet.columns) > _MOST_COLUMNS:
        show(f"and {len(sheet.columns) - _MOST_COLUMNS:,} more")
    try:
        dataset = training_data(sheet, options)
    except InputError as error:  # the file is still fit for prediction
        notices = [*sheet.all_notices, *near_duplicate_labels(sheet.columns)]
        notices.append(f"Not fit for training as it is. {error}")
    else:
        notices = list(dataset.notices)
        show(f"\n{_target_summary(dataset)}")
    warn(*notices)


def _target_summary(data: "Dataset") -> str:
    import numpy as np

    name, labels = data.header.target.name, data.header.labels
    if data.header.is_regression:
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
    """Write a data file as UTF-8 ARFF, or as Parquet.

    wekaens convert visits.xlsx --out visits.arff
    wekaens convert test.csv --like model.zip --out test.arff
    """
    from wekaens.data.folders import locate, short_name
    from wekaens.data.training_data import near_duplicate_labels
    from wekaens.data.writing import SIGNATURE, arff_text, like_model
    from wekaens.store import model_file
    from wekaens.store.atomic import check_replaceable, write_texts

    path = locate(data)
    out = out or Path(data).with_name(f"{short_name(path)}.arff")
    if out.suffix.lower() not in (".arff", ".parquet"):
        raise InputError(
            f"convert writes ARFF or Parquet. Give {out} the ending .arff or .parquet."
        )
    if as_parquet := out.suffix.lower() == ".parquet":
        from wekaens.data import parquet
    check_replaceable(out, parquet.SIGNATURE if as_parquet else SIGNATURE.encode())
    if like:
        header = model_file.read(like, str(like))[0].header
        sheet, notices = like_model(path, checked(ReadOptions, flags), header)
    else:
        sheet = _read(data, checked(ReadOptions, flags))
        notices = sheet.all_notices
    warn(*notices + near_duplicate_labels(sheet.columns))
    if as_parquet:
        parquet.write_parquet(out, [sheet], weighted=bool((sheet.weights != 1).any()))
    else:
        write_texts(out, arff_text(sheet, short_name(path)))
    show(f"Wrote {out}: {counted(len(sheet), 'row')}, {counted(len(sheet.columns), 'attribute')}")
