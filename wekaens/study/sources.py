"""A job's data sets, loaded. A bad file is a failure of its own, not of the job."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from wekaens.core.dataset import Dataset, strata_of
from wekaens.core.errors import HeapFullError, InputError, counted, listing
from wekaens.core.resampling import GivenFolds, Population, Resampling, check_groups
from wekaens.core.seeds import key_of
from wekaens.data.files import joined, load_test, load_training
from wekaens.data.folders import data_files, dataset_names, locate
from wekaens.data.training_data import training_data
from wekaens.recipe.methods import Method
from wekaens.store.keys import data_key
from wekaens.store.run_folder import Failure
from wekaens.study.given_folds import FoldFiles, consecutive_splits, gather, splits_by_column
from wekaens.study.job import DataSpec, Job, Protocol


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    # The rows of a test file come after those of the training file.
    data: Dataset
    population: Population
    # The job's, unless the data brings its own folds.
    resampling: Resampling
    protocol: dict[str, Any]
    fold_count: int
    key: str
    # For the run's manifest.
    description: dict[str, Any]
    slow: tuple[str, ...]
    notices: tuple[str, ...]
    # The same rows with their string columns, for methods that read text themselves.
    with_strings: "Source | None" = None

    def is_slow(self, method: Method) -> bool:
        return method.name in self.slow or method.family in self.slow

    def as_read_by(self, reads_text: bool) -> "Source":
        return self.with_strings if self.with_strings and reads_text else self


@dataclass(frozen=True, kw_only=True)
class Found(DataSpec):
    fold_files: FoldFiles = ()


def find_data(job: Job) -> tuple[list[Found], list[str]]:
    """Each data set, with its whole path and its name in tables; and notices."""
    listed: list[tuple[DataSpec, Path | None]] = []
    notices = []
    for spec in job.data:
        test = spec.test and str(locate(spec.test, job.folder))
        if spec.frame is not None:
            listed.append((replace(spec, test=test), None))
            continue
        paths, skipped = data_files(locate(spec.path, job.folder))
        notices += skipped
        if test and len(paths) > 1:
            raise InputError(f"{spec.path} is a folder, but a test file goes with one file.")
        is_one = len(paths) == 1 or sum(map(len, gather(paths))) == 1
        own = replace(spec, test=test, name=spec.name if is_one else None)
        listed += [(own, path) for path in paths]
    alone, sets = gather([path for spec, path in listed if path and not spec.test])
    set_of = {file: whole for whole, pairs in sets.items() for pair in pairs for file in pair}
    found: dict[tuple[Path, str], Found] = {}
    for spec, path in listed:
        if path is None:
            found[Path(), repr(spec)] = Found(**vars(spec))
        elif spec.test or path in set_of or path in alone:
            whole = path if spec.test else set_of.get(path, path)
            one = Found(**vars(replace(spec, path=str(whole))), fold_files=sets.get(whole, ()))
            same = repr(replace(one, path=whole.name, fold_files=()))
            found.setdefault((whole.parent.resolve(), same), one)
    defaults = iter(dataset_names([Path(spec.path) for spec in found.values() if not spec.name]))
    specs = [replace(spec, name=spec.name or next(defaults)) for spec in found.values()]
    names = [str(spec.name) for spec in specs]
    if len(set(names)) < len(names):
        twice = sorted({name for name in names if names.count(name) > 1})
        raise InputError(f"Two data sets are called {listing(twice)}. Give each its own `name`.")
    return specs, notices


def load_sources(specs: list[Found], job: Job) -> Iterator[Source | Failure]:
    reads_text = [method.pool.reads_text for method in job.methods]
    for spec in specs:
        try:
            source = _source(spec, job.protocol, keep_strings=all(reads_text))
            if any(reads_text) and not all(reads_text) and not spec.text:
                source = replace(source, with_strings=_source(spec, job.protocol, True))
            for method in job.methods:
                method.for_data(source.data.header)
            yield source
        except InputError as error:
            yield Failure(str(spec.name), str(error))
        except HeapFullError as error:
            yield Failure(str(spec.name), f"{spec.path}: {error}")


def _training_rows(spec: DataSpec, keep_strings: bool) -> Dataset:
    if spec.frame is None:
        return load_training(Path(spec.path), spec, keep_strings)
    from pandas import RangeIndex  # pandas is slow to import

    from wekaens.data.frames import sheet_of

    sheet, weights = sheet_of(spec.frame), spec.frame.attrs.get("weights")
    if weights is not None:
        if len(weights) != len(sheet) or not spec.frame.index.equals(RangeIndex(len(sheet))):
            raise InputError(
                f"{spec.name}: Its rows have changed since `attrs['weights']` was set. "
                "Set that again, or remove it, and call reset_index(drop=True)."
            )
        sheet = replace(sheet, weights=np.array(weights, dtype=float))
    return training_data(sheet, spec, keep_strings)


def _parts(spec: Found, keep_strings: bool) -> list[Dataset]:
    """The rows of each file: the first to train on, and any others under its header."""
    files = [path for pair in spec.fold_files for path in pair]
    ignored = (*spec.ignore, spec.fold_column) if spec.fold_column else spec.ignore
    first = replace(spec, ignore=ignored, path=str(files[0]) if files else spec.path)
    train = _training_rows(first, keep_strings)
    others = [Path(spec.test)] if spec.test else files[1:]
    parts = [train, *(load_test(path, spec, train.header) for path in others)]
    classes = len(train.header.labels)
    if classes and any(part.y.max() >= classes for part in parts[2::2]):
        raise InputError(f"{spec.path}: The folds declare different classes. Give all one header.")
    return parts


def _source(spec: Found, protocol: Protocol, keep_strings: bool) -> Source:
    train, *others = parts = _parts(spec, keep_strings)
    test = joined(others) if others else None
    data = joined(parts) if others else train
    given = consecutive_splits([len(part) for part in parts]) if others else None
    notices = list(dict.fromkeys(notice for part in parts for notice in part.notices))
    facts = asdict(protocol)
    if spec.fold_column and not others:
        by_fold = _training_rows(replace(spec, group=spec.fold_column), keep_strings).groups
        assert by_fold is not None
        given = splits_by_column(by_fold)
    if given and not spec.test:
        notices.append(f"It is tested on its own {len(given)} folds, whatever the protocol.")
        digest = key_of([split.test.tolist() for split in given])
        facts = {"kind": "given", "folds": digest}
    elif protocol.kind == "cv":
        notices += _check_folds(spec.path or str(spec.name), train, protocol.folds)
    population = Population(strata_of(data.y), given, data.group_codes)
    if population.groups is not None:
        notices += _check_groups(population, protocol)
    key = data_key(train, test)
    return Source(
        name=str(spec.name),
        data=data,
        population=population,
        resampling=GivenFolds() if given else protocol.resampling,
        protocol=facts,
        fold_count=len(given) if given else protocol.folds if protocol.kind == "cv" else 1,
        key=key,
        description={
            "given_folds": len(given) if given and not spec.test else None,
            "rows_key": key_of(key, facts | {"repeats": None}, data.row_numbers.tolist()),
            "name": spec.name,
            "file": Path(spec.path).name,
            "rows": sum(map(len, parts[:2])) if spec.fold_files else len(train),
            "attributes": len(train.header.columns),
            "class": train.header.target.name,
            "classes": len(train.header.labels),
            "digest": train.digest,
            "test_digest": test.digest if test else None,
            "regression": train.header.is_regression,
            "labels": train.header.labels,
            "positive": train.header.positive,
            "group": train.header.group_column,
        },
        slow=spec.slow,
        notices=tuple(notices),
    )


def _check_groups(rows: Population, protocol: Protocol) -> list[str]:
    assert rows.groups is not None
    if rows.given is None:
        check_groups(rows.groups, protocol.folds if protocol.kind == "cv" else 2)
        return []
    torn = max(len(np.intersect1d(rows.groups[a], rows.groups[b])) for a, b in rows.given)
    warning = f"The given test rows share {counted(torn, 'group')} with training rows, "
    return [f"{warning}so the estimates are too high for new groups."] if torn else []


def _check_folds(where: str, data: Dataset, folds: int) -> list[str]:
    if len(data) < folds:
        raise InputError(
            f"{where}: It has {counted(len(data), 'row')}, fewer than the {folds} folds. "
            "Use fewer --folds, or more rows."
        )
    labels = data.header.labels
    counts = np.bincount(strata_of(data.y), minlength=len(labels))
    rare = [label for label, count in zip(labels, counts, strict=False) if 0 < count < folds]
    warning = f"Fewer rows than the {folds} folds, so some folds lack the class: "
    return [f"{warning}{listing(rare)}."] if rare else []
