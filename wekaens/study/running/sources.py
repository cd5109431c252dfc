"""A job's data sets, loaded. A bad file is a failure of its own, not of the job."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from wekaens.base.errors import HeapFullError, InputError, listing, option
from wekaens.base.seeds import key_of
from wekaens.core.resampling import Population, in_time_order
from wekaens.data.files import joined, load_test, read_table
from wekaens.data.folders import data_files, dataset_names, locate
from wekaens.data.infer.identifiers import checked_groups
from wekaens.data.infer.roles import training_data
from wekaens.data.readers.text import reading
from wekaens.data.table import Table
from wekaens.model.profiling import Watch, profile_of
from wekaens.store.keys import data_key
from wekaens.store.records import DataRecord, Failure
from wekaens.study.job.given_folds import (
    FoldFiles,
    GivenFolds,
    consecutive_splits,
    gather,
    splits_by_column,
)
from wekaens.study.job.job import DataSpec, Job, resampling_of
from wekaens.study.running.table_source import TableSource
from wekaens.study.running.task import Source
from wekaens.training.checks import check_data, check_method


@dataclass(frozen=True, kw_only=True)
class Found(DataSpec):
    fold_files: FoldFiles = ()


def find_data(job: Job) -> tuple[list[Found], list[str]]:
    """Each data set, with its whole path and its name in tables; and notices."""
    found: dict[tuple[Path, str], Found] = {}
    files, notices = _files_of(job)
    alone, sets = gather([path for spec, path in files if path and not spec.test])
    whole_of = {file: whole for whole, pairs in sets.items() for pair in pairs for file in pair}
    for spec, path in files:
        if path is None:
            found[Path(), repr(spec)] = Found(**vars(spec))
        elif spec.test or path in whole_of or path in alone:
            whole = path if spec.test else whole_of.get(path, path)
            one = Found(**vars(replace(spec, path=str(whole))), fold_files=sets.get(whole, ()))
            # The files of one set of folds count once, as does a file that is named twice.
            identity = whole.parent.resolve(), repr(replace(spec, path=whole.name))
            found.setdefault(identity, one)
    return _named(list(found.values())), notices


def _files_of(job: Job) -> tuple[list[tuple[DataSpec, Path | None]], list[str]]:
    """Every file that the job's data tables name, beside its table. A DataFrame has no path."""
    files: list[tuple[DataSpec, Path | None]] = []
    notices = []
    for spec in job.data:
        spec = replace(spec, test=spec.test and locate(spec.test, job.folder))
        if spec.frame is not None:
            files.append((spec, None))
            continue
        paths, skipped = data_files(locate(spec.path, job.folder))
        notices += skipped
        if spec.test and len(paths) > 1:
            raise InputError(f"{spec.path} is a folder, but a test file goes with one file.")
        alone, sets = gather(paths)
        if len(alone) + len(sets) > 1:  # one name cannot serve several data sets
            spec = replace(spec, name=None)
        files += [(spec, path) for path in paths]
    return files, notices


def _named(specs: list[Found]) -> list[Found]:
    defaults = iter(dataset_names([Path(spec.path) for spec in specs if not spec.name]))
    specs = [replace(spec, name=spec.name or next(defaults)) for spec in specs]
    counts = Counter(str(spec.name) for spec in specs)
    if twice := sorted(name for name, count in counts.items() if count > 1):
        raise InputError(f"Two data sets are called {listing(twice)}. Give each its own `name`.")
    return specs


def load_sources(specs: list[Found], job: Job) -> Iterator[Source | Failure]:
    reads_text = [method.pool.reads_text for method in job.methods]
    for spec in specs:
        try:
            files = [path for pair in spec.fold_files for path in pair]
            ignored = (*spec.ignore, spec.fold_column) if spec.fold_column else spec.ignore
            first = replace(spec, ignore=ignored, path=str(files[0]) if files else spec.path)
            if files or spec.fold_column:  # given folds win over a drift
                first = replace(first, shuffle=True)
            table = read_table(first.table(), first)
            others = [spec.test] if spec.test else files[1:]
            make = partial(_source, spec, job, table, first, others)
            source = make(all(reads_text))
            if any(reads_text) and not all(reads_text) and not spec.text:
                source = replace(source, with_strings=make(True))
            yield source
        except InputError as error:
            yield Failure(str(spec.name), str(error))
        except HeapFullError as error:
            yield Failure(str(spec.name), f"{spec.path}: {error}")


def _source(
    spec: Found, job: Job, table: Table, first: Found, files: list[Path], keep_strings: bool
) -> TableSource:
    """`first` says how the table was read. The rows of the other files come under its schema."""
    with reading(first.path or str(spec.name), spec.encoding):
        train = training_data(table, first, keep_strings)
    others = [load_test(path, spec, train.schema) for path in files]
    parts, classes = [train, *others], len(train.schema.labels)
    if classes and any(part.y.max() >= classes for part in parts[2::2]):
        raise InputError(f"{spec.path}: The folds declare different classes. Give all one header.")
    test = joined(others) if others else None
    data = joined(parts) if others else train
    given = consecutive_splits([len(part) for part in parts]) if others else None
    notices = list(dict.fromkeys(notice for part in parts for notice in part.notices))
    if spec.fold_files and spec.time_column is not None:
        raise InputError(f"{spec.path}: It has folds of its own. Remove {option('time_column')}.")
    if spec.fold_column and not others:
        folds = table.texts(table.find(spec.fold_column))
        given = splits_by_column(checked_groups([folds[row] for row in train.row_numbers]))
    resampling = resampling_of(job.protocol)
    resampling = resampling if train.times is None else in_time_order(resampling)
    if given and not spec.test:
        own = f"{len(given)} folds" if len(given) > 1 else "test file"
        notices.append(f"It is tested on its own {own}, whatever the protocol.")
        resampling = GivenFolds(len(given), key_of([split.test.tolist() for split in given]))
    population = Population(data.strata, given, data.group_codes, data.times)
    with reading(spec.path or str(spec.name), spec.encoding):
        notices += resampling.check(population, train.schema.labels)
    if spec.test and test:
        watch = Watch(profile_of(train, bits_a_row=1000), train.schema)
        watch.add(test)
        notices += [f"In the test file: {notice}" for notice in watch.notices()]
    notices += check_data(train)
    notices += [text for method in job.methods for text in check_method(method, data)]
    slow = [method.name for method in job.methods if {method.name, method.family} & set(spec.slow)]
    notices += [f"{name} is slow here, and runs only with {option('slow', True)}." for name in slow]
    key, schema = data_key(train, test), train.schema
    record = DataRecord(
        name=str(spec.name),
        file=Path(spec.path).name,
        rows=sum(map(len, parts[:2])) if spec.fold_files else len(train),
        attributes=len(schema.columns),
        target=schema.target.name,
        labels=schema.labels,
        positive=schema.positive,
        digest=train.digest,
        test_digest=test.digest if test else None,
        group=schema.group_column,
        time=schema.time_column,
        given_folds=len(given) if given and not spec.test else None,
        rows_key=key_of(key, resampling.key(0, 0), data.row_numbers.tolist()),
    )
    return TableSource(record, tuple(notices), data, population, resampling, key, spec.slow)
