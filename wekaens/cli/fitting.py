"""`fit`."""

import time
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from wekaens.cli import parsing
from wekaens.cli.describing import describe
from wekaens.cli.options import BY, COLUMNS, FITTING, LAYOUT, ONE_MODEL, Flag, takes
from wekaens.cli.terminal import Terminal, show


@takes(
    *(*COLUMNS, *FITTING, *LAYOUT, *ONE_MODEL),
    parameters=Flag("--set KEY=VALUE", "A parameter of the selector.", list[str], parsing.settings),
    metric=Flag("--metric NAME", "Choose members and threshold for this metric."),
    job=Flag("--job FILE", "Take methods, pools, filters and columns from a job file.", Path),
    nested_cv=Flag("--nested-cv FOLDS", "Also estimate the scores on new rows.", int, least=2),
    report=Flag("--report DIR", "Write a page on that estimate.", Path),
    by=BY,
    no_digests=Flag("--no-digests", "Keep no digests of training rows and groups.", bool),
)
def fit(
    train: Annotated[
        str, Argument(metavar="TRAIN", help="An ARFF, CSV, Excel, Parquet or LibSVM file.")
    ],
    model: Annotated[Path, Option(metavar="FILE", help="The model file to write.")],
    method: Annotated[str, Option(metavar="M", help="Any that `wekaens list` shows.")] = "auto",
    **options: Any,
) -> None:
    """Fit one model to a data file, and save it.

    wekaens fit bundled:iris --model iris.zip
    wekaens fit visits.csv --model screen.zip --group patient --nested-cv 5 --report page
    """
    began = time.monotonic()  # a time limit is for the whole command, and imports take a while
    from wekaens.api.fitting import fit_table

    describe(fit_table(train, method, options | {"model": model}, Terminal(), began).info)
    show(f"Saved {model}")
