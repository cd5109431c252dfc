"""Finding data files in folders, and giving each a name of its own."""

import glob
import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any

from wekaens.base.bundled import bundled_datasets
from wekaens.base.errors import InputError, nearest, unknown
from wekaens.base.notices import Notice, notice
from wekaens.data.files import DATA_ENDINGS, WORKBOOK_ENDINGS, PathOrFrame, ending, unpacked_name
from wekaens.data.openml import data_file, is_openml
from wekaens.store.output_folder import is_output_folder

BUNDLED = "bundled:"
SPLIT_COLUMNS = ("type", "rowid", "repeat", "fold")


def locate(path: str | os.PathLike[str], base: Path = Path()) -> Path:
    """An existing path. `bundled:iris` is a data set that ships with wekaens."""
    if str(path).startswith(BUNDLED):
        name, known = str(path).removeprefix(BUNDLED), bundled_datasets()
        if name not in known:
            raise unknown("bundled data set", name, known)
        return known[name]
    if is_openml(path):
        return data_file(path)
    full = base / Path(path).expanduser()
    if not full.exists():
        siblings = [str(other) for other in full.parent.glob("*")]
        meant = nearest(str(full), siblings)
        remedy = f"Did you mean {meant!r}?" if meant else "Check the path."
        raise InputError(f"{full}: No such file or folder. {remedy}")
    return full


def path_or_frame(data: Any) -> PathOrFrame:
    """An existing path, or a DataFrame as it is."""
    if isinstance(data, str | os.PathLike):
        return locate(data)
    if not hasattr(data, "iloc") or data.ndim != 2:
        raise InputError(f"The data is a {type(data).__name__}. Give a path or a DataFrame.")
    return data


def expanded(paths: Sequence[str]) -> list[str]:
    """With patterns such as data/*.arff filled in, which the shells of Windows leave to us."""
    matches = [[] if Path(path).exists() or "*" not in path else glob.glob(path) for path in paths]  # noqa: PTH207
    return [
        one for path, found in zip(paths, matches, strict=True) for one in sorted(found) or [path]
    ]


def stored_prediction_files(entry: str, folder: Path) -> list[Path]:
    """The .npz files in a folder or in its folders, unless it has data files there too."""
    path = folder / entry
    if path.suffix == ".npz" and path.is_file():
        return [path]
    inside = [*path.glob("*"), *path.glob("*/*")] if entry and path.is_dir() else []
    inside = [one for one in inside if not any(map(_is_hidden, one.relative_to(path).parts))]
    files = sorted(one for one in inside if one.suffix == ".npz")
    data = (one for one in inside if ending(one) in DATA_ENDINGS)
    return files if files and all(is_output_folder(one.parent) for one in data) else []


def data_files(path: Path) -> tuple[list[Path], list[Notice]]:
    """The data files at or under a path, and notices on what was passed over."""
    if not path.is_dir() or ending(path) == ".parquet":
        return [path], []
    found, skipped, visited = [], [], set()

    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: {error.strerror}. Allow access, or move it away.")

    for root, folders, files in os.walk(path, onerror=refuse, followlinks=True):
        here = Path(root)
        if here.resolve() in visited:
            folders.clear()
            continue
        visited.add(here.resolve())
        stray = [name for name in folders if _is_hidden(name) or is_output_folder(here / name)]
        in_parts = [name for name in folders if ending(Path(name)) == ".parquet"]
        folders[:] = sorted(set(folders) - {*stray, *in_parts})
        for name in sorted(files + in_parts):
            if ending(here / name) in DATA_ENDINGS and not _is_hidden(name):
                found.append(here / name)
            else:
                stray.append(name)
        skipped += [(here / name).relative_to(path).as_posix() for name in stray]
    splits = [one for one in found if holds_splits(one)]
    found = [one for one in found if one not in splits]
    workbooks = [name for name in skipped if _is_workbook(Path(name))]
    skipped = [name for name in skipped if name not in workbooks]
    notices = (
        [notice("workbooks-passed-over", folder=path, names=workbooks)]
        if found and workbooks
        else []
    )
    notices += [notice("splits-passed-over", file=one) for one in splits]
    found = found or [path / name for name in workbooks]
    if not found:
        raise InputError(f"{path}: No data file, such as .arff or .csv, is in it. Check the path.")
    passed_over = notice("passed-over", folder=path, count=len(skipped), names=skipped)
    return found, [passed_over, *notices] if skipped else notices


def holds_splits(path: Path) -> bool:
    """Whether it is an ARFF file with the columns of OpenML's splits."""
    if path.suffix.lower() != ".arff" or not os.access(path, os.R_OK) or not path.is_file():
        return False
    with path.open("rb") as file:
        names = re.findall(rb"(?i)@attribute\s+'?(\w+)", file.read(1000))
    return tuple(name.decode() for name in names[:4]) == SPLIT_COLUMNS


def _is_workbook(path: Path) -> bool:
    return ending(path) in WORKBOOK_ENDINGS and not _is_hidden(path.name)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def short_name(path: Path) -> str:
    return unpacked_name(path).stem.encode(errors="replace").decode()  # a name need not be UTF-8


def dataset_names(paths: Sequence[Path]) -> list[str]:
    """File names without endings; where those clash, with folders, and then with endings."""
    names = [short_name(path) for path in paths]
    full = [Path(os.path.normpath(path.absolute())) for path in paths]
    for name, count in Counter(names).items():
        if count > 1:
            clashing = [index for index, other in enumerate(names) if other == name]
            relative = _from_common_folder([full[index] for index in clashing])
            longer = [path.with_name(name) for path in relative]
            for index, path, with_endings in zip(clashing, longer, relative, strict=True):
                names[index] = (path if longer.count(path) == 1 else with_endings).as_posix()
    return names


def _from_common_folder(paths: Sequence[PurePath]) -> list[PurePath]:
    """On Windows there may be none, and then the drive's letter tells them apart."""
    folders = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda parts: len(set(parts)) == 1, folders)))
    return [PurePath(*(part.strip(":\\/") for part in path.parts[shared:])) for path in paths]
