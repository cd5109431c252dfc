"""Which data sets a job names, through files, folders and patterns."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from wekaens.base.errors import InputError, listing, option
from wekaens.base.notices import Notice
from wekaens.base.patterns import check_each_matches
from wekaens.data.folders import data_files, dataset_names, holds_splits, locate
from wekaens.data.openml import is_openml, openml_task, splits_file
from wekaens.recipe.job_file import data_name
from wekaens.study.job.given_folds import FoldFiles, gather
from wekaens.study.job.job import DataSpec, Job, is_wanted


@dataclass(frozen=True, kw_only=True)
class Found(DataSpec):
    fold_files: FoldFiles = ()
    # The numbers of its task, data set and version, if it is OpenML's.
    openml: dict[str, int] | None = None

    @property
    def has_folds(self) -> bool:
        return bool(self.fold_files or self.fold_column or self.splits)


class _Named(NamedTuple):
    """A file, beside the table of the job that names it or its folder."""

    spec: DataSpec
    path: Path
    in_folder: bool


def find_data(job: Job) -> tuple[list[Found], list[Notice]]:
    """Each data set that is wanted, with its whole path and its name in tables; and notices."""
    files, notices = list[_Named](), list[Notice]()
    known = [name for spec in job.data for name in _names_of(spec)]
    for spec in (spec for spec in job.data if spec.frame is None):
        if is_openml(spec.path) and not is_wanted(job.options, *_names_of(spec)):
            continue  # it need not be fetched
        try:
            files += _files_of(spec, job, notices)
        except InputError:
            if is_wanted(job.options, *_names_of(spec)):  # any other need not be there
                raise
    found = _data_sets(files, job)
    for place, spec in enumerate(job.data):
        if spec.frame is not None:
            found.insert(place, Found(**vars(spec)))
    found = _with_names(found)
    spellings = [_spellings(spec, job) for spec in found]
    known += [name for some in spellings for name in some]
    patterns = (*job.options.datasets, *job.options.exclude)
    check_each_matches("data set", patterns, dict.fromkeys(filter(None, known)))
    wanted = [
        spec for spec, names in zip(found, spellings, strict=True) if is_wanted(job.options, *names)
    ]
    if not wanted:
        raise InputError(f"No data set is left. Change {option('exclude')}.")
    return wanted, notices


def _names_of(spec: DataSpec) -> list[str]:
    return [data_name(vars(spec)), Path(spec.path).name]


def _spellings(spec: Found, job: Job) -> list[str]:
    """Its own name, its files' names, and those of the job's folders that hold it."""
    files = [Path(spec.path), *(path for pair in spec.fold_files for path in pair)]
    holders = [
        data_name(vars(entry))
        for entry in job.data
        if entry.path and (job.folder / entry.path).resolve() in files[-1].resolve().parents
    ]
    return [str(spec.name), *(path.name for path in files), *holders]


def _files_of(spec: DataSpec, job: Job, notices: list[Notice]) -> list[_Named]:
    spec = replace(spec, test=spec.test and locate(spec.test, job.folder))
    if spec.splits:
        official = splits_file(spec.splits) if is_openml(spec.splits) else None
        spec = replace(spec, splits=official or locate(spec.splits, job.folder))
    paths, skipped = data_files(place := locate(spec.path, job.folder))
    notices += skipped
    if (spec.test or spec.splits) and len(paths) > 1:
        what = "a test file" if spec.test else "a file of splits"
        raise InputError(f"{spec.path} is a folder, but {what} goes with one file.")
    if holds_splits(place):
        raise InputError(f"{place} holds splits, and no data. Give it with {option('splits')}.")
    alone, sets = gather(paths)
    if len(alone) + len(sets) > 1:  # one name cannot serve several data sets
        spec = replace(spec, name=None)
    return [_Named(spec, path, in_folder=path != place) for path in paths]


def _data_sets(files: list[_Named], job: Job) -> list[Found]:
    alone, sets = gather(list(dict.fromkeys(file.path for file in files if not file.spec.test)))
    whole_of = {file: whole for whole, pairs in sets.items() for pair in pairs for file in pair}
    # A file's own table takes the place of its folder's.
    refined = {
        whole_of.get(path, path).resolve(): (spec, path)
        for spec, path, in_folder in files
        if not in_folder and not spec.name
    }
    found: dict[tuple[Path, str], Found] = {}
    for spec, path, in_folder in files:
        if in_folder:
            spec, path = refined.get(whole_of.get(path, path).resolve(), (spec, path))
        if not (spec.test or path in whole_of or path in alone):
            continue
        whole = path if spec.test else whole_of.get(path, path)
        pairs = () if spec.test else sets.get(whole, ())
        if spec.test and job.protocol.kind != "test-file":
            pairs = ((path, spec.test),)
            spec = replace(spec, test=None)
        # The files of one set of folds count once, as does a file that is named twice.
        identity = whole.parent.resolve(), repr(replace(spec, path=whole.name))
        ids = openml_task(spec.path).ids if is_openml(spec.path) else None
        spec = replace(spec, path=str(whole))
        found.setdefault(identity, Found(**vars(spec), fold_files=pairs, openml=ids))
    return list(found.values())


def _with_names(specs: list[Found]) -> list[Found]:
    defaults = iter(dataset_names([Path(spec.path) for spec in specs if not spec.name]))
    specs = [replace(spec, name=spec.name or next(defaults)) for spec in specs]
    counts = Counter(str(spec.name) for spec in specs)
    if twice := sorted(name for name, count in counts.items() if count > 1):
        raise InputError(f"Two data sets are called {listing(twice)}. Give each its own `name`.")
    return specs
