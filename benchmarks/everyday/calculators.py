"""python -m benchmarks.everyday.calculators LISTING, once that benchmark has saved its models."""

import io
import json
import sys
import warnings
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import wekaens
from benchmarks.browser import DROP, in_browser
from benchmarks.everyday.__main__ import FOLDER, POOLS
from benchmarks.everyday.datasets import split_files, tables
from benchmarks.tables import print_header, print_row
from wekaens.api.models import predict

ROWS = 1000
TIMED = """
const text = %s, began = performance.now();
const answers = await (async () => {%s})();
return (performance.now() - began) + "|" + answers;
"""


def measured(model: Path, test: Path) -> list[str]:
    """The page's MB, its seconds for the rows, and its largest difference from `predict`."""
    rows = pd.read_csv(test, dtype=str, keep_default_na=False)
    text = rows.take(np.arange(ROWS) % len(rows)).to_csv(index=False)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        Path("new.csv").write_text(text, encoding="utf-8")
        wekaens.export(model, "c.html", keep=list(wekaens.load(model).feature_names_in_))
        predict(model, "new.csv", out="ours.csv")
        ours = pd.read_csv("ours.csv").filter(regex="^p_|^prediction_of")
        script = TIMED % (json.dumps(text).replace("<", "\\u003c"), DROP)
        milliseconds, _, answers = in_browser(script).partition("|")
        size = Path("c.html").stat().st_size
    gap = (pd.read_csv(io.StringIO(answers))[ours.columns] - ours).abs() / ours.abs().clip(lower=1)
    return [f"{size / 1e6:.1f}", f"{float(milliseconds) / 1000:.1f}", f"{gap.max(axis=None):.0e}"]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print_header("Table", "Pool", "MB", "Seconds", "Largest difference")
    for table in tables(Path(sys.argv[1]), "report"):
        for pool in POOLS:
            model = (FOLDER / f"{table.table}-{pool}.zip").absolute()
            test = split_files(table, FOLDER / "data")[1].absolute()
            print_row([table.table, pool, *measured(model, test)])
