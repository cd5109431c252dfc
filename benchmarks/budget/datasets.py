"""Ten data sets of 2,000 to 20,000 rows, each split once into training and test rows."""

from pathlib import Path

import pandas as pd
from sklearn.model_selection import train_test_split

import wekaens
from benchmarks.accuracy.datasets import write_csv

# In order of row count, and dealt out in turn before any run. The tuning half is the one with
# banana, which the small sets' tuning half has too.
_BY_SIZE = (
    *("segment", "splice", "waveform-5000", "banana", "texture"),
    *("satimage", "twonorm", "penbased", "magic", "letter"),
)
HALVES = {"report": _BY_SIZE[0::2], "tune": _BY_SIZE[1::2]}
_BUNDLED = ("segment", "splice", "waveform-5000", "letter")


def split_files(name: str, folder: Path) -> tuple[Path, Path]:
    """Three quarters of the rows to train on, and the rest. The class is last, and is text."""
    paths = folder / f"{name}-train.csv", folder / f"{name}-test.csv"
    if not paths[1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        if name in _BUNDLED:
            frame = wekaens.read_arff(f"bundled:{name}")
        else:
            frame = pd.read_csv(write_csv(name, folder), skipinitialspace=True)
        frame["class"] = "c" + frame.pop(frame.columns[-1]).astype(str)
        parts = train_test_split(frame, stratify=frame["class"], random_state=1)
        for path, part in zip(paths, parts, strict=True):
            part.to_csv(path, index=False)
    return paths
