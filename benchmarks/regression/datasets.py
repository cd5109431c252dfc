"""Sixteen of Weka's numeric problems, each as five pairs of training and test files."""

from pathlib import Path

from sklearn.model_selection import KFold

import wekaens

# In order of row count, and dealt out in turn before any run.
_BY_SIZE = (
    *("pyrim", "auto93", "baskball", "cloud", "echomonths", "triazines", "wisconsin", "pharynx"),
    *("pbc", "sensory", "stock", "quake", "abalone", "delta-ailerons", "bank8FM", "puma8NH"),
)
HALVES = {"tune": _BY_SIZE[0::2], "report": _BY_SIZE[1::2]}
FOLDS = 5


def fold_files(source: Path, name: str, folder: Path) -> list[tuple[Path, Path]]:
    """`source` is the folder of NAME.arff.gz files."""
    pairs = [
        (folder / f"{name}-{fold}-train.csv", folder / f"{name}-{fold}-test.csv")
        for fold in range(FOLDS)
    ]
    if not pairs[-1][1].exists():
        folder.mkdir(parents=True, exist_ok=True)
        frame = wekaens.read_arff(source / f"{name}.arff.gz")
        for column in frame.select_dtypes("category"):  # so that labels do not read as numbers
            frame[column] = frame[column].cat.rename_categories(lambda label: f"v{label}")
        splits = KFold(FOLDS, shuffle=True, random_state=1).split(frame)
        for paths, split in zip(pairs, splits, strict=True):
            for path, rows in zip(paths, split, strict=True):
                frame.iloc[rows].to_csv(path, index=False)
    return pairs
