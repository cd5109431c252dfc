# Written from RunOptions by scripts/write_run_arguments.py. Change that class instead.

from typing import Any, TypedDict

class RunArguments(TypedDict, total=False):
    target: Any
    """A name, a position, first or last (default)."""
    task: Any
    """classification, regression, or any to let the target decide."""
    ignore: Any
    """Columns to leave out."""
    nominal: Any
    """Columns to take as labels."""
    text: Any
    """Columns whose words are features."""
    group: Any
    """Its rows stay together."""
    time_column: Any
    """Train on the past, and test on what follows."""
    positive: Any
    """The label to find. Default: the rarer of two."""
    keep: Any
    """Features, though they look like IDs."""
    shuffle: bool | None
    """Shuffle folds, though the target drifts."""
    as_weka: bool | None
    """Take the table as it is, as Weka does."""
    merge: Any
    encoding: Any
    """Of the data. Default: utf-8."""
    decimal: Any
    """A point or comma."""
    no_header: bool | None
    """The table's first row is data."""
    sheet: Any
    """The sheet of a workbook."""
    rows: Any
    """The lines, or as 1,4:"""
    date_order: Any
    """dmy, mdy or ymd, for dates such as 01/02/2024."""
    missing: Any
    """The texts that mean missing, in place of the usual."""
    pool: Any
    """The pool that every selector chooses from."""
    goal: Any
    """Choose members for this metric."""
    min_sensitivity: float | None
    """Set the threshold to find this share."""
    cost: Any
    """Set the threshold for these costs."""
    vote: Any
    """average or majority."""
    label_noise: float | None
    tune: Any
    """Choose a selector's parameter inside each fit."""
    time_limit: float | None
    """Select from what finishes in time."""
    filters: Any
    """A Weka filter for training rows."""
    select_features: Any
    """Keep the N best, inside validation."""
    seed: Any
    """Default: 1."""
    no_digests: bool | None
    """Keep no digests of training rows."""
    folds: Any
    """Cross-validate. Default: 10."""
    test_percent: float | None
    """Hold out this share."""
    test: Any
    """Score on this file."""
    fold_column: Any
    """It gives the folds."""
    splits: Any
    """OpenML's datasplits.arff."""
    repeats: Any
    """Times to repeat the protocol."""
    datasets: Any
    """Only these, or such as iris*."""
    exclude: Any
    """Data sets to leave out, likewise."""
    slow: bool | None
    """Also run what the job marks as slow."""
    metric: Any
    """What it ranks and tests by."""
    control: Any
    """Compare the others with it."""
    rope: float | None
    """A smaller difference is none. Default: 0.01."""
    rename: Any
    """Show a method under another name."""
    bom: bool | None
    """Begin CSV files with the mark that Excel needs."""
    threads: Any
    """Default: every core."""
    heap: Any
    """Java's heap, such as 4g."""
    packages: Any
    """A Weka add-on, or its name."""
    timeout: float | None
    """The most for one fold."""
    workers: Any
    """Start a local Dask cluster."""
    scheduler: Any
    """Join a Dask cluster."""
    name: Any
    pools: Any
    protocol: Any
    vary: Any
    """Run a grid over a parameter."""
    out: Any
    """For results. Default: wekaens-results."""
    keep_predictions: Any
    """plain, gzip or none."""
    redo: Any
    """Do these methods again, though stored."""
    dry_run: bool | None
    """Only list what is done and left."""
    parameters: Any
    """A parameter of one method."""
    data: Any
    """Your own copies of the job's data."""
