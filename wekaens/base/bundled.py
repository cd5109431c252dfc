"""Where the data sets and job files that ship with wekaens are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel carries the folders inside the package; a checkout has them beside it.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

DATA_FOLDER = _ROOT / "arff"
JOB_FOLDER = _ROOT / "jobs"


def bundled_datasets() -> dict[str, Path]:
    return {path.name.split(".")[0]: path for path in sorted(DATA_FOLDER.glob("*.arff*"))}
